//! Sorting and filtering a whole result, and waiting for a view that is still being made.

use std::rc::Rc;

use arrow_array::RecordBatch;

use super::{shown::Arranged, tasks::Task};
use crate::{
    Result,
    protocol::*,
    result::{
        HiddenFields, Table, View, Zone,
        arrays::columns_at,
        explore::{check_sortable, check_view},
    },
    workbench::{Answer, Workbench},
};

impl Answer for SetView {
    async fn answer(self, bench: &Workbench) -> Result<ResultState> {
        let shown = bench.shown(&self.job)?;
        let (results, view) = (&shown.results, self.view);
        let zone = Zone::named(view.zone.as_deref())?;
        check_view(&view, results.columns(), &RecordBatch::new_empty(results.schema().clone()))?;

        if let Some((older, _)) = shown.pending_view.replace(Some((self.task, view.clone()))) {
            bench.tasks.cancel(older);
        }
        let table =
            bench.task_on(&self.job, self.task, async |task| arrange(task, &view).await).await;
        // The page may give the number to another task from now on.
        if shown.is_arranging(self.task) {
            shown.pending_view.take();
        }
        shown.view_settled.raise();

        let arranged =
            Arranged { table: table?, number: bench.open_results.tick() as u32, view, zone };
        shown.arranged.replace(Rc::new(arranged));
        shown.tell(bench);
        Ok(shown.state())
    }
}

impl Answer for HideFields {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let shown = bench.shown(&self.job)?;
        columns_at(shown.results.columns(), &self.fields)?;
        columns_at(shown.results.columns(), &self.collapsed)?;
        let hidden = HiddenFields::new(self.fields, self.collapsed);
        if shown.hidden.replace(hidden.clone()) != hidden {
            // A new number outdates the text that the page holds.
            let number = bench.open_results.tick() as u32;
            shown
                .arranged
                .replace(Rc::new(Arranged { number, ..Arranged::clone(&shown.arranged()) }));
            shown.tell(bench);
        }
        Ok(())
    }
}

impl Task<'_> {
    /// The view that the page had last asked for when this was called, once its rows are known.
    pub(super) async fn wanted_view(&self) -> Result<Rc<Arranged>> {
        let shown = &self.shown;
        let pending = shown.pending_view.borrow().clone();
        let Some((id, view)) = pending else { return Ok(shown.arranged()) };
        shown.view_settled.when(|| (!shown.is_arranging(id)).then_some(())).await;
        let arranged = shown.arranged();
        if arranged.view == view {
            return Ok(arranged);
        }
        // The grid has gone on to another view or kept its old one. This task still needs these rows.
        let (table, zone) = (arrange(self, &view).await?, Zone::named(view.zone.as_deref())?);
        Ok(Rc::new(Arranged { number: arranged.number, view, zone, table }))
    }

    /// The rows that pass the wanted view's filters, and that view.
    pub(super) async fn in_view(
        &self,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<(Table, Rc<Arranged>)> {
        let arranged = self.wanted_view().await?;
        match &arranged.table {
            Some(table) => Ok((table.clone(), arranged)),
            None => Ok((self.whole(check).await?.without(self.shown.hidden()), arranged)),
        }
    }
}

/// The rows of `view`, reusing what the view before has in common with it.
async fn arrange(task: &Task<'_>, view: &View) -> Result<Option<Table>> {
    if !view.narrows() && view.sort.is_empty() {
        return Ok(None);
    }
    let old = task.shown.arranged();
    let same_rows = (&view.filters, &view.search) == (&old.view.filters, &old.view.search)
        && (view.zone == old.view.zone || !view.narrows());
    let hidden = task.shown.hidden();
    let kept = old.table.clone().filter(|table| same_rows && *table.hidden() == hidden);
    if kept.is_some() && view.sort == old.view.sort {
        return Ok(kept);
    }
    let whole = task.whole(|rows| check_sortable(if view.narrows() { 0 } else { rows })).await?;
    let (_turn, work) = (task.bench.tasks.turn.lock().await, &mut task.work());
    let matching = match kept {
        Some(kept) => kept,
        None => whole.without(hidden).filtered(view, work).await?,
    };
    matching.sorted(&view.sort, work).await.map(Some)
}
