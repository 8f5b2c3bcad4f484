//! The time zone database, which is the largest piece of data and comes with the rest.
//!
//! Only jiff's TZif parser reads it. That is deferred, so the rest is linked before the first read.

use walrus::{ConstExpr, DataKind, Module, ir::Value};

/// How each zone begins (RFC 9636).
const HEADER: &[u8] = b"TZif2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// Blanks all from the first zone up to the last, and gives that as a data segment.
pub fn take(module: &mut Module) -> Option<(DataKind, Vec<u8>)> {
    let segments: Vec<_> = module.data.iter().map(|data| data.id()).collect();
    segments.into_iter().find_map(|id| {
        let data = module.data.get_mut(id);
        let DataKind::Active { memory, offset: ConstExpr::Value(Value::I32(address)) } = data.kind
        else {
            return None;
        };
        let is_header = |bytes: &[u8]| bytes == HEADER;
        let first = data.value.windows(HEADER.len()).position(is_header)?;
        let last = data.value.windows(HEADER.len()).rposition(is_header)?;
        let zones = data.value[first..last].to_vec();
        data.value[first..last].fill(0);
        let offset = ConstExpr::Value(Value::I32(address + first as i32));
        Some((DataKind::Active { memory, offset }, zones))
    })
}
