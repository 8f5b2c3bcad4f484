//! Pivot tables, in one pass over the rows.
//!
//! Each row falls into one *cell*: a combination of the values of all fields. A measure adds up
//! its cells, and at the end rolls them up into the *groups* of the table, totals among them.

mod axis;
mod date_part;
mod drill;
mod grid;
mod measure;
mod samples;
mod totals;

use std::pin::pin;

use arrow_array::{ArrayRef, RecordBatch};
use futures::{FutureExt, Stream, TryStreamExt};

use self::{
    axis::{Axis, Field, Headings},
    grid::Grid,
    measure::Measure,
};
use super::{PivotSpec, Table, Work, WorkStage, dictionary::Words};
use crate::{
    Error, Result,
    data::{
        Column, Zone,
        arrays::{batch_of, effort_of, no_such_column},
    },
};

const MAX_FIELDS: usize = 8;
const MAX_COLUMNS: usize = 1000;
const MAX_CELLS: usize = 5_000_000;
const MAX_BYTES: usize = 768 << 20;
/// Rows are taken this many at a time, so that a refusal comes soon and their ids stay in the cache.
const SLICE_ROWS: usize = 1 << 14;

/// A pivot table, and what its rows and columns stand for.
pub struct Pivot {
    spec: PivotSpec,
    zone: Zone,
    /// A column for each field of the rows, then the figures. A total has NULL for the fields that
    /// it covers.
    table: Table,
    rows: Headings,
    columns: Headings,
    /// A row that is no total reads like one, so the totals need other labels.
    has_row_like_total: bool,
    /// The name of its first value, such as `Sum of price`.
    measure: String,
}

impl Pivot {
    /// Pivots `batches`, which hold `columns`: those that [`PivotSpec::paths`] names. It keeps none
    /// of them, so they may be larger than memory. `total` is the count of rows if it is known,
    /// for progress.
    pub async fn of(
        spec: &PivotSpec,
        columns: &[Column],
        batches: impl Stream<Item = Result<RecordBatch>>,
        total: Option<u64>,
        zone: &Zone,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let mut builder = Builder::new(spec, columns, zone)?;
        let add = |batch: RecordBatch| {
            if batch.num_columns() != columns.len() {
                return Err(no_such_column());
            }
            builder.add(&batch)
        };
        for_each_slice(batches, total, work, add).await?;
        builder.finish(work).await
    }

    /// Its rows and columns.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// What it is a pivot of.
    pub fn spec(&self) -> &PivotSpec {
        &self.spec
    }
}

/// Hands `each` the rows a few at a time. A batch without rows is passed on too, for its types.
async fn for_each_slice(
    batches: impl Stream<Item = Result<RecordBatch>>,
    total: Option<u64>,
    work: &mut Work<'_>,
    mut each: impl FnMut(RecordBatch) -> Result<()>,
) -> Result<()> {
    let mut batches = pin!(batches);
    let mut done = 0;
    loop {
        let next = match batches.try_next().now_or_never() {
            Some(next) => next,
            // Progress cannot wait for effort to add up while rows come slowly.
            None => {
                work.pause(WorkStage::Reading, done, total).await;
                batches.try_next().await
            }
        };
        let Some(batch) = next? else { break };
        for start in (0..batch.num_rows().max(1)).step_by(SLICE_ROWS) {
            let slice = batch.slice(start, SLICE_ROWS.min(batch.num_rows() - start));
            let effort: usize = slice.columns().iter().map(|array| effort_of(array)).sum();
            done += slice.num_rows() as u64;
            each(slice)?;
            if work.spend(effort / 4) {
                work.pause(WorkStage::Reading, done, total).await;
            }
        }
    }
    match total {
        Some(total) if done < total => Err(Error::RowsMissing { at: done, total }),
        _ => Ok(()),
    }
}

struct Builder<'a> {
    spec: &'a PivotSpec,
    zone: &'a Zone,
    rows: Axis,
    columns: Axis,
    /// The pairs of a row and a column that have occurred. Unused unless both axes have fields.
    cells: Words,
    /// Each with the position of its column in a batch, unless it counts rows.
    measures: Vec<(Measure, Option<usize>)>,
}

impl<'a> Builder<'a> {
    fn new(spec: &'a PivotSpec, columns: &[Column], zone: &'a Zone) -> Result<Self> {
        if columns.len() != spec.paths().len() {
            return Err(no_such_column());
        }
        if spec.rows.len().max(spec.columns.len()) > MAX_FIELDS {
            let limit = format!("A pivot takes at most {MAX_FIELDS} fields");
            return Err(Error::Invalid(format!(
                "{limit} for its rows, and as many for its columns."
            )));
        }
        let fields =
            spec.fields().zip(columns).map(|(it, column)| Field::new(column, it.part, zone));
        let mut fields = fields.collect::<Result<Vec<_>>>()?;
        let mut positions = fields.len()..;
        let mut measures = Vec::new();
        for value in spec.figures() {
            let position = value.column.as_ref().and_then(|_| positions.next());
            measures.push((Measure::new(&value, position.map(|at| &columns[at]))?, position));
        }
        let columns = Axis::new(fields.split_off(spec.rows.len()));
        Ok(Self { spec, zone, rows: Axis::new(fields), columns, cells: Words::default(), measures })
    }

    fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        let (row_fields, others) = batch.columns().split_at(self.spec.rows.len());
        let rows = self.rows.add(row_fields)?;
        let columns = self.columns.add(others)?;
        self.check_size(self.rows.leaf_count(), self.columns.leaf_count())?;
        let cells = match (rows, columns) {
            (Some(mut rows), Some(columns)) => {
                self.cells.pair_up(&mut rows, &columns);
                rows
            }
            (rows, columns) => rows.or(columns).unwrap_or_else(|| vec![0; batch.num_rows()]),
        };
        let cell_count = self.cell_count();
        for (measure, position) in &mut self.measures {
            measure.add(position.map(|at| batch.column(at)), &cells, cell_count)?;
        }
        self.check_memory()
    }

    fn is_crossed(&self) -> bool {
        !self.spec.rows.is_empty() && !self.spec.columns.is_empty()
    }

    fn cell_count(&self) -> usize {
        if self.is_crossed() {
            self.cells.len()
        } else {
            self.rows.leaf_count() * self.columns.leaf_count()
        }
    }

    /// The row and the column of a cell.
    fn cell(&self, cell: usize) -> (u32, u32) {
        if self.is_crossed() {
            self.cells.pair(cell)
        } else if self.spec.rows.is_empty() {
            (0, cell as u32)
        } else {
            (cell as u32, 0)
        }
    }

    fn check_size(&self, rows: usize, headings: usize) -> Result<()> {
        let columns = headings.saturating_mul(self.measures.len());
        if columns > MAX_COLUMNS {
            let names = self.columns.names().join(" and ");
            let advice = match self.spec.columns.len() {
                0 => "Choose fewer values.".into(),
                _ => format!(
                    "Move {names} to the rows, group dates by a longer period, or filter the rows first."
                ),
            };
            return Err(Error::Invalid(format!(
                "This pivot would have more than 1,000 columns. {advice}"
            )));
        }
        if rows.saturating_mul(columns) > MAX_CELLS {
            let advice =
                "Remove a field, group dates by a longer period, or filter the rows first.";
            return Err(Error::Invalid(format!(
                "This pivot would have more than 5 million cells. {advice}"
            )));
        }
        Ok(())
    }

    fn check_memory(&self) -> Result<()> {
        let measures: usize = self.measures.iter().map(|(measure, _)| measure.bytes()).sum();
        if self.rows.bytes() + self.columns.bytes() + self.cells.bytes() + measures <= MAX_BYTES {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "This pivot would take more than {} MiB, since headings, medians and distinct counts \
             hold their values. Filter the rows first, or use GROUP BY in the query.",
            MAX_BYTES >> 20
        )))
    }

    async fn finish(self, work: &mut Work<'_>) -> Result<Pivot> {
        let PivotSpec { has_totals, has_subtotals, .. } = *self.spec;
        let cells = (0..self.cell_count()).map(|cell| self.cell(cell)).collect();
        let grid =
            Grid::new(self.rows.lines(has_subtotals), self.columns.lines(has_subtotals), cells);
        let rows = self.rows.headings(&grid.rows, has_totals)?;
        let columns = self.columns.headings(&grid.columns, has_totals)?;
        self.check_size(rows.len(), columns.len())?;

        let mut figures = Vec::new();
        for (measure, _) in self.measures {
            work.step(4 * grid.len() + measure.bytes() / 8, WorkStage::Reading, 1, 1).await;
            figures.push(measure.finish(&grid)?);
        }
        let mut output: Vec<(Column, ArrayRef)> = rows.keys.clone();
        for line in 0..columns.len() {
            let heading = columns.heading(line, self.zone)?;
            for (column, array) in &figures {
                let name = match &heading {
                    None => column.name.clone(),
                    Some(heading) if figures.len() == 1 => heading.clone(),
                    Some(heading) => format!("{heading} · {}", column.name),
                };
                let array = array.slice(grid.group(0, line), rows.len());
                output.push((Column { name, ..column.clone() }, array));
            }
        }
        let batch = batch_of(output.iter().map(|(_, array)| Ok(array.clone())))?;
        let table =
            Table::new(output.into_iter().map(|(column, _)| column).collect(), vec![batch])?;
        Ok(Pivot {
            spec: self.spec.clone(),
            zone: self.zone.clone(),
            table,
            has_row_like_total: rows.has_value_like_label()?,
            measure: figures.first().map(|(column, _)| column.name.clone()).unwrap_or_default(),
            rows,
            columns,
        })
    }
}
