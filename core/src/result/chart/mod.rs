//! Turns any number of rows into a chart's few points.

mod bins;
mod cadence;
mod groups;
mod names;
mod period;
mod points;
mod reduce;
mod roles;
mod rows;
mod series;
mod shape;
mod slots;
mod split;
mod suggest;
mod text_dates;
mod ticks;
mod x_axis;

use self::{
    points::Points, rows::Rows, series::SeriesBuilder, slots::Arrangement, split::Split,
    x_axis::XAxis,
};
use super::{
    Aggregate, Axis, ChartContext, ChartKind, ChartRequest, ChartSpec, Plot, Stacking, Table, Work,
};
use crate::{
    Error, Result,
    data::{Column, Zone, leaves},
};

/// A chart takes about 50 bytes a row while it is made, so this keeps it under 1 GB.
const MAX_ROWS: u64 = 20_000_000;
/// A line becomes dots if more than one in this many rows shares its position with another.
const SAWTOOTH_RATIO: usize = 10;

/// A chart, and what a reader of it should know.
pub struct Chart {
    /// What to draw.
    pub plot: Plot,
    /// How many rows it stands for.
    pub rows: u64,
    /// The largest values of the splitting column, and whether each has a series.
    pub series_choices: Vec<(String, bool)>,
    /// Rows share positions, and are drawn as dots because no aggregate was chosen.
    pub lacks_aggregate: bool,
}

/// Refuses a chart that might not fit in memory while it is made.
pub fn check_chartable(rows: u64) -> Result<()> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "At most {} million rows can be charted. Filter them first, or group them in SQL.",
        MAX_ROWS / 1_000_000
    )))
}

impl Table {
    /// The chart that a request comes to, for the rows that pass the table's filters.
    pub async fn suggest_chart(
        &self,
        request: &ChartRequest,
        context: &ChartContext<'_>,
        work: &mut Work<'_>,
    ) -> Result<ChartSpec> {
        let mut spec = request.spec(self.columns())?;
        if !matches!(request, ChartRequest::Spec(_)) {
            let (columns, mut rows) = self.chart_rows(context, work)?;
            let is_grouped =
                context.is_grouped || shape::looks_grouped(&mut rows, &columns).await?;
            let may_reshape = *request == ChartRequest::Any;
            shape::refine(&mut spec, &mut rows, &columns, is_grouped, may_reshape).await;
            shape::take_largest(&mut spec, &mut rows, &context.series_among(self.columns()))
                .await?;
        }
        Ok(spec)
    }

    /// Charts every row that passes the table's filters.
    pub async fn chart(
        &self,
        spec: &ChartSpec,
        context: &ChartContext<'_>,
        work: &mut Work<'_>,
    ) -> Result<Chart> {
        let spec = &ChartRequest::Spec(spec.clone()).spec(self.columns())?;
        let (columns, rows) = &mut self.chart_rows(context, work)?;
        let is_grouped = context.is_grouped || shape::looks_grouped(rows, columns).await?;
        let aggregate = shape::aggregate(spec, columns, is_grouped);
        let x_axis = &XAxis::of(rows, spec, &columns[spec.x], context, aggregate.is_some()).await?;
        let split = match spec.split {
            Some(column) => Some(Split::by(column, spec, aggregate, rows).await?),
            None => None,
        };
        let builders = SeriesBuilder::all(spec, columns, split.as_ref());
        let (mut points, lacks_aggregate) =
            read_points(builders, spec, x_axis, aggregate, rows).await?;
        let combined_by =
            aggregate.filter(|it| *it == Aggregate::Count || points.values > points.count());

        let mut notes = Vec::from_iter(split.as_ref().and_then(|split| split.note.clone()));
        let side_by_side = context.series_among(self.columns());
        let shown = spec.y.iter().filter(|y| side_by_side.contains(y)).count();
        if (1..side_by_side.len()).contains(&shown) {
            notes.push(format!("Only {shown} of {} columns are shown.", side_by_side.len()));
        }
        if lacks_aggregate {
            notes
                .push(format!("Several rows share a value of {}, so each is a dot.", x_axis.title));
        }
        if points.plottable + x_axis.zoomed_out < rows.count() {
            notes.push("Rows with a NULL, NaN, infinite or far-out value are left out.".into());
        }
        if spec.options.log_scale && points.retain(|y| y > 0.0) > 0 {
            notes.push(
                "Values of zero or less have no place on a log scale, and are left out.".into(),
            );
        }
        let mut drawn = points.drawn;
        if let Some([min, max]) = context.zoom.and_then(|zoom| zoom.y) {
            let outside = points.retain(|y| min <= y && y <= max);
            drawn = drawn.saturating_sub(outside / spec.y.len().max(1));
        }
        let mut axis = Axis::Number { is_whole: false };
        if x_axis.has_slots {
            let combines_raw_rows = combined_by.is_some() && !is_grouped;
            let arrangement = Arrangement { spec, x_axis, combines_raw_rows, zoom: context.zoom };
            axis = arrangement.apply(&mut points.builders, rows, &mut notes)?;
        }
        if context.zoom.is_some() {
            notes.push("Zoomed in on a part.".into());
        }
        let y_names = match shown == spec.y.len() {
            true => context.measure.into(),
            false => Vec::from_iter(spec.y.iter().map(|y| &*columns[*y].name)).join(", "),
        };
        let mut plot = Plot {
            kind: if lacks_aggregate { ChartKind::Scatter } else { spec.kind },
            stacking: spec.options.stacking,
            log_scale: spec.options.log_scale,
            axis,
            x_column: spec.x,
            titles: [x_axis.title.clone(), y_title(spec, y_names, combined_by)],
            x: Vec::new(),
            labels: Vec::new(),
            step: x_axis.step(),
            series: Vec::new(),
            has_legend: split.is_some() || spec.y.len() > 1,
            is_whole: false,
            notes,
        };
        points.reduce(&plot);
        points.fill(&mut plot, rows).await?;
        if !x_axis.has_slots {
            plot.axis = x_axis.continuous(&points::distinct(&plot.x), rows);
        }
        let series_choices = split.map(|split| split.choices).unwrap_or_default();
        Ok(Chart { plot, rows: drawn as u64, series_choices, lacks_aggregate })
    }

    /// The columns that a chart can name, and a reader of them.
    fn chart_rows<'a, 'w>(
        &self,
        context: &ChartContext<'_>,
        work: &'a mut Work<'w>,
    ) -> Result<(Vec<Column>, Rows<'a, 'w>)> {
        check_chartable(self.row_count() as u64)?;
        let (columns, paths) = leaves(self.columns());
        Ok((columns, Rows::new(self, paths, &Zone::named(context.zone)?, work)))
    }
}

/// Also tells whether rows must be dots: without an aggregate, those that share a position would
/// make a sawtooth, or bars that hide each other.
async fn read_points<'a>(
    builders: Vec<SeriesBuilder>,
    spec: &ChartSpec,
    x_axis: &'a XAxis,
    aggregate: Option<Aggregate>,
    rows: &mut Rows<'_, '_>,
) -> Result<(Points<'a>, bool)> {
    // The least of one value is that value.
    let points = Points::read(builders, x_axis, aggregate.or(Some(Aggregate::Min)), rows).await?;
    let sharing = points.values - points.count();
    if aggregate.is_some() || sharing == 0 {
        return Ok((points, false));
    }
    let needs_dots =
        x_axis.has_slots || spec.period.is_some() || sharing * SAWTOOTH_RATIO > points.values;
    Ok((Points::read(points.builders, x_axis, None, rows).await?, needs_dots))
}

fn y_title(spec: &ChartSpec, names: String, combined_by: Option<Aggregate>) -> String {
    let title = match combined_by {
        _ if spec.y.is_empty() => "Rows".into(),
        Some(aggregate) => format!("{aggregate:?} of {names}"),
        None => names,
    };
    match spec.options.stacking {
        Some(Stacking::Percent) => format!("{title} (share)"),
        _ => title,
    }
}

impl ChartContext<'_> {
    /// The positions of its series among the leaves of `columns`.
    fn series_among(&self, columns: &[Column]) -> Vec<usize> {
        let (columns, paths) = leaves(columns);
        let is_series =
            |at: &usize| columns[*at].kind.is_number() && self.series.contains(&paths[*at]);
        (0..paths.len()).filter(is_series).collect()
    }
}
