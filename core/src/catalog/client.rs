//! Reading a connection's catalog. These are plain calls: no job runs, and nothing is billed.

use super::{Description, EntryPage};
use crate::{
    Result,
    job::{Client, Patience},
};

impl Client {
    /// A page of the children of the container at `path`. `page` is the `next` of the one before.
    pub async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        self.retry(Patience::Brief, async || self.engine.children(path, page).await).await
    }

    /// What the engine tells of the table, view or container at `path`.
    pub async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.retry(Patience::Brief, async || self.engine.describe_entry(path).await).await
    }
}
