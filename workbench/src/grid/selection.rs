//! The active cell and the range around it.

use std::ops::Range;

/// A cell, by its row in the view and its place among the shown columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Position {
    pub row: u64,
    pub column: usize,
}

/// How many rows and shown columns there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Extent {
    pub rows: u64,
    pub columns: usize,
}

/// A rectangle of cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Area {
    pub rows: Range<u64>,
    pub columns: Range<usize>,
}

impl Area {
    /// Whether the cell is inside.
    pub fn contains(&self, at: Position) -> bool {
        self.rows.contains(&at.row) && self.columns.contains(&at.column)
    }

    /// How many cells are inside.
    pub fn cells(&self) -> u64 {
        (self.rows.end - self.rows.start).saturating_mul(self.columns.len() as u64)
    }
}

/// A move of the active cell along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Step {
    By(i64),
    First,
    Last,
}

impl Step {
    fn apply(self, from: u64, count: u64) -> u64 {
        let last = count.saturating_sub(1);
        match self {
            Self::By(steps) => from.saturating_add_signed(steps).min(last),
            Self::First => 0,
            Self::Last => last,
        }
    }
}

/// What the keyboard acts on: a header, or a range of cells with the active one in a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    anchor: Position,
    active: Position,
    on_header: bool,
    every_row: bool,
    every_column: bool,
}

impl Selection {
    /// One cell.
    pub fn cell(at: Position) -> Self {
        Self { anchor: at, active: at, ..Self::default() }
    }

    /// The header of a column.
    pub fn header(column: usize) -> Self {
        Self { on_header: true, ..Self::cell(Position { row: 0, column }) }
    }

    /// The active cell. On a header only its column counts.
    pub fn active(&self) -> Position {
        self.active
    }

    /// Whether a header is active in place of a cell.
    pub fn is_on_header(&self) -> bool {
        self.on_header
    }

    pub(super) fn has_every_row(&self) -> bool {
        self.every_row
    }

    /// The selected cells.
    pub fn area(&self, extent: Extent) -> Area {
        if (self.on_header && !self.every_row) || extent.rows == 0 || extent.columns == 0 {
            return Area::default();
        }
        let a = self.anchor;
        let b = self.active;
        let rows = a.row.min(b.row)..a.row.max(b.row) + 1;
        let columns = a.column.min(b.column)..a.column.max(b.column) + 1;
        Area {
            rows: if self.every_row { 0..extent.rows } else { rows },
            columns: if self.every_column { 0..extent.columns } else { columns },
        }
    }

    /// Stretches the range from its anchor to `at`, which becomes active.
    pub fn extend_to(&mut self, at: Position) {
        self.active = at;
        self.on_header = false;
    }

    /// Widens the range to whole rows.
    pub fn select_rows(&mut self) {
        self.every_column = true;
    }

    /// Lengthens the range to whole columns.
    pub fn select_columns(&mut self) {
        self.every_row = true;
    }

    /// Moves the active cell. One step up from the first row leads to the header.
    pub fn step(&mut self, rows: Step, columns: Step, extend: bool, extent: Extent) {
        let column = columns.apply(self.active.column as u64, extent.columns as u64) as usize;
        let (rows, on_header) = match rows {
            Step::By(steps) if self.on_header => (Step::By((steps - 1).max(0)), steps <= 0),
            Step::By(-1) => (rows, self.active.row == 0 && !extend),
            _ => (rows, false),
        };
        let at = Position { row: rows.apply(self.active.row, extent.rows), column };
        if on_header || extent.rows == 0 {
            *self = Self::header(column);
        } else if extend {
            self.extend_to(at);
        } else {
            *self = Self::cell(at);
        }
    }

    /// Pulls the selection back inside after rows or columns went away.
    pub(super) fn clamp(&mut self, extent: Extent) {
        for corner in [&mut self.anchor, &mut self.active] {
            corner.row = corner.row.min(extent.rows.saturating_sub(1));
            corner.column = corner.column.min(extent.columns.saturating_sub(1));
        }
    }
}
