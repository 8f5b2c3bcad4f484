//! Moving committed changes from the logs into the databases' files.

use std::collections::BTreeMap;

use super::{Attachment, MAIN, Storage, checked};
use crate::{
    Result,
    port::Checkpoint,
    sql::{Dialect::DuckDb, quote_name},
};

impl Storage {
    /// Checkpoints every database that has a log, where that can be done.
    pub(crate) async fn checkpoint(&self) -> Result<()> {
        let mut databases = self.writable().await?;
        databases.retain(|database| database.has_log);
        if databases.is_empty() {
            return Ok(());
        }
        checked(self.connection.keep_headroom().await)?;
        for database in databases {
            self.checkpoint_one(&database.attachment).await?;
        }
        self.connection.release_headroom();
        Ok(())
    }

    /// The SQL that checkpoints each database, by its path.
    pub(crate) async fn checkpoint_statements(&self) -> Result<BTreeMap<String, String>> {
        let databases = self.attachments().await?.into_iter();
        Ok(databases.map(|database| (database.path.clone(), statement(&database))).collect())
    }

    pub(super) async fn checkpoint_one(&self, database: &Attachment) -> Result<Checkpoint> {
        let outcome = checked(self.connection.checkpoint(&statement(database)).await)?;
        if outcome == Checkpoint::Full {
            self.detach(database).await?;
            if database.name == MAIN {
                self.replay(&database.path).await?
            } else {
                self.attach(database).await?
            }
            self.unlock().await?;
        }
        Ok(outcome)
    }
}

fn statement(database: &Attachment) -> String {
    format!("CHECKPOINT {}", quote_name(&database.name, DuckDb))
}
