//! Profiling a column and listing its values, which always cover the whole result.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    data::arrays::column_at,
    result::{ColumnPath, Overview, Profile, ValueList, Zone, check_sortable},
};

use super::{OpenResults, tasks::Task};
use crate::protocol::*;

impl OpenResults {
    pub(crate) async fn list_time_zones(self: &Rc<Self>, _: ListTimeZones) -> Result<Vec<String>> {
        Ok(Zone::names())
    }

    pub(crate) async fn profile_column(self: &Rc<Self>, call: ProfileColumn) -> Result<Profile> {
        let profile = async |task: &Task| {
            if let Some(profile) = profile_if_large(task, &call.column).await? {
                return Ok(profile);
            }
            let (table, applied) = task.in_view(check_sortable).await?;
            let _turn = task.turn().await;
            table.profile(&call.column, &applied.zone, &mut task.work()).await
        };
        self.task_on(&call.result, call.task, profile).await
    }

    pub(crate) async fn get_overviews(
        self: &Rc<Self>,
        call: GetOverviews,
    ) -> Result<Vec<Overview>> {
        let describe = async |task: &Task| {
            let mut overviews = Vec::new();
            let work = &mut task.work();
            for column in &call.columns {
                if let Some(profile) = profile_if_large(task, column).await? {
                    overviews.push(profile.into());
                    continue;
                }
                let (table, applied) = task.in_view(check_sortable).await?;
                let _turn = task.turn().await;
                overviews.push(table.overview(column, &applied.zone, work).await?);
            }
            Ok(overviews)
        };
        self.task_on(&call.result, call.task, describe).await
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

/// A column's profile, if the rows in view are too many for memory.
async fn profile_if_large(task: &Task<'_>, column: &ColumnPath) -> Result<Option<Profile>> {
    column_at(task.result.rows.columns(), column)?;
    let wanted = task.wanted_view().await?;
    if wanted.table().is_some() {
        return Ok(None);
    }
    let Some(scratch) = task.scratch_if_large().await? else { return Ok(None) };
    let _turn = task.turn().await;
    task.scan(&scratch).profile(column, &wanted.view, &mut task.work()).await.map(Some)
}
