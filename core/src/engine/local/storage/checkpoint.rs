//! Moving committed changes from the logs into the databases' files.

use super::{Attachment, MAIN, Storage, checked};
use crate::{Result, engine::Dialect::DuckDb, port::Checkpoint, sql::quote_name};

impl Storage {
    /// Checkpoints every database that has a log, and tells whether all of them could be.
    pub(crate) async fn checkpoint(&self) -> Result<bool> {
        let mut databases = self.writable().await?;
        databases.retain(|database| database.has_log);
        if databases.is_empty() {
            return Ok(true);
        }
        checked(self.connection.keep_headroom().await)?;
        let mut is_done = true;
        for database in databases {
            is_done &= self.checkpoint_one(&database.attachment).await? == Checkpoint::Done;
        }
        self.connection.release_headroom();
        Ok(is_done)
    }

    pub(super) async fn checkpoint_one(&self, database: &Attachment) -> Result<Checkpoint> {
        let sql = format!("CHECKPOINT {}", quote_name(&database.name, DuckDb));
        let outcome = checked(self.connection.checkpoint(&sql).await)?;
        if outcome == Checkpoint::Full {
            self.detach(database).await?;
            match database.name == MAIN {
                true => self.replay(&database.path).await?,
                false => self.attach(database).await?,
            }
            self.unlock().await?;
        }
        Ok(outcome)
    }
}
