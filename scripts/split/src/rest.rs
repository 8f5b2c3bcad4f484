//! The part that comes later. It has its own copy of every function that it calls, so that no inner
//! loop crosses between the parts.

use anyhow::{Result, bail};
use walrus::{
    ConstExpr, ElementItems, ElementKind, ExportItem, GlobalKind, Module, ir::Value, passes::gc,
};

use crate::{
    constants,
    starter::{Slots, function_table, shared_items},
};

/// The name under which it imports the starter's exports.
const STARTER: &str = "starter";

/// Leaves only the constants and the functions of `slots`, which it puts into the starter's memory
/// and table as it is instantiated.
pub fn reduce(module: &mut Module, slots: &Slots, build: u64) -> Result<()> {
    drop_initializers(module)?;
    import_shared_items(module, build)?;
    fill_slots(module, slots)?;
    gc::run(module);
    Ok(())
}

/// The starter has set up the memory and the table, and has changed them since.
fn drop_initializers(module: &mut Module) -> Result<()> {
    module.start = None;
    for export in module.exports.iter().map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
    let constants = constants::segment(module)?;
    let segments = module.data.iter().map(|data| data.id());
    for data in segments.filter(|&id| id != constants).collect::<Vec<_>>() {
        module.data.delete(data);
    }
    for element in module.elements.iter().map(|element| element.id()).collect::<Vec<_>>() {
        module.elements.delete(element);
    }
    for memory in module.memories.iter_mut() {
        memory.data_segments.clear();
    }
    for table in module.tables.iter_mut() {
        table.elem_segments.clear();
        // The starter's table has more slots.
        table.maximum = None;
    }
    Ok(())
}

fn import_shared_items(module: &mut Module, build: u64) -> Result<()> {
    for (name, item) in shared_items(module, build) {
        match item {
            ExportItem::Function(function) => {
                let import = module.funcs.get(function).kind.unwrap_import().import;
                let import = module.imports.get_mut(import);
                import.module = STARTER.into();
                import.name = name;
            }
            ExportItem::Memory(memory) => {
                module.memories.get_mut(memory).import =
                    Some(module.imports.add(STARTER, &name, memory));
            }
            ExportItem::Table(table) => {
                module.tables.get_mut(table).import =
                    Some(module.imports.add(STARTER, &name, table));
            }
            ExportItem::Global(global) => {
                module.globals.get_mut(global).kind =
                    GlobalKind::Import(module.imports.add(STARTER, &name, global));
            }
            ExportItem::Tag(_) => bail!("exception tags cannot be shared"),
        }
    }
    Ok(())
}

fn fill_slots(module: &mut Module, slots: &Slots) -> Result<()> {
    let table = function_table(module)?;
    let functions: Vec<_> = module.funcs.iter().map(|function| function.id()).collect();
    let slots: Vec<_> = slots.iter().map(|(&slot, &index)| (slot, functions[index])).collect();
    for run in slots.chunk_by(|(slot, _), (next, _)| slot + 1 == *next) {
        let offset = ConstExpr::Value(Value::I32(run[0].0.cast_signed()));
        let items = ElementItems::Functions(run.iter().map(|&(_, function)| function).collect());
        let element = module.elements.add(ElementKind::Active { table, offset }, items);
        module.tables.get_mut(table).elem_segments.insert(element);
        // An optimiser may take a slot past the declared size for a trap.
        let table = module.tables.get_mut(table);
        table.initial = table.initial.max(u64::from(run[0].0) + run.len() as u64);
    }
    Ok(())
}
