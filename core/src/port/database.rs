//! The embedded database: SQL goes in, and Arrow IPC bytes come out.

use std::rc::Rc;

use async_trait::async_trait;

/// An embedded DuckDB with lossless Arrow conversion. It has the sample file `birdstrikes.csv`.
#[async_trait(?Send)]
pub trait Database {
    /// A new connection. It starts the database unless that is running. The database downloads
    /// extensions from below the URL `extensions` only.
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
pub trait DatabaseConnection {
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
    /// Moves committed changes from the log into the database's file, unless a statement or
    /// transaction is open anywhere. Either way they outlive the program.
    async fn checkpoint(&self) -> Result<(), DatabaseError>;
    /// Whether the database has stopped, so that only a new connection can work.
    fn is_lost(&self) -> bool;
    /// Why the tables are only in memory, if they are.
    fn unsaved(&self) -> Option<String>;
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
