//! The part of the contract for an engine that keeps its tables in the browser.

use async_trait::async_trait;

use crate::{Result, catalog::StorageUsage, job::JobHandle, port::DatabaseFile};

#[async_trait(?Send)]
pub(crate) trait StorageAdmin {
    /// What is stored. It answers also when the tables cannot be opened.
    async fn usage(&self) -> Result<StorageUsage>;

    /// The files of the stored database at `path`.
    async fn database_files(&self, path: &str) -> Result<Vec<DatabaseFile>>;

    /// Deletes the stored database at `path` for good.
    async fn delete_database(&self, path: &str) -> Result<()>;

    /// The files that a job has written, while this program still has them.
    fn job_files(&self, handle: &JobHandle) -> Vec<DatabaseFile>;
}
