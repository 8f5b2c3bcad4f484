//! Finds which rows belong together, and which of those differ.

use std::{hash::BuildHasher, ops::Range};

use foldhash::{HashMap, HashMapExt, fast::FixedState};

use super::{
    comparator::Comparator,
    sides::{BatchRow, ColumnPair, Sides},
};
use crate::result::{Difference, Work, WorkStage};

const NO_ROW: u32 = u32::MAX;

/// One difference.
pub(super) struct Entry {
    pub kind: Difference,
    /// Its row on each side that has one.
    pub rows: [Option<u32>; 2],
}

pub(super) struct Matching {
    /// By kind, then in the order of the results. Rows with the same duplicate key stay together.
    pub entries: Vec<Entry>,
    /// How many cells changed in each pair of columns.
    pub changed_cells: Vec<u64>,
    pub duplicate_keys: u64,
}

impl Matching {
    pub(super) async fn of(sides: &Sides, work: &mut Work<'_>) -> Self {
        let first_rows = Grouper::first_rows(sides, work).await;
        let changed_cells = vec![0; sides.pairs.len()];
        let mut matching = Self { entries: Vec::new(), changed_cells, duplicate_keys: 0 };
        if sides.is_keyed {
            let partners = matching.pair_by_key(sides, &first_rows);
            matching.find_changes(sides, &partners, work).await;
        } else {
            matching.find_surplus(sides, &first_rows);
        }
        matching.entries.sort_by_key(|entry| match entry.kind {
            Difference::DuplicateLeft | Difference::DuplicateRight => {
                let row = entry.rows[0].or(entry.rows[1]).unwrap_or_default();
                (Difference::DuplicateLeft, first_rows[row as usize])
            }
            kind => (kind, 0),
        });
        matching
    }

    fn add_unmatched(&mut self, kinds: [Difference; 2], side: usize, row: usize) {
        let rows = [0, 1].map(|other| (other == side).then_some(row as u32));
        self.entries.push(Entry { kind: kinds[side], rows });
    }

    /// Lists the rows of which one side has more copies than the other.
    fn find_surplus(&mut self, sides: &Sides, first_rows: &[u32]) {
        let mut counts = counts(sides, first_rows);
        for side in [0, 1] {
            for row in sides.rows(side) {
                match &mut counts[first_rows[row] as usize][1 - side] {
                    0 => {
                        self.add_unmatched([Difference::OnlyLeft, Difference::OnlyRight], side, row)
                    }
                    unused => *unused -= 1,
                }
            }
        }
    }

    /// Lists the rows that have no single partner, and gives the partner of each other left row.
    fn pair_by_key(&mut self, sides: &Sides, first_rows: &[u32]) -> Vec<u32> {
        use Difference::{DuplicateLeft, DuplicateRight, OnlyLeft, OnlyRight};
        let counts = counts(sides, first_rows);
        let mut partners = vec![NO_ROW; sides.rows(0).len()];
        for side in [0, 1] {
            for row in sides.rows(side) {
                let first = first_rows[row] as usize;
                match counts[first] {
                    [1, 1] if side == 1 => partners[first] = row as u32,
                    [1, 1] => {}
                    [1, 0] | [0, 1] => self.add_unmatched([OnlyLeft, OnlyRight], side, row),
                    _ => {
                        self.duplicate_keys += u64::from(row == first);
                        self.add_unmatched([DuplicateLeft, DuplicateRight], side, row);
                    }
                }
            }
        }
        partners
    }

    async fn find_changes(&mut self, sides: &Sides, partners: &[u32], work: &mut Work<'_>) {
        let mut comparator = Comparator::new();
        for batch in sides.batches[0].clone() {
            let rows = sides.rows_in(batch..batch + 1);
            let paired = rows.clone().filter(|row| partners[*row] != NO_ROW);
            let row_pair = |row| RowPair {
                row,
                places: [sides.place(row), sides.place(partners[row] as usize)],
                changed: false,
            };
            let mut row_pairs: Vec<_> = paired.map(row_pair).collect();
            for (pair, count) in sides.pairs.iter().zip(&mut self.changed_cells) {
                if !pair.key {
                    *count += mark_changes(pair, &mut row_pairs, &mut comparator);
                    work.step(pair.effort(batch), WorkStage::Comparing, rows.start, partners.len())
                        .await;
                }
            }
            self.entries.extend(row_pairs.iter().filter(|row_pair| row_pair.changed).map(
                |row_pair| {
                    let rows = [Some(row_pair.row as u32), Some(partners[row_pair.row])];
                    Entry { kind: Difference::Changed, rows }
                },
            ));
        }
    }
}

/// A left row and its partner.
struct RowPair {
    row: usize,
    places: [BatchRow; 2],
    changed: bool,
}

fn mark_changes(pair: &ColumnPair, row_pairs: &mut [RowPair], comparator: &mut Comparator) -> u64 {
    let mut count = 0;
    for RowPair { places: [left, right], changed, .. } in row_pairs {
        if !pair.is_same(*left, *right, comparator) {
            *changed = true;
            count += 1;
        }
    }
    count
}

/// How many rows of each side have a key, at the first row that has it.
fn counts(sides: &Sides, first_rows: &[u32]) -> Vec<[u32; 2]> {
    let mut counts = vec![[0; 2]; first_rows.len()];
    for side in [0, 1] {
        for first in first_rows[sides.rows(side)].iter() {
            counts[*first as usize][side] += 1;
        }
    }
    counts
}

/// Groups rows by their keys. Hashes only find candidates: the values decide.
struct Grouper<'a> {
    sides: &'a Sides,
    keys: Vec<&'a ColumnPair>,
    comparator: Comparator,
    hashes: Vec<u64>,
    first_by_hash: HashMap<u64, u32>,
    first_rows: Vec<u32>,
}

impl Grouper<'_> {
    /// For each row, the first that has its key.
    async fn first_rows(sides: &Sides, work: &mut Work<'_>) -> Vec<u32> {
        let total = sides.rows(1).end;
        let mut grouper = Grouper {
            sides,
            keys: sides.pairs.iter().filter(|pair| pair.key).collect(),
            comparator: Comparator::new(),
            hashes: vec![0; total],
            first_by_hash: HashMap::with_capacity(sides.rows(0).len()),
            first_rows: Vec::with_capacity(total),
        };
        for batch in 0..sides.batches[1].end {
            let rows = sides.rows_in(batch..batch + 1);
            for key in sides.pairs.iter().filter(|pair| pair.key) {
                grouper.hash(key, batch, rows.clone());
                work.step(4 * key.effort(batch), WorkStage::Matching, rows.start, total).await;
            }
            grouper.group(rows);
        }
        grouper.first_rows
    }

    fn hash(&mut self, key: &ColumnPair, batch: usize, rows: Range<usize>) {
        for (row, hash) in self.hashes[rows].iter_mut().enumerate() {
            let bytes = self.comparator.bytes(&key.get((batch, row)));
            *hash = FixedState::default().hash_one((*hash, bytes));
        }
    }

    fn group(&mut self, rows: Range<usize>) {
        for row in rows {
            // Two runs of a query mostly give their rows in one order, which saves the look-up.
            let next = self.first_rows.last().map_or(row, |first| *first as usize + 1);
            let follows = next < row && self.hashes[next] == self.hashes[row];
            let first = if follows && self.have_same_key(next, row) {
                self.first_rows[next]
            } else {
                self.look_up(row)
            };
            self.first_rows.push(first);
        }
    }

    fn look_up(&mut self, row: usize) -> u32 {
        let mut hash = self.hashes[row];
        loop {
            let first = *self.first_by_hash.entry(hash).or_insert(row as u32);
            if first as usize == row || self.have_same_key(first as usize, row) {
                return first;
            }
            hash = hash.wrapping_add(1);
        }
    }

    fn have_same_key(&mut self, a: usize, b: usize) -> bool {
        let a = self.sides.place(a);
        let b = self.sides.place(b);
        self.keys.iter().all(|key| key.is_same(a, b, &mut self.comparator))
    }
}
