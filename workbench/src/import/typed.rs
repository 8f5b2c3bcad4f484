//! Files that bring their types, as one table.

use arrow_array::{Array, ArrayRef, RecordBatch, cast::AsArray, new_null_array};
use async_trait::async_trait;
use jobdeck_core::{
    Result,
    data::{RowSink, arrays::batch_of},
    result::{Column, Kind},
};

use super::{CONTINUE, Flow, STOP, columns::Names, invalid, notes::FileNotes, read::Files};

/// Writes the rows of all `files` to `sink`, and gives what the user should be told.
pub(super) async fn write(files: &Files, sink: &mut dyn RowSink) -> Result<Vec<String>> {
    let mut table = Table::of(files).await?;
    'table: loop {
        sink.start(&table.columns).await?;
        let mut notes = FileNotes::default();
        for index in 0..files.count() {
            let input = files.open(index).await?;
            let positions = Vec::new();
            let mut part = Part { table: &mut table, sink, files, index, positions, end: None };
            input.batches(&mut part).await?;
            let Part { positions, end, .. } = part;
            for note in input.take_notes() {
                notes.add(files.label(index), note);
            }
            if let Some(file) = files.label(index) {
                notes.add_missing(file, &table.names.unique(), &positions);
            }
            match end {
                Some(End::Retyped) => continue 'table,
                Some(End::Stopped) => break,
                None => {}
            }
        }
        return Ok(notes.texts().collect());
    }
}

/// The columns of all files.
#[derive(Default)]
struct Table {
    names: Names,
    columns: Vec<Column>,
    /// An array of each column's type.
    samples: Vec<ArrayRef>,
}

impl Table {
    async fn of(files: &Files) -> Result<Self> {
        let mut table = Self::default();
        for index in 0..files.count() {
            let mut schema = Schema::default();
            let input = files.open(index).await?;
            input.batches(&mut schema).await?;
            input.take_notes();
            for (at, position) in table.positions(&schema.columns).into_iter().enumerate() {
                let Some(position) = position else { continue };
                let column = &schema.columns[position];
                let array = &schema.arrays[position];
                if at == table.columns.len() {
                    table.columns.push(column.clone());
                    table.samples.push(array.clone());
                } else if table.columns[at].kind != column.kind
                    || table.samples[at].data_type() != array.data_type()
                {
                    return Err(invalid(format!(
                        "The column {} is {} in {}, but {} in the files before it. Import the \
                         files one by one, and append each to the first.",
                        column.name,
                        column.type_name,
                        input.name(),
                        table.columns[at].type_name
                    )));
                }
            }
        }
        // Durations in nanoseconds seldom use them. They are intervals until one does.
        for column in table.columns.iter_mut().filter(|column| is_duration(column)) {
            column.kind = Kind::Interval;
        }
        Ok(table)
    }

    fn positions(&mut self, columns: &[Column]) -> Vec<Option<usize>> {
        let names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
        self.names.match_with(&names)
    }
}

fn is_duration(column: &Column) -> bool {
    column.type_name == "DURATION"
}

fn has_nanoseconds(durations: &ArrayRef) -> bool {
    let texts = durations.as_string::<i32>().iter().flatten();
    let mut fractions = texts.filter_map(|text| Some(text.split_once('.')?.1));
    fractions.any(|fraction| fraction.trim_end_matches('0').len() > 6)
}

/// Takes a file's columns, and its first batch, which is empty.
#[derive(Default)]
struct Schema {
    columns: Vec<Column>,
    arrays: Vec<ArrayRef>,
}

#[async_trait(?Send)]
impl RowSink for Schema {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        self.columns = columns.into();
        Ok(())
    }

    async fn write(&mut self, rows: RecordBatch, _done: Option<f32>) -> Flow {
        self.arrays = rows.columns().into();
        STOP
    }
}

/// Why a file was not read to its end.
enum End {
    Stopped,
    /// A column has another type now, so the table starts over.
    Retyped,
}

/// Puts one file's columns where the table has them.
struct Part<'a> {
    table: &'a mut Table,
    sink: &'a mut dyn RowSink,
    files: &'a Files,
    index: usize,
    positions: Vec<Option<usize>>,
    end: Option<End>,
}

#[async_trait(?Send)]
impl RowSink for Part<'_> {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        self.positions = self.table.positions(columns);
        Ok(())
    }

    async fn write(&mut self, rows: RecordBatch, done: Option<f32>) -> Flow {
        if rows.num_rows() == 0 {
            return CONTINUE;
        }
        let array = |(position, sample): (&Option<usize>, &ArrayRef)| match position {
            Some(position) => Ok(rows.column(*position).clone()),
            None => Ok(new_null_array(sample.data_type(), rows.num_rows())),
        };
        let rows = batch_of(self.positions.iter().zip(&self.table.samples).map(array))?;
        for (column, array) in self.table.columns.iter_mut().zip(rows.columns()) {
            if is_duration(column) && column.kind == Kind::Interval && has_nanoseconds(array) {
                column.kind = Kind::Other;
                self.end = Some(End::Retyped);
                return STOP;
            }
        }
        let done = done.map(|done| self.files.done(self.index, done));
        let flow = self.sink.write(rows, done).await?;
        self.end = flow.is_break().then_some(End::Stopped);
        Ok(flow)
    }
}
