//! A rectangle of cell text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A rectangle of cell text. All of it is one string, so that it is quick to send and to parse.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// The `ResultState::view` that it shows.
    pub view: u32,
    /// Its rows: those asked for, less any past the last.
    pub rows: Range<u64>,
    /// Why its failed cells failed.
    pub failure: Option<Error>,
    text: String,
    /// Column by column, each cell's end in `text`, shifted left to make room for its tag.
    cells: Vec<u32>,
    /// One for each cell, or none at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tints: Vec<Option<Tint>>,
}

/// Why a cell of a pivot, or among the differences of two results, stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tint {
    /// Only the left side has this.
    Left,
    /// Only the right side has this.
    Right,
    /// Its row changed.
    Changed,
    /// Its row has a duplicate key.
    Duplicate,
    /// Its side has no such row, so its NULL is no value of either result.
    Void,
    /// It is in a row or a column of totals.
    Total,
}

impl Tint {
    /// What a style sheet calls it.
    pub fn name(self) -> &'static str {
        ["left", "right", "changed", "duplicate", "void", "total"][self as usize]
    }
}

/// One cell of a [`Window`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    /// A value's whole text. It may hold line breaks and other control characters.
    Text(&'a str),
    /// The start of a longer text, with no ellipsis.
    Cut(&'a str),
    /// SQL's NULL.
    Null,
    /// Its row has not been fetched, or is on its way.
    Absent,
    /// Its page could not be fetched.
    Failed,
}

const TAG_BITS: u32 = 3;
const TEXT: u32 = 0;
const CUT: u32 = 1;
const NULL: u32 = 2;
const ABSENT: u32 = 3;
const FAILED: u32 = 4;

impl Window {
    /// A window with no cells yet.
    pub fn new(view: u32, rows: Range<u64>) -> Self {
        Self { view, rows, ..Self::default() }
    }

    /// Adds the next cell: down the first column, then down the second.
    pub fn push(&mut self, cell: Cell<'_>) {
        let (text, tag) = match cell {
            Cell::Text(text) => (text, TEXT),
            Cell::Cut(text) => (text, CUT),
            Cell::Null => ("", NULL),
            Cell::Absent => ("", ABSENT),
            Cell::Failed => ("", FAILED),
        };
        self.text.push_str(text);
        self.cells.push((self.text.len() as u32) << TAG_BITS | tag);
    }

    /// Adds the next cell's tint, in a window that has tints.
    pub fn push_tint(&mut self, tint: Option<Tint>) {
        self.tints.push(tint);
    }

    /// The tint of a cell, if it has one.
    pub fn tint(&self, row: u64, column: usize) -> Option<Tint> {
        *self.tints.get(self.index(row, column)?)?
    }

    fn index(&self, row: u64, column: usize) -> Option<usize> {
        if !self.rows.contains(&row) {
            return None;
        }
        let height = (self.rows.end - self.rows.start) as usize;
        column.checked_mul(height)?.checked_add((row - self.rows.start) as usize)
    }

    /// The cell in the view's `row` and the window's `column`, if the window has it.
    pub fn cell(&self, row: u64, column: usize) -> Option<Cell<'_>> {
        let index = self.index(row, column)?;
        let cell = *self.cells.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.cells[before] >> TAG_BITS);
        let text = self.text.get(start as usize..(cell >> TAG_BITS) as usize)?;
        Some(match cell & ((1 << TAG_BITS) - 1) {
            TEXT => Cell::Text(text),
            CUT => Cell::Cut(text),
            NULL => Cell::Null,
            ABSENT => Cell::Absent,
            _ => Cell::Failed,
        })
    }

    /// Whether no cell is absent or failed, so that it stays valid until its view changes.
    pub fn is_whole(&self) -> bool {
        self.cells.iter().all(|cell| cell & ((1 << TAG_BITS) - 1) < ABSENT)
    }
}
