//! Calls that help with writing SQL. Their offsets are an editor's: see
//! [`editor_offset`](jobdeck_core::sql::editor_offset).

use std::ops::Range;

use jobdeck_core::catalog::Path;
use serde::{Deserialize, Serialize};

calls! {
    /// What could be written at a place, the best first. The catalog is fetched as far as needed,
    /// at no cost. Unless the user `asked`, there is nothing where a list would intrude.
    Complete { place: Place, asked: bool } -> Option<Completions>;

    /// The column at a place, as the only item.
    DescribeName { place: Place } -> Option<Completions>;
}

/// A place in an editor tab.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Place {
    pub connection: String,
    pub context: Path,
    /// The names of those in the tab's session.
    pub temporary_tables: Vec<String>,
    pub sql: String,
    pub at: usize,
}

/// What could stand in place of a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completions {
    /// Where the word is.
    pub range: Range<usize>,
    /// Never none, and no more than a list can show.
    pub items: Vec<Completion>,
    /// Whether the first is chosen from the start, so that Enter takes it. It is not where the word
    /// may be a name that only the user knows.
    pub preselect: bool,
}

/// One thing that could be written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completion {
    /// Its plain name.
    pub label: String,
    /// Its SQL, qualified and quoted as far as needed.
    pub insert: String,
    /// What it is.
    pub kind: CompletionKind,
    /// A column's type, or where a table is.
    pub detail: String,
    /// What its owner wrote about it.
    pub comment: Option<String>,
}

/// What a completion names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum CompletionKind {
    Column,
    Alias,
    Table,
    Container,
    Keyword,
    Function,
}
