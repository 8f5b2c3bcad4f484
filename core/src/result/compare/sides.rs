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

const INDEX_STEP: usize = 64;

pub(super) struct Sides {
    pub pairs: Vec<ColumnPair>,
    pub is_keyed: bool,
    /// The batches of each side.
    pub batches: [Range<usize>; 2],
    /// The number of each batch's first row, then the count of all.
    starts: Vec<u32>,
    /// The batch of every [`INDEX_STEP`]th row.
    batch_index: Vec<u32>,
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
pub(super) type RowPair = [BatchRow; 2];

/// Pairs of rows that follow each other on both sides, within one batch of each.
pub(super) struct Run {
    first: [u32; 4],
    pub rows: usize,
}

impl Run {
    /// So many bits, one for each row, fit a word.
    pub(super) const MAX_ROWS: usize = u64::BITS as usize;

    #[inline(always)]
    pub(super) fn new([a, b]: RowPair) -> Self {
        Self { first: [a.0 as u32, a.1 as u32, b.0 as u32, b.1 as u32], rows: 1 }
    }

    #[inline(always)]
    pub(super) fn pair(&self, at: usize) -> RowPair {
        let [a_batch, a_row, b_batch, b_row] = self.first.map(|number| number as usize);
        [(a_batch, a_row + at), (b_batch, b_row + at)]
    }

    #[inline(always)]
    pub(super) fn pairs(&self) -> impl Iterator<Item = RowPair> {
        (0..self.rows).map(|at| self.pair(at))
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
        let mut batch_index = Vec::new();
        let mut total_rows = 0;
        for (number, batch) in (0..).zip(&batches) {
            total_rows += batch.num_rows();
            batch_index.resize(total_rows.div_ceil(INDEX_STEP), number);
            starts.push(total_rows as u32);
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
            let effort = (effort / total_rows.max(1)).max(1);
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
        Ok(Self { pairs, is_keyed, batches: ranges, starts, batch_index })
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

    /// How many rows its batch has from this one on.
    #[inline]
    pub(super) fn rows_from(&self, (batch, row): BatchRow) -> usize {
        self.rows_in(batch..batch + 1).len() - row
    }

    #[inline]
    pub(super) fn place(&self, row: usize) -> BatchRow {
        let mut batch = self.batch_index[row / INDEX_STEP] as usize;
        while row >= self.starts[batch + 1] as usize {
            batch += 1;
        }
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

    /// The pairs in `runs` whose values are not the same.
    pub(super) fn differing(&self, runs: &[Run], comparator: &mut Comparator) -> Vec<RowPair> {
        let mut candidates = match &self.stored {
            Some(stored) => stored.unlike(runs),
            None => runs.iter().flat_map(Run::pairs).collect(),
        };
        candidates.retain(|&[a, b]| !self.is_same(a, b, comparator));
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
