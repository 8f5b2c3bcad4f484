//! Summing, copying and exporting, which read rows in order and need not hold them all.

use std::{cell::Cell, ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use futures::{
    StreamExt, TryStreamExt, future,
    stream::{self, LocalBoxStream},
};
use jobdeck_core::{
    Result,
    data::arrays::part_of,
    result::{
        Column, ColumnPath, Copied, Exported, HiddenFields, Results, Summary, copy, export,
        summarize,
    },
};

use super::{
    OpenResult, OpenResults,
    memory::{BACKGROUND_BYTES, SPILLED_VIEW_BYTES},
    open_result::AppliedView,
    tasks::Task,
};
use crate::protocol::*;

/// Some rows and columns of a view.
struct Selection<'a> {
    task: &'a Task<'a>,
    applied: Rc<AppliedView>,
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
        let hidden = task.result.hidden();
        let columns = hidden.columns(task.result.rows.columns(), paths)?;
        let applied =
            if rows.end == u64::MAX { task.wanted_view().await? } else { task.result.applied() };
        Ok(Self { task, applied, hidden, columns, rows, paths })
    }

    /// Every row and field, whatever the view. `paths` must name every column.
    fn all(task: &'a Task<'a>, paths: &'a [ColumnPath]) -> Self {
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

    /// Where its rows are loaded from, unless they are a table.
    fn source(&self) -> &Results {
        self.applied.spilled().unwrap_or(&self.task.result.rows)
    }

    /// How many rows it has, if that is known before they are read.
    fn row_count(&self) -> Option<u64> {
        let progress = self.source().progress();
        let end = match self.applied.table() {
            Some(table) => table.row_count() as u64,
            None if self.rows.end <= progress.known_rows => self.rows.end,
            None => progress.total_rows?,
        };
        Some(end.min(self.rows.end).saturating_sub(self.rows.start))
    }

    /// Its rows, fetched as needed. What is fetched stays in memory while there is room for it.
    fn batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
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

    /// Only those of its rows that are in memory.
    fn loaded_batches(&self) -> LocalBoxStream<'_, Result<RecordBatch>> {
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

impl OpenResults {
    pub(crate) async fn summarize(self: &Rc<Self>, call: Summarize) -> Result<Summary> {
        let sum = async |task: &Task| {
            let selection = Selection::in_view(task, call.rows, &call.columns).await?;
            let Selection { columns, applied, .. } = &selection;
            let batches = if call.load { selection.batches() } else { selection.loaded_batches() };
            let read = Cell::new(0);
            let batches =
                batches.inspect_ok(|batch| read.update(|rows| rows + batch.num_rows() as u64));
            let (total, work) = (selection.row_count(), &mut task.work());
            let summary = summarize(columns, batches, total, &applied.zone, work).await?;
            Ok(Summary { complete: selection.row_count() == Some(read.get()), ..summary })
        };
        self.task_on(&call.result, call.task, sum).await
    }

    pub(crate) async fn copy_cells(self: &Rc<Self>, call: CopyCells) -> Result<Copied> {
        let write = async |task: &Task| {
            let selection = Selection::in_view(task, call.rows, &call.columns).await?;
            let Selection { columns, applied, .. } = &selection;
            let (batches, total, work) =
                (selection.batches(), selection.row_count(), &mut task.work());
            let dialect = task.result.dialect;
            copy(call.format, columns, batches, total, &applied.zone, dialect, work).await
        };
        self.task_on(&call.result, call.task, write).await
    }

    /// `reopen` opens the result if it has been released.
    pub(crate) async fn export(
        self: &Rc<Self>,
        call: Export,
        reopen: impl Future<Output = Result<Rc<OpenResult>>>,
    ) -> Result<Exported> {
        // A view is lost with its result, but all rows are the same when it is opened again.
        let result = async {
            match call.scope {
                ExportScope::All => reopen.await,
                ExportScope::View(_) => self.get(&call.result),
            }
        };
        let write = async |task: &Task| {
            let results = &task.result.rows;
            let all: Vec<_> = (0..results.columns().len()).map(ColumnPath::top).collect();
            let selection = match &call.scope {
                ExportScope::View(paths) => Selection::in_view(task, 0..u64::MAX, paths).await?,
                ExportScope::All => Selection::all(task, &all),
            };
            // Even a file without rows needs the columns' Arrow types.
            let types = selection.part(&RecordBatch::new_empty(results.schema().clone()), 0..0);
            let batches = stream::iter([types]).chain(selection.batches());
            let (total, files, work) =
                (selection.row_count(), &*self.context.host.files, &mut task.work());
            let mut exported =
                export(call.format, &selection.columns, batches, total, files, work).await?;
            exported.notes.extend(results.progress().truncation);
            Ok(exported)
        };
        self.task(&call.result, call.task, result, write).await
    }
}
