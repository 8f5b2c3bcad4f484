//! Files and results, as typed rows for a table of the embedded database.
//!
//! Parquet and Arrow bring their types. The other formats are read as cells of text, and a column
//! gets the narrowest type that holds all its cells exactly.

mod cells;
pub(crate) mod fit;
mod model;
mod read;
mod typing;

use std::ops::ControlFlow;

use arrow_array::RecordBatch;
use async_trait::async_trait;

pub use self::model::*;
use self::{
    fit::Target,
    read::{Format, Input},
};
use crate::{
    Error, Result,
    port::{FileRef, Platform},
    result::{Column, Results, Zone, text::Printer, value::Reader, value::Value},
};

const PREVIEW_ROWS: usize = 30;
const PREVIEW_CHARS: usize = 80;

/// Whether a reader should go on.
type Flow = Result<ControlFlow<()>>;
const GO_ON: Flow = Ok(ControlFlow::Continue(()));
const ENOUGH: Flow = Ok(ControlFlow::Break(()));

/// Takes the rows of a file.
#[async_trait(?Send)]
pub trait Sink {
    /// Begins the table. A second call discards what was written.
    async fn start(&mut self, columns: &[Column]) -> Result<()>;
    /// Takes rows. `done` is the share of the file that has been read, where that is known.
    async fn write(&mut self, rows: RecordBatch, done: Option<f32>) -> Flow;
}

/// Where a load gets the result that it keeps.
#[async_trait(?Send)]
pub(crate) trait ResultSource {
    async fn results(&self, source: &Source) -> Result<(Origin, Results)>;
}

/// Writes all of a file to `sink`, and gives what the user should be told of it.
pub async fn read_file(
    platform: &Platform,
    file: &FileRef,
    options: &FileOptions,
    sink: &mut dyn Sink,
) -> Result<Vec<String>> {
    let input = Input::open(platform, file).await?;
    if matches!(input.format, Format::Parquet | Format::Arrow) {
        return input.batches(sink).await;
    }
    let loaded = typing::load(&input, options, sink).await;
    let Some(encoding) = input.second_guess().filter(|_| options.encoding.is_none()) else {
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
        let target = Target::new(columns);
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
        let readers = columns.iter().zip(rows.columns()).map(|(c, array)| Reader::new(c, array));
        let readers = readers.collect::<Result<Vec<_>>>()?;
        let mut printer = Printer::new(&Zone::UTC);
        for row in 0..rows.num_rows().min(PREVIEW_ROWS - self.rows.len()) {
            let text = |reader: &Reader| match reader.get(row) {
                Value::Null => None,
                value => match printer.preview(&value, PREVIEW_CHARS) {
                    (text, true) => Some(text + "…"),
                    (text, false) => Some(text),
                },
            };
            self.rows.push(readers.iter().map(text).collect());
        }
        Ok(())
    }
}

struct FirstRows<'a> {
    preview: &'a mut Preview,
    columns: Vec<Column>,
}

#[async_trait(?Send)]
impl Sink for FirstRows<'_> {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        self.preview.describe(columns);
        self.columns = columns.into();
        Ok(())
    }

    async fn write(&mut self, rows: RecordBatch, _done: Option<f32>) -> Flow {
        self.preview.show(&self.columns, &rows)?;
        if self.preview.rows.len() < PREVIEW_ROWS { GO_ON } else { ENOUGH }
    }
}

fn invalid(text: impl Into<String>) -> Error {
    Error::Invalid(text.into())
}
