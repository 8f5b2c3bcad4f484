//! Profiling a column and listing its values, which always cover the whole result.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    data::arrays::column_at,
    result::{Profile, ValueList, Zone, check_sortable},
};

use super::{OpenResults, tasks::Task};
use crate::protocol::*;

impl OpenResults {
    pub(crate) async fn list_time_zones(self: &Rc<Self>, _: ListTimeZones) -> Result<Vec<String>> {
        Ok(Zone::names())
    }

    pub(crate) async fn profile_column(self: &Rc<Self>, call: ProfileColumn) -> Result<Profile> {
        let profile = async |task: &Task| {
            column_at(task.result.rows.columns(), &call.column)?;
            let wanted = task.wanted_view().await?;
            if wanted.table().is_none()
                && let Some(scratch) = task.scratch_if_large().await?
            {
                let _turn = task.turn().await;
                return task
                    .scan(&scratch)
                    .profile(&call.column, &wanted.view, &mut task.work())
                    .await;
            }
            let (table, applied) = task.in_view(check_sortable).await?;
            let _turn = task.turn().await;
            table.profile(&call.column, &applied.zone, &mut task.work()).await
        };
        self.task_on(&call.result, call.task, profile).await
    }

    pub(crate) async fn list_values(self: &Rc<Self>, call: ListValues) -> Result<ValueList> {
        const MAX_VALUES: u32 = 10_000;
        let list = async |task: &Task| {
            column_at(task.result.rows.columns(), &call.column)?;
            let (column, search) = (&call.column, &call.search);
            let limit = call.limit.min(MAX_VALUES) as usize;
            let applied = task.result.applied();
            let zone = applied.view.zone.as_deref();
            if let Some(scratch) = task.scratch_if_large().await? {
                let _turn = task.turn().await;
                return task
                    .scan(&scratch)
                    .values(column, search, limit, zone, &mut task.work())
                    .await;
            }
            let table = task.whole(check_sortable).await?.without(task.result.hidden());
            let _turn = task.turn().await;
            table.values(column, search, limit, zone, &mut task.work()).await
        };
        self.task_on(&call.result, call.task, list).await
    }
}
