//! Calls about saved queries. A query's `path` is its folders and its name, with `/` between them
//! and without `.sql`.

use jobdeck_core::Millis;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

calls! {
    /// The rows `offset..offset + limit` of the tree of queries, without what is inside the
    /// `collapsed` folders. With words to `search` for, they are the queries whose path or text has
    /// them all, those first whose path does.
    ListQueries { search: String, collapsed: Vec<(QuerySource, String)>, offset: u32, limit: u32 } -> QueryRows;
    /// A query as its source has it now.
    OpenQuery { id: QueryId } -> SavedQuery;
    /// What has become of the query behind each link.
    CheckQueries { links: Vec<QueryLink> } -> Vec<QueryState>;
    /// Saves a new query. It never replaces one.
    AddQuery { source: QuerySource, path: String, text: String } -> SavedQuery;
    /// Gives a query a new text, but only if its answer is `Unchanged`.
    SaveQuery { link: QueryLink, text: String } -> QueryState;
    /// Renames or moves one of the user's own queries, or a folder of them.
    MoveQueries { from: String, to: String, is_folder: bool } -> ();
    /// Deletes one of the user's own queries, with its earlier versions.
    DeleteQuery { id: QueryId } -> ();
    /// The versions of one of the user's own queries, from the present one back.
    ListVersions { id: QueryId } -> Vec<QueryVersion>;
    /// Writes the user's own queries to a zip of `.sql` files, and gives its address.
    ExportQueries {} -> String;
    /// Looks at the folder on disk anew.
    ScanFolder {} -> FolderAccess;
    /// Fetches the team's index anew, and its files: `all`, or those that most need it.
    FetchTeamQueries { all: bool } -> ();
}

/// Where a saved query is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuerySource {
    /// In this browser.
    Mine,
    /// In the folder on disk that the user has chosen.
    Folder,
    /// On the site, for everyone to read.
    Team,
    /// In a file that was picked or dropped, which cannot be read again or written.
    File,
}

/// Which saved query is meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct QueryId {
    /// Where it is.
    pub source: QuerySource,
    /// For one of the user's own an id that a rename keeps, and otherwise its file's path.
    pub key: String,
}

/// What ties an editor tab to its saved query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueryLink {
    /// The query.
    pub id: QueryId,
    /// Of the query's text, as the tab last opened or saved it.
    pub hash: String,
}

impl QueryLink {
    /// A link to a query that has `text`.
    pub fn new(id: QueryId, text: &str) -> Self {
        Self { id, hash: text_hash(text) }
    }

    /// Whether the query had `text` when the link was made.
    pub fn is_of(&self, text: &str) -> bool {
        self.hash == text_hash(text)
    }
}

/// Tells texts apart without keeping them.
pub fn text_hash(text: &str) -> String {
    format!("{:016x}", XxHash3_64::oneshot(text.as_bytes()))
}

/// A saved query with its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct SavedQuery {
    pub id: QueryId,
    pub path: String,
    pub text: String,
    /// When this text was fetched, if its source cannot be reached now.
    pub cached_at: Option<Millis>,
}

/// The folders of a query's `path`, and its name.
pub fn split_query_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// What has become of a query since a link to it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum QueryState {
    /// It has the same text, under this path.
    Unchanged(String),
    /// It has another text.
    Changed(SavedQuery),
    /// Its source no longer has it.
    Gone,
    /// Its source cannot be read now.
    Unknown,
}

/// One text that a query has had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct QueryVersion {
    pub saved_at: Millis,
    pub text: String,
}

/// How things stand with the folder on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FolderAccess {
    /// None has been chosen.
    #[default]
    None,
    /// The user must allow access to the folder of this name again.
    Locked(String),
    /// The folder of this name can be read and written.
    Open(String),
}

/// A stretch of the tree of queries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct QueryRows {
    pub total: u32,
    pub offset: u32,
    pub rows: Vec<QueryRow>,
}

/// One row of the tree of queries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueryRow {
    /// The source that it is, or is in.
    pub source: QuerySource,
    /// Empty for a source.
    pub path: String,
    /// What it shows.
    pub label: String,
    /// 1 at the top.
    pub level: u32,
    /// The index of the row that it is under.
    pub parent: Option<u32>,
    /// What it is.
    pub kind: QueryRowKind,
}

/// What a [`QueryRow`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum QueryRowKind {
    /// A source, or a folder in one.
    Folder { is_open: bool },
    /// The query with this `key`. A search tells its `place`, and the `line` of its text that matches.
    Query { key: String, place: String, line: Option<String>, problem: Option<String> },
    /// A remark about its source.
    Note { is_problem: bool },
}
