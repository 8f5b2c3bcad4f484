//! Parquet pages that are packed with zstd.
//!
//! The library's zstd is C, which needs a clang that can build for wasm. So it is told that those
//! pages are not compressed, and they are unpacked on their way from it.

use std::io::Read;

use bytes::Bytes;
use parquet::{
    column::page::{Page, PageMetadata, PageReader},
    errors::{ParquetError, Result as Parsed},
    file::serialized_reader::SerializedPageReader,
};

/// No writer makes pages near this size.
const LARGEST_PAGE: usize = 1 << 30;

pub(super) struct Zstd(pub SerializedPageReader<Bytes>);

impl Iterator for Zstd {
    type Item = Parsed<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Zstd {
    fn get_next_page(&mut self) -> Parsed<Option<Page>> {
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
            frame.take((LARGEST_PAGE + 1 - unpacked.len()) as u64).read_to_end(&mut unpacked)?;
            if unpacked.len() > LARGEST_PAGE {
                return Err(ParquetError::General("a page is over the limit of 1 GiB".into()));
            }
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
