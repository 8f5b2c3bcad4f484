//! The file formats.

mod archive;
mod arrow;
mod codec;
mod delimited;
mod dialect;
mod files;
mod format;
mod json;
mod json_frame;
mod parquet;
mod text;
mod unpack;
mod workbook;

use std::{
    cell::{Cell, OnceCell, RefCell},
    fmt::Display,
    ops::Range,
    rc::Rc,
};

use arrow_array::RecordBatch;
use jobdeck_core::{
    data::to_known_types,
    port::{Clock, UserFile},
};

use self::{
    archive::ArchivedFile,
    format::{EXPORT, Format, extension, unsupported},
    text::{Detected, Text, line_breaks},
    unpack::{Codec, Unpacked, check_unpacked_size},
};
pub(super) use self::{delimited::is_prose_comment, files::Files};
use super::{cells::Chunk, *};

/// How much of a text is decoded at a time.
const READ_BYTES: u64 = 1 << 20;
/// Beyond this, the columns are more likely data that was taken for names.
pub(super) const MAX_COLUMNS: usize = 10_000;
/// A packed file up to this size is checked whole before any of it is used. That takes a moment,
/// and refuses one that unpacks past the limit before its rows fill a table.
const SMALL_PACKED_BYTES: u64 = 8 << 20;

/// An open file, unpacked.
pub(super) struct Input {
    pub format: Format,
    /// The size is exact unless it is a packed text, which is read until it ends.
    file: FileRef,
    bytes: Rc<dyn UserFile>,
    unpacked: Option<Rc<Unpacked>>,
    /// The names of what it was packed with, the innermost first.
    packing: Vec<&'static str>,
    clock: Rc<dyn Clock>,
    head: Vec<u8>,
    /// What was found out while it was read.
    detected: OnceCell<Detected>,
    orientation: Cell<Option<Orientation>>,
    notes: RefCell<Vec<String>>,
}

impl Input {
    async fn open(
        platform: &Platform,
        file: &FileRef,
        member: Option<&ArchivedFile>,
    ) -> Result<Self> {
        let mut input = Self {
            format: Format::Delimited,
            file: file.clone(),
            bytes: platform.open_file(file)?,
            unpacked: None,
            packing: Vec::new(),
            clock: platform.clock.clone(),
            head: Vec::new(),
            detected: OnceCell::new(),
            orientation: Cell::new(None),
            notes: RefCell::default(),
        };
        if let Some(member) = member {
            check_unpacked_size(&member.name, member.size)?;
            let (range, codec) = member.locate(&*input.bytes).await?;
            input.file.name.clone_from(&member.name);
            input.file.size = member.size;
            input.unpack(range, codec, "ZIP");
        }
        input.head = input.bytes.read(0..READ_BYTES).await?;
        let mut may_be_too_large = file.size <= SMALL_PACKED_BYTES;
        if let Some((codec, packing)) = Codec::of(&input.head) {
            may_be_too_large |= codec == Codec::Gzip && input.claims_too_much().await?;
            input.unpack(0..input.file.size, codec, packing);
            input.head = input.bytes.read(0..READ_BYTES).await?;
        }
        let is_zip = archive::is_zip(&input.head);
        if !is_zip {
            input.format = Format::of(&input.file.name, &input.head)?;
        }
        let is_text = !is_zip && matches!(input.format, Format::Delimited | Format::Json);
        if let Some(unpacked) = &input.unpacked
            && (may_be_too_large || unpacked.starts_too_large() || !is_text)
        {
            input.file.size = unpacked.measure().await?;
        }
        if is_zip {
            input.format = input.zip_format().await?;
        }
        Ok(input)
    }

    fn unpack(&mut self, range: Range<u64>, codec: Codec, packing: &'static str) {
        let unpacked = Rc::new(Unpacked::new(&self.file.name, self.bytes.clone(), range, codec));
        self.bytes = unpacked.clone();
        self.unpacked = Some(unpacked);
        self.packing.insert(0, packing);
    }

    /// A gzip file ends with its size, unless it is cut short, joined from several or over 4 GiB.
    async fn claims_too_much(&self) -> Result<bool> {
        let tail = self.bytes.read(self.file.size.saturating_sub(4)..self.file.size).await?;
        let size = u32::from_le_bytes(tail.try_into().unwrap_or_default());
        Ok(check_unpacked_size(self.name(), size.into()).is_err())
    }

    async fn zip_format(&self) -> Result<Format> {
        let parts = archive::list(&self.file, &*self.bytes).await?;
        let size = parts.iter().fold(0, |sum: u64, part| sum.saturating_add(part.size));
        check_unpacked_size(self.name(), size)?;
        match archive::document(&parts) {
            Some(Ok(kind)) => Ok(Format::Workbook(kind)),
            Some(Err(what)) => Err(unsupported(self.name(), what, EXPORT)),
            None => Err(unsupported(self.name(), "an archive within another", "Unpack it first")),
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.file.name
    }

    /// Its format and its packing, as they are called on screen.
    pub(super) fn description(&self) -> String {
        [&[self.format.name()], &self.packing[..]].concat().join(" in ")
    }

    /// Fills in the options that cells are read by, takes out those of other formats, and gives a
    /// workbook's sheets.
    pub(super) async fn guess(&self, options: &mut FileOptions) -> Result<Vec<String>> {
        if self.format != Format::Delimited {
            options.separator = None;
        }
        if let Format::Workbook(kind) = self.format {
            let sheets = workbook::sheets(self, kind).await?;
            options.sheet = options.sheet.take().or(sheets.first().cloned());
            return Ok(sheets);
        }
        options.sheet = None;
        if self.format == Format::Delimited {
            let mut start = String::new();
            Text::new(self, options)?.more(&mut start, 1).await?;
            dialect::guess(&start, options);
        }
        Ok(Vec::new())
    }

    /// Fills in the options that only reading the file has settled.
    pub(super) fn add_findings(&self, options: &mut FileOptions) {
        if matches!(self.format, Format::Delimited | Format::Json) {
            options.encoding.get_or_insert_with(|| text::own_encoding(self).name().into());
        }
        options.orientation = self.orientation.get();
    }

    /// Whether its first line ends as those of programs do, and not as those of spreadsheets.
    pub(super) fn has_unix_lines(&self) -> bool {
        self.head.iter().find(|byte| matches!(byte, b'\r' | b'\n')) == Some(&b'\n')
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
            Format::Workbook(kind) => {
                return workbook::read(self, kind, options, chunk, take).await;
            }
            Format::Json => json::read(self, options, chunk, take).await?,
            _ => delimited::read(self, options, chunk, take).await?,
        }
        self.note(self.detected.get().and_then(|detected| detected.note.clone()));
        Ok(())
    }

    /// Writes the rows of a file with types to `sink`. The first batch is empty.
    pub(super) async fn batches(&self, sink: &mut dyn RowSink) -> Result<()> {
        match self.format {
            Format::Parquet => parquet::read(self, sink).await,
            _ => arrow::read(self, sink).await,
        }
    }

    /// What the user should be told of the last reading.
    pub(super) fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }

    fn note(&self, note: impl Into<Option<String>>) {
        self.notes.borrow_mut().extend(note.into());
    }

    /// The share of it that has been read, when the last read ended `at`.
    fn done(&self, at: u64) -> f32 {
        self.unpacked.as_ref().map_or(at as f32 / self.file.size as f32, |it| it.done.get())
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

    /// Begins `sink`'s table with the columns of `empty`.
    async fn start(&self, empty: &RecordBatch, sink: &mut dyn RowSink) -> Flow {
        let (columns, empty) = self.known_types(empty)?;
        sink.start(&columns).await?;
        sink.write(empty, None).await
    }

    fn known_types(&self, rows: &RecordBatch) -> Result<(Vec<Column>, RecordBatch)> {
        to_known_types(rows).map_err(|cause| self.damaged(cause))
    }
}
