//! The catalog as the rows of a tree.

use jobdeck_core::{
    catalog::{EntryKind, Path},
    job::Problem,
};
use serde::{Deserialize, Serialize};

/// Which part of the catalog the user wants to see.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The containers, tables and records that the user has opened (`true`) or closed. The rest are
    /// closed, unless they are the connection's home or hold a match.
    pub opened: Vec<(Path, bool)>,
    /// Words that must all occur in an entry's path, in any case, and one of them in its name.
    pub search: String,
    /// The search also lists the projects and sources that were never opened.
    pub everywhere: bool,
    /// The search also reads the columns that take a query, and those of very many tables.
    pub all_columns: bool,
}

/// A stretch of the tree's rows, and figures about all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeWindow {
    /// How many rows the tree has.
    pub total: u32,
    /// The index of the first of `rows`.
    pub first: u32,
    /// The rows asked for.
    pub rows: Vec<TreeRow>,
    /// More is being listed.
    pub busy: bool,
    /// How many entries and columns match the search.
    pub matches: u32,
    /// How many containers the search leaves out unless it is to look everywhere.
    pub unsearched: u32,
    /// How many containers the search could not list.
    pub unreadable: u32,
    /// The tables whose columns the search did not look at.
    pub unread: UnreadTables,
    /// Why the root could not be listed.
    pub problem: Option<Problem>,
}

/// Tables and views whose columns are not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnreadTables {
    /// How many are left out unless the search is to read all columns.
    pub skipped: u32,
    /// How many could not be read.
    pub failed: u32,
    /// The first of both.
    pub first: Vec<Path>,
}

/// A column in the tree, or a field of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeColumn {
    /// In the engine's spelling.
    pub type_name: String,
    /// How many parts of its row's path are its table's.
    pub table_depth: u32,
}

/// One row of the tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeRow {
    /// The entry's path, or a column's below its table's. For a note, that of what it is about.
    pub path: Path,
    /// The index of the row that it lies under.
    pub parent: Option<u32>,
    /// What the entry is. Absent for a column or a note.
    pub kind: Option<EntryKind>,
    /// Present for a column.
    pub column: Option<TreeColumn>,
    /// The entry's label or name, or the note.
    pub text: String,
    /// Whether it may have children.
    pub can_open: bool,
    /// Whether its children are shown.
    pub open: bool,
    /// The user has pinned it.
    pub pinned: bool,
    /// Its children are being listed.
    pub busy: bool,
    /// Why its children could not be listed, or not all of them.
    pub problem: Option<Problem>,
}

impl TreeRow {
    /// Whether it only tells of the row above it.
    pub fn is_note(&self) -> bool {
        self.kind.is_none() && self.column.is_none()
    }

    /// How far it is indented, from 1.
    pub fn level(&self) -> usize {
        self.path.len() + usize::from(self.is_note())
    }
}
