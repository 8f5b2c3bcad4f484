//! Decompressing a page of Parquet or a buffer of Arrow. Each function appends to `output`.

use std::io::{Error, Read, Result};

/// No writer makes one near this size.
pub(super) const MAX_BLOCK_BYTES: usize = 1 << 30;

pub(super) fn too_large() -> Error {
    Error::other("a page or batch is over the limit of 1 GiB")
}

pub(super) fn read_all(decoder: impl Read, output: &mut Vec<u8>) -> Result<()> {
    let mut decoder = decoder.take(MAX_BLOCK_BYTES.saturating_sub(output.len()) as u64);
    decoder.read_to_end(output)?;
    if decoder.into_inner().read(&mut [0])? > 0 { Err(too_large()) } else { Ok(()) }
}

pub(super) fn zstd(mut compressed: &[u8], output: &mut Vec<u8>) -> Result<()> {
    while !compressed.is_empty() {
        let frame = ruzstd::decoding::StreamingDecoder::new(&mut compressed);
        read_all(frame.map_err(Error::other)?, output)?;
    }
    Ok(())
}

pub(super) fn brotli(compressed: &[u8], output: &mut Vec<u8>) -> Result<()> {
    read_all(brotli_decompressor::Decompressor::new(compressed, 1 << 16), output)
}
