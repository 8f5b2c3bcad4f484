//! The embedded database: SQL goes in, and Arrow IPC bytes come out.

use std::{collections::BTreeMap, rc::Rc};

use async_trait::async_trait;

use super::UserFile;

/// An embedded DuckDB with lossless Arrow conversion. It has the sample file `birdstrikes.csv`, and
/// starts on an empty database called `jobdeck` that is not stored.
#[async_trait(?Send)]
pub trait Database {
    /// A new connection. It starts the database unless that is running. The database downloads
    /// extensions from below the URL `extensions` only. Without one, it has those that came with the
    /// program, and those of [`DatabaseStorage::download_extension`].
    async fn connect(
        &self,
        extensions: Option<&str>,
    ) -> Result<Rc<dyn DatabaseConnection>, DatabaseError>;
}

/// A connection with its own temporary objects and settings, closed on drop.
///
/// It works on one statement at a time, and only during a call: first [`start`](Self::start), then
/// [`poll`](Self::poll) until there is a schema, then [`fetch`](Self::fetch) until the end. A new
/// statement ends the one before. Calls take effect in the order in which they are made.
#[async_trait(?Send)]
pub trait DatabaseConnection: DatabaseStorage {
    /// Runs `sql` to its end in one step, and gives its last result as an Arrow IPC file.
    async fn run(&self, sql: &str) -> Result<Vec<u8>, DatabaseError>;
    /// Runs a statement that gives no rows, with `value` bound to its one `?`.
    async fn run_with(&self, sql: &str, value: Option<&str>) -> Result<(), DatabaseError>;
    /// Begins `sql` and polls it once.
    async fn start(&self, sql: &str) -> Result<Option<Vec<u8>>, DatabaseError>;
    /// Works for a moment. Once rows can be fetched, gives their schema as an IPC message.
    async fn poll(&self) -> Result<Option<Vec<u8>>, DatabaseError>;
    /// Works for a moment, or until there are more rows.
    async fn fetch(&self) -> Result<Fetched, DatabaseError>;
    /// Ends the statement, whatever its state. A fetch after this finds [`Fetched::End`].
    fn abandon(&self);
    /// Appends the rows of an Arrow IPC stream to `table`, cast by position to its columns' types.
    async fn insert(&self, table: &str, stream: Vec<u8>) -> Result<(), DatabaseError>;
    /// Whether the database has stopped, so that only a new connection can work.
    fn is_lost(&self) -> bool;
    /// Tells other programs that share the database what this connection alone has, such as its
    /// transaction, in place of what it told before.
    async fn hold(&self, _names: Vec<String>) {}
    /// Whether a connection that is still open holds this name.
    async fn is_held(&self, _name: &str) -> Result<bool, DatabaseError> {
        Ok(false)
    }
}

/// The files behind the database. What a call has written is durable once the call has ended.
#[async_trait(?Send)]
pub trait DatabaseStorage {
    /// Why the tables are only in memory, if they are.
    fn unsaved(&self) -> Option<String>;
    /// Runs `sql`, a `CHECKPOINT`, unless a statement or transaction is open anywhere.
    async fn checkpoint(&self, sql: &str) -> Result<Checkpoint, DatabaseError>;
    /// Runs `sql`, which commits, and makes it durable by a checkpoint and not by the log. Tells
    /// whether it ran: no other statement or transaction may be open. `checkpoints` has the SQL for
    /// each database's path. If there is no room, the database stops, with its files as they were.
    async fn commit_by_checkpoint(
        &self,
        sql: &str,
        checkpoints: &BTreeMap<String, String>,
    ) -> Result<bool, DatabaseError>;
    /// Makes the calls of all other connections wait, unless a statement or transaction is open
    /// anywhere, and tells whether it did. Closing the connection before `unlock` stops the database.
    async fn try_lock(&self) -> Result<bool, DatabaseError>;
    /// Releases the lock.
    fn unlock(&self);
    /// The paths of the stored databases, attached or not.
    async fn list_databases(&self) -> Result<Vec<String>, DatabaseError>;
    /// Lets SQL attach the stored database at `path`, or make it.
    async fn open_database(&self, path: &str) -> Result<(), DatabaseError>;
    /// Closes a database's files. It fails while they are in use.
    async fn close_database(&self, path: &str) -> Result<(), DatabaseError>;
    /// Puts the database [`COPY_PATH`] in the place of that at `path`, atomically. Both are closed.
    async fn replace_database(&self, path: &str) -> Result<(), DatabaseError>;
    /// Deletes a database that is closed.
    async fn remove_database(&self, path: &str) -> Result<(), DatabaseError>;
    /// A stored database's file and then its write-ahead log, as they are now.
    async fn database_files(&self, path: &str) -> Result<Vec<DatabaseFile>, DatabaseError>;
    /// Empties the write-ahead log of a database that is open.
    async fn clear_log(&self, path: &str) -> Result<(), DatabaseError>;
    /// From now on, this connection's writes fail before they take the last of the storage.
    async fn keep_headroom(&self) -> Result<(), DatabaseError>;
    /// Ends [`keep_headroom`](Self::keep_headroom), so that others can use that room.
    fn release_headroom(&self);
    /// Downloads an extension from DuckDB's repository, and keeps it for `LOAD` to find.
    async fn download_extension(&self, name: &str) -> Result<(), DatabaseError>;
    /// The other files that this connection has written since it last asked. They are not stored.
    async fn take_outputs(&self) -> Result<Vec<DatabaseFile>, DatabaseError>;
    /// Drops those files, and puts back any that they have replaced.
    fn discard_outputs(&self) {}
}

/// A stored database that is deleted whenever DuckDB starts.
pub const COPY_PATH: &str = "jobdeck.copy";

/// A file that DuckDB has written.
#[derive(Clone)]
pub struct DatabaseFile {
    /// What SQL calls it.
    pub path: String,
    /// The size in bytes.
    pub size: u64,
    /// Its bytes.
    pub content: Rc<dyn UserFile>,
}

/// What became of a checkpoint. In every case the files hold all committed changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkpoint {
    /// The changes have moved from the log into the database's file.
    Done,
    /// A statement or transaction is open.
    Busy,
    /// There was no room, which DuckDB does not know. The connection now holds the lock, and must
    /// detach the database, close it and attach it again.
    Full,
}

/// What a fetch brought.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fetched {
    /// An IPC message with a record batch. No dictionary comes with it.
    Batch(Vec<u8>),
    /// The next rows take more work.
    NotYet,
    /// There are no more rows.
    End,
}

/// Why a call to the database failed, in its own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DatabaseError {
    /// The statement failed.
    Sql(String),
    /// The database could not start, or has stopped. Its connections are gone.
    Stopped(String),
}
