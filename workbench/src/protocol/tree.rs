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
    /// The containers that the user has opened (`true`) or closed. The rest are closed, unless
    /// they are the connection's home or hold a match.
    pub opened: Vec<(Path, bool)>,
    /// Words that must all occur in an entry's path, in any case, and one of them in its name.
    pub search: String,
    /// The search also lists the projects and sources that were never opened.
    pub everywhere: bool,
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
    /// How many entries match the search.
    pub matches: u32,
    /// How many containers the search leaves out unless it is to look everywhere.
    pub unsearched: u32,
    /// How many containers the search could not list.
    pub unreadable: u32,
    /// Why the root could not be listed.
    pub problem: Option<Problem>,
}

/// One row of the tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeRow {
    /// The entry's path. For a note, that of the container that it is about.
    pub path: Path,
    /// The index of the row that it lies under.
    pub parent: Option<u32>,
    /// What the entry is. Absent for a note.
    pub kind: Option<EntryKind>,
    /// The entry's label or name, or the note.
    pub text: String,
    /// Whether its children are shown.
    pub open: bool,
    /// The user has pinned it.
    pub pinned: bool,
    /// Its children are being listed.
    pub busy: bool,
    /// Why its children could not be listed, or not all of them.
    pub problem: Option<Problem>,
}
