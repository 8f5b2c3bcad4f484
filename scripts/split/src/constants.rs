//! The data that never changes, and that the rest can therefore write at any time.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use walrus::{ConstExpr, DataId, DataKind, Module, ir::Value};

pub fn segment(module: &Module) -> Result<DataId> {
    let found = module.data.iter().find(|data| data.name.as_deref() == Some(".rodata"));
    Ok(found.context("the binary has no .rodata")?.id())
}

/// Blanks every constant that is not at one of these addresses.
pub fn retain(module: &mut Module, objects: &[Range<u32>]) -> Result<()> {
    let data = module.data.get_mut(segment(module)?);
    let DataKind::Active { offset: ConstExpr::Value(Value::I32(start)), .. } = data.kind else {
        bail!(".rodata has no fixed address");
    };
    let index = |address: u32| {
        (address.saturating_sub(start.cast_unsigned()) as usize).min(data.value.len())
    };
    let mut kept = vec![0; data.value.len()];
    for bytes in objects.iter().map(|object| index(object.start)..index(object.end)) {
        kept[bytes.clone()].copy_from_slice(&data.value[bytes]);
    }
    data.value = kept;
    Ok(())
}
