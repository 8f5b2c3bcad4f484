//! The directory of a ZIP archive, which is also what most workbooks are.

use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    ops::Range,
};

use jobdeck_core::{
    Result,
    port::{FileRef, UserFile},
};
use zip::{CompressionMethod, ZipArchive, result::ZipResult};

use super::{format::Spreadsheet, unpack::Codec};
use crate::import::invalid;

const MAX_DIRECTORY_BYTES: u64 = 4 << 20;

pub(super) struct ArchivedFile {
    /// With its folders.
    pub name: String,
    /// Unpacked, as the directory claims.
    pub size: u64,
    header_start: u64,
    packed_size: u64,
    /// Or else why it cannot be unpacked.
    codec: Result<Codec, &'static str>,
}

pub(super) fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
}

pub(super) async fn list(file: &FileRef, bytes: &dyn UserFile) -> Result<Vec<ArchivedFile>> {
    let start = file.size.saturating_sub(MAX_DIRECTORY_BYTES);
    let tail = Tail { start, at: start, bytes: bytes.read(start..file.size).await? };
    directory(tail).map_err(|error| {
        invalid(format!("{} is a ZIP archive or workbook that is damaged: {error}.", file.name))
    })
}

fn directory(tail: Tail) -> ZipResult<Vec<ArchivedFile>> {
    let archive = ZipArchive::new(tail)?;
    let describe = |index| {
        let entry = archive.by_index_data(index)?;
        let crc = entry.crc32();
        let codec = match entry.compression() {
            _ if entry.encrypted() => Err("is protected by a password"),
            CompressionMethod::STORE => Ok(Codec::Stored { crc }),
            CompressionMethod::DEFLATE => Ok(Codec::Deflate { crc }),
            CompressionMethod::ZSTD => Ok(Codec::Zstd),
            _ => Err("is packed with another method than Deflate or zstd"),
        };
        Ok(ArchivedFile {
            name: entry.name()?.into(),
            size: entry.size(),
            header_start: entry.header_start(),
            packed_size: entry.compressed_size(),
            codec,
        })
    };
    (0..archive.len()).map(describe).collect()
}

/// The kind of workbook that an archive is, or else the name of the other document that it is.
pub(super) fn document(files: &[ArchivedFile]) -> Option<Result<Spreadsheet, &'static str>> {
    let has = |name: &str| files.iter().any(|file| file.name.eq_ignore_ascii_case(name));
    Some(match () {
        _ if has("xl/workbook.bin") => Ok(Spreadsheet::Xlsb),
        _ if has("word/document.xml") => Err("a Word document"),
        _ if has("ppt/presentation.xml") => Err("a PowerPoint presentation"),
        _ if has("Index/Document.iwa") => Err("a document of Numbers, Pages or Keynote"),
        _ if has("xl/workbook.xml") || has("[Content_Types].xml") => Ok(Spreadsheet::Xlsx),
        _ if has("mimetype") && has("content.xml") => Ok(Spreadsheet::Ods),
        _ => return None,
    })
}

impl ArchivedFile {
    /// Where in `archive` its bytes are, and how they are packed.
    pub(super) async fn locate(&self, archive: &dyn UserFile) -> Result<(Range<u64>, Codec)> {
        /// A local header ends with the lengths of the name and the extra field that follow it.
        const HEADER_BYTES: u64 = 30;
        let name = &self.name;
        let codec = self.codec.map_err(|why| invalid(format!("{name} {why}. Unpack it first.")))?;
        let header_end = self.header_start.saturating_add(HEADER_BYTES);
        let [b'P', b'K', 3, 4, .., a, b, c, d] =
            archive.read(self.header_start..header_end).await?[..]
        else {
            return Err(invalid(format!("{name} is not where its archive says. That is damaged.")));
        };
        let length = |bytes| u64::from(u16::from_le_bytes(bytes));
        let start = header_end + length([a, b]) + length([c, d]);
        Ok((start..start.saturating_add(self.packed_size), codec))
    }
}

/// A file of which only the end is at hand.
struct Tail {
    start: u64,
    at: u64,
    bytes: Vec<u8>,
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let too_long = || io::Error::other("its directory is over the limit of 4 MiB");
        let mut bytes = Cursor::new(&self.bytes);
        bytes.set_position(self.at.checked_sub(self.start).ok_or_else(too_long)?);
        let count = bytes.read(buffer)?;
        self.at += count as u64;
        Ok(count)
    }
}

impl Seek for Tail {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::Current(by) => self.at.checked_add_signed(by),
            SeekFrom::End(by) => (self.start + self.bytes.len() as u64).checked_add_signed(by),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}
