//! Charting the rows of a view.

use super::tasks::Task;
use crate::{
    Result,
    protocol::*,
    result::{Chart, chart::check_chartable},
    workbench::{Answer, Workbench},
};

impl Answer for DrawChart {
    async fn answer(self, bench: &Workbench) -> Result<DrawnChart> {
        let draw = async |task: &Task| {
            let spec = self.wish.spec(task.shown.results.columns())?;
            let (table, arranged) = task.in_view(check_chartable).await?;
            let (_turn, work) = (bench.tasks.turn.lock().await, &mut task.work());
            let Chart { plot, rows, notes } =
                table.chart(&spec, arranged.view.zone.as_deref(), work).await?;
            let plot = (!plot.x.is_empty()).then(|| to_json(&plot));
            Ok(DrawnChart { spec, plot, rows, notes })
        };
        bench.task_on(&self.job, self.task, draw).await
    }
}
