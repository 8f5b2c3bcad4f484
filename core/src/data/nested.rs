//! Rebuilding a nested array around other leaves.

use std::{ops::Range, sync::Arc};

use arrow_array::{Array, ArrayRef, ListArray, MapArray, StructArray, cast::AsArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};

use super::{Column, Kind, arrays::arrow_error, unique_names};
use crate::Result;

/// `array` with each of its innermost arrays replaced by what `leaf` makes of it, in the order of
/// the schema. Fields get unique names, and a range becomes a struct. A struct without fields is a
/// leaf.
pub(crate) fn map_leaves(
    column: &Column,
    array: &ArrayRef,
    leaf: &mut dyn FnMut(&Column, &ArrayRef) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    let nulls = array.nulls().cloned();
    Ok(match (&column.kind, array.data_type()) {
        (Kind::Struct(fields), DataType::Struct(_)) if !fields.is_empty() => {
            let parts = unique_names(fields).into_iter().zip(fields);
            Arc::new(map_fields(parts, array.as_struct(), false, leaf)?)
        }
        (Kind::Range(bound), DataType::Struct(_)) => {
            let parts = ["start", "end"].map(|name| (name.into(), &**bound));
            Arc::new(map_fields(parts, array.as_struct(), false, leaf)?)
        }
        (Kind::List(item), DataType::List(_)) => {
            let list = array.as_list::<i32>();
            let (offsets, used) = rebased(list.offsets());
            let items = map_leaves(item, &list.values().slice(used.start, used.len()), leaf)?;
            let field = Field::new("element", items.data_type().clone(), true);
            Arc::new(ListArray::try_new(field.into(), offsets, items, nulls).map_err(arrow_error)?)
        }
        (Kind::Map(key, value), DataType::Map(..)) => {
            let (offsets, used) = rebased(array.as_map().offsets());
            let entries = array.as_map().entries().slice(used.start, used.len());
            let parts = [("key".into(), &**key), ("value".into(), &**value)];
            let entries = map_fields(parts, &entries, true, leaf)?;
            let field = Field::new("key_value", entries.data_type().clone(), false).into();
            Arc::new(MapArray::try_new(field, offsets, entries, nulls, false).map_err(arrow_error)?)
        }
        _ => leaf(column, array)?,
    })
}

/// Offsets that start at zero, and the items that they cover. A slice of a list still has all items.
fn rebased(offsets: &[i32]) -> (OffsetBuffer<i32>, Range<usize>) {
    let lengths = offsets.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
    let used = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
    (OffsetBuffer::from_lengths(lengths), used)
}

fn map_fields<'a>(
    parts: impl IntoIterator<Item = (String, &'a Column)>,
    array: &StructArray,
    first_is_key: bool,
    leaf: &mut dyn FnMut(&Column, &ArrayRef) -> Result<ArrayRef>,
) -> Result<StructArray> {
    let mut fields = Vec::new();
    let mut arrays = Vec::new();
    for ((name, column), array) in parts.into_iter().zip(array.columns()) {
        let array = map_leaves(column, array, leaf)?;
        let nullable = !(first_is_key && fields.is_empty());
        fields.push(Field::new(name, array.data_type().clone(), nullable));
        arrays.push(array);
    }
    StructArray::try_new(fields.into(), arrays, array.nulls().cloned()).map_err(arrow_error)
}
