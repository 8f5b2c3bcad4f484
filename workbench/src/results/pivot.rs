//! Pivoting the rows of a view. A pivot, and the rows behind a cell of it, are results like any other.

use std::rc::Rc;

use jobdeck_core::{
    Error, Result,
    result::{Column, ColumnPath, Kind, Pivot, PivotField, Results, View},
};

use super::{
    Content, OpenResult, OpenResults, open_result::OpenPivot, selection::Selection, tasks::Task,
};
use crate::{id::ResultId, protocol::*};

impl OpenResults {
    pub(crate) async fn make_pivot(self: &Rc<Self>, call: MakePivot) -> Result<Pivoted> {
        let make = async |task: &Task| {
            let paths = call.spec.paths();
            let selection = Selection::in_view(task, 0..u64::MAX, &paths).await?;
            let Selection { columns, applied, .. } = &selection;
            let batches = selection.unsorted_batches();
            let total = selection.row_count();
            let pivot =
                Pivot::of(&call.spec, columns, batches, total, &applied.zone, &mut task.work())
                    .await?;

            let is_zoned = |(field, column): (&PivotField, &Column)| {
                field.part.is_some() && matches!(column.kind, Kind::Instant { .. })
            };
            let has_zoned_periods = call.spec.fields().zip(columns).any(is_zoned);
            let columns = pivot.table().columns().len();
            let rows = Results::from_table(pivot.table(), task.result.rows.progress().truncation);
            let table = self.insert_derived(rows, task);
            let source = call.result.clone();
            let view = unsorted(&applied.view);
            table.pivot.get_or_init(|| OpenPivot { pivot, source, view, has_zoned_periods });
            Ok(Pivoted { table: table.id.clone(), columns })
        };
        self.task_on(&call.result, call.task, make).await
    }

    pub(crate) async fn open_pivot_cell(self: &Rc<Self>, call: OpenPivotCell) -> Result<PivotCell> {
        let open = async |task: &Task| {
            let table = self.get(&call.pivot)?;
            let Some(made) = table.pivot.get().filter(|_| call.row < table.state().rows) else {
                return Err(Error::Invalid("The pivot has no such cell.".into()));
            };
            let row = table.applied().row_number(call.row);
            let columns = task.result.rows.columns();
            let paths: Vec<_> = (0..columns.len()).map(ColumnPath::top).collect();
            let selection =
                Selection::in_view(task, 0..u64::MAX, &paths).await?.with_every_field()?;
            if made.source != call.result || made.view != unsorted(&selection.applied.view) {
                return Err(Error::Invalid(
                    "The filters have changed since the pivot was made.".into(),
                ));
            }
            let cell = (row, &call.column);
            let hidden = task.result.hidden();
            let batches = selection.unsorted_batches();
            let total = selection.row_count();
            let found = made
                .pivot
                .rows_behind(cell, columns, &hidden, batches, total, &mut task.work())
                .await?;

            let rows =
                Results::in_memory(columns.clone(), found, task.result.rows.progress().truncation);
            let conditions = made.pivot.describe_cell(row, &call.column)?;
            Ok(PivotCell { rows: self.insert_derived(rows, task).id.clone(), conditions })
        };
        self.task_on(&call.result, call.task, open).await
    }

    fn insert_derived(self: &Rc<Self>, rows: Results, task: &Task<'_>) -> Rc<OpenResult> {
        self.insert(ResultId::Pivot(self.context.random()), Content::new(rows, task.result.dialect))
    }
}

fn unsorted(view: &View) -> View {
    View { sort: Vec::new(), ..view.clone() }
}
