//! Files and results, as typed rows for a table of the embedded database.
//!
//! Parquet and Arrow bring their types. The other formats are read as cells of text, and a column
//! gets the narrowest type that holds all its cells exactly.

mod cells;
mod columns;
mod json_cell;
mod model;
mod notes;
mod options;
mod read;
mod remote;
mod typed;
mod typing;

use std::ops::ControlFlow;

use arrow_array::RecordBatch;
use async_trait::async_trait;
use jobdeck_core::{
    Error, Result,
    data::{DuckDbColumns, RowSink, text::Printer},
    port::{FileRef, Platform},
    result::{Column, Zone},
};

use self::read::Files;
pub use self::{
    model::*,
    options::*,
    remote::{FileReaders, FileRows, serve},
};

const PREVIEW_ROWS: usize = 30;
const PREVIEW_CHARS: usize = 80;

/// Whether a reader should go on.
type Flow = Result<ControlFlow<()>>;
const CONTINUE: Flow = Ok(ControlFlow::Continue(()));
const STOP: Flow = Ok(ControlFlow::Break(()));

/// Writes all of `files` to `sink` as one table, and gives what the user should be told of it.
pub async fn read_files(
    platform: &Platform,
    files: &[FileRef],
    options: &FileOptions,
    sink: &mut dyn RowSink,
) -> Result<Vec<String>> {
    let files = Files::list(platform, files, options).await?;
    let mut notes = if files.open(0).await?.format.has_types() {
        typed::write(&files, sink).await?
    } else {
        typing::load(&files, options, sink).await?
    };
    notes.extend(files.note());
    Ok(notes)
}

/// Shows what importing `files` with `options` would give, from their first rows. Only a database
/// that `has_time_zones` stores instants with one.
pub async fn preview(
    platform: &Platform,
    files: &[FileRef],
    options: &FileOptions,
    has_time_zones: bool,
) -> Result<Preview> {
    let files = Files::list(platform, files, options).await?;
    let mut preview = Preview { members: files.members.clone(), ..Preview::default() };
    preview.notes.extend(files.note());
    let read = async {
        let first = files.open(0).await?;
        preview.format = first.description();
        if !first.format.has_types() {
            return typing::preview(&files, options, has_time_zones, &mut preview).await;
        }
        let mut sink = FirstRows::default();
        let notes = typed::write(&files, &mut sink).await?;
        preview.describe(&sink.columns, has_time_zones);
        preview.notes.extend(notes);
        sink.batches.iter().try_for_each(|rows| preview.show(&sink.columns, rows))
    };
    preview.error = read.await.err();
    preview.options.member = files.member;
    Ok(preview)
}

impl Preview {
    /// Whether its table depends on the database's having time zones.
    pub(crate) fn needs_time_zones(&self) -> bool {
        self.columns.iter().any(|column| column.sql_type.contains("TIMESTAMP WITH TIME ZONE"))
    }

    /// The table that rows like `rows` would make.
    pub(crate) fn describe(&mut self, columns: &[Column], has_time_zones: bool) {
        let target = DuckDbColumns::new(columns, has_time_zones);
        let column = |((name, sql_type), column): (_, &Column)| PreviewColumn {
            name,
            sql_type,
            read_as: None,
            is_number: column.kind.is_number(),
            has_json: false,
        };
        self.columns =
            target.names.into_iter().zip(target.types).zip(columns).map(column).collect();
        self.notes.extend(target.notes);
    }

    fn show(&mut self, columns: &[Column], rows: &RecordBatch) -> Result<()> {
        let count = rows.num_rows().min(PREVIEW_ROWS - self.rows.len());
        let mut texts = vec![Vec::new(); count];
        let mut printer = Printer::new(&Zone::UTC);
        for (column, array) in columns.iter().zip(rows.columns()) {
            let mut row = 0;
            printer.for_each_preview(column, &array.slice(0, count), PREVIEW_CHARS, |preview| {
                let text = match preview {
                    Some((text, true)) => Some(format!("{text}…")),
                    Some((text, false)) => Some(text.into()),
                    None => None,
                };
                texts[row].push(text);
                row += 1;
            })?;
        }
        self.rows.extend(texts);
        Ok(())
    }
}

#[derive(Default)]
struct FirstRows {
    columns: Vec<Column>,
    batches: Vec<RecordBatch>,
}

#[async_trait(?Send)]
impl RowSink for FirstRows {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        *self = Self { columns: columns.into(), batches: Vec::new() };
        Ok(())
    }

    async fn write(&mut self, rows: RecordBatch, _done: Option<f32>) -> Flow {
        self.batches.push(rows);
        let count: usize = self.batches.iter().map(RecordBatch::num_rows).sum();
        if count < PREVIEW_ROWS { CONTINUE } else { STOP }
    }
}

fn invalid(text: impl Into<String>) -> Error {
    Error::Invalid(text.into())
}
