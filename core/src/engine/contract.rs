//! What every engine must say. Backoff, retry, deadline, cancel and resume are not its business.

use std::time::Duration;

use async_trait::async_trait;

use super::{Capabilities, Parts, PollSchedule};
use crate::{
    Result,
    model::{CostGuard, JobDetails, JobHandle, JobSpec, JobStatus, Problem},
    result::{Page, PageRequest, Paging},
};

/// One engine behind one connection. Each method makes one attempt and does not retry.
#[async_trait(?Send)]
pub trait Engine {
    /// How its jobs are to be treated. It is asked for once.
    fn config(&self) -> EngineConfig;

    /// Starts a job and answers without waiting for it. `id` is unique to the job and the same on
    /// each attempt. An engine with `own_job_ids` adopts a job that already has it.
    async fn submit(&self, id: &str, spec: &JobSpec) -> Result<JobUpdate>;

    /// The job's status. An engine that can, waits up to `long_poll` for the job to end.
    async fn poll(&self, handle: &JobHandle, long_poll: Duration) -> Result<JobUpdate>;

    /// Asks for a stop. Only a later poll tells whether it came in time.
    async fn cancel(&self, handle: &JobHandle) -> Result<()>;

    /// Rows of a job that succeeded. The page may be short. After a transient error it must be safe
    /// to ask again.
    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page>;

    /// A free call that shows whether the settings and the sign-in work.
    async fn check(&self) -> Result<()>;

    /// Everything that the engine tells of a job. It is also asked while rows are being streamed.
    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        let JobUpdate { handle, status, .. } = self.poll(handle, Duration::ZERO).await?;
        Ok(JobDetails { handle, status, ..JobDetails::default() })
    }

    /// Whom the server takes the present sign-in for, if a free call tells.
    async fn account(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Says that a job's rows are still wanted, and tells whether the server took note.
    async fn keep_alive(&self, _handle: &JobHandle) -> bool {
        false
    }

    /// Nobody will read more of this job's rows, so whatever still produces them can go.
    fn release(&self, _handle: &JobHandle) {}

    /// What else it can do.
    fn parts(&self) -> Parts<'_> {
        Parts::default()
    }
}

/// How an engine's jobs are to be treated.
#[derive(Clone, Debug)]
pub struct EngineConfig {
    /// What it can do.
    pub capabilities: Capabilities,
    /// How often a job is asked about.
    pub poll_schedule: PollSchedule,
    /// How a job's rows come.
    pub rows: RowDelivery,
    /// Present where queries are billed by the byte.
    pub cost_guard: Option<CostGuard>,
    /// The project that jobs run in, where the engine has projects.
    pub project: Option<String>,
    /// The address that calls go to.
    pub server: Option<String>,
}

impl EngineConfig {
    /// For an engine that has no server, project or price.
    pub fn new(capabilities: Capabilities, poll_schedule: PollSchedule, rows: RowDelivery) -> Self {
        Self { capabilities, poll_schedule, rows, cost_guard: None, project: None, server: None }
    }
}

/// How an engine hands out a job's rows, which also decides how long the job lives.
#[derive(Clone, Copy, Debug)]
pub enum RowDelivery {
    /// The job ends first. The server keeps it and its rows, so any client can take it up from its
    /// handle, and read any range of rows as often as it likes.
    ByRange(Paging),
    /// Rows come once, in order, and only to the client that submitted the job. The job counts as
    /// succeeded when they begin, but runs until the last is read, and can still fail.
    Stream {
        /// The most rows that the first page may have.
        first_rows: u64,
        /// The most rows that a later one may have.
        max_rows: u64,
        /// The engine stops a job whose rows nobody has read for this long.
        idle_timeout: Option<Duration>,
    },
}

/// An engine's answer about a job.
#[derive(Clone, Debug, Default)]
pub struct JobUpdate {
    /// The handle to ask with from now on.
    pub handle: JobHandle,
    /// How far the job has come.
    pub status: JobStatus,
    /// Rows that came with the news of success.
    pub first_page: Option<Page>,
    /// The state is one that healthy jobs pass through only briefly. If it lasts, this is why the
    /// job failed.
    pub stuck: Option<Problem>,
}
