//! Telling a file's format, by its first bytes where they tell, because names lie.

use jobdeck_core::{Error, Result};

use crate::import::invalid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::import) enum Format {
    Delimited,
    Json,
    Workbook(Spreadsheet),
    Parquet,
    Arrow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::import) enum Spreadsheet {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

const UNPACK: &str = "Unpack it first";
pub(super) const EXPORT: &str = "Export its data as CSV or Parquet";
const PASTE: &str = "Open it, copy its table and paste that here";

/// Formats that are not read: where their mark is, the mark, their name, and what to do.
const UNSUPPORTED: [(usize, &[u8], &str, &str); 20] = [
    (4, b"1AY&SY", "compressed with bzip2", UNPACK),
    (0, b"\xfd7zXZ\0", "compressed with xz", UNPACK),
    (0, b"\x04\x22\x4d\x18", "compressed with LZ4", UNPACK),
    (0, b"\x1f\x8b", "compressed with gzip twice", UNPACK),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", UNPACK),
    (0, b"Rar!\x1a\x07", "a RAR archive", UNPACK),
    (257, b"ustar\0", "a TAR archive", UNPACK),
    (257, b"ustar  \0", "a TAR archive", UNPACK),
    (0, b"SQLite format 3\0", "an SQLite database", EXPORT),
    (8, b"DUCK@\0", "a DuckDB database", EXPORT),
    (4, b"Standard ACE DB\0", "an Access database", EXPORT),
    (4, b"Standard Jet DB\0", "an Access database", EXPORT),
    (0, b"Obj\x01", "an Avro file", EXPORT),
    (0, b"FEA1\0", "a Feather 1 file", EXPORT),
    (0, b"\x89HDF\r\n", "an HDF5 file", EXPORT),
    (0, b"$FL2@(#)", "an SPSS file", EXPORT),
    (0, b"<stata_dta>", "a Stata file", EXPORT),
    (0, b"%PDF-", "a PDF document", PASTE),
    (0, b"\x89PNG\r\n", "a PNG image", "Choose a file of data"),
    (0, b"\xff\xd8\xff", "a JPEG image", "Choose a file of data"),
];

impl Format {
    /// Of any file but a ZIP archive.
    pub(super) fn of(name: &str, head: &[u8]) -> Result<Self> {
        let extension = extension(name);
        let start = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
        let has = |at: usize, mark| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
        Ok(match (head, extension.as_str()) {
            ([b'P', b'A', b'R', b'1', 0..0x20, ..], _) => Self::Parquet,
            ([b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..], _) => {
                Self::Arrow
            }
            ([0xd0, 0xcf, 0x11, 0xe0, ..], _) => Self::Workbook(Spreadsheet::Xls),
            _ if let Some((.., what, advice)) = UNSUPPORTED.iter().find(|it| has(it.0, it.1)) => {
                return Err(unsupported(name, what, advice));
            }
            _ if let Some(what) = markup(start) => return Err(unsupported(name, what, PASTE)),
            ([b'O', b'R', b'C', ..], "orc") => {
                return Err(unsupported(name, "an ORC file", EXPORT));
            }
            ([0x80, 2..=5, ..], _) => return Err(unsupported(name, "a Python pickle", EXPORT)),
            (_, "sas7bdat") => return Err(unsupported(name, "a SAS file", EXPORT)),
            (_, "rds" | "rdata") => return Err(unsupported(name, "a file of R's own", EXPORT)),
            (_, "parquet" | "arrow" | "feather" | "xlsx" | "xlsb" | "ods") => {
                return Err(invalid(format!("{name} is damaged, or is no .{extension} file.")));
            }
            (_, "json" | "jsonl" | "ndjson" | "geojson") => Self::Json,
            (_, "csv" | "tsv") => Self::Delimited,
            _ if matches!(start, [b'{' | b'[', b'"' | b'{' | ..=b' ', ..]) => Self::Json,
            _ => Self::Delimited,
        })
    }

    pub(in crate::import) fn name(self) -> &'static str {
        match self {
            Self::Delimited => "Delimited text",
            Self::Json => "JSON",
            Self::Workbook(Spreadsheet::Ods) => "OpenDocument spreadsheet",
            Self::Workbook(_) => "Excel workbook",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
        }
    }

    pub(in crate::import) fn has_types(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }
}

/// Many programs save one of these under the name of a workbook.
fn markup(start: &[u8]) -> Option<&'static str> {
    const WEB_PAGE: [&str; 8] =
        ["<!doctype html", "<html", "<head", "<body", "<meta ", "<style", "<table", "<div"];
    let starts_with = |tag: &str| {
        start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
    };
    if WEB_PAGE.into_iter().any(starts_with) {
        return Some("a web page (HTML)");
    }
    starts_with("<?xml").then_some("an XML document")
}

pub(super) fn unsupported(name: &str, what: &str, advice: &str) -> Error {
    invalid(format!("{name} is {what}, which cannot be imported. {advice}."))
}

/// In lower case, and without that of its packing.
pub(super) fn extension(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let mut extensions = name.rsplit('.');
    extensions.find(|it| !matches!(*it, "gz" | "gzip" | "zst" | "zstd")).unwrap_or_default().into()
}
