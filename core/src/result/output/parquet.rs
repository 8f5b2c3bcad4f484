//! Parquet, a row group at a time.

use std::{fmt::Display, ops::Range, sync::Arc};

use arrow_array::{
    Array, ArrayRef, ListArray, MapArray, RecordBatch, StringArray, StructArray,
    TimestampMicrosecondArray, TimestampMillisecondArray, TimestampNanosecondArray, cast::AsArray,
};
use arrow_buffer::{OffsetBuffer, ScalarBuffer};
use arrow_schema::{DataType, Field, Fields, TimeUnit};
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};

use super::{Encoder, Slice};
use crate::{
    Error, Result,
    result::{
        Column, Kind, Zone,
        text::Printer,
        unique_names,
        value::{Reader, Value},
    },
};

/// A row group is held in memory until it is this large.
const ROW_GROUP_BYTES: usize = 64 << 20;
/// A dictionary takes memory from the start, which adds up over more columns than this.
const MAX_DICTIONARY_COLUMNS: usize = 500;

pub(super) struct Parquet {
    columns: Vec<Column>,
    names: Vec<String>,
    /// Made from the first rows, which bring the Arrow types.
    writer: Option<ArrowWriter<Vec<u8>>>,
    nothing: Vec<u8>,
    as_text: bool,
}

fn failed(error: impl Display) -> Error {
    Error::Invalid(format!("The Parquet file cannot be written: {error}."))
}

impl Parquet {
    pub(super) fn new(columns: &[Column], names: &[String]) -> Self {
        let (columns, names) = (columns.to_vec(), names.to_vec());
        Self { columns, names, writer: None, nothing: Vec::new(), as_text: false }
    }
}

impl Encoder for Parquet {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        let columns = self.names.iter().zip(&self.columns).zip(slice.batch.columns());
        let arrays = columns.map(|((name, column), array)| {
            Ok((name, conform(column, array, &mut self.as_text)?, true))
        });
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        let batch = RecordBatch::try_from_iter_with_nullable(arrays).map_err(failed)?;
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => {
                let properties = WriterProperties::builder()
                    .set_compression(Compression::SNAPPY)
                    .set_dictionary_enabled(self.columns.len() <= MAX_DICTIONARY_COLUMNS);
                let writer = ArrowWriter::try_new(vec![], batch.schema(), Some(properties.build()));
                none.insert(writer.map_err(failed)?)
            }
        };
        writer.write(&batch).map_err(failed)?;
        if writer.in_progress_size() > ROW_GROUP_BYTES {
            writer.flush().map_err(failed)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        let writer =
            self.writer.as_mut().ok_or_else(|| failed("no batch gave the column types"))?;
        writer.finish().map_err(failed)?;
        let note =
            "Parquet has no type for picoseconds or an empty STRUCT, so those are exact text.";
        Ok(self.as_text.then(|| note.into()).into_iter().collect())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        self.writer.as_mut().map_or(&mut self.nothing, ArrowWriter::inner_mut)
    }
}

/// The same values in types that every reader understands, and under unique field names.
fn conform(column: &Column, array: &ArrayRef, as_text: &mut bool) -> Result<ArrayRef> {
    let nulls = array.nulls().cloned();
    Ok(match (&column.kind, array.data_type()) {
        (_, DataType::Null) => array.clone(),
        (Kind::DateTime { .. } | Kind::Instant { .. }, DataType::Timestamp(unit, _)) => {
            let zone = matches!(column.kind, Kind::Instant { .. }).then_some("UTC");
            let data = array.to_data();
            let counts = ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len());
            match unit {
                // Parquet has no unit of seconds.
                TimeUnit::Second => {
                    let millis = counts.iter().map(|s: &i64| s.saturating_mul(1000).max(-i64::MAX));
                    let millis = TimestampMillisecondArray::new(millis.collect(), nulls);
                    Arc::new(millis.with_timezone_opt(zone))
                }
                TimeUnit::Millisecond => {
                    Arc::new(TimestampMillisecondArray::new(counts, nulls).with_timezone_opt(zone))
                }
                TimeUnit::Microsecond => {
                    Arc::new(TimestampMicrosecondArray::new(counts, nulls).with_timezone_opt(zone))
                }
                TimeUnit::Nanosecond => {
                    Arc::new(TimestampNanosecondArray::new(counts, nulls).with_timezone_opt(zone))
                }
            }
        }
        (Kind::DateTime { .. } | Kind::Instant { .. }, _) => texts(column, array, as_text)?,
        (Kind::Struct(fields), _) if fields.is_empty() => texts(column, array, as_text)?,
        (Kind::Struct(fields), _) => {
            let parts = unique_names(fields).into_iter().zip(fields);
            Arc::new(conform_struct(parts, array.as_struct(), false, as_text)?)
        }
        (Kind::Range(bound), _) => {
            let parts = ["start", "end"].map(|name| (name.into(), &**bound));
            Arc::new(conform_struct(parts, array.as_struct(), false, as_text)?)
        }
        (Kind::List(item), _) => {
            let list = array.as_list::<i32>();
            let (offsets, used) = rebased(list.offsets());
            let items = conform(item, &list.values().slice(used.start, used.len()), as_text)?;
            let field = Field::new("element", items.data_type().clone(), true);
            Arc::new(ListArray::try_new(field.into(), offsets, items, nulls).map_err(failed)?)
        }
        (Kind::Map(key, value), _) => {
            let (offsets, used) = rebased(array.as_map().offsets());
            let entries = array.as_map().entries().slice(used.start, used.len());
            let parts = [("key".into(), &**key), ("value".into(), &**value)];
            let entries = conform_struct(parts, &entries, true, as_text)?;
            let field = Field::new("key_value", entries.data_type().clone(), false).into();
            Arc::new(MapArray::try_new(field, offsets, entries, nulls, false).map_err(failed)?)
        }
        _ => array.clone(),
    })
}

/// Offsets that start at zero, and the items that they cover. A slice of a list still has all items.
fn rebased(offsets: &[i32]) -> (OffsetBuffer<i32>, Range<usize>) {
    let lengths = offsets.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
    let used = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
    (OffsetBuffer::from_lengths(lengths), used)
}

fn conform_struct<'a>(
    parts: impl IntoIterator<Item = (String, &'a Column)>,
    array: &StructArray,
    first_is_key: bool,
    as_text: &mut bool,
) -> Result<StructArray> {
    let (mut fields, mut arrays) = (Vec::new(), Vec::new());
    for ((name, column), array) in parts.into_iter().zip(array.columns()) {
        let array = conform(column, array, as_text)?;
        let nullable = !(first_is_key && fields.is_empty());
        fields.push(Field::new(name, array.data_type().clone(), nullable));
        arrays.push(array);
    }
    StructArray::try_new(Fields::from(fields), arrays, array.nulls().cloned()).map_err(failed)
}

fn texts(column: &Column, array: &ArrayRef, as_text: &mut bool) -> Result<ArrayRef> {
    *as_text = true;
    let (reader, mut printer) = (Reader::new(column, array)?, Printer::new(&Zone::UTC));
    let text = |row| match reader.get(row) {
        Value::Null => None,
        value => Some(printer.string(&value)),
    };
    Ok(Arc::new((0..array.len()).map(text).collect::<StringArray>()))
}
