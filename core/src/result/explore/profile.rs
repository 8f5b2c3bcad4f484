//! Describes a column. Sorting it brings equal values together, and the rest is read off.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use arrow_buffer::i256;

use super::pick;
use crate::{
    Result,
    data::{
        ColumnPath, Kind, Zone,
        arrays::column_at,
        text::Printer,
        value::{Value, float_ordinal},
    },
    result::{Bin, Filter, Pick, Profile, SortKey, Table, Test, ValueCount, ValueList, View, Work},
};

const TOP_VALUES: usize = 10;
const BINS: usize = 20;

impl Table {
    /// Describes a column over the rows that pass the table's filters.
    pub async fn profile(
        &self,
        column: &ColumnPath,
        zone: &Zone,
        work: &mut Work<'_>,
    ) -> Result<Profile> {
        let sorted = Sorted::new(self, column, zone, work).await?;
        let values = sorted.count_while(0..self.row_count(), |v| !matches!(v, Value::Null))?;
        let column = column_at(self.columns(), column)?;
        let has_bins = column.has_range() && column.kind != Kind::Text;
        let ValueList { values: top, matching: distinct } =
            sorted.most_frequent(values, TOP_VALUES)?;
        Ok(Profile {
            rows: self.row_count() as u64,
            nulls: (self.row_count() - values) as u64,
            distinct,
            min: (values > 0).then(|| sorted.pick(0)).transpose()?,
            max: (values > 0).then(|| sorted.pick(values - 1)).transpose()?,
            top,
            histogram: if has_bins { sorted.histogram(values)? } else { Vec::new() },
        })
    }

    /// The commonest `limit` values of a column that contain `search`, over the whole result.
    pub async fn values(
        &self,
        column: &ColumnPath,
        search: &str,
        limit: usize,
        zone: Option<&str>,
        work: &mut Work<'_>,
    ) -> Result<ValueList> {
        let test = Test::Contains(search.into());
        let filter =
            (!search.is_empty()).then(|| Filter { column: column.clone(), test, negated: false });
        let view =
            View { filters: Vec::from_iter(filter), zone: zone.map(Into::into), ..View::default() };
        let table = self.filtered(&view, work).await?;
        let zone = Zone::named(zone)?;
        Sorted::new(&table, column, &zone, work).await?.most_frequent(table.row_count(), limit)
    }
}

/// A column in rising order.
struct Sorted<'a> {
    table: Table,
    ties: Vec<bool>,
    column: &'a ColumnPath,
    zone: &'a Zone,
}

impl<'a> Sorted<'a> {
    async fn new(
        table: &Table,
        column: &'a ColumnPath,
        zone: &'a Zone,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let key = SortKey { column: column.clone(), descending: false };
        let (table, ties) = table.ranked(&[key], work).await?;
        Ok(Self { table, ties, column, zone })
    }

    fn read<T>(&self, position: usize, read: impl FnOnce(Value) -> T) -> Result<T> {
        Ok(read(self.table.cell(position, self.column)?.get(0)))
    }

    fn pick(&self, position: usize) -> Result<Pick> {
        self.read(position, |value| pick(&mut Printer::new(self.zone), &value))
    }

    /// The first position in `within` whose value fails a test that only the first ones pass.
    fn count_while(&self, mut within: Range<usize>, test: impl Fn(Value) -> bool) -> Result<usize> {
        while !within.is_empty() {
            let middle = within.start.midpoint(within.end);
            if self.read(middle, &test)? {
                within.start = middle + 1;
            } else {
                within.end = middle;
            }
        }
        Ok(within.start)
    }

    /// The commonest values of the first `rows`. Of those that are equally common, the least.
    fn most_frequent(&self, rows: usize, limit: usize) -> Result<ValueList> {
        let mut best = BinaryHeap::new();
        let mut start = 0;
        let mut matching = 0;
        for group in self.ties[..rows].chunk_by(|_, tie| *tie) {
            let entry = (Reverse(group.len()), start);
            if best.len() < limit {
                best.push(entry);
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| entry < **worst) {
                *worst = entry;
            }
            start += group.len();
            matching += 1;
        }
        let count = |(Reverse(rows), start): (Reverse<usize>, usize)| {
            Ok(ValueCount { value: self.pick(start)?, count: rows as u64 })
        };
        let values = best.into_sorted_vec().into_iter().map(count).collect::<Result<_>>()?;
        Ok(ValueList { values, matching })
    }

    fn histogram(&self, values: usize) -> Result<Vec<Bin>> {
        let negative = |value: &Value| value.ordinal().is_some_and(i256::is_negative);
        let mut start = self.count_while(0..values, |v| !v.is_finite() && negative(&v))?;
        let end = self.count_while(start..values, |value| value.is_finite())?;
        if start == end {
            return Ok(Vec::new());
        }
        let place = |value: Value| (value.ordinal(), value.float());
        let edges = match (self.read(start, place)?, self.read(end - 1, place)?) {
            ((_, Some(min)), (_, Some(max))) => float_edges(min, max),
            ((Some(min), _), (Some(max), _)) => whole_edges(min, max),
            _ => return Ok(Vec::new()),
        };
        let mut bins = Vec::new();
        for edge in edges.into_iter().map(Some).chain([None]) {
            let below = |value: Value| edge.is_none() || value.ordinal() < edge;
            let next = self.count_while(start..end, below)?;
            let text = |position| Ok(self.pick(position)?.text.unwrap_or_default());
            let (min, max) =
                if next > start { (text(start)?, text(next - 1)?) } else { Default::default() };
            bins.push(Bin { min, max, count: (next - start) as u64 });
            start = next;
        }
        Ok(bins)
    }
}

/// The ordinals at which one bin ends and the next begins.
fn float_edges(min: f64, max: f64) -> Vec<i256> {
    // Weighing the ends cannot overflow, as their difference might.
    let edge = |share: f64| min * (1.0 - share) + max * share;
    let edges = (1..BINS).filter(|_| min < max).map(|bin| edge(bin as f64 / BINS as f64));
    edges.map(|edge| float_ordinal(edge).into()).collect()
}

/// Every bin spans the same count of possible values, or some would stand out for no reason.
fn whole_edges(min: i256, max: i256) -> Vec<i256> {
    let bins = i256::from(BINS as i64);
    let width = max.checked_sub(min).map_or_else(|| max / bins - min / bins, |span| span / bins);
    let next = |edge: &i256| edge.checked_add(width + i256::ONE).filter(|next| *next <= max);
    std::iter::successors(next(&min), next).take(BINS - 1).collect()
}
