//! Charting the rows of a view.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    json::to_json,
    result::{Chart, check_chartable},
};

use super::{OpenResults, tasks::Task};
use crate::protocol::*;

impl OpenResults {
    pub(crate) async fn draw_chart(self: &Rc<Self>, call: DrawChart) -> Result<DrawnChart> {
        let draw = async |task: &Task| {
            let spec = call.request.spec(task.result.rows.columns())?;
            let (table, applied) = task.in_view(check_chartable).await?;
            let _turn = task.turn().await;
            let work = &mut task.work();
            let Chart { plot, rows, notes } =
                table.chart(&spec, applied.view.zone.as_deref(), work).await?;
            let plot = (!plot.x.is_empty()).then(|| to_json(&plot));
            Ok(DrawnChart { spec, plot, rows, notes })
        };
        self.task_on(&call.result, call.task, draw).await
    }
}
