//! Finds which rows belong together, and which of those differ.

use super::{
    changes::{Among, changes},
    grouping::first_rows,
    sides::Sides,
};
use crate::result::{Difference, Work};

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
        let first_rows = first_rows(sides, work).await;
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

    /// Lists the rows that have no single partner, and gives each left row's partner, or else the
    /// row itself.
    fn pair_by_key(&mut self, sides: &Sides, first_rows: &[u32]) -> Vec<u32> {
        use Difference::{DuplicateLeft, DuplicateRight, OnlyLeft, OnlyRight};
        let counts = counts(sides, first_rows);
        let mut partners = Vec::from_iter(0..sides.rows(0).end as u32);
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
        let changes = changes(sides, partners, Among::Values, work).await;
        self.changed_cells = changes.cells;
        self.entries.extend(changes.rows.into_iter().map(|row| Entry {
            kind: Difference::Changed,
            rows: [Some(row), Some(partners[row as usize])],
        }));
    }
}

/// How many rows of each side have a key, at the first row that has it.
fn counts(sides: &Sides, first_rows: &[u32]) -> Vec<[u32; 2]> {
    let mut counts = vec![[0; 2]; first_rows.iter().max().map_or(0, |last| *last as usize + 1)];
    for side in [0, 1] {
        for first in first_rows[sides.rows(side)].iter() {
            counts[*first as usize][side] += 1;
        }
    }
    counts
}
