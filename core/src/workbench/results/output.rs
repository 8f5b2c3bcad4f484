//! Summing, copying and exporting, which read rows in order and need not hold them all.

use std::{cell::Cell, ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use futures::{
    StreamExt, TryStreamExt, future,
    stream::{self, LocalBoxStream},
};

use super::{shown::Arranged, tasks::Task};
use crate::{
    Result,
    protocol::*,
    result::{
        Column, ColumnPath, Copied, HiddenFields, Summary, arrays::part_of, copy, export, summarize,
    },
    workbench::{Answer, Workbench, results::open::BACKGROUND_BYTES},
};

/// Some rows and columns of a view.
struct Selection<'a> {
    task: &'a Task<'a>,
    arranged: Rc<Arranged>,
    hidden: HiddenFields,
    columns: Vec<Column>,
    rows: Range<u64>,
    paths: &'a [ColumnPath],
}

impl<'a> Selection<'a> {
    /// Whole columns are those of the view that the page has asked for, also while that is being
    /// made. Rows that go by number are those that the user sees.
    async fn in_view(
        task: &'a Task<'a>,
        rows: Range<u64>,
        paths: &'a [ColumnPath],
    ) -> Result<Self> {
        let hidden = task.shown.hidden();
        let columns = hidden.columns(task.shown.results.columns(), paths)?;
        let arranged =
            if rows.end == u64::MAX { task.wanted_view().await? } else { task.shown.arranged() };
        Ok(Self { task, arranged, hidden, columns, rows, paths })
    }

    /// Every row and field, whatever the view. `paths` must name every column.
    fn all(task: &'a Task<'a>, paths: &'a [ColumnPath]) -> Self {
        let (arranged, hidden) = Default::default();
        let columns = task.shown.results.columns().to_vec();
        Self { task, arranged, hidden, columns, rows: 0..u64::MAX, paths }
    }

    /// How many rows it has, if that is known before they are read.
    fn row_count(&self) -> Option<u64> {
        let progress = self.task.shown.results.progress();
        let end = match &self.arranged.table {
            Some(table) => table.row_count() as u64,
            None if self.rows.end <= progress.known_rows => self.rows.end,
            None => progress.total_rows?,
        };
        Some(end.min(self.rows.end).saturating_sub(self.rows.start))
    }

    /// Its rows, fetched as needed. What is fetched stays in memory while there is room for it.
    fn batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
        let Self { task, paths, .. } = *self;
        if let Some(table) = &self.arranged.table {
            let batches = table.batches(self.rows.clone(), paths);
            return stream::iter(batches)
                .map(|it| self.hidden.batch(it?, self.paths))
                .boxed_local();
        }
        let results = &task.shown.results;
        // Rows that can be fetched again are not worth releasing another result for.
        let keep = move || {
            (results.comes_once() || results.progress().bytes < BACKGROUND_BYTES)
                && task.bench.make_room(&task.shown).is_ok()
        };
        let part = |batch: RecordBatch| future::ready(self.part(&batch, 0..batch.num_rows()));
        results.stream_rows(self.rows.clone(), keep).and_then(part).boxed_local()
    }

    /// Only those of its rows that are in memory.
    fn loaded_batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
        if self.arranged.table.is_some() {
            return self.batches();
        }
        let loaded = self.task.shown.results.loaded(self.rows.clone());
        stream::iter(loaded).map(|(batch, rows)| self.part(&batch, rows)).boxed_local()
    }

    /// Its columns of some rows of one of the result's batches.
    fn part(&self, batch: &RecordBatch, rows: Range<usize>) -> Result<RecordBatch> {
        self.hidden.batch(part_of(batch, self.paths, rows)?, self.paths)
    }
}

impl Answer for Summarize {
    async fn answer(self, bench: &Workbench) -> Result<Summary> {
        let sum = async |task: &Task| {
            let selection = Selection::in_view(task, self.rows, &self.columns).await?;
            let Selection { columns, arranged, .. } = &selection;
            let batches = if self.load { selection.batches() } else { selection.loaded_batches() };
            let read = Cell::new(0);
            let batches =
                batches.inspect_ok(|batch| read.update(|rows| rows + batch.num_rows() as u64));
            let (total, work) = (selection.row_count(), &mut task.work());
            let summary = summarize(columns, batches, total, &arranged.zone, work).await?;
            Ok(Summary { complete: selection.row_count() == Some(read.get()), ..summary })
        };
        bench.task_on(&self.job, self.task, sum).await
    }
}

impl Answer for CopyCells {
    async fn answer(self, bench: &Workbench) -> Result<Copied> {
        let write = async |task: &Task| {
            let selection = Selection::in_view(task, self.rows, &self.columns).await?;
            let Selection { columns, arranged, .. } = &selection;
            let (batches, total, work) =
                (selection.batches(), selection.row_count(), &mut task.work());
            let dialect = task.shown.results.client().capabilities().dialect;
            copy(self.format, columns, batches, total, &arranged.zone, dialect, work).await
        };
        bench.task_on(&self.job, self.task, write).await
    }
}

impl Answer for Export {
    async fn answer(self, bench: &Workbench) -> Result<Exported> {
        // A view is lost with its result, but all rows are the same when it is opened again.
        let shown = async {
            match self.scope {
                ExportScope::All => bench.open_result(&self.job).await,
                ExportScope::View(_) => bench.shown(&self.job),
            }
        };
        let write = async |task: &Task| {
            let results = &task.shown.results;
            let all: Vec<_> = (0..results.columns().len()).map(ColumnPath::top).collect();
            let selection = match &self.scope {
                ExportScope::View(paths) => Selection::in_view(task, 0..u64::MAX, paths).await?,
                ExportScope::All => Selection::all(task, &all),
            };
            // Even a file without rows needs the columns' Arrow types.
            let types = selection.part(&RecordBatch::new_empty(results.schema().clone()), 0..0);
            let batches = stream::iter([types]).chain(selection.batches());
            let (total, files, work) =
                (selection.row_count(), &*bench.host.files, &mut task.work());
            let mut exported =
                export(self.format, &selection.columns, batches, total, files, work).await?;
            exported.notes.extend(results.progress().cap);
            Ok(exported)
        };
        bench.task((&self.job, self.task), shown, write).await
    }
}
