//! Parquet, a row group at a time.

mod codec;
mod cursor;
mod footer;
mod pages;

use std::{collections::HashMap, sync::Arc};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use bytes::Bytes;
use jobdeck_core::{Result, data::RowSink};
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ParquetRecordBatchReader, RowGroups},
        parquet_to_arrow_field_levels, parquet_to_arrow_schema,
    },
    basic::{LogicalType, Type as Stored},
    column::page::{PageIterator, PageReader},
    errors::{ParquetError, Result as Parsed},
    file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData},
    schema::types::{ColumnDescPtr, SchemaDescriptor},
};

use self::pages::Pages;
use super::Input;

const BATCH_ROWS: u64 = 1 << 15;
/// A value of fixed width takes its room even if it is NULL, and before its page is read.
const BATCH_FIXED_BYTES: u64 = 64 << 20;

pub(super) async fn read(input: &Input, sink: &mut dyn RowSink) -> Result<Vec<String>> {
    let damaged = |error: ParquetError| input.damaged(error);
    let file = footer(input).await?;
    let stored = file.file_metadata().schema_descr();
    let batch_rows = batch_rows(stored).ok_or_else(|| {
        input.damaged("its columns of fixed width are over the limit of 64 MiB a row")
    })?;
    let empty = RecordBatch::new_empty(Arc::new(arrow_schema(stored).map_err(damaged)?));
    sink.start(&input.known_types(&empty)?.0).await?;

    let has_int96 = stored.columns().iter().any(|leaf| leaf.physical_type() == Stored::INT96);
    let notes = has_int96.then(|| "Timestamps stored as INT96 are read to the microsecond.".into());
    let notes = Vec::from_iter(notes);
    let hint = Some(empty.schema_ref().fields());
    let levels =
        parquet_to_arrow_field_levels(stored, ProjectionMask::all(), hint).map_err(damaged)?;
    let mut rows_read = 0;
    for group in file.row_groups().iter().filter(|group| group.num_rows() > 0) {
        let mut chunks = Vec::new();
        let mut room = input.file.size;
        for column in group.columns() {
            let left = room.checked_sub(column.compressed_size() as u64);
            room = left.ok_or_else(|| input.damaged("its columns are larger than it is"))?;
            let start = first_page(column) as u64;
            let end = start.saturating_add(column.compressed_size() as u64);
            chunks.push(Arc::new(Bytes::from(input.range(start..end).await?)));
        }
        let group = Group { file: &file, group, chunks };
        let reader =
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &group, batch_rows, None);
        let reader = reader.map_err(damaged)?;
        if reader.schema().fields().is_empty() {
            break;
        }
        for rows in reader {
            let rows =
                rows.and_then(|rows| RecordBatch::try_new(empty.schema(), rows.columns().into()));
            let rows = input.known_types(&rows.map_err(|error| input.damaged(error))?)?.1;
            rows_read += rows.num_rows() as i64;
            let done = rows_read as f32 / file.file_metadata().num_rows().max(rows_read) as f32;
            if sink.write(rows, Some(done)).await?.is_break() {
                return Ok(notes);
            }
        }
    }
    match file.file_metadata().num_rows() {
        rows if rows == rows_read => Ok(notes),
        rows => Err(input.damaged(format!("it should have {rows} rows, but has {rows_read}"))),
    }
}

/// How many rows are read at a time. `None` if not even one fits.
fn batch_rows(stored: &SchemaDescriptor) -> Option<usize> {
    let fixed =
        stored.columns().iter().filter(|leaf| leaf.physical_type() == Stored::FIXED_LEN_BYTE_ARRAY);
    let width: u64 = fixed.map(|leaf| u64::from(leaf.type_length().unsigned_abs())).sum();
    Some((BATCH_FIXED_BYTES / width.max(1)).min(BATCH_ROWS) as usize).filter(|rows| *rows > 0)
}

/// The types that the columns are read as.
fn arrow_schema(stored: &SchemaDescriptor) -> Parsed<Schema> {
    let mut leaves = stored.columns().iter();
    let schema = parquet_to_arrow_schema(stored, None)?;
    let fields = schema.fields.iter().map(|field| with_leaf_types(field, &mut leaves));
    Ok(Schema::new(fields.collect::<Vec<_>>()))
}

/// `field` with the types that its stored columns call for, at any depth.
fn with_leaf_types(field: &FieldRef, leaves: &mut std::slice::Iter<ColumnDescPtr>) -> FieldRef {
    let field = (**field).clone().with_metadata(HashMap::new());
    let data_type = match field.data_type() {
        DataType::Struct(fields) => {
            DataType::Struct(fields.iter().map(|field| with_leaf_types(field, leaves)).collect())
        }
        DataType::List(item) => DataType::List(with_leaf_types(item, leaves)),
        DataType::Map(entry, is_sorted) => {
            DataType::Map(with_leaf_types(entry, leaves), *is_sorted)
        }
        other => match leaves.next() {
            // Spark and Hive store timestamps so. Read as nanoseconds, 9999-12-31 would wrap around.
            Some(leaf) if leaf.physical_type() == Stored::INT96 => {
                DataType::Timestamp(TimeUnit::Microsecond, None)
            }
            Some(leaf) if leaf.logical_type_ref() == Some(&LogicalType::Uuid) => {
                let name = ("ARROW:extension:name".to_owned(), "arrow.uuid".to_owned());
                return Arc::new(field.with_metadata(HashMap::from([name])));
            }
            _ => other.clone(),
        },
    };
    Arc::new(field.with_data_type(data_type))
}

async fn footer(input: &Input) -> Result<ParquetMetaData> {
    let end = input.file.size.saturating_sub(8);
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = input.range(end..end + 8).await?[..] else {
        return Err(input.damaged("it is cut short or encrypted"));
    };
    let start = end.wrapping_sub(u32::from_le_bytes([a, b, c, d]).into());
    let bytes = input.range(start..end).await?;
    let file = footer::check(&bytes).and_then(|()| ParquetMetaDataReader::decode_metadata(&bytes));
    file.map_err(|error| input.damaged(error))
}

fn first_page(column: &parquet::file::metadata::ColumnChunkMetaData) -> i64 {
    column.dictionary_page_offset().filter(|at| *at > 0).unwrap_or(column.data_page_offset())
}

/// A row group, with the bytes of each of its columns.
struct Group<'a> {
    file: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    chunks: Vec<Arc<Bytes>>,
}

impl RowGroups for Group<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, at: usize) -> Parsed<Box<dyn PageIterator>> {
        let missing = || ParquetError::General("a column is missing".into());
        let (column, bytes) =
            self.group.columns().get(at).zip(self.chunks.get(at)).ok_or_else(missing)?;
        let pages = Pages::new(column, bytes.clone(), self.num_rows())?;
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.file
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl PageIterator for OneChunk {}

impl Iterator for OneChunk {
    type Item = Parsed<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}
