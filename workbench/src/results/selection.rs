//! Some rows and columns of a view, which are read in order and need not all be held.

use std::{ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use futures::{
    StreamExt, TryStreamExt, future,
    stream::{self, LocalBoxStream},
};
use jobdeck_core::{
    Result,
    data::arrays::{columns_at, part_of},
    result::{Column, ColumnPath, HiddenFields, Pivot, Results},
};

use super::{
    memory::{BACKGROUND_BYTES, SPILLED_VIEW_BYTES},
    open_result::AppliedView,
    tasks::Task,
};

/// How a pivot's rows of totals are told from the others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TotalMarks {
    None,
    /// By the words that the grid shows.
    Labels,
    /// By one more column, so that the others keep their types.
    Column,
    /// They are left out.
    Omitted,
}

/// Some rows and columns of a view.
pub(super) struct Selection<'a> {
    task: &'a Task<'a>,
    pub applied: Rc<AppliedView>,
    hidden: HiddenFields,
    pub columns: Vec<Column>,
    rows: Range<u64>,
    pub paths: &'a [ColumnPath],
}

impl<'a> Selection<'a> {
    /// Whole columns are those of the view that the page has asked for, also while that is being
    /// made. Rows that go by number are those that the user sees.
    pub(super) async fn in_view(
        task: &'a Task<'a>,
        rows: Range<u64>,
        paths: &'a [ColumnPath],
    ) -> Result<Self> {
        let hidden = task.result.hidden();
        let columns = hidden.columns(task.result.rows.columns(), paths)?;
        let applied =
            if rows.end == u64::MAX { task.wanted_view().await? } else { task.result.applied() };
        Ok(Self { task, applied, hidden, columns, rows, paths })
    }

    /// Every row and field, whatever the view. `paths` must name every column.
    pub(super) fn all(task: &'a Task<'a>, paths: &'a [ColumnPath]) -> Self {
        let columns = task.result.rows.columns().to_vec();
        Self {
            task,
            applied: Rc::default(),
            hidden: HiddenFields::default(),
            columns,
            rows: 0..u64::MAX,
            paths,
        }
    }

    /// The same rows with the hidden fields too.
    pub(super) fn with_every_field(self) -> Result<Self> {
        let columns = columns_at(self.task.result.rows.columns(), self.paths)?;
        Ok(Self { hidden: HiddenFields::default(), columns, ..self })
    }

    /// Where its rows are loaded from, unless they are a table.
    fn source(&self) -> &Results {
        self.applied.spilled().unwrap_or(&self.task.result.rows)
    }

    /// How many rows it has, if that is known before they are read.
    pub(super) fn row_count(&self) -> Option<u64> {
        let progress = self.source().progress();
        let end = match self.applied.table() {
            Some(table) => table.row_count() as u64,
            None if self.rows.end <= progress.known_rows => self.rows.end,
            None => progress.total_rows?,
        };
        Some(end.min(self.rows.end).saturating_sub(self.rows.start))
    }

    /// Whether it has both rows that are a pivot's totals and rows that are not.
    pub(super) fn mixes_totals(&self) -> bool {
        let Some((pivot, count)) = self.task.result.totals().zip(self.row_count()) else {
            return false;
        };
        let rows = (self.rows.start..).take(count as usize);
        let totals = rows.filter(|at| pivot.is_total_row(self.applied.row_number(*at))).count();
        (1..count as usize).contains(&totals)
    }

    /// Its rows, fetched as needed. What is fetched stays in memory while there is room for it.
    pub(super) fn batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
        let Self { task, paths, .. } = *self;
        if let Some(table) = self.applied.table() {
            let batches = table.batches(self.rows.clone(), paths);
            return stream::iter(batches)
                .map(|it| self.hidden.batch(it?, self.paths))
                .boxed_local();
        }
        let results = self.source();
        let most =
            if self.applied.spilled().is_some() { SPILLED_VIEW_BYTES } else { BACKGROUND_BYTES };
        // Rows that can be fetched again are not worth releasing another result for.
        let keep = move || {
            (results.comes_once() || results.progress().bytes < most)
                && task.owner.make_room(&task.result).is_ok()
        };
        let part = |batch: RecordBatch| future::ready(self.part(&batch, 0..batch.num_rows()));
        results.stream_rows(self.rows.clone(), keep).and_then(part).boxed_local()
    }

    /// A batch without rows, which tells the columns' Arrow types.
    fn types(&self) -> Result<RecordBatch> {
        self.part(&RecordBatch::new_empty(self.task.result.rows.schema().clone()), 0..0)
    }

    /// Its types, then the rows of whole columns in the order that is quickest to read.
    pub(super) fn unsorted_batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
        let rows = match self.applied.table() {
            Some(table) => stream::iter(table.unsorted_batches(self.paths))
                .map(|batch| self.hidden.batch(batch?, self.paths))
                .boxed_local(),
            None => self.batches(),
        };
        stream::iter([self.types()]).chain(rows).boxed_local()
    }

    /// Its columns as they leave the program, with their types and then their rows.
    pub(super) fn output(
        &self,
        marks: TotalMarks,
    ) -> (Vec<Column>, LocalBoxStream<'_, Result<RecordBatch>>) {
        let mut columns = self.columns.clone();
        let batches = stream::iter([self.types()]).chain(self.batches());
        let Some(pivot) = self.task.result.totals().filter(|_| marks != TotalMarks::None) else {
            return (columns, batches.boxed_local());
        };
        if marks == TotalMarks::Column {
            columns.push(Pivot::flag_column());
        } else if marks == TotalMarks::Labels {
            for (column, path) in columns.iter_mut().zip(self.paths) {
                *column = pivot.labelled_column(column, path);
            }
        }
        let mut positions = self.rows.start..;
        let mark = move |batch: Result<RecordBatch>| {
            let batch = batch?;
            let positions = positions.by_ref().take(batch.num_rows());
            let rows: Vec<_> = positions.map(|at| self.applied.row_number(at)).collect();
            match marks {
                TotalMarks::Column => pivot.flagged(&batch, &rows),
                TotalMarks::Omitted => pivot.without_total_rows(&batch, &rows),
                _ => pivot.labelled(&batch, self.paths, &rows),
            }
        };
        (columns, batches.map(mark).boxed_local())
    }

    /// Only those of its rows that are in memory.
    pub(super) fn loaded_batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
        if self.applied.table().is_some() {
            return self.batches();
        }
        let loaded = self.source().loaded(self.rows.clone());
        stream::iter(loaded).map(|(batch, rows)| self.part(&batch, rows)).boxed_local()
    }

    /// Its columns of some rows of one of the result's batches.
    fn part(&self, batch: &RecordBatch, rows: Range<usize>) -> Result<RecordBatch> {
        self.hidden.batch(part_of(batch, self.paths, rows)?, self.paths)
    }
}
