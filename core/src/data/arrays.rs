//! Small operations on Arrow batches.

use std::ops::Range;

use arrow_array::{Array, ArrayRef, BooleanArray, RecordBatch, cast::AsArray};
use arrow_schema::{ArrowError, DataType};
use arrow_select::nullif::nullif;
use foldhash::HashSet;

use super::{Column, ColumnPath};
use crate::{Error, Result};

pub(crate) fn arrow_error(error: ArrowError) -> Error {
    Error::Invalid(format!("The rows cannot be rearranged: {error}."))
}

pub(crate) fn no_such_column() -> Error {
    Error::Invalid("The result has no such column.".into())
}

/// The column that a path names, under its full name.
pub fn column_at(columns: &[Column], path: &ColumnPath) -> Result<Column> {
    let (column, name) = path.column(columns).zip(path.name(columns)).ok_or_else(no_such_column)?;
    Ok(Column { name, ..column.clone() })
}

/// [`column_at`] for each path.
pub fn columns_at(columns: &[Column], paths: &[ColumnPath]) -> Result<Vec<Column>> {
    paths.iter().map(|path| column_at(columns, path)).collect()
}

/// Some rows of the array that a path names. A field of a NULL struct is NULL.
pub fn array_at(batch: &RecordBatch, path: &ColumnPath, rows: Range<usize>) -> Result<ArrayRef> {
    let (top, fields) = path.0.split_first().ok_or_else(no_such_column)?;
    let mut array = batch.columns().get(*top as usize).ok_or_else(no_such_column)?;
    let mut parents = Vec::new();
    for field in fields {
        // It stands for NULLs of any type, and so for their fields too.
        if array.data_type().is_null() {
            break;
        }
        parents.extend(array.nulls().map(|nulls| nulls.slice(rows.start, rows.len())));
        let found = array.as_struct_opt().and_then(|parent| parent.columns().get(*field as usize));
        array = found.ok_or_else(no_such_column)?;
    }
    let whole = rows.len() == array.len();
    let array = if whole { array.clone() } else { array.slice(rows.start, rows.len()) };
    parents.iter().try_fold(array, |array, nulls| {
        nullif(&array, &BooleanArray::new(!nulls.inner(), None)).map_err(arrow_error)
    })
}

/// Some rows and columns of a batch. No value is copied.
pub fn part_of(
    batch: &RecordBatch,
    paths: &[ColumnPath],
    rows: Range<usize>,
) -> Result<RecordBatch> {
    batch_of(paths.iter().map(|path| array_at(batch, path, rows.clone())))
}

/// A batch whose columns go by position alone.
pub fn batch_of(arrays: impl Iterator<Item = Result<ArrayRef>>) -> Result<RecordBatch> {
    let arrays = arrays.map(|array| Ok(("", array?, true))).collect::<Result<Vec<_>>>()?;
    RecordBatch::try_from_iter_with_nullable(arrays).map_err(arrow_error)
}

/// About how many bytes some rows of an array take.
pub(crate) fn bytes_in(array: &dyn Array, rows: Range<usize>) -> usize {
    let span = |offsets: &[i32]| offsets[rows.start] as usize..offsets[rows.end] as usize;
    let within = match array.data_type() {
        DataType::Utf8 => span(array.as_string::<i32>().value_offsets()).len(),
        DataType::Binary => span(array.as_binary::<i32>().value_offsets()).len(),
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            bytes_in(list.values(), span(list.value_offsets()))
        }
        DataType::Map(..) => bytes_in(array.as_map().entries(), span(array.as_map().offsets())),
        DataType::Struct(_) => {
            array.as_struct().columns().iter().map(|field| bytes_in(field, rows.clone())).sum()
        }
        _ => 0,
    };
    within + rows.len() * 8
}

/// The effort of reading an array, as `Work` counts it.
pub(crate) fn effort_of(array: &dyn Array) -> usize {
    array.len() + bytes_in(array, 0..array.len()) / 16
}

/// The memory that a batch keeps alive. Arrays that were read from one message share one
/// allocation, which Arrow's own figure counts again for each of them.
pub fn memory_of(batch: &RecordBatch) -> usize {
    /// What an array takes besides its buffers.
    const OVERHEAD: usize = 128;
    let mut arrays: Vec<_> = batch.columns().iter().map(Array::to_data).collect();
    let mut seen = HashSet::default();
    let mut bytes = 0;
    while let Some(array) = arrays.pop() {
        let buffers = array.buffers().iter().chain(array.nulls().map(|nulls| nulls.buffer()));
        let unseen = buffers.filter(|buffer| seen.insert(buffer.data_ptr()));
        bytes += OVERHEAD + unseen.map(|buffer| buffer.capacity().max(buffer.len())).sum::<usize>();
        arrays.extend_from_slice(array.child_data());
    }
    bytes
}
