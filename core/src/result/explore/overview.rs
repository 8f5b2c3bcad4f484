//! A column in a few figures. For text and for numbers of up to 64 bits, there are quicker ways to
//! them than the sort that a profile takes.

use std::cmp::Reverse;

use arrow_buffer::i256;

use super::{
    pick,
    profile::{TOP_VALUES, float_edges, has_bins, whole_edges},
};
use crate::{
    Result,
    data::{
        ColumnPath, Kind, Zone,
        text::Printer,
        value::{Reader, float_of_ordinal},
    },
    result::{
        Overview, Table, Work, WorkStage,
        dictionary::{Dictionary, count_distinct, first_rows},
    },
};

/// A column with more different values than fit in this is sorted instead.
const MAX_DICTIONARY_BYTES: usize = 128 << 20;

/// What is found of the values other than NULL.
struct Findings {
    values: usize,
    distinct: usize,
    /// The positions of the least and the greatest.
    ends: Option<[usize; 2]>,
    bars: Vec<u64>,
}

impl Table {
    /// What a [`profile`](Self::profile) would say of a column, in short.
    pub async fn overview(
        &self,
        path: &ColumnPath,
        zone: &Zone,
        work: &mut Work<'_>,
    ) -> Result<Overview> {
        let is_histogram = has_bins(&self.column(path)?);
        let findings = match is_histogram {
            true => self.survey_numbers(path, work).await?,
            false => self.tally(path, work).await?,
        };
        let Some(Findings { values, distinct, ends, bars }) = findings else {
            return Ok(self.profile(path, zone, work).await?.into());
        };
        let unsorted = self.with_order(None);
        let value = |position| -> Result<_> {
            Ok(pick(&mut Printer::new(zone), &unsorted.cell(position, path)?.get(0)))
        };
        Ok(Overview {
            rows: self.row_count() as u64,
            nulls: (self.row_count() - values) as u64,
            distinct: distinct as u64,
            min: ends.map(|[min, _]| value(min)).transpose()?,
            max: ends.map(|[_, max]| value(max)).transpose()?,
            bars,
            is_histogram,
        })
    }

    /// Hands `read` each batch of a column with its count of rows, until that gives `None`.
    async fn read_column(
        &self,
        path: &ColumnPath,
        work: &mut Work<'_>,
        mut read: impl FnMut(&Reader, usize) -> Option<()>,
    ) -> Result<Option<()>> {
        let column = self.column(path)?;
        let mut done = 0;
        for batch in self.unsorted_batches(std::slice::from_ref(path)) {
            let array = self.hidden().array(batch?.column(0).clone(), path)?;
            if read(&Reader::new(&column, &array)?, array.len()).is_none() {
                return Ok(None);
            }
            done += array.len();
            work.step(array.len(), WorkStage::Reading, done, self.row_count()).await;
        }
        Ok(Some(()))
    }

    /// `None` if the values are wider than 64 bits, or none is finite.
    async fn survey_numbers(
        &self,
        path: &ColumnPath,
        work: &mut Work<'_>,
    ) -> Result<Option<Findings>> {
        let mut ordinals = Vec::with_capacity(self.row_count());
        // Each with the position at which it first occurs.
        let mut ends: Option<[(i64, usize); 2]> = None;
        let mut start = 0;
        let read = |reader: &Reader, rows| {
            let all = reader.small_ordinals()?;
            for row in (0..rows).filter(|row| !reader.is_null(*row)) {
                let value = (all[row], start + row);
                let [min, max] = ends.get_or_insert([value; 2]);
                if value.0 < min.0 {
                    *min = value;
                } else if value.0 > max.0 {
                    *max = value;
                }
                ordinals.push(value.0);
            }
            start += rows;
            Some(())
        };
        if self.read_column(path, work, read).await?.is_none() {
            return Ok(None);
        }
        let Some(bars) = histogram(&ordinals, &self.column(path)?.kind) else { return Ok(None) };
        let ends = ends.map(|ends| ends.map(|(_, position)| position));
        Ok(Some(Findings {
            values: ordinals.len(),
            distinct: count_distinct(&ordinals),
            ends,
            bars,
        }))
    }

    /// Counts each value. `None` if they are neither text nor booleans, or are too many.
    async fn tally(&self, path: &ColumnPath, work: &mut Work<'_>) -> Result<Option<Findings>> {
        let mut dictionary = Dictionary::default();
        let mut counts: Vec<u32> = Vec::new();
        // The position at which each first occurs.
        let mut firsts = Vec::new();
        let mut start = 0;
        let read = |reader: &Reader, rows| {
            let is_quick = reader.plain_texts().is_some() || reader.small_ordinals().is_some();
            if !is_quick || dictionary.bytes() > MAX_DICTIONARY_BYTES {
                return None;
            }
            let ids = dictionary.ids(reader, rows);
            let new = first_rows(&ids, counts.len(), dictionary.len());
            firsts.extend(new.into_iter().map(|row| start + row as usize));
            counts.resize(dictionary.len(), 0);
            for id in ids {
                counts[id as usize] += 1;
            }
            start += rows;
            Some(())
        };
        if self.read_column(path, work, read).await?.is_none() {
            return Ok(None);
        }
        let compare = |a: &u32, b: &u32| dictionary.compare(*a, *b);
        let ends = dictionary.values().min_by(compare).zip(dictionary.values().max_by(compare));
        let counts: Vec<_> = dictionary.values().map(|id| counts[id as usize]).collect();
        Ok(Some(Findings {
            values: counts.iter().sum::<u32>() as usize,
            distinct: counts.len(),
            ends: ends.map(|(min, max)| [min, max].map(|id| firsts[id as usize])),
            bars: greatest(counts),
        }))
    }
}

fn greatest(mut counts: Vec<u32>) -> Vec<u64> {
    if counts.len() > TOP_VALUES {
        counts.select_nth_unstable_by_key(TOP_VALUES, |count| Reverse(*count));
        counts.truncate(TOP_VALUES);
    }
    counts.sort_by_key(|count| Reverse(*count));
    counts.into_iter().map(u64::from).collect()
}

/// The count of each of a profile's bins. `None` if no value is finite.
fn histogram(ordinals: &[i64], kind: &Kind) -> Option<Vec<u64>> {
    let infinity = match kind {
        Kind::Float => f64::INFINITY.to_bits(),
        Kind::Date => i32::MAX as u64,
        Kind::DateTime { .. } | Kind::Instant { .. } => i64::MAX as u64,
        _ => u64::MAX,
    };
    let finite = ordinals.iter().copied().filter(|ordinal| ordinal.unsigned_abs() < infinity);
    let min = finite.clone().min()?;
    let max = finite.clone().max()?;
    let edges = match kind {
        Kind::Float => float_edges(float_of_ordinal(min), float_of_ordinal(max)),
        _ => whole_edges(min.into(), max.into()),
    };
    let edges: Vec<_> = edges.into_iter().map(|edge: i256| edge.as_i128() as i64).collect();
    let mut bars = vec![0; edges.len() + 1];
    for ordinal in finite {
        bars[edges.partition_point(|edge| *edge <= ordinal)] += 1;
    }
    Some(bars)
}
