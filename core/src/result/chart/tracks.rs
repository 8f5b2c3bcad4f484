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
pub(super) struct Track {
    pub name: String,
    /// Its numbers. Without any, rows are counted.
    pub column: Option<usize>,
    /// The series of each row and the number of this one, if rows are split between series.
    share: Option<(Rc<[u8]>, u8)>,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: u32,
    value: f64,
}

impl Track {
    /// One for each column of numbers, or for each of the commonest values that split the rows.
    pub(super) async fn all(
        rows: &mut Rows<'_, '_>,
        spec: &ChartSpec,
        columns: &[Column],
    ) -> Result<Vec<Self>> {
        let track = |name, column, share| Self { name, column, share, points: Vec::new() };
        let Some(split) = spec.split else {
            let of_column = |y: &usize| track(columns[*y].name.clone(), Some(*y), None);
            let counted = spec.y.is_empty().then(|| track("rows".into(), None, None));
            return Ok(spec.y.iter().map(of_column).chain(counted).collect());
        };
        let groups = rows.categories(split).await?;
        let (sizes, all) = (groups.sizes(), groups.first_rows.len());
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
        names.extend((all > named.len()).then(|| format!("{} others", all - named.len())));
        let series: Rc<[u8]> = groups.of_row.iter().map(|g| series_of_group[*g as usize]).collect();
        let of_share =
            |(at, name)| track(name, spec.y.first().copied(), Some((series.clone(), at)));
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
        how: Aggregate,
    ) -> bool {
        let mut tallies = vec![Tally::default(); groups.first_rows.len()];
        for (row, (&group, &value)) in groups.of_row.iter().zip(y).enumerate() {
            if group == NO_GROUP || value.is_nan() || !self.has(row) {
                continue;
            }
            let tally = &mut tallies[group as usize];
            match how {
                Aggregate::Min if tally.count > 0 && value >= tally.value => {}
                Aggregate::Max if tally.count > 0 && value <= tally.value => {}
                Aggregate::Min | Aggregate::Max => tally.value = value,
                _ => tally.value += value,
            }
            tally.count += 1;
        }
        let point = |(source, tally): (u32, &Tally)| {
            let y = match how {
                Aggregate::Count => tally.count.into(),
                Aggregate::Average => tally.value / f64::from(tally.count),
                _ => tally.value,
            };
            (tally.count > 0).then_some(Point { x: x[source as usize], y, source })
        };
        self.points = (0..).zip(&tallies).filter_map(point).collect();
        tallies.iter().any(|tally| tally.count > 1)
    }

    /// The height of each point as text. Floats only place the points: these are exact.
    pub(super) async fn texts(
        &self,
        rows: &mut Rows<'_, '_>,
        gathered: Option<(&Groups, Aggregate)>,
    ) -> Result<Vec<String>> {
        let points = self.points.iter();
        let (column, groups, how) = match (self.column, gathered) {
            (None, _) | (_, Some((_, Aggregate::Count))) => {
                return Ok(points.map(|point| (point.y as u64).to_string()).collect());
            }
            (Some(column), None) => return points.map(|p| rows.text(p.source, column)).collect(),
            (Some(column), Some((groups, how))) => (column, groups, how),
        };
        let slots: HashMap<_, _> = points.map(|point| point.source).zip(0..).collect();
        let slot = |row| slots.get(&groups.of_row[row]).copied().filter(|_| self.has(row));
        if matches!(how, Aggregate::Min | Aggregate::Max) {
            let keep = |(best, best_row): &mut (Option<i256>, u32), value: &Value, row| {
                let ordinal = value.ordinal();
                let is_better =
                    if how == Aggregate::Min { ordinal < *best } else { ordinal > *best };
                if best.is_none() || is_better {
                    (*best, *best_row) = (ordinal, row);
                }
            };
            let extremes = rows.gather(column, slots.len(), slot, keep).await?;
            return extremes.into_iter().map(|(_, row)| rows.text(row, column)).collect();
        }
        let add = |(sum, count): &mut (Sum, u32), value: &Value, _| {
            sum.add(value);
            *count += 1;
        };
        let sums = rows.gather(column, slots.len(), slot, add).await?;
        let text = |(sum, count): &(Sum, u32)| match how {
            Aggregate::Average => rows.printer.string(&Value::Float(sum.mean(*count))),
            _ => sum.text(&mut rows.printer),
        };
        Ok(sums.iter().map(text).collect())
    }
}
