//! The part that runs first. It owns the memory, the tables and the globals.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail};
use walrus::{
    ConstExpr, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId, FunctionKind,
    ImportKind, InstrSeqBuilder, LocalId, Module, TableId, ir::Value, passes::gc,
};

use crate::{constants, deferred::Deferred, reach::Reach, relocations::Relocations};

/// The export that instantiates the rest, unless it has done so before.
const LINK: &str = "link_rest";

/// The places in the function table that the rest must fill, each with its function's index.
pub type Slots = BTreeMap<u32, usize>;

/// Leaves only what can run without a deferred function.
pub fn reduce(
    module: &mut Module,
    deferred: &Deferred,
    relocations: &Relocations,
    build: u64,
) -> Result<Slots> {
    let in_table = table_entries(module)?;
    let reach = Reach::find(module, &in_table, relocations, deferred);
    constants::retain(module, &reach.data)?;
    for (name, item) in shared_items(module, build) {
        module.exports.add(&name, item);
    }

    // Only the rest has pointers to these, so they need no stub.
    let mut slots = Slots::new();
    for (&slot, &function) in &in_table {
        if !reach.functions.contains(&function) && is_local(module, function) {
            slots.insert(slot, function.index());
            replace_body(module, function, |body, _| _ = body.unreachable());
        }
    }

    let link = module.exports.get_func(LINK)?;
    let table = function_table(module)?;
    let slot_of: HashMap<_, _> = in_table.iter().map(|(&slot, &id)| (id, slot)).collect();
    let stubs = reach.functions.iter().filter(|&&id| deferred.contains(module.funcs.get(id)));
    for function in stubs.copied().collect::<Vec<_>>() {
        let slot = slot_of.get(&function).copied().unwrap_or_else(|| add_slot(module, table));
        slots.insert(slot, function.index());
        let signature = module.funcs.get(function).ty();
        replace_body(module, function, |body, arguments| {
            body.call(link);
            for &argument in arguments {
                body.local_get(argument);
            }
            body.i32_const(slot.cast_signed()).call_indirect(signature, table);
        });
    }
    gc::run(module);
    Ok(slots)
}

fn is_local(module: &Module, function: FunctionId) -> bool {
    matches!(module.funcs.get(function).kind, FunctionKind::Local(_))
}

/// What both parts must have in common, under the names by which the starter exports it. The names
/// hold `build`, so that the rest of another build fails to link.
pub fn shared_items(module: &Module, build: u64) -> Vec<(String, ExportItem)> {
    let imported = module.imports.iter().filter_map(|import| match import.kind {
        ImportKind::Function(function) => Some(function.into()),
        _ => None,
    });
    let memories = module.memories.iter().map(|memory| memory.id().into());
    let tables = module.tables.iter().map(|table| table.id().into());
    let globals = module.globals.iter().map(|global| global.id().into());
    let items = imported.chain(memories).chain(tables).chain(globals);
    items.enumerate().map(|(number, item)| (format!("{build:x}.{number}"), item)).collect()
}

pub fn function_table(module: &Module) -> Result<TableId> {
    module.tables.main_function_table()?.context("the binary has no function table")
}

/// The function in each slot. The linker puts a function into the table at most once.
fn table_entries(module: &Module) -> Result<BTreeMap<u32, FunctionId>> {
    let mut slots = BTreeMap::new();
    for element in module.elements.iter() {
        let (
            ElementKind::Active { offset: ConstExpr::Value(Value::I32(first)), .. },
            ElementItems::Functions(functions),
        ) = (&element.kind, &element.items)
        else {
            bail!("an element segment is not a list of functions at a fixed place");
        };
        slots.extend((first.cast_unsigned()..).zip(functions.iter().copied()));
    }
    Ok(slots)
}

fn add_slot(module: &mut Module, table: TableId) -> u32 {
    let table = module.tables.get_mut(table);
    let slot = table.initial as u32;
    table.initial += 1;
    table.maximum = table.maximum.map(|maximum| maximum + 1);
    slot
}

fn replace_body(
    module: &mut Module,
    function: FunctionId,
    write: impl FnOnce(&mut InstrSeqBuilder, &[LocalId]),
) {
    let signature = module.types.get(module.funcs.get(function).ty()).clone();
    let arguments: Vec<_> = signature.params().iter().map(|&ty| module.locals.add(ty)).collect();
    let mut builder =
        FunctionBuilder::new(&mut module.types, signature.params(), signature.results());
    write(&mut builder.func_body(), &arguments);
    module.funcs.get_mut(function).kind = FunctionKind::Local(builder.local_func(arguments));
}
