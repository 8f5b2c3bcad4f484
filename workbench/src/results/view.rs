//! Sorting and filtering a whole result, and waiting for a view that is still being made.

use std::rc::Rc;

use arrow_array::RecordBatch;
use jobdeck_core::{
    Result,
    data::arrays::columns_at,
    result::{HiddenFields, Table, View, ViewRows, Zone, check_sortable, check_view},
};

use super::{OpenResults, open_result::AppliedView, tasks::Task};
use crate::protocol::*;

impl OpenResults {
    pub(crate) async fn set_view(self: &Rc<Self>, call: SetView) -> Result<ResultState> {
        let result = self.get(&call.result)?;
        let (results, view) = (&result.rows, call.view);
        let zone = Zone::named(view.zone.as_deref())?;
        check_view(&view, results.columns(), &RecordBatch::new_empty(results.schema().clone()))?;

        if let Some((older, _)) = result.pending_view.replace(Some((call.task, view.clone()))) {
            self.tasks.cancel(older);
        }
        let rows =
            self.task_on(&call.result, call.task, async |task| apply(task, &view).await).await;
        // The page may give the number to another task from now on.
        if result.is_applying(call.task) {
            result.pending_view.take();
        }
        result.view_settled.raise();

        let applied = AppliedView { rows: rows?, number: self.tick() as u32, view, zone };
        result.applied.replace(Rc::new(applied));
        // The page asks for rows only when its viewport moves.
        result.fetch_viewport(self);
        result.publish(self);
        Ok(result.state())
    }

    pub(crate) async fn hide_fields(self: &Rc<Self>, call: HideFields) -> Result<()> {
        let result = self.get(&call.result)?;
        columns_at(result.rows.columns(), &call.fields)?;
        columns_at(result.rows.columns(), &call.collapsed)?;
        let hidden =
            HiddenFields::new(call.fields, call.collapsed).with_hidden_columns(call.columns);
        if !result.hidden.replace(hidden.clone()).gives_cells_like(&hidden) {
            // A new number outdates the text that the page holds.
            let number = self.tick() as u32;
            result
                .applied
                .replace(Rc::new(AppliedView { number, ..AppliedView::clone(&result.applied()) }));
            result.publish(self);
        }
        Ok(())
    }
}

impl Task<'_> {
    /// The view that the page had last asked for when this was called, once its rows are known.
    pub(super) async fn wanted_view(&self) -> Result<Rc<AppliedView>> {
        let result = &self.result;
        let pending = result.pending_view.borrow().clone();
        let Some((id, view)) = pending else { return Ok(result.applied()) };
        result.view_settled.when(|| (!result.is_applying(id)).then_some(())).await;
        let applied = result.applied();
        if applied.view == view {
            return Ok(applied);
        }
        // The grid has gone on to another view or kept its old one. This task still needs these rows.
        let (rows, zone) = (apply(self, &view).await?, Zone::named(view.zone.as_deref())?);
        Ok(Rc::new(AppliedView { number: applied.number, view, zone, rows }))
    }

    /// The rows that pass the wanted view's filters, without a pivot's totals, and that view.
    pub(super) async fn in_view(
        &self,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<(Table, Rc<AppliedView>)> {
        let applied = self.wanted_view().await?;
        let mut table = match &applied.rows {
            Some(ViewRows::Table(table)) => table.clone(),
            Some(ViewRows::Spilled(_)) => return Err(self.owner.memory_limit()),
            None => self.whole(check).await?.without(self.result.hidden()),
        };
        if let Some(pivot) = self.result.totals() {
            table = pivot.without_totals(&table);
        }
        Ok((table, applied))
    }
}

/// The rows of `view`, reusing what the view before has in common with it.
async fn apply(task: &Task<'_>, view: &View) -> Result<Option<ViewRows>> {
    if !view.changes_rows() {
        return Ok(None);
    }
    let old = task.result.applied();
    let same_rows = (&view.filters, &view.search) == (&old.view.filters, &old.view.search)
        && (view.zone == old.view.zone || !view.narrows());
    let hidden = task.result.hidden();
    let matching = match old.table().filter(|table| same_rows && *table.hidden() == hidden) {
        Some(kept) if view.sort == old.view.sort => return Ok(Some(ViewRows::Table(kept.clone()))),
        Some(kept) => kept.clone(),
        None => {
            if let Some(scratch) = task.scratch_if_large().await? {
                let _turn = task.turn().await;
                return task.scan(&scratch).view(view, &mut task.work()).await.map(Some);
            }
            let check = |rows| check_sortable(if view.narrows() { 0 } else { rows });
            let whole = task.whole(check).await?.without(hidden);
            let _turn = task.turn().await;
            whole.filtered(view, &mut task.work()).await?
        }
    };
    let _turn = task.turn().await;
    let mut sorted = matching.sorted(&view.sort, &mut task.work()).await?;
    if let Some(pivot) = task.result.totals().filter(|_| !view.sort.is_empty()) {
        sorted = pivot.with_totals_in_place(sorted);
    }
    Ok(Some(ViewRows::Table(sorted)))
}
