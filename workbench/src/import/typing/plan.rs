//! Turning cells into rows, by a reader for each column.

use arrow_array::RecordBatch;
use jobdeck_core::{Result, data::arrays::batch_of, result::Column};

use super::{
    builder::Builder,
    column_reader::{ColumnReader, Value},
    layout::{Layout, is_totals},
    null_markers::NullMarkers,
    report::Report,
    spellings::Spellings,
};
use crate::import::{
    ColumnType, FileOptions, Question,
    cells::{Chunk, Row},
    columns::Names,
    notes::excerpt,
};

/// So many rows stay in the processor's cache while they are read a column at a time.
const BLOCK_ROWS: usize = 256;

/// Why a row is bad.
#[derive(Clone, Copy)]
enum Fault {
    Overflows,
    /// With the first column whose cell does not fit.
    Misfit(usize),
}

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
        let mut rows = Vec::with_capacity(chunk.row_count());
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
            rows.push((row, layout.overflows(row).then_some(Fault::Overflows)));
        }
        let mut builders = self.build(&mut rows, &positions, report);

        let mut has_misfits = false;
        for &(row, fault) in &rows {
            let line = layout.place(row);
            match fault {
                Some(Fault::Overflows) => report
                    .bad
                    .add(|| format!("Line {line} has {} values for {width} columns", row.extent())),
                Some(Fault::Misfit(column)) => {
                    has_misfits = true;
                    report.bad.add(|| {
                        let name = &self.names[column];
                        let label = self.readers[column].column_type.label();
                        let text = excerpt(row.cell_at(positions[column]).text);
                        format!("Line {line}: “{text}” in {name} cannot be read as {label}")
                    });
                }
                None if layout.is_delimited && row.width < width => {
                    report.short.add(|| line.to_string());
                }
                None => {}
            }
        }
        if let Some(&(last, _)) = rows.iter().rfind(|(_, fault)| fault.is_none()) {
            report.last_totals = is_totals(last).then(|| layout.place(last).to_string());
        }
        if has_misfits {
            report.has_mismatches = true;
            // The columns before a misfit have taken its row. Now that it is marked, none does.
            builders = self.build(&mut rows, &positions, &mut Report::default());
        }
        batch_of(builders.into_iter().map(|builder| Ok(builder.finish())))
    }

    /// The values of the rows without a fault. A row gets one at its first cell that does not fit.
    fn build(
        &self,
        rows: &mut [(Row, Option<Fault>)],
        positions: &[Option<usize>],
        report: &mut Report,
    ) -> Vec<Builder> {
        use ColumnType::*;
        report.spellings.resize_with(self.readers.len(), Spellings::default);
        let mut builders: Vec<_> =
            self.readers.iter().map(|reader| Builder::new(reader, rows.len())).collect();
        for rows in rows.chunks_mut(BLOCK_ROWS) {
            for (column, builder) in builders.iter_mut().enumerate() {
                let position = positions[column];
                let cells = Cells { plan: self, column, position, rows, builder, report };
                // Each common type gets a loop of its own, without the code of the others.
                match self.readers[column].column_type {
                    Text => cells.read(|| Text),
                    Integer => cells.read(|| Integer),
                    Decimal => cells.read(|| Decimal),
                    Boolean => cells.read(|| Boolean),
                    Date => cells.read(|| Date),
                    DateTime => cells.read(|| DateTime),
                    other => cells.read(|| other),
                }
            }
        }
        builders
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

/// One column of some rows, on its way into a builder.
struct Cells<'a, 'chunk> {
    plan: &'a Plan,
    column: usize,
    position: Option<usize>,
    rows: &'a mut [(Row<'chunk>, Option<Fault>)],
    builder: &'a mut Builder,
    report: &'a mut Report,
}

impl Cells<'_, '_> {
    #[inline(never)]
    fn read(self, column_type: impl Fn() -> ColumnType) {
        let Self { plan, column, position, rows, builder, report } = self;
        let reader = &plan.readers[column];
        let may_merge = reader.may_merge();
        for (row, fault) in rows.iter_mut().filter(|(_, fault)| fault.is_none()) {
            let cell = row.cell_at(position);
            if let Some(word) = plan.null_markers.find(cell) {
                report.null_markers.insert((word, column));
                let is_null = plan.is_null(column);
                builder.push(if is_null { Value::Null } else { Value::Text(cell.text.into()) });
                continue;
            }
            if may_merge && report.spellings[column].add(cell).is_some() {
                report.has_mismatches = true;
            }
            match reader.read_as(column_type(), cell) {
                Some(value) => builder.push(value),
                None => *fault = Some(Fault::Misfit(column)),
            }
        }
    }
}
