//! Checking a footer before the library reads it. That makes room for as many items as each list
//! claims, and recurses as deep as the schema goes.
//!
//! A footer is a struct in Thrift's compact protocol.

use parquet::errors::Result;

use super::cursor::{byte, damage, take, varint};

/// Of the schema's groups. A list or a map takes two.
const MAX_SCHEMA_DEPTH: usize = 128;
const MAX_THRIFT_DEPTH: u32 = 32;
/// `FileMetaData.schema` and `SchemaElement.num_children`.
const SCHEMA: i64 = 2;
const CHILD_COUNT: i64 = 5;
/// `FileMetaData.row_groups`, `columns`, `meta_data` and `bloom_filter_length`.
const BLOOM_FILTER_LENGTH: [i64; 4] = [4, 1, 3, 15];

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;

/// The footer as the library can read it.
pub(super) fn checked(footer: &[u8]) -> Result<Vec<u8>> {
    let mut mended = footer.to_vec();
    // Dremio once used this field's number for a list of its own. With the largest step from the
    // field before, it gets a number that the library skips.
    let mut hide = |rest: &[u8], kind: u8| {
        let header = &mut mended[footer.len() - rest.len() - 1];
        if kind != I32 && *header & 0xf == kind && *header >> 4 > 0 {
            *header |= 0xf0;
        }
    };
    fields(&mut &*footer, |bytes, id, kind| match (id, kind) {
        (SCHEMA, LIST) => check_schema(bytes),
        _ => visit(bytes, id, kind, &BLOOM_FILTER_LENGTH, &mut hide),
    })?;
    Ok(mended)
}

/// Skips a field's value, and shows `found` the start and the type of each value at `path`.
fn visit(
    bytes: &mut &[u8],
    id: i64,
    kind: u8,
    path: &[i64],
    found: &mut dyn FnMut(&[u8], u8),
) -> Result<()> {
    match (path, kind) {
        ([last], _) if *last == id => found(bytes, kind),
        ([first, rest @ ..], STRUCT) if *first == id => {
            return fields(bytes, |bytes, id, kind| visit(bytes, id, kind, rest, found));
        }
        ([first, ..], LIST) if *first == id => {
            let (count, item) = list_header(bytes)?;
            return (0..count).try_for_each(|_| match item {
                STRUCT => visit(bytes, id, item, path, found),
                _ => skip(bytes, item, 0),
            });
        }
        _ => {}
    }
    skip(bytes, kind, 0)
}

/// The schema is its tree in preorder.
fn check_schema(bytes: &mut &[u8]) -> Result<()> {
    // How many children each open group still has to come.
    let mut open: Vec<i64> = Vec::new();
    for _ in 0..list_header(bytes)?.0 {
        let mut children = 0;
        fields(bytes, |bytes, id, kind| {
            if (id, kind) != (CHILD_COUNT, I32) {
                return skip(bytes, kind, 0);
            }
            children = signed(bytes)?;
            Ok(())
        })?;
        while open.pop_if(|left| *left <= 0).is_some() {}
        if let Some(left) = open.last_mut() {
            *left -= 1;
        }
        open.push(children);
        if open.len() > MAX_SCHEMA_DEPTH {
            return Err(damage("its columns are nested deeper than the limit of 128 levels"));
        }
    }
    Ok(())
}

/// Has `read` take the value of each field of a struct, given its id and its type.
fn fields(
    bytes: &mut &[u8],
    mut read: impl FnMut(&mut &[u8], i64, u8) -> Result<()>,
) -> Result<()> {
    let mut id: i64 = 0;
    loop {
        let header = byte(bytes)?;
        let step = header >> 4;
        let kind = header & 0xf;
        if kind == 0 {
            return Ok(());
        }
        id = if step == 0 { signed(bytes)? } else { id.saturating_add(step.into()) };
        // A boolean field's type is its value.
        if !matches!(kind, TRUE | FALSE) {
            read(bytes, id, kind)?;
        }
    }
}

fn skip(bytes: &mut &[u8], kind: u8, depth: u32) -> Result<()> {
    match kind {
        TRUE | FALSE | BYTE => byte(bytes).map(drop),
        I16 | I32 | I64 => varint(bytes).map(drop),
        DOUBLE => take(bytes, 8).map(drop),
        BINARY => {
            let size = varint(bytes)?;
            take(bytes, size).map(drop)
        }
        LIST | SET if depth < MAX_THRIFT_DEPTH => {
            let (count, item) = list_header(bytes)?;
            (0..count).try_for_each(|_| skip(bytes, item, depth + 1))
        }
        STRUCT if depth < MAX_THRIFT_DEPTH => {
            fields(bytes, |bytes, _, kind| skip(bytes, kind, depth + 1))
        }
        _ => Err(damage("its footer is damaged")),
    }
}

/// The count and the type of a list's items.
fn list_header(bytes: &mut &[u8]) -> Result<(u64, u8)> {
    let header = byte(bytes)?;
    let count = if header >> 4 == 0xf { varint(bytes)? } else { u64::from(header >> 4) };
    Ok((count, header & 0xf))
}

fn signed(bytes: &mut &[u8]) -> Result<i64> {
    let zigzag = varint(bytes)?;
    Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}
