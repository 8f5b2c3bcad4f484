//! Merging sorted runs of rows that are not in memory.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
};

use arrow_array::RecordBatch;
use arrow_select::interleave::interleave_record_batch;

use super::keys::encode;
use crate::{
    Result,
    data::{
        Column,
        arrays::{array_at, arrow_error, memory_of},
        value::{Reader, Value},
    },
    result::{HiddenFields, SortKey, Spill, Work, WorkStage, spill::Spilled},
};

/// How many runs are merged at a time. A batch of each is in memory.
const MOST_RUNS: usize = 48;
/// How many batches that are used up may wait for their last rows to be copied. Runs of evenly
/// mixed rows all come to the end of a batch at about the same time.
const MOST_SPENT_BATCHES: usize = 4;
/// The size of a merged batch.
const BATCH_BYTES: usize = 4 << 20;

/// The order of a sort, for rows that are compared as bytes.
pub(super) struct RowOrder<'a> {
    pub columns: &'a [Column],
    pub hidden: &'a HiddenFields,
    pub keys: &'a [SortKey],
}

/// The rows of one batch, ready to give their keys.
struct KeyReader(Vec<(Reader, bool)>);

impl KeyReader {
    /// Makes `key` the bytes that order as this row does.
    fn read(&self, row: usize, key: &mut Vec<u8>) {
        key.clear();
        for (reader, descending) in &self.0 {
            let value = reader.get(row);
            // The first byte tells NULL from a value, and NULLs come last in either direction.
            let after_first = key.len() + 1;
            encode(&value, key);
            if *descending && !matches!(value, Value::Null) {
                for byte in &mut key[after_first..] {
                    *byte = !*byte;
                }
            }
        }
    }
}

/// Where a merge is in one run.
struct Cursor {
    run: Spilled,
    next_batch: usize,
    batch: RecordBatch,
    keys: KeyReader,
    row_bytes: usize,
    row: usize,
}

/// The rows that have been picked for the next merged batch.
#[derive(Default)]
struct Picks {
    sources: Vec<RecordBatch>,
    /// For each cursor, the place of its batch among the sources.
    source_of: Vec<usize>,
    rows: Vec<(usize, usize)>,
    bytes: usize,
}

impl Picks {
    fn of(cursors: &[Cursor]) -> Self {
        let sources = cursors.iter().map(|cursor| cursor.batch.clone()).collect();
        Self { sources, source_of: (0..cursors.len()).collect(), ..Self::default() }
    }

    fn batch(&self) -> Result<RecordBatch> {
        let sources: Vec<_> = self.sources.iter().collect();
        interleave_record_batch(&sources, &self.rows).map_err(arrow_error)
    }
}

impl RowOrder<'_> {
    fn key_reader(&self, batch: &RecordBatch) -> Result<KeyReader> {
        let reader = |SortKey { column, descending }: &SortKey| {
            let array = self.hidden.array(array_at(batch, column, 0..batch.num_rows())?, column)?;
            Ok((Reader::new(&self.hidden.column(self.columns, column)?, &array)?, *descending))
        };
        Ok(KeyReader(self.keys.iter().map(reader).collect::<Result<_>>()?))
    }

    /// The rows of `runs`, none of which is empty, in one. Ties keep the order of the runs.
    pub(super) async fn merge(
        &self,
        mut runs: Vec<Spilled>,
        spill: &dyn Spill,
        work: &mut Work<'_>,
    ) -> Result<Spilled> {
        while runs.len() > 1 {
            let mut unmerged = std::mem::take(&mut runs).into_iter();
            while unmerged.len() > 0 {
                let group: Vec<_> = unmerged.by_ref().take(MOST_RUNS).collect();
                runs.push(self.merge_at_once(group, spill, work).await?);
            }
        }
        Ok(runs.pop().unwrap_or_else(|| Spilled::new(spill)))
    }

    async fn merge_at_once(
        &self,
        runs: Vec<Spilled>,
        spill: &dyn Spill,
        work: &mut Work<'_>,
    ) -> Result<Spilled> {
        let total = runs.iter().map(Spilled::row_count).sum();
        let mut cursors = Vec::new();
        let mut heads = BinaryHeap::new();
        for (number, run) in runs.into_iter().enumerate() {
            let (batch, keys, row_bytes) = self.load(&run, 0).await?;
            let mut key = Vec::new();
            keys.read(0, &mut key);
            heads.push(Reverse((key, number)));
            cursors.push(Cursor { run, next_batch: 1, batch, keys, row_bytes, row: 0 });
        }
        let mut merged = Spilled::new(spill);
        let mut picks = Picks::of(&cursors);
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((key, number)) = &mut *head;
            let cursor = &mut cursors[*number];
            picks.rows.push((picks.source_of[*number], cursor.row));
            picks.bytes += cursor.row_bytes;
            cursor.row += 1;
            if cursor.row == cursor.batch.num_rows() && cursor.next_batch < cursor.run.batch_count()
            {
                (cursor.batch, cursor.keys, cursor.row_bytes) =
                    self.load(&cursor.run, cursor.next_batch).await?;
                cursor.next_batch += 1;
                cursor.row = 0;
                picks.source_of[*number] = picks.sources.len();
                picks.sources.push(cursor.batch.clone());
            }
            if cursor.row < cursor.batch.num_rows() {
                cursor.keys.read(cursor.row, key);
                drop(head);
            } else {
                PeekMut::pop(head);
            }
            let is_last = merged.row_count() + picks.rows.len() as u64 == total;
            let holds_many = picks.sources.len() > cursors.len() + MOST_SPENT_BATCHES;
            if picks.bytes >= BATCH_BYTES || holds_many || is_last {
                merged.push(&picks.batch()?).await?;
                picks = Picks::of(&cursors);
                work.pause(WorkStage::Sorting, merged.row_count(), Some(total)).await;
            }
        }
        Ok(merged)
    }

    /// A batch of `run`, its keys, and the size of its average row.
    async fn load(&self, run: &Spilled, number: usize) -> Result<(RecordBatch, KeyReader, usize)> {
        let batch = run.batch(number).await?;
        let keys = self.key_reader(&batch)?;
        let row_bytes = memory_of(&batch).div_ceil(batch.num_rows());
        Ok((batch, keys, row_bytes))
    }
}
