//! Groups rows by their keys. Hashes only find candidates: the values decide.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    changes::{Among, changes},
    comparator::Comparator,
    sides::Sides,
};
use crate::result::{Work, WorkStage, dictionary::IdTable};

/// So many rows are looked up together.
const STEP_ROWS: usize = 512;

/// For each row, the first that has its key.
pub(super) async fn first_rows(sides: &Sides, work: &mut Work<'_>) -> Vec<u32> {
    let total = sides.rows(1).end;
    let mut comparator = Comparator::new();
    let mut groups = HashGroups {
        hashes: Vec::with_capacity(total),
        table: IdTable::with_capacity(sides.rows(0).len()),
        first_of_id: Vec::with_capacity(sides.rows(0).len()),
        first_rows: Vec::with_capacity(total),
        is_in_order: false,
    };
    for batch in 0..sides.batches[1].end {
        let rows = sides.rows_in(batch..batch + 1);
        groups.hashes.resize(rows.end, 0);
        for key in sides.keys() {
            key.hash(batch, &mut groups.hashes[rows.clone()], &mut comparator);
            work.step(rows.len() * key.effort, WorkStage::Matching, rows.start, total).await;
        }
        for start in rows.clone().step_by(STEP_ROWS) {
            let step = start..rows.end.min(start + STEP_ROWS);
            groups.add(step.clone());
            work.step(2 * step.len(), WorkStage::Matching, start, total).await;
        }
    }
    let HashGroups { hashes, mut first_rows, table, .. } = groups;
    drop(table);

    // The few rows that share only a hash with their group's first make groups of their own.
    let strays = changes(sides, &first_rows, Among::Keys, work).await.rows;
    let mut firsts_by_hash = HashMap::<u32, Vec<u32>>::default();
    let effort: usize = sides.keys().map(|key| 4 * key.effort).sum();
    for row in strays {
        let firsts = firsts_by_hash.entry(hashes[row as usize]).or_default();
        let place = sides.place(row as usize);
        let has_same_key = |first: &u32| {
            let first = sides.place(*first as usize);
            sides.keys().all(|key| key.is_same(first, place, &mut comparator))
        };
        let first = firsts.iter().copied().find(has_same_key);
        if first.is_none() {
            firsts.push(row);
        }
        first_rows[row as usize] = first.unwrap_or(row);
        work.step(effort * firsts.len(), WorkStage::Matching, total, total).await;
    }
    first_rows
}

/// Rows grouped by their hashes alone.
struct HashGroups {
    hashes: Vec<u32>,
    table: IdTable,
    first_of_id: Vec<u32>,
    first_rows: Vec<u32>,
    /// Whether the last row needed no look-up.
    is_in_order: bool,
}

impl HashGroups {
    #[inline(never)]
    fn add(&mut self, rows: Range<usize>) {
        if !self.is_in_order {
            self.table.prefetch(&self.hashes[rows.clone()]);
        }
        for row in rows {
            let hash = self.hashes[row];
            // Two runs of a query mostly give their rows in one order, which saves the look-up.
            let next = self.first_rows.last().map_or(row, |first| *first as usize + 1);
            self.is_in_order = next < row && self.hashes[next] == hash;
            let first = if self.is_in_order {
                self.first_rows[next]
            } else {
                let id = self.table.id(hash, |_| true) as usize;
                if id == self.first_of_id.len() {
                    self.first_of_id.push(row as u32);
                }
                self.first_of_id[id]
            };
            self.first_rows.push(first);
        }
    }
}
