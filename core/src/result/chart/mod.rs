//! Turns any number of rows into a chart's few points.

mod bars;
mod bins;
mod groups;
mod period;
mod reduce;
mod rows;
mod series;
mod suggest;
mod x_axis;

use self::{rows::Rows, series::SeriesBuilder, x_axis::XAxis};
use super::{Aggregate, ChartKind, ChartRequest, ChartSpec, Plot, Series, Table, Work};
use crate::{
    Error, Result,
    data::{Zone, leaves},
    result::WorkStage,
};

/// More colours than this cannot be told apart.
const MAX_SERIES: usize = 8;
/// A chart takes about 50 bytes a row while it is made, so this keeps it under 1 GB.
const MAX_ROWS: u64 = 20_000_000;

/// A chart, and what a reader of it should know.
pub struct Chart {
    /// What to draw.
    pub plot: Plot,
    /// How many rows it stands for.
    pub rows: u64,
    /// Sentences about what was left out.
    pub notes: Vec<String>,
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
    /// Charts every row that passes the table's filters, with instants in the IANA `zone`.
    pub async fn chart(
        &self,
        spec: &ChartSpec,
        zone: Option<&str>,
        work: &mut Work<'_>,
    ) -> Result<Chart> {
        let spec = &ChartRequest::Spec(spec.clone()).spec(self.columns())?;
        check_chartable(self.row_count() as u64)?;
        let (columns, paths) = leaves(self.columns());
        let rows = &mut Rows::new(self, paths, &Zone::named(zone)?, work);
        let x_axis = XAxis::of(rows, spec, &columns[spec.x], zone).await?;
        let mut builders = SeriesBuilder::all(rows, spec, &columns).await?;
        let aggregate = spec.aggregate.filter(|_| !spec.y.is_empty()).unwrap_or(Aggregate::Count);

        let mut is_drawn = vec![false; rows.count()];
        let mut is_aggregated = false;
        let series_count = builders.len();
        let mut heights = Vec::new();
        for (at, builder) in builders.iter_mut().enumerate() {
            if at == 0 || spec.split.is_none() {
                heights = match builder.column {
                    Some(column) => rows.positions(column).await?,
                    None => vec![1.0; rows.count()],
                };
                for (row, (is_drawn, height)) in is_drawn.iter_mut().zip(&heights).enumerate() {
                    *is_drawn |= !height.is_nan() && x_axis.has(row);
                }
            }
            match &x_axis.groups {
                Some(groups) => {
                    is_aggregated |=
                        builder.take_groups(groups, &x_axis.positions, &heights, aggregate)
                }
                None => builder.take_rows(&x_axis.positions, &heights),
            }
            builder.points = match (spec.kind, std::mem::take(&mut builder.points)) {
                (ChartKind::Line, points) => reduce::line(points),
                (ChartKind::Scatter, points) => reduce::scatter(points, series_count),
                (_, points) => points,
            };
            rows.work.step(heights.len(), WorkStage::Reading, at, series_count).await;
        }

        let drawn = is_drawn.iter().filter(|is_drawn| **is_drawn).count();
        let mut notes = Vec::new();
        if drawn < rows.count() {
            notes.push("Rows with a NULL, NaN, infinite or far-out value are left out.".into());
        }
        if spec.kind == ChartKind::Bar {
            notes.extend(bars::arrange(&mut builders, &x_axis, is_aggregated, rows)?);
        }
        let names: Vec<_> = spec.y.iter().map(|y| &*columns[*y].name).collect();
        let title = match names.join(", ") {
            names if names.is_empty() => "Rows".into(),
            names if is_aggregated || aggregate == Aggregate::Count && x_axis.groups.is_some() => {
                format!("{aggregate:?} of {names}")
            }
            names => names,
        };
        let mut plot = Plot {
            kind: spec.kind,
            axis: x_axis.axis.clone(),
            titles: [x_axis.title.clone(), title],
            x: Vec::new(),
            labels: Vec::new(),
            step: x_axis.step(),
            series: Vec::new(),
        };
        fill(&mut plot, builders, &x_axis, aggregate, rows).await?;
        Ok(Chart { plot, rows: drawn as u64, notes })
    }
}

/// Puts the points of all series on one list of positions.
async fn fill(
    plot: &mut Plot,
    builders: Vec<SeriesBuilder>,
    x_axis: &XAxis,
    aggregate: Aggregate,
    rows: &mut Rows<'_, '_>,
) -> Result<()> {
    let order =
        |(a, first): &(f64, u32), (b, second): &(f64, u32)| a.total_cmp(b).then(first.cmp(second));
    let points = builders.iter().flat_map(|builder| &builder.points);
    let mut positions: Vec<_> = points.map(|point| (point.x, point.source)).collect();
    positions.sort_by(order);
    positions.dedup();
    for (x, source) in &positions {
        plot.x.push(*x);
        plot.labels.push(x_axis.label(*source, rows)?);
    }
    for builder in builders {
        let exact =
            builder.texts(rows, x_axis.groups.as_ref().map(|groups| (groups, aggregate))).await?;
        let mut y = vec![None; positions.len()];
        let mut texts = vec![None; positions.len()];
        for (point, text) in builder.points.iter().zip(exact) {
            let at = positions
                .partition_point(|coordinate| order(coordinate, &(point.x, point.source)).is_lt());
            y[at] = Some(point.y);
            texts[at] = Some(text);
        }
        plot.series.push(Series { name: builder.name, y, texts });
    }
    Ok(())
}
