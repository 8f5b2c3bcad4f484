//! The file formats.

mod arrow;
mod delimited;
mod json;
mod parquet;
mod text;
mod workbook;

use std::{cell::Cell, fmt::Display, ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use jobdeck_core::{
    data::to_known_types,
    port::{Clock, UserFile},
};

use self::text::{Text, encoding, line_breaks};
use super::{cells::Chunk, *};

/// How much of a text is decoded at a time.
const READ_BYTES: u64 = 1 << 20;
/// Beyond this, the columns are more likely data that was taken for names.
pub(super) const MAX_COLUMNS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Delimited,
    Json,
    Workbook,
    Parquet,
    Arrow,
}

impl Format {
    /// By the file's first bytes where they tell, because names lie.
    fn of(name: &str, head: &[u8]) -> Result<Self> {
        let extension = extension(name);
        let start = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
        let refuse = |what: &str| Err(invalid(format!("{name} is {what}.")));
        Ok(match (head, extension.as_str()) {
            ([b'P', b'A', b'R', b'1', 0..0x20, ..], _) => Self::Parquet,
            ([b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..], _) => {
                Self::Arrow
            }
            ([b'P', b'K', 3, 4, ..], _) => Self::Workbook,
            ([0x1f, 0x8b, ..], _) => return refuse("compressed with gzip. Unpack it first"),
            ([0xd0, 0xcf, 0x11, 0xe0, ..], _) => {
                return refuse("an old or password-protected workbook. Save it as plain XLSX");
            }
            (_, "parquet" | "arrow" | "feather" | "xlsx") => {
                return refuse(&format!("damaged, or is no .{extension} file"));
            }
            (_, "json" | "jsonl" | "ndjson" | "geojson") => Self::Json,
            (_, "csv" | "tsv") => Self::Delimited,
            _ if matches!(start, [b'{' | b'[', b'"' | b'{' | ..=b' ', ..]) => Self::Json,
            _ => Self::Delimited,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Delimited => "Delimited text",
            Self::Json => "JSON",
            Self::Workbook => "Excel workbook",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
        }
    }
}

fn extension(name: &str) -> String {
    name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

/// An open file.
pub(super) struct Input {
    pub format: Format,
    file: FileRef,
    bytes: Rc<dyn UserFile>,
    clock: Rc<dyn Clock>,
    head: Vec<u8>,
    saw_invalid_bytes: Cell<bool>,
}

impl Input {
    pub(super) async fn open(platform: &Platform, file: &FileRef) -> Result<Self> {
        check_size(file)?;
        let bytes = platform.open_file(file)?;
        let head = bytes.read(0..READ_BYTES).await?;
        let format = Format::of(&file.name, &head)?;
        let file = file.clone();
        let clock = platform.clock.clone();
        Ok(Self { format, file, bytes, clock, head, saw_invalid_bytes: Cell::new(false) })
    }

    /// The encoding to try next, if the guess was made from plain ASCII and has proved wrong.
    pub(super) fn fallback_encoding(&self) -> Option<&'static str> {
        (self.saw_invalid_bytes.get() && self.head.is_ascii()).then(|| WINDOWS_1252.name())
    }

    /// Fills in the options that cells are read by, and gives a workbook's sheets.
    pub(super) async fn guess(&self, options: &mut FileOptions) -> Result<Vec<String>> {
        if self.format == Format::Workbook {
            let sheets = workbook::sheets(self).await?;
            options.sheet = options.sheet.take().or(sheets.first().cloned());
            return Ok(sheets);
        }
        let is_utf_8 = std::str::from_utf8(&self.head).map_or_else(
            |error| error.error_len().is_none() && self.file.size > READ_BYTES,
            |_| true,
        );
        let unmarked = if is_utf_8 { UTF_8 } else { WINDOWS_1252 };
        let guess = Encoding::for_bom(&self.head).map_or(unmarked, |(marked, _)| marked);
        options.encoding.get_or_insert_with(|| guess.name().into());
        if self.format == Format::Delimited && options.separator.is_none() {
            let start = &self.head[..self.head.len().min(1 << 16)];
            options.separator =
                Some(delimited::guess_separator(&encoding(options)?.decode(start).0));
        }
        Ok(Vec::new())
    }

    /// Hands the cells of a file without types to `take`, a chunk at a time. The more `columns`
    /// the table is known to have, the fewer rows has a chunk.
    pub(super) async fn cells(
        &self,
        options: &FileOptions,
        columns: usize,
        take: impl AsyncFnMut(&Chunk) -> Flow,
    ) -> Result<()> {
        let chunk = Chunk::new(columns);
        match self.format {
            Format::Workbook => workbook::read(self, options, chunk, take).await,
            Format::Json => {
                let is_lines = matches!(&*extension(&self.file.name), "jsonl" | "ndjson");
                json::read(Text::new(self, options)?, is_lines, chunk, take).await
            }
            _ => delimited::read(Text::new(self, options)?, options, chunk, take).await,
        }
    }

    /// Writes the rows of a file with types to `sink`, and gives what the user should be told.
    pub(super) async fn batches(&self, sink: &mut dyn RowSink) -> Result<Vec<String>> {
        match self.format {
            Format::Parquet => parquet::read(self, sink).await,
            _ => arrow::read(self, sink).await.map(|()| Vec::new()),
        }
    }

    /// Exactly these bytes.
    async fn range(&self, range: Range<u64>) -> Result<Vec<u8>> {
        if range.start > range.end || range.end > self.file.size {
            return Err(self.damaged("it is cut short"));
        }
        self.bytes.read(range).await
    }

    fn damaged(&self, cause: impl Display) -> Error {
        let name = &self.file.name;
        let format = self.format.name();
        let cause = cause.to_string();
        invalid(format!("{name} cannot be read as {format}: {}.", cause.trim_end_matches('.')))
    }

    fn known_types(&self, rows: &RecordBatch) -> Result<(Vec<Column>, RecordBatch)> {
        to_known_types(rows).map_err(|cause| self.damaged(cause))
    }
}
