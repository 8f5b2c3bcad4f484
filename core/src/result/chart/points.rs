//! Makes the points of all series, and puts them on one list of positions.

use super::{
    cadence::longest_join,
    names::shorten,
    reduce::{self, BUCKETS, MAX_UNREDUCED_POINTS, extent},
    rows::Rows,
    series::SeriesBuilder,
    x_axis::XAxis,
};
use crate::{
    Result,
    result::{Aggregate, ChartKind, Plot, Series, Stacking, WorkStage},
};

const LEGEND_CHARS: usize = 32;

/// The series of a chart while it is made.
pub(super) struct Points<'a> {
    pub builders: Vec<SeriesBuilder>,
    x_axis: &'a XAxis,
    /// What makes a point of each group. Without it, each row is a point.
    aggregate: Option<Aggregate>,
    /// How many rows have a position and a height.
    pub plottable: usize,
    /// How many of those are in a series that is drawn.
    pub drawn: usize,
    /// How many values went into the points.
    pub values: usize,
    is_reduced: bool,
}

impl<'a> Points<'a> {
    /// Aggregates each group of the axis, if it has groups and there is an aggregate.
    pub(super) async fn read(
        mut builders: Vec<SeriesBuilder>,
        x_axis: &'a XAxis,
        aggregate: Option<Aggregate>,
        rows: &mut Rows<'_, '_>,
    ) -> Result<Self> {
        let grouping = x_axis.groups.as_ref().zip(aggregate);
        let row_positions = if grouping.is_none() { x_axis.of_rows() } else { Default::default() };
        let mut is_plottable = vec![false; rows.count()];
        let mut heights = Vec::new();
        let mut last_column = None;
        let mut values = 0;
        let count = builders.len();
        for (at, builder) in builders.iter_mut().enumerate() {
            if last_column.replace(builder.column) != Some(builder.column) {
                heights = rows.heights(builder.column).await?;
                for (row, (is_plottable, height)) in
                    is_plottable.iter_mut().zip(&heights).enumerate()
                {
                    *is_plottable |= !height.is_nan() && x_axis.has(row);
                }
            }
            values += match grouping {
                Some((groups, aggregate)) => {
                    builder.take_groups(groups, |group| x_axis.of_group(group), &heights, aggregate)
                }
                None => {
                    builder.take_rows(&row_positions, &heights);
                    builder.points.len()
                }
            };
            rows.work.step(heights.len(), WorkStage::Reading, at, count).await;
        }
        let plottable = || (0..is_plottable.len()).filter(|row| is_plottable[*row]);
        Ok(Self {
            plottable: plottable().count(),
            drawn: builders
                .first()
                .map_or(0, |it| plottable().filter(|row| it.any_has(*row)).count()),
            builders,
            x_axis,
            aggregate: grouping.map(|(_, aggregate)| aggregate),
            values,
            is_reduced: false,
        })
    }

    pub(super) fn count(&self) -> usize {
        self.builders.iter().map(|builder| builder.points.len()).sum()
    }

    /// Keeps the points whose height passes, and tells how many do not.
    pub(super) fn retain(&mut self, passes: impl Fn(f64) -> bool) -> usize {
        let before = self.count();
        for builder in &mut self.builders {
            builder.points.retain(|point| passes(point.y));
        }
        before - self.count()
    }

    /// Keeps only as many points as can be seen.
    pub(super) fn reduce(&mut self, plot: &Plot) {
        let (before, series) = (self.count(), self.builders.len());
        let mut all: Vec<_> = self.builders.iter_mut().map(|builder| &mut builder.points).collect();
        if plot.kind == ChartKind::Area && plot.stacking.is_some() {
            reduce::stack(&mut all);
        } else {
            for points in all {
                *points = match (plot.kind, std::mem::take(points)) {
                    (ChartKind::Line | ChartKind::Area, points) => reduce::line(points),
                    (ChartKind::Scatter, points) => reduce::scatter(points, series, plot.log_scale),
                    (_, points) => points,
                };
            }
        }
        self.is_reduced = before > MAX_UNREDUCED_POINTS && self.count() < before;
    }

    /// Gives the plot its positions and series.
    pub(super) async fn fill(self, plot: &mut Plot, rows: &mut Rows<'_, '_>) -> Result<()> {
        let order = |(a, first): &(f64, u32), (b, second): &(f64, u32)| {
            a.total_cmp(b).then(first.cmp(second))
        };
        let points = self.builders.iter().flat_map(|builder| &builder.points);
        let mut positions: Vec<_> = points.map(|point| (point.x, point.source)).collect();
        positions.sort_by(order);
        positions.dedup();
        for (x, source) in &positions {
            plot.x.push(*x);
            plot.labels.push(match self.aggregate {
                Some(_) => self.x_axis.group_label(*source, rows)?,
                None => self.x_axis.row_label(*source, rows)?,
            });
        }
        let names: Vec<_> = self.builders.iter().map(|builder| builder.name.clone()).collect();
        for (builder, short_name) in self.builders.iter().zip(shorten(&names, LEGEND_CHARS)) {
            let exact =
                builder.texts(rows, self.x_axis.groups.as_ref().zip(self.aggregate)).await?;
            let mut y = vec![None; positions.len()];
            let mut texts = vec![None; positions.len()];
            for (point, text) in builder.points.iter().zip(exact) {
                let at =
                    positions.partition_point(|it| order(it, &(point.x, point.source)).is_lt());
                y[at] = Some(point.y);
                texts[at] = Some(text);
            }
            let column = builder.column.filter(|_| self.aggregate != Some(Aggregate::Count));
            let gaps = if plot.kind.is_joined() { self.gaps(&plot.x, &y) } else { Vec::new() };
            plot.series.push(Series {
                name: builder.name.clone(),
                short_name,
                column,
                y,
                texts,
                gaps,
            });
        }
        if plot.stacking == Some(Stacking::Percent) {
            make_shares(plot);
        }
        let mut heights = plot.series.iter().flat_map(|series| series.y.iter().flatten());
        plot.is_whole =
            plot.stacking != Some(Stacking::Percent) && heights.all(|y| y.fract() == 0.0);
        Ok(())
    }

    /// The positions after which a series' next point is too far away to be joined.
    fn gaps(&self, x: &[f64], y: &[Option<f64>]) -> Vec<usize> {
        let own: Vec<_> = (0..x.len()).filter(|at| y[*at].is_some()).collect();
        let mut longest = if self.x_axis.has_slots {
            1.0
        } else {
            let positions: Vec<_> = own.iter().map(|at| x[*at]).collect();
            longest_join(self.x_axis.scale, &distinct(x), &positions)
        };
        if self.is_reduced {
            // The points of neighbouring buckets can be two buckets apart.
            let (min, max) = extent(x.iter().copied());
            longest = longest.max(3.0 * (max - min) / BUCKETS as f64);
        }
        own.windows(2)
            .filter(|pair| x[pair[1]] - x[pair[0]] > longest)
            .map(|pair| pair[0])
            .collect()
    }
}

/// Each of some sorted positions once.
pub(super) fn distinct(positions: &[f64]) -> Vec<f64> {
    let mut distinct = positions.to_vec();
    distinct.dedup();
    distinct
}

/// Turns each height into its share of the stack, in which negative ones take room too.
fn make_shares(plot: &mut Plot) {
    for at in 0..plot.x.len() {
        let total: f64 = plot.series.iter().filter_map(|series| series.y[at]).map(f64::abs).sum();
        if total > 0.0 {
            for y in plot.series.iter_mut().filter_map(|series| series.y[at].as_mut()) {
                *y /= total;
            }
        }
    }
}
