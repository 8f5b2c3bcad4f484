//! Summing, copying and exporting, which read rows in order and need not hold them all.

use std::{cell::Cell, collections::BTreeMap, rc::Rc};

use futures::TryStreamExt;
use jobdeck_core::{
    Result,
    result::{
        ColumnPath, Copied, CopyFormat, ExportFormat, Exported, Summary, copy, export_with_formats,
        summarize,
    },
};

use super::{
    OpenResult, OpenResults,
    selection::{Selection, TotalMarks},
    tasks::Task,
};
use crate::protocol::*;

impl OpenResults {
    pub(crate) async fn summarize(self: &Rc<Self>, call: Summarize) -> Result<Summary> {
        let sum = async |task: &Task| {
            // A total would count the cells that it covers a second time.
            let selected = call.columns.len();
            let paths = match task.result.pivot() {
                Some(pivot) => pivot.without_total_columns(call.columns),
                None => call.columns,
            };
            let selection = Selection::in_view(task, call.rows, &paths).await?;
            let Selection { columns, applied, .. } = &selection;
            let mixes_totals = selection.mixes_totals();
            let batches = match call.load {
                _ if mixes_totals => selection.output(TotalMarks::Omitted).1,
                true => selection.batches(),
                false => selection.loaded_batches(),
            };
            let read = Cell::new(0);
            let batches =
                batches.inspect_ok(|batch| read.update(|rows| rows + batch.num_rows() as u64));
            let (total, work) = (selection.row_count(), &mut task.work());
            let summary = summarize(columns, batches, total, &applied.zone, work).await?;
            Ok(Summary {
                complete: mixes_totals || selection.row_count() == Some(read.get()),
                omits_totals: mixes_totals || paths.len() < selected,
                ..summary
            })
        };
        self.task_on(&call.result, call.task, sum).await
    }

    pub(crate) async fn copy_cells(self: &Rc<Self>, call: CopyCells) -> Result<Copied> {
        let write = async |task: &Task| {
            let selection = Selection::in_view(task, call.rows, &call.columns).await?;
            let is_literal = call.format == CopyFormat::SqlList;
            let (columns, batches) =
                selection.output(if is_literal { TotalMarks::None } else { TotalMarks::Labels });
            let zone = &selection.applied.zone;
            let total = selection.row_count();
            copy(call.format, &columns, batches, total, zone, task.result.dialect, &mut task.work())
                .await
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
            let has_labels = call.format != ExportFormat::Parquet
                && task.result.pivot().is_none_or(|pivot| pivot.can_label(selection.paths));
            let (columns, batches) =
                selection.output(if has_labels { TotalMarks::Labels } else { TotalMarks::Column });
            let chosen: BTreeMap<_, _> = call.formats.iter().cloned().collect();
            let format_of = |path| chosen.get(path).cloned().unwrap_or_default();
            let formats: Vec<_> = selection.paths.iter().map(format_of).collect();
            let total = selection.row_count();
            let files = &*self.context.host.files;
            let work = &mut task.work();
            let mut exported =
                export_with_formats(call.format, &columns, &formats, batches, total, files, work)
                    .await?;
            exported.notes.extend(results.progress().truncation);
            let zoned = task.result.pivot.get().filter(|open| open.has_zoned_periods);
            if let Some(zone) = zoned.and_then(|open| open.view.zone.as_ref()) {
                exported.notes.push(format!("Its periods are in the time zone {zone}."));
            }
            Ok(exported)
        };
        self.task(&call.result, call.task, result, write).await
    }
}
