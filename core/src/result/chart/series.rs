//! The series of a chart: which rows each is made of, and its points.

use std::rc::Rc;

use arrow_buffer::i256;
use foldhash::HashMap;

use super::{
    groups::{Groups, NO_GROUP},
    reduce::Point,
    rows::Rows,
    split::{HIDDEN, Split},
};
use crate::{
    Result,
    data::{Column, value::Value},
    result::{Aggregate, ChartSpec, summary::Sum},
};

/// One series.
pub(super) struct SeriesBuilder {
    pub name: String,
    /// Its numbers. Without any, rows are counted.
    pub column: Option<usize>,
    /// The series of each row and the number of this one, if rows are split between series.
    share: Option<(Rc<[u8]>, u8)>,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Default)]
struct Accumulator {
    count: u32,
    value: f64,
}

impl SeriesBuilder {
    /// One for each series of the split, or else for each column of numbers.
    pub(super) fn all(spec: &ChartSpec, columns: &[Column], split: Option<&Split>) -> Vec<Self> {
        let builder = |name, column, share| Self { name, column, share, points: Vec::new() };
        let Some(split) = split else {
            let of_column = |y: &usize| builder(columns[*y].name.clone(), Some(*y), None);
            let counted = spec.y.is_empty().then(|| builder("rows".into(), None, None));
            return spec.y.iter().map(of_column).chain(counted).collect();
        };
        let of_share = |(at, name): (u8, &String)| {
            builder(name.clone(), spec.y.first().copied(), Some((split.of_row.clone(), at)))
        };
        (0..).zip(&split.names).map(of_share).collect()
    }

    #[inline]
    fn has(&self, row: usize) -> bool {
        self.share.as_ref().is_none_or(|(series, own)| series[row] == *own)
    }

    /// Whether a row is in any of the series that are drawn.
    #[inline]
    pub(super) fn any_has(&self, row: usize) -> bool {
        self.share.as_ref().is_none_or(|(series, _)| series[row] != HIDDEN)
    }

    /// Makes a point of each row.
    pub(super) fn take_rows(&mut self, x: &[f64], y: &[f64]) {
        let mut points = Vec::with_capacity(if self.share.is_some() { 0 } else { x.len() });
        let all = (0..).zip(x.iter().zip(y)).map(|(source, (&x, &y))| Point { x, y, source });
        points.extend(all.filter(|p| !(p.x + p.y).is_nan() && self.has(p.source as usize)));
        self.points = points;
    }

    /// Makes a point of each group, and tells how many rows they are of.
    pub(super) fn take_groups(
        &mut self,
        groups: &Groups,
        x: impl Fn(u32) -> f64,
        y: &[f64],
        aggregate: Aggregate,
    ) -> usize {
        let mut accumulators = vec![Accumulator::default(); groups.first_rows.len()];
        for (row, (&group, &value)) in groups.of_row.iter().zip(y).enumerate() {
            if group == NO_GROUP || value.is_nan() || !self.has(row) {
                continue;
            }
            let accumulator = &mut accumulators[group as usize];
            match aggregate {
                Aggregate::Min if accumulator.count > 0 && value >= accumulator.value => {}
                Aggregate::Max if accumulator.count > 0 && value <= accumulator.value => {}
                Aggregate::Min | Aggregate::Max => accumulator.value = value,
                _ => accumulator.value += value,
            }
            accumulator.count += 1;
        }
        let point = |(source, accumulator): (u32, &Accumulator)| {
            let y = match aggregate {
                Aggregate::Count => accumulator.count.into(),
                Aggregate::Average => accumulator.value / f64::from(accumulator.count),
                _ => accumulator.value,
            };
            (accumulator.count > 0).then_some(Point { x: x(source), y, source })
        };
        self.points = (0..).zip(&accumulators).filter_map(point).collect();
        accumulators.iter().map(|accumulator| accumulator.count as usize).sum()
    }

    /// The height of each point as text. Floats only place the points: these are exact.
    pub(super) async fn texts(
        &self,
        rows: &mut Rows<'_, '_>,
        aggregation: Option<(&Groups, Aggregate)>,
    ) -> Result<Vec<String>> {
        let points = self.points.iter();
        let (column, groups, aggregate) = match (self.column, aggregation) {
            (None, _) | (_, Some((_, Aggregate::Count))) => {
                return Ok(points.map(|point| (point.y as u64).to_string()).collect());
            }
            (Some(column), None) => return points.map(|p| rows.text(p.source, column)).collect(),
            (Some(column), Some((groups, aggregate))) => (column, groups, aggregate),
        };
        let slots: HashMap<_, _> = points.map(|point| point.source).zip(0..).collect();
        let slot = |row| slots.get(&groups.of_row[row]).copied().filter(|_| self.has(row));
        if matches!(aggregate, Aggregate::Min | Aggregate::Max) {
            let keep = |(best, best_row): &mut (Option<i256>, u32), value: &Value, row| {
                let ordinal = value.ordinal();
                let is_better =
                    if aggregate == Aggregate::Min { ordinal < *best } else { ordinal > *best };
                if best.is_none() || is_better {
                    *best = ordinal;
                    *best_row = row;
                }
            };
            let extremes = rows.aggregate_by(column, slots.len(), slot, keep).await?;
            return extremes.into_iter().map(|(_, row)| rows.text(row, column)).collect();
        }
        let add = |(sum, count): &mut (Sum, u32), value: &Value, _| {
            sum.add(value);
            *count += 1;
        };
        let sums = rows.aggregate_by(column, slots.len(), slot, add).await?;
        let text = |(sum, count): &(Sum, u32)| match aggregate {
            Aggregate::Average => rows.printer.string(&Value::Float(sum.mean(*count))),
            _ => sum.text(&mut rows.printer),
        };
        Ok(sums.iter().map(text).collect())
    }
}
