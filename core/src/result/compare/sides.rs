//! The paired columns of both sides. Rows are numbered across both: first the left, then the right.

use std::ops::Range;

use arrow_array::{ArrayRef, RecordBatch};

use super::{alignment::read_as, comparator::Comparator};
use crate::{
    Result,
    data::{
        Column, ColumnPath,
        arrays::{column_at, effort_of},
        value::{Reader, Value},
    },
    result::{Pairing, Table, Tolerance, Work, WorkStage},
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
}

/// A batch, and a row within it.
pub(super) type BatchRow = (usize, usize);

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
            pairs.push(ColumnPair {
                positions: pair.columns,
                columns,
                // Without a key, rows match only if all their values do.
                key: pair.key || !is_keyed,
                tolerance: if pair.key { Tolerance::None } else { pairing.tolerance },
                same_arrow_type: arrays
                    .iter()
                    .all(|array| array.data_type() == arrays[0].data_type()),
                readers: arrays.iter().enumerate().map(reader).collect::<Result<_>>()?,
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

    #[inline]
    pub(super) fn place(&self, row: usize) -> BatchRow {
        let batch = self.batch_of_row[row] as usize;
        (batch, row - self.starts[batch] as usize)
    }
}

impl ColumnPair {
    #[inline(always)]
    pub(super) fn get(&self, (batch, row): BatchRow) -> Value<'_> {
        self.readers[batch].get(row)
    }

    #[inline(always)]
    pub(super) fn is_same(&self, a: BatchRow, b: BatchRow, comparator: &mut Comparator) -> bool {
        comparator.is_same(&self.get(a), &self.get(b), self.tolerance)
    }

    /// The effort of comparing one batch, as `Work` counts it.
    pub(super) fn effort(&self, batch: usize) -> usize {
        let is_quick = self.same_arrow_type && self.arrays[batch].data_type().is_primitive();
        effort_of(&self.arrays[batch]) * if is_quick { 1 } else { 4 }
    }
}
