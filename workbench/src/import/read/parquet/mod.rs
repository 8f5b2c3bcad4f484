//! Parquet, a row group at a time.

mod codec;
mod cursor;
mod footer;
mod pages;
mod pandas;
mod schema;

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use bytes::Bytes;
use jobdeck_core::{Result, data::RowSink};
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ParquetRecordBatchReader, RowGroups},
        parquet_to_arrow_field_levels,
    },
    basic::Type as Stored,
    column::page::{PageIterator, PageReader},
    errors::{ParquetError, Result as Parsed},
    file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData},
    schema::types::SchemaDescriptor,
};

use self::{pages::Pages, pandas::Pandas};
use super::Input;

const BATCH_ROWS: u64 = 1 << 15;
/// A value of fixed width takes its room even if it is NULL, and before its page is read.
const BATCH_FIXED_BYTES: u64 = 64 << 20;

pub(super) async fn read(input: &Input, sink: &mut dyn RowSink) -> Result<()> {
    let damaged = |error: ParquetError| input.damaged(error);
    let file = footer(input).await?;
    let pandas = Pandas::of(file.file_metadata());
    let (stored, schema) = schema::read_as(file.file_metadata(), &pandas).map_err(damaged)?;
    let batch_rows = batch_rows(&stored).ok_or_else(|| {
        input.damaged("its columns of fixed width are over the limit of 64 MiB a row")
    })?;
    // Some early writers counted the rows only in their groups.
    let total_rows = match file.file_metadata().num_rows() {
        0 => file.row_groups().iter().fold(0, |sum: i64, it| sum.saturating_add(it.num_rows())),
        rows => rows,
    };
    let index = pandas.range_index(total_rows);
    let with_index = |rows: RecordBatch, first_row| match &index {
        Some(index) => index.add_to(&rows, first_row).map_err(|error| input.damaged(error)),
        None => Ok(rows),
    };
    let empty = RecordBatch::new_empty(Arc::new(schema));
    if input.start(&with_index(empty.clone(), 0)?, sink).await?.is_break() {
        return Ok(());
    }

    if stored.columns().iter().any(|leaf| leaf.physical_type() == Stored::INT96) {
        input.note("Timestamps stored as INT96 are read to the microsecond.".to_owned());
    }
    let hint = Some(empty.schema_ref().fields());
    let levels =
        parquet_to_arrow_field_levels(&stored, ProjectionMask::all(), hint).map_err(damaged)?;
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
            let rows = with_index(rows.map_err(|error| input.damaged(error))?, rows_read)?;
            let rows = input.known_types(&rows)?.1;
            rows_read += rows.num_rows() as i64;
            let done = rows_read as f32 / total_rows.max(rows_read) as f32;
            if sink.write(rows, Some(done)).await?.is_break() {
                return Ok(());
            }
        }
    }
    if rows_read != total_rows {
        return Err(input.damaged(format!("it should have {total_rows} rows, but has {rows_read}")));
    }
    Ok(())
}

/// How many rows are read at a time. `None` if not even one fits.
fn batch_rows(stored: &SchemaDescriptor) -> Option<usize> {
    let fixed =
        stored.columns().iter().filter(|leaf| leaf.physical_type() == Stored::FIXED_LEN_BYTE_ARRAY);
    let width: u64 = fixed.map(|leaf| u64::from(leaf.type_length().unsigned_abs())).sum();
    Some((BATCH_FIXED_BYTES / width.max(1)).min(BATCH_ROWS) as usize).filter(|rows| *rows > 0)
}

async fn footer(input: &Input) -> Result<ParquetMetaData> {
    let end = input.file.size.saturating_sub(8);
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = input.range(end..end + 8).await?[..] else {
        return Err(input.damaged("it is cut short or encrypted"));
    };
    let start = end.wrapping_sub(u32::from_le_bytes([a, b, c, d]).into());
    let bytes = input.range(start..end).await?;
    let file =
        footer::checked(&bytes).and_then(|bytes| ParquetMetaDataReader::decode_metadata(&bytes));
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
