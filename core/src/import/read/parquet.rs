//! Parquet, a row group at a time.
//!
//! The library's zstd is C, which needs a clang that can build for wasm. So it is told that those
//! pages are not compressed, and they are unpacked on their way from it.

use std::{io::Read, sync::Arc};

use arrow_array::{RecordBatch, RecordBatchReader};
use bytes::Bytes;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ParquetRecordBatchReader, RowGroups},
        parquet_to_arrow_field_levels, parquet_to_arrow_schema,
    },
    basic::{Compression, LogicalType},
    column::page::{Page, PageIterator, PageMetadata, PageReader},
    errors::{ParquetError, Result as Parsed},
    file::{
        metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData},
        serialized_reader::SerializedPageReader,
    },
};

use super::Input;
use crate::{Result, import::Sink};

const BATCH_ROWS: usize = 1 << 15;

pub(super) async fn read(input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let damaged = |error: ParquetError| input.damaged(error);
    let file = footer(input).await?;
    let schema = file.file_metadata().schema_descr();
    let mut empty = parquet_to_arrow_schema(schema, None).map_err(damaged)?;
    let named =
        empty.fields.iter().zip(schema.root_schema().get_fields()).map(|(field, stored)| {
            let is_uuid = stored.get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid);
            let name =
                is_uuid.then(|| ("ARROW:extension:name".to_owned(), "arrow.uuid".to_owned()));
            (**field).clone().with_metadata(std::collections::HashMap::from_iter(name))
        });
    empty.fields = named.collect();
    let empty = RecordBatch::new_empty(Arc::new(empty));
    sink.start(&input.known_types(&empty)?.0).await?;

    let levels =
        parquet_to_arrow_field_levels(schema, ProjectionMask::all(), None).map_err(damaged)?;
    let mut rows_read = 0;
    for group in file.row_groups().iter().filter(|group| group.num_rows() > 0) {
        let mut chunks = Vec::new();
        for column in group.columns() {
            let start = first_page(column) as u64;
            let end = start.saturating_add(column.compressed_size() as u64);
            chunks.push(Arc::new(Bytes::from(input.range(start..end).await?)));
        }
        let group = Group { file: &file, group, chunks };
        let reader =
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &group, BATCH_ROWS, None);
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
                return Ok(());
            }
        }
    }
    match file.file_metadata().num_rows() {
        rows if rows == rows_read => Ok(()),
        rows => Err(input.damaged(format!("it should have {rows} rows, but has {rows_read}"))),
    }
}

async fn footer(input: &Input) -> Result<ParquetMetaData> {
    let end = input.file.size.saturating_sub(8);
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = input.range(end..end + 8).await?[..] else {
        return Err(input.damaged("it is cut short or encrypted"));
    };
    let start = end.wrapping_sub(u32::from_le_bytes([a, b, c, d]).into());
    ParquetMetaDataReader::decode_metadata(&input.range(start..end).await?)
        .map_err(|e| input.damaged(e))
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
        let is_zstd = matches!(column.compression(), Compression::ZSTD(_));
        let moved = (column.clone().into_builder())
            .set_compression(if is_zstd { Compression::UNCOMPRESSED } else { column.compression() })
            .set_dictionary_page_offset(None)
            .set_data_page_offset(0);
        let pages =
            SerializedPageReader::new(bytes.clone(), &moved.build()?, self.num_rows(), None)?;
        Ok(Box::new(OneChunk(Some(if is_zstd { Box::new(Zstd(pages)) } else { Box::new(pages) }))))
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

struct Zstd(SerializedPageReader<Bytes>);

impl Iterator for Zstd {
    type Item = Parsed<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Zstd {
    fn get_next_page(&mut self) -> Parsed<Option<Page>> {
        /// No writer makes pages near this size.
        const LARGEST: u64 = 1 << 30;
        let Some(mut page) = self.0.get_next_page()? else { return Ok(None) };
        let (bytes, levels) = match &mut page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(Some(page)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let (levels, mut packed) = bytes.split_at(levels.min(bytes.len()));
        let mut unpacked = levels.to_vec();
        while !packed.is_empty() {
            let frame = ruzstd::decoding::StreamingDecoder::new(&mut packed);
            let frame = frame.map_err(|error| ParquetError::General(error.to_string()))?;
            frame.take(LARGEST).read_to_end(&mut unpacked)?;
        }
        *bytes = unpacked.into();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Parsed<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Parsed<()> {
        self.0.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Parsed<bool> {
        self.0.at_record_boundary()
    }
}
