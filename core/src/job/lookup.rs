//! Asking about jobs without waiting for them.

use super::{Client, retry::RetryPolicy};
use crate::{
    Result,
    engine::{JobDirectory, ScriptJobs, unsupported},
    model::{JobDetails, JobHandle, JobSpec, ServerJobs},
    time::Millis,
};

/// Whether `id` has the shape of a job's. An empty one or `..` would address something else.
pub fn may_be_job_id(id: &str) -> bool {
    id.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-')
}

impl Client {
    /// Everything that the engine tells of a job.
    pub async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        self.retry(RetryPolicy::Brief, async || self.describe_once(handle).await).await
    }

    /// Like [`describe`](Self::describe), without retries.
    pub async fn describe_once(&self, handle: &JobHandle) -> Result<JobDetails> {
        self.engine.describe(handle).await
    }

    /// Looks for a job by the id that the engine shows for it.
    pub async fn find(&self, id: &str) -> Result<Option<JobDetails>> {
        self.find_since(id.trim(), None).await
    }

    async fn find_since(&self, id: &str, since: Option<Millis>) -> Result<Option<JobDetails>> {
        if !may_be_job_id(id) {
            return Ok(None);
        }
        let directory = self.job_directory("open a job by its id")?;
        self.retry(RetryPolicy::Brief, async || directory.find(id, since).await).await
    }

    /// Looks for the job of a [`submit_as`](Self::submit_as) that began at `since` and got no reply.
    /// `None` does not mean that it never ran: a job can stay invisible for some minutes, and an
    /// engine without `own_job_ids` may never show it.
    pub async fn find_unconfirmed(
        &self,
        id: &str,
        spec: &JobSpec,
        since: Millis,
    ) -> Result<Option<JobDetails>> {
        if self.capabilities().own_job_ids {
            return self.find_since(id, Some(since)).await;
        }
        let directory = self.job_directory("look for a job")?;
        self.retry(RetryPolicy::Brief, async || directory.find_unconfirmed(id, spec).await).await
    }

    /// The jobs that the engine ran for the statements of a script that has ended.
    pub async fn statements(&self, script: &JobHandle) -> Result<ScriptJobs> {
        let directory = self.job_directory("run a script as one job")?;
        self.retry(RetryPolicy::Brief, async || directory.statements(script).await).await
    }

    /// A page of the server's own list of jobs. `page` is the `next` of the one before.
    pub async fn list(&self, all_users: bool, page: Option<&str>) -> Result<ServerJobs> {
        let directory = self.job_directory("list its jobs")?;
        self.retry(RetryPolicy::Brief, async || directory.list(all_users, page).await).await
    }

    fn job_directory(&self, purpose: &str) -> Result<&dyn JobDirectory> {
        self.engine.parts().job_directory.ok_or_else(|| unsupported(purpose))
    }
}
