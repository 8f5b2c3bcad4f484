//! Files and results, as typed rows for a table of the embedded database.
//!
//! Parquet and Arrow bring their types. The other formats are read as cells of text, and a column
//! gets the narrowest type that holds all its cells exactly.

mod cells;
mod model;
mod read;
mod typing;

use std::ops::ControlFlow;

use arrow_array::RecordBatch;
use async_trait::async_trait;
use jobdeck_core::{
    Error, Result,
    data::{DuckDbColumns, RowSink, text::Printer},
    engine::RowProducer,
    port::{FileRef, Platform},
    result::{Column, Zone},
};

pub use self::model::*;
use self::read::{Format, Input};

const PREVIEW_ROWS: usize = 30;
const PREVIEW_CHARS: usize = 80;

/// Whether a reader should go on.
type Flow = Result<ControlFlow<()>>;
const CONTINUE: Flow = Ok(ControlFlow::Continue(()));
const STOP: Flow = Ok(ControlFlow::Break(()));

/// A file's rows, for a table of the embedded database.
pub struct FileRows {
    /// What has the file.
    pub platform: Platform,
    /// The file.
    pub file: FileRef,
    /// How to read it.
    pub options: FileOptions,
}

#[async_trait(?Send)]
impl RowProducer for FileRows {
    async fn write_to(&self, sink: &mut dyn RowSink) -> Result<Vec<String>> {
        read_file(&self.platform, &self.file, &self.options, sink).await
    }
}

/// Writes all of a file to `sink`, and gives what the user should be told of it.
pub async fn read_file(
    platform: &Platform,
    file: &FileRef,
    options: &FileOptions,
    sink: &mut dyn RowSink,
) -> Result<Vec<String>> {
    let input = Input::open(platform, file).await?;
    if matches!(input.format, Format::Parquet | Format::Arrow) {
        return input.batches(sink).await;
    }
    let loaded = typing::load(&input, options, sink).await;
    let Some(encoding) = input.fallback_encoding().filter(|_| options.encoding.is_none()) else {
        return loaded;
    };
    let options = FileOptions { encoding: Some(encoding.into()), ..options.clone() };
    let mut notes = typing::load(&input, &options, sink).await?;
    notes.push(format!("Further down the file is not UTF-8, so it was read as {encoding}."));
    Ok(notes)
}

/// Shows what importing `file` with `options` would give. It reads only the file's start.
pub async fn preview(
    platform: &Platform,
    file: &FileRef,
    options: &FileOptions,
) -> Result<Preview> {
    let input = Input::open(platform, file).await?;
    let mut preview = Preview { format: input.format.name().into(), ..Preview::default() };
    let read = match input.format {
        Format::Parquet | Format::Arrow => {
            let mut sink = FirstRows { preview: &mut preview, columns: Vec::new() };
            input.batches(&mut sink).await.map(|notes| preview.notes.extend(notes))
        }
        _ => typing::preview(&input, options, &mut preview).await,
    };
    preview.error = read.err();
    Ok(preview)
}

impl Preview {
    /// The table that rows like `rows` would make.
    pub(crate) fn describe(&mut self, columns: &[Column]) {
        let target = DuckDbColumns::new(columns);
        let column = |((name, sql_type), column): (_, &Column)| PreviewColumn {
            name,
            sql_type,
            read_as: None,
            is_number: column.kind.is_number(),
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

struct FirstRows<'a> {
    preview: &'a mut Preview,
    columns: Vec<Column>,
}

#[async_trait(?Send)]
impl RowSink for FirstRows<'_> {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        self.preview.describe(columns);
        self.columns = columns.into();
        Ok(())
    }

    async fn write(&mut self, rows: RecordBatch, _done: Option<f32>) -> Flow {
        self.preview.show(&self.columns, &rows)?;
        if self.preview.rows.len() < PREVIEW_ROWS { CONTINUE } else { STOP }
    }
}

fn invalid(text: impl Into<String>) -> Error {
    Error::Invalid(text.into())
}
