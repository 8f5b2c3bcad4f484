//! Opening the stored databases, whatever their logs hold.
//!
//! A log's statements are bound again when it is replayed, and names are then looked up in the
//! default database. That fails for a file that DuckDB is started on, and for one that is attached
//! under another name. So each is attached under the default database's own name.

use super::{Attachment, MAIN, MAIN_PATH, Storage, checked};
use crate::{
    Error, Result,
    engine::local::{clock::create_clock_macros, problem::about_storage},
    model::Problem,
    port::Checkpoint,
    sql::{Dialect::DuckDb, quote_name},
};

const RECOVERING: &str = "jobdeck_recovering";
/// The most temporary macros of one log that get a stub.
const MAX_STUBS: usize = 100;

impl Storage {
    /// Attaches the main database and those that were attached to it, unless another browser tab has.
    /// Gives a warning for each of the latter that cannot be.
    pub(crate) async fn open(&self) -> Result<Vec<Problem>> {
        loop {
            if self.is_open().await? {
                return Ok(Vec::new());
            }
            if self.lock().await? {
                break;
            }
        }
        if let Err(error) = self.open_main().await {
            // If this fails too, DuckDB stops, and the first error is the one to tell.
            _ = self.leave_closed().await;
            return Err(cannot_open(error));
        }
        self.run(&format!("USE {MAIN}")).await?;
        let warnings = self.restore_attachments().await;
        self.unlock().await.map(|()| warnings)
    }

    /// DuckDB needs a default database to answer at all, so it gets an empty one. No job runs on that.
    async fn leave_closed(&self) -> Result<()> {
        self.detach(&Attachment::writable(MAIN, MAIN_PATH)).await?;
        self.run(&format!("ATTACH ':memory:' AS {MAIN}")).await?;
        self.unlock().await
    }

    async fn is_open(&self) -> Result<bool> {
        let query = format!("SELECT path FROM duckdb_databases() WHERE database_name = '{MAIN}'");
        Ok(self.rows(&query).await? == [[MAIN_PATH]])
    }

    pub(super) async fn open_main(&self) -> Result<()> {
        // Another browser tab may have had the lock first.
        if self.is_open().await? {
            return Ok(());
        }
        // A checkpoint that DuckDB starts by itself could meet a scan or a full storage.
        self.run("SET checkpoint_threshold = '1000 TB'; PRAGMA disable_checkpoint_on_shutdown")
            .await?;
        self.detach_name(MAIN).await?;
        for path in checked(self.connection.list_databases().await)? {
            if path != MAIN_PATH && self.has_log(&path).await? {
                // If it fails, attaching the database will tell why.
                _ = self.apply_log(&path).await;
            }
        }
        self.replay(MAIN_PATH).await
    }

    async fn has_log(&self, path: &str) -> Result<bool> {
        let files = checked(self.connection.database_files(path).await)?;
        Ok(files.get(1).is_some_and(|log| log.size > 0))
    }

    async fn apply_log(&self, path: &str) -> Result<()> {
        let checkpoint = async {
            self.replay(path).await?;
            checked(self.connection.checkpoint(&format!("CHECKPOINT {MAIN}")).await)
        };
        let outcome = checkpoint.await;
        self.detach(&Attachment::writable(MAIN, path)).await?;
        outcome.map(drop)
    }

    /// Attaches the file at `path` as the default database.
    pub(super) async fn replay(&self, path: &str) -> Result<()> {
        let database = Attachment::writable(MAIN, path);
        if let Err(error) = self.attach(&database).await {
            if !self.has_log(path).await? {
                return Err(error);
            }
            let recovered = self.checkpoint_with_stubs(path).await;
            self.detach_name(MAIN).await?;
            self.detach(&Attachment::writable(RECOVERING, path)).await?;
            recovered.map_err(|_| error)?;
            self.attach(&database).await?;
        }
        let name_is_taken = || Error::Invalid(format!("Another database is attached as {MAIN}."));
        let attached = self.find_attached(&database).await?.ok_or_else(name_is_taken)?;
        // DuckDB skips a log whose checkpoint was completed, and would skip what is added to it.
        if !attached.has_log {
            checked(self.connection.clear_log(path).await)?;
        }
        Ok(())
    }

    /// A table can name macros that only the session which made it had. An empty default database
    /// supplies them: those for the time as they were, and others so that they bind but never run.
    async fn checkpoint_with_stubs(&self, path: &str) -> Result<()> {
        let clock = create_clock_macros("");
        self.run(&format!("ATTACH ':memory:' AS {MAIN}; USE {MAIN}; {clock}")).await?;
        let mut stubs = 0;
        while let Err(error) = self.attach(&Attachment::writable(RECOVERING, path)).await {
            match missing_function(&error) {
                Some(name) if stubs < MAX_STUBS => self.run(&stub_macro(name)).await?,
                _ => return Err(error),
            }
            stubs += 1;
        }
        match checked(self.connection.checkpoint(&format!("CHECKPOINT {RECOVERING}")).await)? {
            Checkpoint::Done => Ok(()),
            Checkpoint::Busy | Checkpoint::Full => Err(Error::StorageFull),
        }
    }
}

fn cannot_open(error: Error) -> Error {
    about_storage(
        format!("Local’s stored tables cannot be opened: {error}"),
        "Nothing was deleted. Reload the page to try again, or download the database’s files \
         under Local’s storage.",
    )
}

fn missing_function(error: &Error) -> Option<&str> {
    let Error::Failed(problem) = error else { return None };
    let (_, rest) = problem.message.split_once("Scalar Function with name ")?;
    Some(rest.split_once(" does not exist")?.0)
}

/// A macro that takes up to nine arguments, and fails if its value is needed.
fn stub_macro(name: &str) -> String {
    let overload = |count: usize| {
        let parameters: Vec<_> = (0..count).map(|at| format!("p{at}")).collect();
        format!("({}) AS error('a temporary macro is gone')", parameters.join(", "))
    };
    let overloads: Vec<_> = (0..10).map(overload).collect();
    format!("CREATE MACRO {}{}", quote_name(name, DuckDb), overloads.join(", "))
}
