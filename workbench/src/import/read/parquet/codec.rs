//! Decompressing a page into as much memory as its data really fills.

use lz4_flex::block::DecompressError;
use parquet::{basic::Compression, errors::Result};

use super::cursor::{damage, take, word};
use crate::import::read::codec::{MAX_BLOCK_BYTES, brotli, read_all, too_large, zstd};

/// The most that one byte of each format can stand for.
const SNAPPY_RATIO: usize = 22;
const LZ4_RATIO: usize = 255;

/// Adds what `compressed` holds to `page`.
pub(super) fn decompress(codec: Compression, compressed: &[u8], page: &mut Vec<u8>) -> Result<()> {
    match codec {
        // A page of only NULLs may have no bytes at all.
        _ if compressed.is_empty() => Ok(()),
        Compression::SNAPPY => snappy(compressed, page),
        Compression::GZIP(_) => {
            Ok(read_all(flate2::bufread::MultiGzDecoder::new(compressed), page)?)
        }
        Compression::LZ4_RAW => lz4_block(compressed, page),
        Compression::LZ4 => old_lz4(compressed, page),
        Compression::ZSTD(_) => Ok(zstd(compressed, page)?),
        Compression::BROTLI(_) => Ok(brotli(compressed, page)?),
        _ => Err(damage("it is packed with LZO. Use snappy or zstd")),
    }
}

/// Makes room for `count` more bytes after the first `start`.
fn room(page: &mut Vec<u8>, start: usize, count: usize) -> Result<&mut [u8]> {
    let end = start.checked_add(count).filter(|end| *end <= MAX_BLOCK_BYTES);
    page.resize(end.ok_or_else(too_large)?, 0);
    Ok(&mut page[start..])
}

fn snappy(compressed: &[u8], page: &mut Vec<u8>) -> Result<()> {
    let size = snap::raw::decompress_len(compressed)?;
    if size > compressed.len().saturating_mul(SNAPPY_RATIO) {
        return Err(damage("a page claims more bytes than it can hold"));
    }
    snap::raw::Decoder::new().decompress(compressed, room(page, page.len(), size)?)?;
    Ok(())
}

/// A block does not tell its size, so it gets more room until it fits.
fn lz4_block(compressed: &[u8], page: &mut Vec<u8>) -> Result<()> {
    let start = page.len();
    let most =
        compressed.len().saturating_mul(LZ4_RATIO).min(MAX_BLOCK_BYTES.saturating_sub(start));
    let mut size = compressed.len();
    loop {
        size = size.saturating_mul(4).min(most);
        match lz4_flex::block::decompress_into(compressed, room(page, start, size)?) {
            Ok(filled) => {
                page.truncate(start + filled);
                return Ok(());
            }
            Err(DecompressError::OutputTooSmall { .. }) if size < most => {}
            Err(error) => return Err(damage(&error.to_string())),
        }
    }
}

/// Under this one name, writers have used Hadoop's framing, LZ4's own, and none.
fn old_lz4(compressed: &[u8], page: &mut Vec<u8>) -> Result<()> {
    let start = page.len();
    if hadoop_lz4(compressed, page).is_ok() {
        return Ok(());
    }
    page.truncate(start);
    if read_all(lz4_flex::frame::FrameDecoder::new(compressed), page).is_ok() && page.len() > start
    {
        return Ok(());
    }
    page.truncate(start);
    lz4_block(compressed, page)
}

fn hadoop_lz4(mut compressed: &[u8], page: &mut Vec<u8>) -> Result<()> {
    while !compressed.is_empty() {
        let size = u32::from_be_bytes(word(&mut compressed)?);
        let compressed_size = u32::from_be_bytes(word(&mut compressed)?);
        let start = page.len();
        lz4_block(take(&mut compressed, compressed_size.into())?, page)?;
        if page.len() - start != size as usize {
            return Err(damage("a page has another size than it says"));
        }
    }
    Ok(())
}
