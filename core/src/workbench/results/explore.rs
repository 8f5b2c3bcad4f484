//! Sorting, filtering and profiling, which always cover the whole result.

use std::rc::Rc;

use arrow_array::RecordBatch;

use super::{shown::Arranged, tasks::Task};
use crate::{
    Result,
    protocol::*,
    result::{
        Profile, Table, ValueList, View, Zone,
        arrays::column_at,
        explore::{check_sortable, check_view},
    },
    workbench::{Answer, Workbench},
};

impl Answer for ListTimeZones {
    async fn answer(self, _: &Workbench) -> Result<Vec<String>> {
        Ok(Zone::names())
    }
}

impl Answer for SetView {
    async fn answer(self, bench: &Workbench) -> Result<ResultState> {
        let shown = bench.shown(&self.job)?;
        let (results, view) = (&shown.results, self.view);
        let zone = Zone::named(view.zone.as_deref())?;
        check_view(&view, results.columns(), &RecordBatch::new_empty(results.schema().clone()))?;

        shown
            .arranging
            .replace(Some(self.task))
            .into_iter()
            .for_each(|old| bench.tasks.cancel(old));
        let table =
            bench.task_on(&self.job, self.task, async |task| arrange(task, &view).await).await;
        // The page may give the number to another task from now on.
        shown.arranging.update(|newest| newest.filter(|task| *task != self.task));

        let arranged =
            Arranged { table: table?, number: bench.open_results.tick() as u32, view, zone };
        shown.arranged.replace(Rc::new(arranged));
        shown.tell(bench);
        Ok(shown.state())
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
    let kept = old.table.clone().filter(|_| same_rows);
    if kept.is_some() && view.sort == old.view.sort {
        return Ok(kept);
    }
    let whole = task.whole(|rows| check_sortable(if view.narrows() { 0 } else { rows })).await?;
    let (_turn, work) = (task.bench.tasks.turn.lock().await, &mut task.work());
    let matching = match kept {
        Some(kept) => kept,
        None => whole.filtered(view, work).await?,
    };
    matching.sorted(&view.sort, work).await.map(Some)
}

impl Answer for ProfileColumn {
    async fn answer(self, bench: &Workbench) -> Result<Profile> {
        let profile = async |task: &Task| {
            column_at(task.shown.results.columns(), &self.column)?;
            let (table, arranged) = task.in_view(check_sortable).await?;
            let _turn = bench.tasks.turn.lock().await;
            table.profile(&self.column, &arranged.zone, &mut task.work()).await
        };
        bench.task_on(&self.job, self.task, profile).await
    }
}

impl Answer for ListValues {
    async fn answer(self, bench: &Workbench) -> Result<ValueList> {
        const MAX_VALUES: u32 = 10_000;
        let list = async |task: &Task| {
            column_at(task.shown.results.columns(), &self.column)?;
            let table = task.whole(check_sortable).await?;
            let (arranged, limit) = (task.shown.arranged(), self.limit.min(MAX_VALUES) as usize);
            let (_turn, work) = (bench.tasks.turn.lock().await, &mut task.work());
            table
                .values(&self.column, &self.search, limit, arranged.view.zone.as_deref(), work)
                .await
        };
        bench.task_on(&self.job, self.task, list).await
    }
}
