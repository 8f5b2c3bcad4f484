//! A column in a few figures. Counting its values by hash is quicker than sorting them.

use std::cmp::Reverse;

use arrow_buffer::i256;

use super::{
    pick,
    profile::{TOP_VALUES, float_edges, has_bins, whole_edges},
};
use crate::{
    Result,
    data::{
        Column, ColumnPath, Kind, Zone,
        arrays::effort_of,
        text::Printer,
        value::{Reader, float_of_ordinal},
    },
    result::{
        Overview, Table, Work, WorkStage,
        dictionary::{Dictionary, first_rows},
    },
};

/// A column with more different values than fit in this is sorted instead.
const MAX_DICTIONARY_BYTES: usize = 128 << 20;

/// The different values of a column.
#[derive(Default)]
struct Tally {
    dictionary: Dictionary,
    /// How often each occurs.
    counts: Vec<u32>,
    /// The position at which each first occurs.
    firsts: Vec<u32>,
}

impl Table {
    /// What a [`profile`](Self::profile) would say of a column, in short.
    pub async fn overview(
        &self,
        path: &ColumnPath,
        zone: &Zone,
        work: &mut Work<'_>,
    ) -> Result<Overview> {
        let column = self.column(path)?;
        let Some(tally) = self.tally(path, &column, work).await? else {
            return Ok(self.profile(path, zone, work).await?.into());
        };
        let Tally { dictionary, counts, firsts } = &tally;
        let unsorted = self.with_order(None);
        let value = |id: u32| -> Result<_> {
            let cell = unsorted.cell(firsts[id as usize] as usize, path)?;
            Ok(pick(&mut Printer::new(zone), &cell.get(0)))
        };
        let histogram = if has_bins(&column) { tally.histogram(&column.kind) } else { Vec::new() };
        let compare = |a: &u32, b: &u32| dictionary.compare(*a, *b);
        Ok(Overview {
            rows: self.row_count() as u64,
            nulls: dictionary.null().map_or(0, |null| counts[null as usize].into()),
            distinct: (dictionary.len() - usize::from(dictionary.null().is_some())) as u64,
            min: dictionary.values().min_by(compare).map(value).transpose()?,
            max: dictionary.values().max_by(compare).map(value).transpose()?,
            is_histogram: !histogram.is_empty(),
            bars: if histogram.is_empty() { tally.top_counts() } else { histogram },
        })
    }

    /// `None` if the values are neither text nor small numbers, or are too many.
    async fn tally(
        &self,
        path: &ColumnPath,
        column: &Column,
        work: &mut Work<'_>,
    ) -> Result<Option<Tally>> {
        let mut tally = Tally::default();
        let mut done = 0;
        for batch in self.unsorted_batches(std::slice::from_ref(path)) {
            let array = self.hidden().array(batch?.column(0).clone(), path)?;
            let reader = Reader::new(column, &array)?;
            let is_quick = reader.plain_texts().is_some() || reader.small_ordinals().is_some();
            if !is_quick || tally.dictionary.bytes() > MAX_DICTIONARY_BYTES {
                return Ok(None);
            }
            tally.add(&reader, array.len(), done as u32);
            done += array.len();
            work.step(effort_of(&array), WorkStage::Reading, done, self.row_count()).await;
        }
        Ok(Some(tally))
    }
}

impl Tally {
    fn add(&mut self, reader: &Reader, rows: usize, start: u32) {
        let ids = self.dictionary.ids(reader, rows);
        let new = first_rows(&ids, self.counts.len(), self.dictionary.len());
        self.firsts.extend(new.into_iter().map(|row| start + row));
        self.counts.resize(self.dictionary.len(), 0);
        for id in ids {
            self.counts[id as usize] += 1;
        }
    }

    fn top_counts(&self) -> Vec<u64> {
        let mut counts: Vec<_> =
            self.dictionary.values().map(|id| Reverse(self.counts[id as usize])).collect();
        if counts.len() > TOP_VALUES {
            counts.select_nth_unstable(TOP_VALUES);
            counts.truncate(TOP_VALUES);
        }
        counts.sort();
        counts.into_iter().map(|Reverse(count)| count.into()).collect()
    }

    fn histogram(&self, kind: &Kind) -> Vec<u64> {
        let infinity = match kind {
            Kind::Float => f64::INFINITY.to_bits(),
            Kind::Date => i32::MAX as u64,
            Kind::DateTime { .. } | Kind::Instant { .. } => i64::MAX as u64,
            _ => u64::MAX,
        };
        let all = self.dictionary.values().map(|id| (self.dictionary.ordinal(id), id));
        let finite = all.filter(|(ordinal, _)| ordinal.unsigned_abs() < infinity);
        let ordinals = finite.clone().map(|(ordinal, _)| ordinal);
        let Some((min, max)) = ordinals.clone().min().zip(ordinals.max()) else {
            return Vec::new();
        };
        let edges = match kind {
            Kind::Float => float_edges(float_of_ordinal(min), float_of_ordinal(max)),
            _ => whole_edges(min.into(), max.into()),
        };
        let edges: Vec<_> = edges.into_iter().map(|edge: i256| edge.as_i128() as i64).collect();
        let mut bars = vec![0; edges.len() + 1];
        for (ordinal, id) in finite {
            bars[edges.partition_point(|edge| *edge <= ordinal)] +=
                u64::from(self.counts[id as usize]);
        }
        bars
    }
}
