//! The few windows of text that the page holds around the viewport.

use std::{collections::VecDeque, ops::Range};

use jobdeck_core::result::{Cell, Tint, Window};

use super::ColumnId;

const MAX_WINDOWS: usize = 8;

/// The latest windows of one view, newest first.
#[derive(Debug, Default)]
pub struct WindowCache {
    entries: VecDeque<Entry>,
}

#[derive(Debug)]
struct Entry {
    window: Window,
    columns: Vec<ColumnId>,
    /// Its gaps may have been filled since. It is still drawn until a newer one comes.
    stale: bool,
}

impl WindowCache {
    /// Keeps a window of these columns, in place of the oldest and of any from another view.
    pub fn insert(&mut self, window: Window, columns: Vec<ColumnId>) {
        self.entries.retain(|entry| entry.window.view == window.view);
        self.entries.truncate(MAX_WINDOWS - 1);
        self.entries.push_front(Entry { window, columns, stale: false });
    }

    /// Notes that rows came or failed, so that windows with gaps must be asked for again.
    pub fn rows_changed(&mut self) {
        for entry in &mut self.entries {
            entry.stale |= !entry.window.is_whole();
        }
    }

    /// The cell as the newest window has it, or [`Cell::Absent`].
    pub fn cell(&self, row: u64, column: ColumnId) -> Cell<'_> {
        let find = |entry| Entry::cell(entry, row, column);
        self.entries.iter().find_map(find).unwrap_or(Cell::Absent)
    }

    /// The cell's tint, if it has one.
    pub fn tint(&self, row: u64, column: ColumnId) -> Option<Tint> {
        let entry = self.entries.iter().find(|entry| entry.has(row, column))?;
        entry.window.tint(row, entry.columns.iter().position(|&id| id == column)?)
    }

    /// Whether asking for these cells now would tell nothing new.
    pub fn covers(&self, rows: &Range<u64>, columns: &[ColumnId]) -> bool {
        let newest = |row, column| self.entries.iter().find(|entry| entry.has(row, column));
        let fresh = |row, column| newest(row, column).is_some_and(|entry| !entry.stale);
        rows.clone().all(|row| columns.iter().all(|&column| fresh(row, column)))
    }
}

impl Entry {
    fn has(&self, row: u64, column: ColumnId) -> bool {
        self.window.rows.contains(&row) && self.columns.contains(&column)
    }

    fn cell(&self, row: u64, column: ColumnId) -> Option<Cell<'_>> {
        self.window.cell(row, self.columns.iter().position(|&id| id == column)?)
    }
}
