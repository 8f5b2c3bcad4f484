//! What a binary can come to before it calls a deferred function.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::Range,
};

use walrus::{
    ExportItem, FunctionId, FunctionKind, Module,
    ir::{Visitor, dfs_in_order},
};

use crate::{
    deferred::Deferred,
    relocations::{Pointee, Relocations},
};

#[derive(Default)]
pub struct Reach {
    /// With the deferred ones, at which the search stops.
    pub functions: BTreeSet<FunctionId>,
    pub data: Vec<Range<u32>>,
}

impl Reach {
    /// Follows calls and pointers, from the exports on. `table` has the function in each slot.
    pub fn find(
        module: &Module,
        table: &BTreeMap<u32, FunctionId>,
        relocations: &Relocations,
        deferred: &Deferred,
    ) -> Self {
        let exported = module.exports.iter().filter_map(|export| match export.item {
            ExportItem::Function(function) => Some(function),
            _ => None,
        });
        let mut calls = Calls(exported.chain(module.start).collect());
        // What wasm-bindgen has renamed may be called.
        let names: HashSet<_> = module.funcs.iter().filter_map(|it| it.name.as_ref()).collect();
        let renamed = relocations.in_functions.iter().filter(|(name, _)| !names.contains(name));
        let mut pointees: Vec<_> = renamed.flat_map(|(_, pointees)| pointees).collect();

        let (mut reach, mut followed) = (Self::default(), HashSet::new());
        loop {
            while let Some(pointee) = pointees.pop() {
                match pointee {
                    _ if !followed.insert(pointee) => {}
                    Pointee::Slot(slot) => calls.0.extend(table.get(slot)),
                    Pointee::Data(object) => {
                        reach.data.push(object.clone());
                        pointees.extend(relocations.in_data.range(object.clone()).map(|it| it.1));
                    }
                }
            }
            let Some(function) = calls.0.pop().map(|id| module.funcs.get(id)) else { return reach };
            if reach.functions.insert(function.id())
                && !deferred.contains(function)
                && let FunctionKind::Local(body) = &function.kind
            {
                dfs_in_order(&mut calls, body, body.entry_block());
                let held = function.name.as_ref().and_then(|it| relocations.in_functions.get(it));
                pointees.extend(held.into_iter().flatten());
            }
        }
    }
}

struct Calls(Vec<FunctionId>);

impl Visitor<'_> for Calls {
    fn visit_function_id(&mut self, function: &FunctionId) {
        self.0.push(*function);
    }
}
