//! Finds the cells in which rows differ from their partners, a column at a time.

use super::{
    comparator::Comparator,
    sides::{RowPair, Sides},
};
use crate::result::{Work, WorkStage};

/// So many rows go through one column before the next. If their partners are scattered, more rows
/// make better use of the processor's cache.
const WINDOW_ROWS: usize = 1 << 18;
/// The effort between two chances to pause.
const STEP_EFFORT: usize = 1 << 13;

/// The columns to look at.
#[derive(PartialEq)]
pub(super) enum Among {
    Keys,
    Values,
}

pub(super) struct Changes {
    /// The rows that differ, in rising order.
    pub rows: Vec<u32>,
    /// How many cells differ in each pair of columns.
    pub cells: Vec<u64>,
}

/// Compares each row with the one that `partners` names for it, which is itself if it has none.
pub(super) async fn changes(
    sides: &Sides,
    partners: &[u32],
    among: Among,
    work: &mut Work<'_>,
) -> Changes {
    let is_in_keys = among == Among::Keys;
    let stage = if is_in_keys { WorkStage::Matching } else { WorkStage::Comparing };
    let mut changes = Changes { rows: Vec::new(), cells: vec![0; sides.pairs.len()] };
    let mut comparator = Comparator::new();
    let mut row_pairs = Vec::with_capacity(partners.len().min(WINDOW_ROWS));
    for (start, window) in (0..).step_by(WINDOW_ROWS).zip(partners.chunks(WINDOW_ROWS)) {
        pair_rows(sides, start, window, &mut row_pairs);
        let mut is_changed = vec![false; row_pairs.len()];
        let columns = sides.pairs.iter().zip(&mut changes.cells);
        for (pair, count) in columns.filter(|(pair, _)| pair.key == is_in_keys) {
            let step = STEP_EFFORT.div_ceil(pair.effort);
            for (row_pairs, is_changed) in row_pairs.chunks(step).zip(is_changed.chunks_mut(step)) {
                for at in pair.differing(row_pairs, &mut comparator) {
                    is_changed[at] = true;
                    *count += 1;
                }
                // The keys are checked once every row has been looked up.
                let done = if is_in_keys { partners.len() } else { start };
                work.step(row_pairs.len() * pair.effort, stage, done, partners.len()).await;
            }
        }
        let changed = row_pairs.iter().zip(is_changed).filter(|(_, is_changed)| *is_changed);
        changes.rows.extend(changed.map(|(row_pair, _)| sides.row(row_pair.places()[0])));
    }
    changes
}

#[inline(never)]
fn pair_rows(sides: &Sides, start: usize, partners: &[u32], row_pairs: &mut Vec<RowPair>) {
    row_pairs.clear();
    for (row, &partner) in (start..).zip(partners) {
        if partner as usize != row {
            row_pairs.push(RowPair::new(sides.place(row), sides.place(partner as usize)));
        }
    }
}
