//! Giving back the space of what was dropped.
//!
//! DuckDB reuses a file's free blocks, but shortens the file only by those at its end. The rest goes
//! by copying the database, and the copy takes its place only once it is shown to be the same.

use std::time::Duration;

use super::{Attached, Attachment, Storage, checked, copy::COPY, in_use};
use crate::{
    Error, Result,
    engine::local::problem::about_storage,
    port::{COPY_PATH, Checkpoint},
};

/// A new copy has a few free blocks itself.
pub(super) const MIN_BYTES_TO_FREE: u64 = 1 << 20;
/// A copy of this much takes some seconds. More is copied only when the user asks.
const MAX_AUTO_COMPACT_BYTES: u64 = 256 << 20;

/// About how long the catalog takes to list what an earlier statement has changed.
const CATALOG_QUERY: Duration = Duration::from_millis(300);

impl Storage {
    /// After a statement that may have freed space: gives it back where that is quick, and at least
    /// halves a file.
    pub(crate) async fn free_space(&self, waits: bool, cancel: &dyn Fn() -> bool) -> Result<()> {
        for database in self.writable().await? {
            if !database.has_log {
                continue;
            }
            let mut outcome = self.checkpoint_one(&database.attachment).await?;
            if waits && outcome == Checkpoint::Busy {
                self.clock.sleep(CATALOG_QUERY).await;
                outcome = self.checkpoint_one(&database.attachment).await?;
            }
            let Some(database) = self.find_attached(&database.attachment).await? else { continue };
            let is_worth_it = match outcome {
                Checkpoint::Done => {
                    database.free_bytes >= database.used_bytes.max(MIN_BYTES_TO_FREE)
                        && database.used_bytes <= MAX_AUTO_COMPACT_BYTES
                }
                Checkpoint::Busy => false,
                // What is left may fit where the checkpoint did not.
                Checkpoint::Full => true,
            };
            if is_worth_it {
                // The statement has succeeded either way. `VACUUM` reports why compaction fails.
                _ = self.compact(&database, cancel).await?;
            }
        }
        Ok(())
    }

    /// Gives back all the space that it can, or says why it cannot.
    pub(crate) async fn vacuum(&self, cancel: &dyn Fn() -> bool) -> Result<()> {
        for database in self.writable().await? {
            let outcome = self.checkpoint_with_retries(&database).await?;
            let Some(database) = self.find_attached(&database.attachment).await? else { continue };
            if outcome != Checkpoint::Done || database.free_bytes >= MIN_BYTES_TO_FREE {
                self.compact(&database, cancel).await??;
            }
        }
        Ok(())
    }

    async fn checkpoint_with_retries(&self, database: &Attached) -> Result<Checkpoint> {
        if !database.has_log {
            return Ok(Checkpoint::Done);
        }
        let checkpoint = async || self.checkpoint_one(&database.attachment).await;
        self.retry_while_busy(checkpoint, |outcome| outcome == Checkpoint::Busy).await
    }

    /// The inner error is why the database was left as it is. After the outer one, DuckDB stops.
    async fn compact(&self, database: &Attached, cancel: &dyn Fn() -> bool) -> Result<Result<()>> {
        if self.connection.unsaved().is_some() {
            return Ok(Ok(()));
        }
        if !self.lock().await? {
            return Ok(Err(in_use("No space can be freed now.")));
        }
        let copied = self.copy(database, cancel).await;
        self.detach(&Attachment::writable(COPY, COPY_PATH)).await?;
        if copied.is_ok() {
            self.detach(&database.attachment).await?;
            checked(self.connection.replace_database(&database.attachment.path).await)?;
            self.attach(&database.attachment).await?;
        }
        checked(self.connection.remove_database(COPY_PATH).await)?;
        self.unlock().await?;
        Ok(copied.map_err(not_copied))
    }
}

fn not_copied(error: Error) -> Error {
    if error == Error::Canceled {
        return error;
    }
    about_storage(
        format!("No space was freed, because the tables that remain could not be copied: {error}"),
        "Every table is as it was. New tables use the free space first.",
    )
}
