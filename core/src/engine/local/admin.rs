//! Local's storage, for the user to see and manage.

use async_trait::async_trait;

use super::{Local, storage::MAIN_PATH};
use crate::{
    Result, catalog::StorageUsage, engine::StorageAdmin, model::JobHandle, port::DatabaseFile,
};

#[async_trait(?Send)]
impl StorageAdmin for Local {
    async fn warm_up(&self) {
        _ = self.instance.started().await;
    }

    async fn usage(&self) -> Result<StorageUsage> {
        let problem = match self.instance.session(None).await {
            Ok(session) => session.storage_warning(),
            Err(error) => Some(error.into()),
        };
        let storage = self.instance.storage().await?;
        if problem.is_none() {
            // Only then are the blocks of what was dropped counted as free.
            storage.checkpoint().await?;
        }
        Ok(StorageUsage { databases: storage.databases().await?, problem })
    }

    async fn database_files(&self, path: &str) -> Result<Vec<DatabaseFile>> {
        self.instance.storage().await?.files(path).await
    }

    async fn delete_database(&self, path: &str) -> Result<()> {
        self.instance.storage().await?.delete(path).await?;
        if path == MAIN_PATH {
            self.instance.forget();
        }
        Ok(())
    }

    async fn has_time_zones(&self) -> Result<bool> {
        Ok(self.instance.started().await?.has_icu)
    }

    async fn download_extension(&self, name: &str) -> Result<()> {
        self.instance.download_extension(name).await
    }

    fn job_files(&self, handle: &JobHandle) -> Vec<DatabaseFile> {
        self.job(handle).map(|job| job.execution.outputs()).unwrap_or_default()
    }
}
