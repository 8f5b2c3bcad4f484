//! The databases that the user has attached, which stay so from one start to the next.

use super::{Attachment, MAIN, Storage, checked};
use crate::{
    Result,
    json::to_json,
    model::Problem,
    sql::{Dialect::DuckDb, quote_text},
};

/// A macro in the main database, whose value is the list as JSON.
const LIST: &str = "jobdeck_attachments";

impl Storage {
    /// Attaches what was attached before, and gives a warning for each that cannot be.
    pub(super) async fn restore_attachments(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for database in self.stored_attachments().await {
            if let Err(error) = self.attach(&database).await {
                let path = database.path;
                warnings.push(Problem::new(format!(
                    "The database {path} cannot be attached. Its files are under Local’s storage. \
                     The cause: {error}"
                )));
            }
        }
        warnings
    }

    /// Stores which databases are attached, and lets go of the files of all others.
    pub(crate) async fn remember_attachments(&self) -> Result<()> {
        let mut attached = self.attachments().await?;
        for path in checked(self.connection.list_databases().await)? {
            if attached.iter().all(|database| database.path != path) {
                // A scan or a transaction may still be using it.
                _ = self.connection.close_database(&path).await;
            }
        }
        attached.retain(|database| database.name != MAIN);
        if attached == self.stored_attachments().await {
            return Ok(());
        }
        let list = quote_text(&to_json(&attached), DuckDb);
        self.run(&format!("CREATE OR REPLACE MACRO {LIST}() AS {list}")).await
    }

    pub(crate) async fn attachments(&self) -> Result<Vec<Attachment>> {
        Ok(self.attached().await?.into_iter().map(|database| database.attachment).collect())
    }

    async fn stored_attachments(&self) -> Vec<Attachment> {
        // There is no such macro until something has been attached.
        let list = self.rows(&format!("SELECT {LIST}()")).await.unwrap_or_default().pop();
        list.and_then(|[list]| serde_json::from_str(&list).ok()).unwrap_or_default()
    }
}
