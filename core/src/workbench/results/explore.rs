//! Profiling a column and listing its values, which always cover the whole result.

use super::tasks::Task;
use crate::{
    Result,
    protocol::*,
    result::{Profile, ValueList, Zone, arrays::column_at, explore::check_sortable},
    workbench::{Answer, Workbench},
};

impl Answer for ListTimeZones {
    async fn answer(self, _: &Workbench) -> Result<Vec<String>> {
        Ok(Zone::names())
    }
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
            let table = task.whole(check_sortable).await?.without(task.shown.hidden());
            let (arranged, limit) = (task.shown.arranged(), self.limit.min(MAX_VALUES) as usize);
            let (_turn, work) = (bench.tasks.turn.lock().await, &mut task.work());
            table
                .values(&self.column, &self.search, limit, arranged.view.zone.as_deref(), work)
                .await
        };
        bench.task_on(&self.job, self.task, list).await
    }
}
