//! The paired columns of both sides. Rows are numbered across both: first the left, then the right.

use std::{hash::BuildHasher, mem::discriminant, ops::Range};

use arrow_array::{ArrayRef, RecordBatch};
use foldhash::fast::FixedState;

use super::{alignment::read_as, comparator::Comparator, stored::Stored};
use crate::{
    Result,
    data::{
        Column, ColumnPath, Kind,
        arrays::{column_at, effort_of},
        value::{Reader, Value},
    },
    result::{Pairing, Table, Tolerance, Work, WorkStage, dictionary::hash_word},
};

pub(super) struct Sides {
    pub pairs: Vec<ColumnPair>,
    pub is_keyed: bool,
    /// The batches of each side.
    pub batches: [Range<usize>; 2],
    /// The number of each batch's first row, then the count of all.
    starts: Vec<u32>,
    batch_of_row: Vec<u32>,
}

/// One pair of columns.
pub(super) struct ColumnPair {
    pub positions: [usize; 2],
    pub columns: [Column; 2],
    pub key: bool,
    pub tolerance: Tolerance,
    /// Whether both sides are of one Arrow type, as far as their rows show.
    pub same_arrow_type: bool,
    /// One for each batch, as are the readers.
    pub arrays: Vec<ArrayRef>,
    readers: Vec<Reader>,
    /// Present if both sides store their values alike.
    stored: Option<Stored>,
    /// Whether, besides, a value can be stored in only one way.
    has_one_form: bool,
    /// The mean effort of comparing one cell, as `Work` counts it.
    pub effort: usize,
}

/// A batch, and a row within it.
pub(super) type BatchRow = (usize, usize);

/// The places of a row and of the one that it is compared with.
pub(super) struct RowPair([u32; 4]);

impl RowPair {
    #[inline(always)]
    pub(super) fn new(a: BatchRow, b: BatchRow) -> Self {
        Self([a.0 as u32, a.1 as u32, b.0 as u32, b.1 as u32])
    }

    #[inline(always)]
    pub(super) fn places(&self) -> [BatchRow; 2] {
        let [a_batch, a_row, b_batch, b_row] = self.0;
        [(a_batch as usize, a_row as usize), (b_batch as usize, b_row as usize)]
    }
}

impl Sides {
    pub(super) async fn read(
        tables: [&Table; 2],
        pairing: &Pairing,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let mut batches = Vec::<RecordBatch>::new();
        let mut ranges = [0..0, 0..0];
        for (side, table) in tables.iter().enumerate() {
            let paths: Vec<_> =
                pairing.pairs.iter().map(|pair| ColumnPath::top(pair.columns[side])).collect();
            let first = batches.len();
            for batch in table.batches(0..u64::MAX, &paths) {
                batches.push(batch?);
                work.step(64 * paths.len(), WorkStage::Reading, 0, 1).await;
            }
            ranges[side] = first..batches.len();
        }
        let mut starts = vec![0];
        let mut batch_of_row = Vec::new();
        for (number, batch) in (0..).zip(&batches) {
            batch_of_row.resize(batch_of_row.len() + batch.num_rows(), number);
            starts.push(batch_of_row.len() as u32);
        }
        let mut pairs = Vec::new();
        let is_keyed = pairing.has_key();
        for (position, pair) in pairing.pairs.iter().enumerate() {
            let column = |side: usize| {
                column_at(tables[side].columns(), &ColumnPath::top(pair.columns[side]))
            };
            let columns = [column(0)?, column(1)?];
            let read_as = read_as(&columns);
            let arrays: Vec<_> =
                batches.iter().map(|batch| batch.column(position).clone()).collect();
            let reader = |(batch, array): (usize, &ArrayRef)| {
                Reader::new(&read_as[usize::from(batch >= ranges[1].start)], array)
            };
            let readers = arrays.iter().enumerate().map(reader).collect::<Result<_>>()?;
            let same_arrow_type =
                arrays.iter().all(|array| array.data_type() == arrays[0].data_type());
            let [left, right] = &read_as;
            let is_alike = same_arrow_type
                && discriminant(&left.kind) == discriminant(&right.kind)
                && left.subtype == right.subtype;
            let stored = is_alike.then(|| Stored::of(&arrays)).flatten();
            let effort: usize = arrays.iter().map(|array| effort_of(array)).sum();
            let effort = (effort / batch_of_row.len().max(1)).max(1);
            pairs.push(ColumnPair {
                positions: pair.columns,
                columns,
                // Without a key, rows match only if all their values do.
                key: pair.key || !is_keyed,
                tolerance: if pair.key { Tolerance::None } else { pairing.tolerance },
                same_arrow_type,
                readers,
                has_one_form: left.subtype.is_none()
                    && !matches!(left.kind, Kind::Float | Kind::Interval | Kind::Json),
                effort: if stored.is_some() { effort } else { 8 * effort },
                stored,
                arrays,
            });
            work.step(64 * batches.len(), WorkStage::Reading, 0, 1).await;
        }
        Ok(Self { pairs, is_keyed, batches: ranges, starts, batch_of_row })
    }

    /// The rows of some batches.
    pub(super) fn rows_in(&self, batches: Range<usize>) -> Range<usize> {
        self.starts[batches.start] as usize..self.starts[batches.end] as usize
    }

    /// The rows of one side.
    pub(super) fn rows(&self, side: usize) -> Range<usize> {
        self.rows_in(self.batches[side].clone())
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &ColumnPair> {
        self.pairs.iter().filter(|pair| pair.key)
    }

    pub(super) fn row(&self, (batch, row): BatchRow) -> u32 {
        self.starts[batch] + row as u32
    }

    #[inline]
    pub(super) fn place(&self, row: usize) -> BatchRow {
        let batch = self.batch_of_row[row] as usize;
        (batch, row - self.starts[batch] as usize)
    }
}

impl ColumnPair {
    #[inline(always)]
    fn get(&self, (batch, row): BatchRow) -> Value<'_> {
        self.readers[batch].get(row)
    }

    #[inline(always)]
    pub(super) fn is_same(&self, a: BatchRow, b: BatchRow, comparator: &mut Comparator) -> bool {
        comparator.is_same(&self.get(a), &self.get(b), self.tolerance)
    }

    /// The positions of the `pairs` whose values are not the same.
    pub(super) fn differing(&self, pairs: &[RowPair], comparator: &mut Comparator) -> Vec<usize> {
        let mut candidates = match &self.stored {
            Some(stored) => stored.unlike(pairs),
            None => (0..pairs.len()).collect(),
        };
        candidates.retain(|at| {
            let [a, b] = pairs[*at].places();
            !self.is_same(a, b, comparator)
        });
        candidates
    }

    /// Mixes each value of a batch into its row's hash, in one way for values that are the same.
    pub(super) fn hash(&self, batch: usize, hashes: &mut [u32], comparator: &mut Comparator) {
        /// Any number that is rare in data.
        const NULL: u64 = 0xa076_1d64_78bd_642f;
        let reader = &self.readers[batch];
        match &self.stored {
            Some(_) if let Some(ordinals) = reader.small_ordinals() => {
                mix(hashes, |row| if reader.is_null(row) { NULL } else { ordinals[row] as u64 });
            }
            Some(stored) if self.has_one_form => {
                mix(
                    hashes,
                    |row| if reader.is_null(row) { NULL } else { stored.hash((batch, row)) },
                );
            }
            _ => mix(hashes, |row| {
                FixedState::default().hash_one(comparator.bytes(&reader.get(row)))
            }),
        }
    }
}

#[inline(never)]
fn mix(hashes: &mut [u32], mut word_of: impl FnMut(usize) -> u64) {
    for (row, hash) in hashes.iter_mut().enumerate() {
        *hash = hash_word(word_of(row).wrapping_add(u64::from(*hash) * 0x9e37_79b9));
    }
}
