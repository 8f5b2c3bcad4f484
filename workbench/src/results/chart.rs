//! Charting the rows of a view.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    json::to_json,
    result::{Chart, ChartContext, Pivot, check_chartable},
    sql::groups_rows,
};

use super::{OpenResults, tasks::Task};
use crate::protocol::*;

impl OpenResults {
    /// `query` gives the SQL that made the result, if any did.
    pub(crate) async fn draw_chart(
        self: &Rc<Self>,
        call: DrawChart,
        query: impl Future<Output = Option<String>>,
    ) -> Result<DrawnChart> {
        let draw = async |task: &Task| {
            // What cannot be drawn is refused before any rows are loaded.
            call.request.spec(task.result.rows.columns())?;
            let (table, applied) = task.in_view(check_chartable).await?;
            let is_grouped = task.result.pivot().is_some()
                || query.await.is_some_and(|sql| groups_rows(&sql, task.result.dialect));
            let _turn = task.turn().await;
            let work = &mut task.work();
            let zone = applied.view.zone.as_deref();
            let series = &task.result.pivot().map(Pivot::series).unwrap_or_default();
            let measure = task.result.pivot().map(Pivot::measure).unwrap_or_default();
            let context = ChartContext { zone, is_grouped, zoom: call.zoom, series, measure };
            let spec = table.suggest_chart(&call.request, &context, work).await?;
            let Chart { mut plot, rows, series_choices, lacks_aggregate } =
                table.chart(&spec, &context, work).await?;
            let notes = plot.notes.clone();
            // The page says this below every view, but a saved image must say it itself.
            plot.notes.extend(task.result.rows.progress().truncation);
            let plot = (!plot.x.is_empty()).then(|| to_json(&plot));
            Ok(DrawnChart { spec, plot, rows, notes, series_choices, lacks_aggregate })
        };
        self.task_on(&call.result, call.task, draw).await
    }
}
