//! Describes a column. Sorting it brings equal values together, and the rest is read off.

use std::{cell::Cell, cmp::Reverse, collections::BinaryHeap, ops::Range};

use arrow_buffer::i256;

use super::{keys::encode, pick};
use crate::{
    Result,
    data::{
        Column, ColumnPath, Kind, Zone,
        arrays::column_at,
        text::Printer,
        value::{Reader, Value, float_ordinal},
    },
    result::{
        Bin, Filter, Pick, Profile, SortKey, Table, Test, ValueCount, ValueList, View, Work,
        WorkStage, spill::Spilled, summary::Sum,
    },
};

pub(super) const TOP_VALUES: usize = 10;
const BINS: usize = 20;

impl Table {
    /// Describes a column over the rows that pass the table's filters.
    pub async fn profile(
        &self,
        column: &ColumnPath,
        zone: &Zone,
        work: &mut Work<'_>,
    ) -> Result<Profile> {
        Sorted::of(self, column, zone, work).await?.profile(work).await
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
        let table = self.filtered(&containing(column, search, zone), work).await?;
        let zone = Zone::named(zone)?;
        Sorted::of(&table, column, &zone, work).await?.values(limit, work).await
    }
}

/// The view of the rows in which `column` contains `search`.
pub(super) fn containing(column: &ColumnPath, search: &str, zone: Option<&str>) -> View {
    let test = Test::Contains(search.into());
    let filter =
        (!search.is_empty()).then(|| Filter { column: column.clone(), test, negated: false });
    View { filters: Vec::from_iter(filter), zone: zone.map(Into::into), ..View::default() }
}

/// A column in rising order.
pub(super) struct Sorted<'a> {
    values: Values,
    count: usize,
    column: Column,
    zone: &'a Zone,
}

enum Values {
    /// `ties` tells for each row whether it equals the one before.
    InMemory { table: Table, path: ColumnPath, ties: Vec<bool> },
    /// `latest` is the batch that was read last, with its number.
    Spilled { rows: Spilled, latest: Cell<Option<(usize, Reader)>> },
}

/// The longest runs of equal values. Of those that are equally long, the first.
struct LongestRuns {
    limit: usize,
    /// Each one's length and start, the worst on top.
    best: BinaryHeap<(Reverse<usize>, usize)>,
    end: usize,
    count: u64,
}

impl LongestRuns {
    fn push(&mut self, length: usize) {
        let entry = (Reverse(length), self.end);
        if self.best.len() < self.limit {
            self.best.push(entry);
        } else if let Some(mut worst) = self.best.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
        self.end += length;
        self.count += 1;
    }
}

impl<'a> Sorted<'a> {
    pub(super) async fn of(
        table: &Table,
        path: &ColumnPath,
        zone: &'a Zone,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let key = SortKey { column: path.clone(), descending: false };
        let (table, ties) = table.ranked(&[key], work).await?;
        let column = column_at(table.columns(), path)?;
        let count = table.row_count();
        Ok(Self {
            values: Values::InMemory { table, path: path.clone(), ties },
            count,
            column,
            zone,
        })
    }

    /// `rows` have this one column, in rising order.
    pub(super) fn spilled(rows: Spilled, column: Column, zone: &'a Zone) -> Self {
        let count = rows.row_count() as usize;
        Self { values: Values::Spilled { rows, latest: Cell::new(None) }, count, column, zone }
    }

    pub(super) async fn profile(&self, work: &mut Work<'_>) -> Result<Profile> {
        let values = self.count_while(0..self.count, |v| !matches!(v, Value::Null)).await?;
        let ValueList { values: top, matching: distinct } =
            self.most_frequent(values, TOP_VALUES, work).await?;
        let mut profile = Profile {
            rows: self.count as u64,
            nulls: (self.count - values) as u64,
            distinct,
            top,
            ..Profile::default()
        };
        if values > 0 {
            profile.min = Some(self.pick(0).await?);
            profile.max = Some(self.pick(values - 1).await?);
        }
        if values > 0 && self.column.holds_numbers() {
            let sum = self.sum(work).await?;
            profile.mean = Some(sum.average_text(values as u64, &mut Printer::new(self.zone)));
        }
        if has_bins(&self.column) {
            profile.quartiles = self.quartiles(values).await?;
            profile.histogram = self.histogram(values).await?;
        }
        Ok(profile)
    }

    pub(super) async fn values(&self, limit: usize, work: &mut Work<'_>) -> Result<ValueList> {
        self.most_frequent(self.count, limit, work).await
    }

    async fn read<T>(&self, position: usize, read: impl FnOnce(Value) -> T) -> Result<T> {
        match &self.values {
            Values::InMemory { table, path, .. } => Ok(read(table.cell(position, path)?.get(0))),
            Values::Spilled { rows, latest } => {
                let (number, row) = rows.locate(position as u64);
                let reader = match latest.take() {
                    Some((cached, reader)) if cached == number => reader,
                    _ => Reader::new(&self.column, rows.batch(number).await?.column(0))?,
                };
                let value = read(reader.get(row));
                latest.set(Some((number, reader)));
                Ok(value)
            }
        }
    }

    async fn pick(&self, position: usize) -> Result<Pick> {
        self.read(position, |value| pick(&mut Printer::new(self.zone), &value)).await
    }

    /// The first position in `within` whose value fails a test that only the first ones pass.
    async fn count_while(
        &self,
        mut within: Range<usize>,
        test: impl Fn(Value) -> bool,
    ) -> Result<usize> {
        while !within.is_empty() {
            let middle = within.start.midpoint(within.end);
            if self.read(middle, &test).await? {
                within.start = middle + 1;
            } else {
                within.end = middle;
            }
        }
        Ok(within.start)
    }

    /// The commonest values of the first `rows`. Of those that are equally common, the least.
    async fn most_frequent(
        &self,
        rows: usize,
        limit: usize,
        work: &mut Work<'_>,
    ) -> Result<ValueList> {
        let mut runs = LongestRuns { limit, best: BinaryHeap::new(), end: 0, count: 0 };
        match &self.values {
            Values::InMemory { ties, .. } => {
                for run in ties[..rows].chunk_by(|_, tie| *tie) {
                    runs.push(run.len());
                }
            }
            Values::Spilled { rows: all, .. } => self.find_runs(all, rows, &mut runs, work).await?,
        }
        // They are read in the order in which they lie, since each read may load a batch.
        let mut found = runs.best.into_vec();
        found.sort_by_key(|(_, start)| *start);
        let mut values = Vec::new();
        for (Reverse(length), start) in found {
            values.push(ValueCount { value: self.pick(start).await?, count: length as u64 });
        }
        values.sort_by_key(|value| Reverse(value.count));
        Ok(ValueList { values, matching: runs.count })
    }

    /// Gives `runs` each run of equal values among the first `rows` of `all`.
    async fn find_runs(
        &self,
        all: &Spilled,
        rows: usize,
        runs: &mut LongestRuns,
        work: &mut Work<'_>,
    ) -> Result<()> {
        let mut key = Vec::new();
        let mut key_of_run = Vec::new();
        let mut position = 0;
        for number in 0..all.batch_count() {
            let batch = all.batch(number).await?;
            let reader = Reader::new(&self.column, batch.column(0))?;
            for row in 0..batch.num_rows().min(rows - position) {
                key.clear();
                encode(&reader.get(row), &mut key);
                if key != key_of_run && position > 0 {
                    runs.push(position - runs.end);
                }
                std::mem::swap(&mut key, &mut key_of_run);
                position += 1;
            }
            work.pause(WorkStage::Reading, position as u64, Some(rows as u64)).await;
        }
        if position > 0 {
            runs.push(position - runs.end);
        }
        Ok(())
    }

    async fn sum(&self, work: &mut Work<'_>) -> Result<Sum> {
        let mut sum = Sum::default();
        match &self.values {
            Values::InMemory { table, path, .. } => {
                for part in table.parts(path)? {
                    for row in part.rows() {
                        sum.add(&part.reader.get(row));
                    }
                    work.step(part.effort, WorkStage::Reading, 0, self.count).await;
                }
            }
            Values::Spilled { rows, .. } => {
                for number in 0..rows.batch_count() {
                    let batch = rows.batch(number).await?;
                    let reader = Reader::new(&self.column, batch.column(0))?;
                    for row in 0..batch.num_rows() {
                        sum.add(&reader.get(row));
                    }
                    work.pause(WorkStage::Reading, number as u64, Some(rows.batch_count() as u64))
                        .await;
                }
            }
        }
        Ok(sum)
    }

    async fn quartiles(&self, values: usize) -> Result<Option<[String; 3]>> {
        if values == 0 {
            return Ok(None);
        }
        let quartile = async |number| self.quartile(number, values as u64).await;
        Ok(Some([quartile(1).await?, quartile(2).await?, quartile(3).await?]))
    }

    /// The value that `number` quarters of the first `values` do not exceed.
    async fn quartile(&self, number: u64, values: u64) -> Result<String> {
        let text =
            async |position: u64| Ok(self.pick(position as usize).await?.text.unwrap_or_default());
        if !self.column.holds_numbers() {
            return text((values * number).div_ceil(4) - 1).await;
        }
        let quarters = (values - 1) * number;
        let low = text(quarters / 4).await?;
        if low == text(quarters.div_ceil(4)).await? {
            return Ok(low);
        }
        // Of four shares, each of the two neighbours gets more the nearer it is.
        let mut sum = Sum::default();
        for share in 0..4 {
            self.read(((quarters + share) / 4) as usize, |value| sum.add(&value)).await?;
        }
        Ok(sum.average_text(4, &mut Printer::new(self.zone)))
    }

    async fn histogram(&self, values: usize) -> Result<Vec<Bin>> {
        let negative = |value: &Value| value.ordinal().is_some_and(i256::is_negative);
        let mut start = self.count_while(0..values, |v| !v.is_finite() && negative(&v)).await?;
        let end = self.count_while(start..values, |value| value.is_finite()).await?;
        if start == end {
            return Ok(Vec::new());
        }
        let place = |value: Value| (value.ordinal(), value.float());
        let edges = match (self.read(start, place).await?, self.read(end - 1, place).await?) {
            ((_, Some(min)), (_, Some(max))) => float_edges(min, max),
            ((Some(min), _), (Some(max), _)) => whole_edges(min, max),
            _ => return Ok(Vec::new()),
        };
        let mut bins = Vec::new();
        for edge in edges.into_iter().map(Some).chain([None]) {
            let below = |value: Value| edge.is_none() || value.ordinal() < edge;
            let next = self.count_while(start..end, below).await?;
            let mut bin =
                Bin { min: String::new(), max: String::new(), count: (next - start) as u64 };
            if next > start {
                bin.min = self.pick(start).await?.text.unwrap_or_default();
                bin.max = self.pick(next - 1).await?.text.unwrap_or_default();
            }
            bins.push(bin);
            start = next;
        }
        Ok(bins)
    }
}

/// Whether a column's values lie on a scale.
pub(super) fn has_bins(column: &Column) -> bool {
    column.has_range() && column.kind != Kind::Text
}

/// The ordinals at which one bin ends and the next begins.
pub(super) fn float_edges(min: f64, max: f64) -> Vec<i256> {
    // Weighing the ends cannot overflow, as their difference might.
    let edge = |share: f64| min * (1.0 - share) + max * share;
    let edges = (1..BINS).filter(|_| min < max).map(|bin| edge(bin as f64 / BINS as f64));
    edges.map(|edge| float_ordinal(edge).into()).collect()
}

/// Every bin spans the same count of possible values, or some would stand out for no reason.
pub(super) fn whole_edges(min: i256, max: i256) -> Vec<i256> {
    let bins = i256::from(BINS as i64);
    let width = max.checked_sub(min).map_or_else(|| max / bins - min / bins, |span| span / bins);
    let next = |edge: &i256| edge.checked_add(width + i256::ONE).filter(|next| *next <= max);
    std::iter::successors(next(&min), next).take(BINS - 1).collect()
}
