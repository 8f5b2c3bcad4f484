//! The series of a chart: which rows each is made of, and its points.

use std::{cmp::Reverse, rc::Rc};

use arrow_buffer::i256;
use foldhash::HashMap;

use super::{
    MAX_SERIES,
    groups::{Groups, NO_GROUP},
    reduce::Point,
    rows::Rows,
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
    /// One for each column of numbers, or for each of the commonest values that split the rows.
    pub(super) async fn all(
        rows: &mut Rows<'_, '_>,
        spec: &ChartSpec,
        columns: &[Column],
    ) -> Result<Vec<Self>> {
        let builder = |name, column, share| Self { name, column, share, points: Vec::new() };
        let Some(split) = spec.split else {
            let of_column = |y: &usize| builder(columns[*y].name.clone(), Some(*y), None);
            let counted = spec.y.is_empty().then(|| builder("rows".into(), None, None));
            return Ok(spec.y.iter().map(of_column).chain(counted).collect());
        };
        let groups = rows.categories(split).await?;
        let sizes = groups.sizes();
        let all = groups.first_rows.len();
        let mut named: Vec<_> = (0..all).collect();
        if all > MAX_SERIES {
            named.sort_by_key(|group| Reverse(sizes[*group]));
            named.truncate(MAX_SERIES - 1);
        }
        let mut series_of_group = vec![named.len() as u8; all];
        let mut names = Vec::new();
        for (series, group) in (0..).zip(&named) {
            series_of_group[*group] = series;
            names.push(rows.text(groups.first_rows[*group], split)?);
        }
        if all > named.len() {
            names.push(format!("{} others", all - named.len()));
        }
        let series: Rc<[u8]> = groups.of_row.iter().map(|g| series_of_group[*g as usize]).collect();
        let of_share =
            |(at, name)| builder(name, spec.y.first().copied(), Some((series.clone(), at)));
        Ok((0..).zip(names).map(of_share).collect())
    }

    #[inline]
    fn has(&self, row: usize) -> bool {
        self.share.as_ref().is_none_or(|(series, own)| series[row] == *own)
    }

    /// Makes a point of each row.
    pub(super) fn take_rows(&mut self, x: &[f64], y: &[f64]) {
        let mut points = Vec::with_capacity(if self.share.is_some() { 0 } else { x.len() });
        let all = (0..).zip(x.iter().zip(y)).map(|(source, (&x, &y))| Point { x, y, source });
        points.extend(all.filter(|p| !(p.x + p.y).is_nan() && self.has(p.source as usize)));
        self.points = points;
    }

    /// Makes a point of each group, and tells whether any is of more than one row.
    pub(super) fn take_groups(
        &mut self,
        groups: &Groups,
        x: &[f64],
        y: &[f64],
        aggregate: Aggregate,
    ) -> bool {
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
            (accumulator.count > 0).then_some(Point { x: x[source as usize], y, source })
        };
        self.points = (0..).zip(&accumulators).filter_map(point).collect();
        accumulators.iter().any(|accumulator| accumulator.count > 1)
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
