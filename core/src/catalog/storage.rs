//! What an engine keeps in the browser's own storage.

use serde::{Deserialize, Serialize};

use crate::model::Problem;

/// The [`Problem::reason`] of an error that the view of the storage can help with.
pub const STORAGE_REASON: &str = "localStorage";

/// The stored databases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StorageUsage {
    /// The main one comes first.
    pub databases: Vec<StoredDatabase>,
    /// Why the main one cannot be opened, or nothing can be stored.
    pub problem: Option<Problem>,
}

/// One database file, with its write-ahead log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredDatabase {
    /// What `ATTACH` calls the file.
    pub path: String,
    /// Its name in SQL, while it is attached.
    pub name: Option<String>,
    /// Whether it holds the tables that are named without a database.
    pub is_main: bool,
    /// What it takes in the storage.
    pub bytes: u64,
    /// About how much of that `VACUUM` would give back.
    pub free_bytes: u64,
    /// The largest first.
    pub largest_tables: Vec<StoredTable>,
}

/// A table and the space that it takes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredTable {
    /// With its schema, unless that is the default one.
    pub name: String,
    /// In whole blocks, which small tables share.
    pub bytes: u64,
}
