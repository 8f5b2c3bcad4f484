//! A column's pages, decompressed and checked on their way to the library's decoders.
//!
//! The library allocates whatever size or count a header claims, and its zstd is C, which needs a
//! clang that can build for wasm. So it is told that no page is compressed.

use std::sync::Arc;

use bytes::Bytes;
use parquet::{
    basic::{Compression, Encoding, Type as Stored},
    column::page::{Page, PageMetadata, PageReader},
    errors::Result,
    file::{metadata::ColumnChunkMetaData, serialized_reader::SerializedPageReader},
    schema::types::ColumnDescPtr,
};

use super::{
    codec::decompress,
    cursor::{damage, take, varint, word},
};

/// The library keeps four bytes for each length of a delta-encoded page, before it reads any.
const MAX_LENGTHS: u64 = 1 << 26;

pub(super) struct Pages {
    stored: SerializedPageReader<Bytes>,
    codec: Compression,
    column: ColumnDescPtr,
    has_dictionary: bool,
}

impl Pages {
    /// The pages of `chunk`, which are all that `bytes` holds.
    pub(super) fn new(chunk: &ColumnChunkMetaData, bytes: Arc<Bytes>, rows: usize) -> Result<Self> {
        let moved = (chunk.clone().into_builder())
            .set_compression(Compression::UNCOMPRESSED)
            .set_dictionary_page_offset(None)
            .set_data_page_offset(0);
        let stored = SerializedPageReader::new(bytes, &moved.build()?, rows, None)?;
        Ok(Self {
            stored,
            codec: chunk.compression(),
            column: chunk.column_descr_ptr(),
            has_dictionary: false,
        })
    }

    fn decompress(&self, page: &mut Page) -> Result<()> {
        let (bytes, level_bytes) = match page {
            _ if self.codec == Compression::UNCOMPRESSED => return Ok(()),
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, u64::from(*def_levels_byte_len) + u64::from(*rep_levels_byte_len))
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let mut compressed = &bytes[..];
        let mut decompressed = take(&mut compressed, level_bytes)?.to_vec();
        decompress(self.codec, compressed, &mut decompressed)?;
        *bytes = decompressed.into();
        Ok(())
    }

    /// Refuses counts that are too large for the page's bytes.
    fn check(&mut self, page: &mut Page) -> Result<()> {
        let count = u64::from(page.num_values());
        if page.is_dictionary_page() {
            self.has_dictionary = true;
            let is_bits = self.column.physical_type() == Stored::BOOLEAN;
            return take(&mut &page.buffer()[..], if is_bits { count / 8 } else { count })
                .map(drop);
        }
        let mut values = self.values(page)?;
        let most = count.min(MAX_LENGTHS);
        match page.encoding() {
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY if !self.has_dictionary => {
                return Err(damage("a column lacks its dictionary"));
            }
            _ if values.is_empty() => {}
            Encoding::DELTA_LENGTH_BYTE_ARRAY => skip_deltas(&mut values, most)?,
            Encoding::DELTA_BYTE_ARRAY => {
                skip_deltas(&mut values, most)?;
                skip_deltas(&mut values, most)?;
            }
            Encoding::DELTA_BINARY_PACKED => {
                let level_bytes = page.buffer().len() - values.len();
                let [_, _, count] = delta_header(&mut values)?;
                if count == 0 {
                    drop_values(page, level_bytes);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What follows a data page's repetition and definition levels.
    fn values<'a>(&self, page: &'a Page) -> Result<&'a [u8]> {
        let mut bytes = &page.buffer()[..];
        match page {
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                take(
                    &mut bytes,
                    u64::from(*def_levels_byte_len) + u64::from(*rep_levels_byte_len),
                )?;
            }
            Page::DataPage { num_values, def_level_encoding, rep_level_encoding, .. } => {
                let levels = [
                    (self.column.max_rep_level(), rep_level_encoding),
                    (self.column.max_def_level(), def_level_encoding),
                ];
                for (highest, encoding) in levels.into_iter().filter(|(highest, _)| *highest > 0) {
                    let size = match encoding {
                        Encoding::RLE => u32::from_le_bytes(word(&mut bytes)?).into(),
                        _ => (u64::from(*num_values) * u64::from(highest.ilog2() + 1)).div_ceil(8),
                    };
                    take(&mut bytes, size)?;
                }
            }
            Page::DictionaryPage { .. } => {}
        }
        Ok(bytes)
    }
}

/// The library panics if a page's levels call for a value from an empty list of deltas. With no
/// plain values in its place, that is an error.
fn drop_values(page: &mut Page, level_bytes: usize) {
    if let Page::DataPage { buf, encoding, .. } | Page::DataPageV2 { buf, encoding, .. } = page {
        buf.truncate(level_bytes);
        *encoding = Encoding::PLAIN;
    }
}

/// The numbers in a block, the miniblocks in a block, and the numbers in all.
fn delta_header(bytes: &mut &[u8]) -> Result<[u64; 3]> {
    Ok([varint(bytes)?, varint(bytes)?, varint(bytes)?])
}

/// Skips a `DELTA_BINARY_PACKED` list of up to `most` numbers.
fn skip_deltas(bytes: &mut &[u8], most: u64) -> Result<()> {
    let [block_size, miniblocks, count] = delta_header(bytes)?;
    let per_miniblock = block_size.checked_div(miniblocks).unwrap_or(0);
    if count > most || per_miniblock == 0 {
        return Err(damage("a page claims more values than it can hold"));
    }
    let _first = varint(bytes)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least_delta = varint(bytes)?;
        for width in take(bytes, miniblocks)? {
            if left > 0 {
                let size = per_miniblock.saturating_mul(u64::from(*width)) / 8;
                left = left.saturating_sub(per_miniblock);
                // Not every writer pads the last one.
                take(bytes, if left == 0 { size.min(bytes.len() as u64) } else { size })?;
            }
        }
    }
    Ok(())
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.stored.get_next_page()? else { return Ok(None) };
        self.decompress(&mut page)?;
        self.check(&mut page)?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.stored.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.stored.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.stored.at_record_boundary()
    }
}
