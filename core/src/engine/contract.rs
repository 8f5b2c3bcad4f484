//! What an engine must say. Backoff, retry, deadline, cancel and resume are not its business.

use std::{rc::Rc, time::Duration};

use arrow_array::RecordBatch;
use async_trait::async_trait;

use super::{Capabilities, Steward, StorageAdmin};
use crate::{
    Error, Millis, Result,
    catalog::{Description, EntryPage},
    connection::Secret,
    job::{
        Accuracy, CostGuard, JobDetails, JobHandle, JobSpec, JobStatus, Pace, Position, Problem,
        ServerJobs,
    },
    result::Column,
};

/// One engine behind one connection. Each method makes one attempt and does not retry.
#[async_trait(?Send)]
pub(crate) trait Engine {
    fn traits(&self) -> Traits;

    /// Waits out whatever would hold up a submit, such as a `Retry-After` or a request budget.
    async fn wait_for_turn(&self) {}

    /// Whether the server has told us to wait, so that a call made now would not leave at once.
    fn is_throttled(&self) -> bool {
        false
    }

    /// Starts a job and answers without waiting for it. `id` is unique to the job and the same on
    /// each attempt. An engine with `own_job_ids` adopts a job that already has it.
    async fn submit(&self, id: &str, spec: &JobSpec) -> Result<Update>;

    /// The job's status. An engine that can long-poll waits up to `hold` for the job to end.
    async fn poll(&self, handle: &JobHandle, hold: Duration) -> Result<Update>;

    /// Asks for a stop. Only a later poll tells whether it came in time.
    async fn cancel(&self, handle: &JobHandle) -> Result<()>;

    /// Rows of a job that succeeded. The page may be short. After a passing error it must be safe to
    /// ask again.
    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page>;

    /// Everything that the engine tells of a job. One that is not resumable answers from memory.
    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails>;

    /// A free call that shows whether the settings and the sign-in work.
    async fn check(&self) -> Result<()>;

    /// Gets ready for a first job, where that takes time.
    async fn warm_up(&self) {}

    /// A page of the children of the container at `path`, which is empty for the root.
    async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage>;

    /// The container in which names are looked up when a job has no context.
    fn home(&self) -> Vec<String> {
        Vec::new()
    }

    /// What there is to tell of the table, view or container at `path`.
    async fn describe_entry(&self, path: &[String]) -> Result<Description>;

    /// Up to `limit` rows of a table, without a job, with the count of all its rows if it is known.
    async fn preview(&self, _path: &[String], _limit: u64) -> Result<Page> {
        Err(unsupported("preview a table without a query"))
    }

    /// What changes the catalog, where there is more to that than SQL.
    fn steward(&self) -> Option<&dyn Steward> {
        None
    }

    /// What manages the tables that it keeps in the browser, if it keeps any.
    fn storage(&self) -> Option<&dyn StorageAdmin> {
        None
    }

    /// Sends the next part of `spec.upload` and tells how many bytes have arrived, or gives `None`
    /// once only the part is left that `submit` sends.
    async fn upload_part(&self, _id: &str, _spec: &JobSpec) -> Result<Option<u64>> {
        Err(unsupported("take a file"))
    }

    /// Tells an engine that can keep other jobs' results as tables where to get them.
    fn keep_results_from(&self, _source: Rc<dyn crate::import::ResultSource>) {}

    /// Whether the spec's settings make it write, whatever its SQL does.
    fn settings_write(&self, _spec: &JobSpec) -> bool {
        false
    }

    /// Nobody will read more of this job's rows, so whatever still produces them can go.
    fn release(&self, _handle: &JobHandle) {}

    /// Looks for a job by an id as users or `submit` give it. `since` bounds the search.
    async fn find(&self, _id: &str, _since: Option<Millis>) -> Result<Option<JobDetails>> {
        Err(unsupported("open a job by its id"))
    }

    /// Looks for the job of a `submit` that got no reply, on an engine without `own_job_ids`.
    /// `None` does not mean that it never ran.
    async fn find_unconfirmed(&self, _id: &str, _spec: &JobSpec) -> Result<Option<JobDetails>> {
        Ok(None)
    }

    /// The jobs that it ran for a script that has ended.
    async fn statements(&self, _script: &JobHandle) -> Result<Statements> {
        Err(unsupported("run a script as one job"))
    }

    /// The bytes that a query would process, and how sure that is.
    async fn estimate(&self, _spec: &JobSpec) -> Result<(u64, Accuracy)> {
        Err(unsupported("estimate a query"))
    }

    async fn list(&self, _all_users: bool, _page: Option<&str>) -> Result<ServerJobs> {
        Err(unsupported("list its jobs"))
    }

    /// Exchanges a password for an `Authorization` header's scheme and token.
    async fn log_in(&self, _user: &str, _password: &Secret) -> Result<(&'static str, Secret)> {
        Err(unsupported("sign in with a password"))
    }
}

pub(super) fn unsupported(what: &str) -> Error {
    Error::Invalid(format!("This connection cannot {what}."))
}

/// How the lifecycle should treat an engine.
#[derive(Clone, Debug)]
pub(crate) struct Traits {
    pub capabilities: Capabilities,
    pub pace: Pace,
    pub paging: Paging,
    pub cost_guard: Option<CostGuard>,
    pub project: Option<String>,
    /// The address that calls go to.
    pub server: Option<String>,
}

/// How rows are best fetched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Paging {
    /// The first page is small, so that it paints at once.
    pub first_rows: u64,
    /// The most rows that one request may ask for.
    pub max_rows: u64,
    /// How many requests may be in flight.
    pub parallel: usize,
    /// The engine stops a job whose rows nobody has read for this long.
    pub abandoned_after: Option<Duration>,
}

/// An engine's answer about a job.
#[derive(Clone, Debug, Default)]
pub(crate) struct Update {
    /// The handle to ask with from now on.
    pub handle: JobHandle,
    /// On an engine that is not resumable, success means that rows have begun to come.
    pub status: JobStatus,
    /// Rows that came with the news of success.
    pub first_page: Option<Page>,
    /// The state is one that healthy jobs pass through only briefly. If it lasts, this is why the
    /// job failed.
    pub stuck: Option<Problem>,
}

impl Page {
    /// The only page of a statement that gives no table.
    pub(crate) fn no_table() -> Self {
        let rows = RecordBatch::new_empty(arrow_schema::Schema::empty().into());
        Self { columns: Rc::new([]), rows, total_rows: Some(0), wire_bytes: 0, cap: None }
    }
}

pub(crate) struct Statements {
    /// In the order in which they ran, each with its place in the script.
    pub jobs: Vec<(JobDetails, Option<Position>)>,
    /// What to say of the script as a whole, such as which jobs are left out.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PageRequest<'a> {
    pub offset: u64,
    pub limit: u64,
    /// Known after the first page.
    pub columns: Option<&'a Rc<[Column]>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Page {
    /// Empty if the statement returns no table.
    pub columns: Rc<[Column]>,
    /// In the Arrow types that each column's kind allows.
    pub rows: RecordBatch,
    /// The count of the whole result. If the first page does not give it, pages are asked for one
    /// after the other and the last one does.
    pub total_rows: Option<u64>,
    /// The size of the reply, from which later requests are sized.
    pub wire_bytes: usize,
    /// Says that the engine cut, or may have cut, the result short.
    pub cap: Option<String>,
}

/// An attempt to start a job that could not have reached the engine's queue.
pub(crate) fn surely_not_started(error: &Error) -> bool {
    match error {
        Error::Refused(refusal) => refusal.status < 500 && !matches!(refusal.status, 408 | 409),
        Error::HtmlReply { status, .. } => matches!(status, 400..=407 | 409..=499 | 501),
        Error::Invalid(_) | Error::SignInNeeded | Error::Failed(_) | Error::Stopped(_) => true,
        _ => false,
    }
}
