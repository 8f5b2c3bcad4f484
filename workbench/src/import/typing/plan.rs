//! Turning cells into rows, by a reader for each column.

use arrow_array::RecordBatch;
use jobdeck_core::{Result, data::arrays::batch_of, result::Column};

use super::{
    builder::Builder,
    column_reader::{ColumnReader, Value},
    layout::{Layout, is_totals},
    null_markers::NullMarkers,
    report::Report,
};
use crate::import::{
    ColumnType, FileOptions, Question,
    cells::{Cell, Chunk},
    columns::Names,
    notes::excerpt,
};

pub(super) struct Plan {
    /// What the files call the columns, and what the table does.
    pub file_names: Names,
    pub names: Vec<String>,
    pub readers: Vec<ColumnReader>,
    pub null_markers: NullMarkers,
    pub questions: Vec<Question>,
    /// What the user would not take for granted about the columns' types.
    pub remarks: Vec<String>,
    /// The options, with the decimal mark and the date order where a column depends on them.
    pub options: FileOptions,
}

impl Plan {
    pub(super) fn columns(&self) -> Vec<Column> {
        self.readers.iter().zip(&self.names).map(|(reader, name)| reader.column(name)).collect()
    }

    /// The good rows of `chunk`. The others go into `report`.
    pub(super) fn convert(
        &self,
        layout: &Layout,
        chunk: &Chunk,
        report: &mut Report,
    ) -> Result<RecordBatch> {
        let positions = layout.positions(chunk, &mut self.file_names.clone());
        report.has_mismatches |= positions.len() > self.readers.len();
        report.begin_chunk(layout, &self.names, &positions);
        let width = layout.names.len();
        let mut builders: Vec<_> =
            self.readers.iter().map(|r| Builder::new(r, chunk.row_count())).collect();
        let mut values = Vec::with_capacity(self.readers.len());
        let mut last = None;
        for row in layout.body(chunk) {
            let line = layout.place(row);
            if layout.is_gap(row) {
                if !layout.is_delimited || row.width < width {
                    continue;
                }
                if !layout.keeps_empty_rows {
                    report.empty.add(|| line.to_string());
                    continue;
                }
                report.kept_empty.add(|| line.to_string());
            }
            if layout.overflows(row) {
                report
                    .bad
                    .add(|| format!("Line {line} has {} values for {width} columns", row.extent()));
                continue;
            }
            values.clear();
            let cells = positions[..self.readers.len()].iter().map(|at| row.cell_at(*at));
            values.extend(cells.enumerate().map_while(|(at, cell)| self.read(at, cell, report)));
            if let Some(reader) = self.readers.get(values.len()) {
                report.has_mismatches = true;
                report.bad.add(|| {
                    let name = &self.names[values.len()];
                    let label = reader.column_type.label();
                    let text = excerpt(row.cell_at(positions[values.len()]).text);
                    format!("Line {line}: “{text}” in {name} cannot be read as {label}")
                });
                continue;
            }
            if layout.is_delimited && row.width < width {
                report.short.add(|| line.to_string());
            }
            for (builder, value) in builders.iter_mut().zip(&values) {
                builder.push(value);
            }
            last = Some(row);
        }
        if let Some(last) = last {
            report.last_totals = is_totals(last).then(|| layout.place(last).to_string());
        }
        batch_of(builders.into_iter().map(|builder| Ok(builder.finish())))
    }

    #[inline]
    fn read<'a>(&self, column: usize, cell: Cell<'a>, report: &mut Report) -> Option<Value<'a>> {
        let reader = &self.readers[column];
        if let Some(word) = self.null_markers.find(cell) {
            report.null_markers.insert((word, column));
            return Some(if self.is_null(column) {
                Value::Null
            } else {
                Value::Text(cell.text.into())
            });
        }
        if reader.may_merge() && report.spellings[column].add(cell).is_some() {
            report.has_mismatches = true;
        }
        reader.read(cell)
    }

    /// Whether a null marker in `column` is NULL.
    fn is_null(&self, column: usize) -> bool {
        self.null_markers.in_text || self.readers[column].column_type != ColumnType::Text
    }

    /// What the plan has done that the table itself would not show.
    pub(super) fn notes(&self, report: &Report) -> Vec<String> {
        let mut notes = Vec::new();
        for (index, word) in self.null_markers.words.iter().enumerate() {
            let columns = |is_null: bool| {
                let met = report.null_markers.range((index, 0)..(index + 1, 0)).map(|it| it.1);
                let names =
                    met.filter(|at| self.is_null(*at) == is_null).map(|at| &*self.names[at]);
                Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
            };
            let Some(as_null) = columns(true) else { continue };
            notes.push(match columns(false) {
                None => format!("“{word}” in {as_null} is read as NULL."),
                Some(as_text) => {
                    format!("“{word}” in {as_null} is read as NULL, but stays text in {as_text}.")
                }
            });
        }
        for (reader, name) in self.readers.iter().zip(&self.names) {
            notes.extend(reader.unit.map(|unit| match unit {
                '%' => format!("The percentages in {name} lose their %: 50% is 50, not 0.5."),
                sign => format!("The amounts in {name} lose their {sign}."),
            }));
        }
        notes.into_iter().chain(self.remarks.clone()).collect()
    }
}
