//! The stored databases: opening them, checkpoints, and giving space back.
//!
//! A commit is durable once it is in the write-ahead log. A checkpoint is never needed for that, and
//! cannot be made while a scan or a transaction is open, or when the storage is full.

mod attachments;
mod checkpoint;
mod compaction;
mod copy;
mod recovery;
mod usage;

use std::rc::Rc;

use super::{problem::failure, rows::text_rows};
use crate::{
    Error, Result,
    model::Problem,
    port::{Clock, DatabaseConnection, DatabaseError},
    sql::{Dialect::DuckDb, quote_name, quote_text},
};

/// The name in SQL of the database that holds Local's tables, and the path of its file.
pub(super) const MAIN: &str = "jobdeck";
pub(super) const MAIN_PATH: &str = "jobdeck.duckdb";
/// An empty database to `USE` while the connection's own is detached.
const PARKING: &str = "jobdeck_parking";

/// Each follows a pause of 50 ms. The catalog's own queries are over by then.
const BUSY_RETRIES: u32 = 60;

/// One piece of work on the stored databases, on a connection of its own. Dropped while it holds the
/// lock, it stops DuckDB, which then starts from the files.
pub(super) struct Storage {
    connection: Rc<dyn DatabaseConnection>,
    clock: Rc<dyn Clock>,
}

/// A database file that is attached.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Attachment {
    pub name: String,
    pub path: String,
    pub read_only: bool,
}

/// An attached database and its sizes.
struct Attached {
    attachment: Attachment,
    has_log: bool,
    block_size: u64,
    used_bytes: u64,
    free_bytes: u64,
}

impl Storage {
    pub(super) fn new(connection: Rc<dyn DatabaseConnection>, clock: Rc<dyn Clock>) -> Self {
        Self { connection, clock }
    }

    pub(super) async fn run(&self, sql: &str) -> Result<()> {
        checked(self.connection.run(sql).await).map(drop)
    }

    async fn rows<const N: usize>(&self, query: &str) -> Result<Vec<[String; N]>> {
        text_rows(&*self.connection, query).await
    }

    /// The databases that are attached from a file of ours.
    async fn attached(&self) -> Result<Vec<Attached>> {
        let query =
            "SELECT database_name, path, readonly, wal_size, block_size, used_blocks, free_blocks
            FROM duckdb_databases() JOIN pragma_database_size() USING (database_name)
            WHERE type = 'duckdb' AND path IS NOT NULL ORDER BY database_oid";
        let described = |[name, path, read_only, log, block_size, used, free]: [String; 7]| {
            let [block_size, used, free] =
                [block_size, used, free].map(|count| count.parse::<u64>().unwrap_or(0));
            Attached {
                attachment: Attachment { name, path, read_only: read_only == "true" },
                has_log: log != "0 bytes",
                block_size,
                used_bytes: used * block_size,
                free_bytes: free * block_size,
            }
        };
        let all = self.rows(query).await?.into_iter().map(described);
        Ok(all.filter(|database| is_stored(&database.attachment.path)).collect())
    }

    async fn writable(&self) -> Result<Vec<Attached>> {
        let mut databases = self.attached().await?;
        databases.retain(|database| !database.attachment.read_only);
        Ok(databases)
    }

    async fn find_attached(&self, attachment: &Attachment) -> Result<Option<Attached>> {
        Ok(self.attached().await?.into_iter().find(|other| other.attachment == *attachment))
    }

    async fn attach(&self, Attachment { name, path, read_only }: &Attachment) -> Result<()> {
        checked(self.connection.open_database(path).await)?;
        let name = quote_name(name, DuckDb);
        let path = quote_text(path, DuckDb);
        self.run(&format!("ATTACH IF NOT EXISTS {path} AS {name} (READ_ONLY {read_only})")).await
    }

    /// Call this only with the lock.
    async fn detach(&self, Attachment { name, path, .. }: &Attachment) -> Result<()> {
        self.detach_name(name).await?;
        checked(self.connection.close_database(path).await)
    }

    async fn detach_name(&self, name: &str) -> Result<()> {
        let name = quote_name(name, DuckDb);
        self.run(&format!(
            "ATTACH IF NOT EXISTS ':memory:' AS {PARKING}; USE {PARKING};
            DETACH DATABASE IF EXISTS {name}"
        ))
        .await
    }

    /// Takes the lock, unless other queries stay open for some seconds.
    async fn lock(&self) -> Result<bool> {
        let try_lock = async || checked(self.connection.try_lock().await);
        self.retry_while_busy(try_lock, |is_locked| !is_locked).await
    }

    async fn unlock(&self) -> Result<()> {
        self.run(&format!("USE {MAIN}; DETACH DATABASE IF EXISTS {PARKING}")).await?;
        self.connection.unlock();
        Ok(())
    }

    pub(super) async fn retry_while_busy<T: Copy>(
        &self,
        attempt: impl AsyncFn() -> Result<T>,
        is_busy: impl Fn(T) -> bool,
    ) -> Result<T> {
        for _ in 0..BUSY_RETRIES {
            let outcome = attempt().await?;
            if !is_busy(outcome) {
                return Ok(outcome);
            }
            self.clock.sleep(std::time::Duration::from_millis(50)).await;
        }
        attempt().await
    }
}

impl Attachment {
    fn writable(name: &str, path: &str) -> Self {
        Self { name: name.into(), path: path.into(), read_only: false }
    }
}

/// Whether a path in `ATTACH` names a file in the browser's storage.
pub(super) fn is_stored(path: &str) -> bool {
    let others = [":memory:", "http://", "https://", "s3://"];
    !path.is_empty() && !others.iter().any(|prefix| path.starts_with(prefix))
}

/// The error of work that needs DuckDB to itself. `consequence` is a sentence.
pub(super) fn in_use(consequence: &str) -> Error {
    Error::Failed(Box::new(Problem {
        advice: Some(
            "In each editor tab, cancel or load the query, and commit or roll back. Then try again.".into(),
        ),
        ..Problem::new(format!(
            "Local is in use by a query, a transaction or a result that is not fully loaded. {consequence}"
        ))
    }))
}

fn checked<T>(reply: Result<T, DatabaseError>) -> Result<T> {
    reply.map_err(failure)
}
