//! Finds the cells in which rows differ from their partners, a column at a time.

use super::{
    comparator::Comparator,
    sides::{Run, Sides},
};
use crate::result::{Work, WorkStage};

/// So many rows go through one column before the next. If their partners are scattered, more rows
/// make better use of the processor's cache.
const WINDOW_ROWS: usize = 1 << 18;
/// The effort between two chances to pause, if each run has one row.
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
    let mut runs = Vec::new();
    for (start, window) in (0..).step_by(WINDOW_ROWS).zip(partners.chunks(WINDOW_ROWS)) {
        find_runs(sides, start, window, &mut runs);
        let mut is_changed = vec![false; window.len()];
        let columns = sides.pairs.iter().zip(&mut changes.cells);
        for (pair, count) in columns.filter(|(pair, _)| pair.key == is_in_keys) {
            for runs in runs.chunks(STEP_EFFORT.div_ceil(pair.effort)) {
                for [place, _] in pair.differing(runs, &mut comparator) {
                    is_changed[sides.row(place) as usize - start] = true;
                    *count += 1;
                }
                // The keys are checked once every row has been looked up.
                let done = if is_in_keys { partners.len() } else { start };
                let rows: usize = runs.iter().map(|run| run.rows).sum();
                work.step(rows.saturating_mul(pair.effort), stage, done, partners.len()).await;
            }
        }
        let changed = (start as u32..).zip(is_changed).filter(|(_, is_changed)| *is_changed);
        changes.rows.extend(changed.map(|(row, _)| row));
    }
    changes
}

/// Puts the rows from `start` on that have a partner into `runs`, in place of what that held.
#[inline(never)]
fn find_runs(sides: &Sides, start: usize, partners: &[u32], runs: &mut Vec<Run>) {
    runs.clear();
    let mut at = 0;
    while let Some(&partner) = partners.get(at) {
        if partner as usize == start + at {
            at += 1;
            continue;
        }
        let pair @ [a, b] = [sides.place(start + at), sides.place(partner as usize)];
        let most_rows = Run::MAX_ROWS.min(sides.rows_from(a)).min(sides.rows_from(b));
        let mut run = Run::new(pair);
        while run.rows < most_rows
            && partners.get(at + run.rows) == Some(&(partner + run.rows as u32))
        {
            run.rows += 1;
        }
        at += run.rows;
        runs.push(run);
    }
}
