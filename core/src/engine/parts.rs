//! What an engine may do besides running jobs. As in [`Engine`](super::Engine), each method makes
//! one attempt.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::JobUpdate;
use crate::{
    Error, Result,
    catalog::{
        AccessList, Action, Answers, Description, EntryPage, Field, Form, Grant, Plan, StorageUsage,
    },
    connection::{Secret, SignOnRequest},
    data::RowSink,
    model::{
        Accuracy, ExplainMode, JobDetails, JobHandle, JobSpec, JobStatus, Position, QueryPlan,
        ReferenceKind, ServerJobs, SessionState, Transaction,
    },
    port::DatabaseFile,
    result::Page,
    time::Millis,
};

/// The optional parts of an engine. The default is none.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs, reason = "each field's trait explains it")]
pub struct Parts<'a> {
    pub throttle: Option<&'a dyn Throttle>,
    pub password_login: Option<&'a dyn PasswordLogin>,
    pub single_sign_on: Option<&'a dyn SingleSignOn>,
    pub session_tracker: Option<&'a dyn SessionTracker>,
    pub job_directory: Option<&'a dyn JobDirectory>,
    pub job_inspector: Option<&'a dyn JobInspector>,
    pub explainer: Option<&'a dyn Explainer>,
    pub uploader: Option<&'a dyn Uploader>,
    pub table_loader: Option<&'a dyn TableLoader>,
    pub catalog: Option<&'a dyn CatalogReader>,
    pub catalog_admin: Option<&'a dyn CatalogAdmin>,
    pub storage_admin: Option<&'a dyn StorageAdmin>,
}

pub(crate) fn unsupported(what: &str) -> Error {
    Error::Invalid(format!("This connection cannot {what}."))
}

/// Holds submits back, so that a job does not count as sent while it only waits.
#[async_trait(?Send)]
pub trait Throttle {
    /// Waits out whatever would hold up a submit, such as a `Retry-After` or a request budget.
    async fn wait_for_turn(&self);

    /// Whether the server has told us to wait, so that a call made now would not leave at once.
    fn is_throttled(&self) -> bool;
}

/// Signs in with a password.
#[async_trait(?Send)]
pub trait PasswordLogin {
    /// Exchanges a password for an `Authorization` header's scheme and token.
    async fn log_in(&self, user: &str, password: &Secret) -> Result<(&'static str, Secret)>;
}

/// Signs in on a web page that the server names.
#[async_trait(?Send)]
pub trait SingleSignOn {
    /// Asks the server for that page.
    async fn begin(&self) -> Result<SignOnRequest>;

    /// The bearer token, or `None` if the user has not signed in yet. The server holds the call.
    async fn token(&self, request: &SignOnRequest) -> Result<Option<Secret>>;
}

/// Tells what jobs do to the state of their session.
#[async_trait(?Send)]
pub trait SessionTracker {
    /// The state after the job of `spec`, which has ended or begun to stream in this `status`.
    async fn state_after(
        &self,
        spec: &JobSpec,
        handle: &JobHandle,
        status: &JobStatus,
    ) -> Result<SessionState>;

    /// No more jobs will name this [`session`](JobSpec::session), so what it holds can go.
    async fn end_session(&self, _session: &str) {}

    /// Whether a transaction is known to have gone with its session, though no job has ended it.
    async fn is_lost(&self, _transaction: &Transaction) -> Result<bool> {
        Ok(false)
    }

    /// For each kind of reference, a query whose second column names those of a versioned source.
    fn reference_queries(&self, _source: &str) -> Vec<(ReferenceKind, String)> {
        Vec::new()
    }
}

/// Finds jobs on the server, whoever submitted them.
#[async_trait(?Send)]
pub trait JobDirectory {
    /// Looks for a job by an id as users or `submit` give it. `since` bounds the search.
    async fn find(&self, _id: &str, _since: Option<Millis>) -> Result<Option<JobDetails>> {
        Err(unsupported("open a job by its id"))
    }

    /// A page of the server's own list of jobs.
    async fn list(&self, all_users: bool, page: Option<&str>) -> Result<ServerJobs>;

    /// Looks for the job of a `submit` that got no reply, on an engine without `own_job_ids`.
    /// `None` does not mean that it never ran.
    async fn find_unconfirmed(&self, _id: &str, _spec: &JobSpec) -> Result<Option<JobDetails>> {
        Ok(None)
    }

    /// The jobs that it ran for a script that has ended, on an engine that `runs_scripts`.
    async fn statements(&self, _script: &JobHandle) -> Result<ScriptJobs> {
        Err(unsupported("run a script as one job"))
    }
}

/// The jobs that an engine ran for a script.
pub struct ScriptJobs {
    /// In the order in which they ran, each with its place in the script.
    pub jobs: Vec<(JobDetails, Option<Position>)>,
    /// Whether those are all.
    pub is_complete: bool,
    /// What to say of the script as a whole, such as which jobs are left out.
    pub note: Option<String>,
}

/// Tells what a job would do, without running it.
#[async_trait(?Send)]
pub trait JobInspector {
    /// The bytes that a query would process, and how sure that is.
    async fn estimate(&self, spec: &JobSpec) -> Result<(u64, Accuracy)>;

    /// Refuses a job that is known to pass a cap which the server would not keep by itself.
    async fn check_cost(&self, _spec: &JobSpec) -> Result<()> {
        Ok(())
    }

    /// Whether the spec's settings make it write, whatever its SQL does.
    fn settings_write(&self, spec: &JobSpec) -> bool;
}

/// Asks for a statement's plan, and reads the answer.
pub trait Explainer {
    /// The job that has the plan of the single statement of `spec`, in a `mode` that the engine's
    /// capabilities offer.
    fn explain(&self, spec: JobSpec, mode: ExplainMode) -> Result<JobSpec>;

    /// The plan in the last row that an `EXPLAIN` gave. What it cannot read is still the plan's text.
    fn read_plan(&self, mut row: Vec<String>) -> QueryPlan {
        QueryPlan { text: row.pop(), ..QueryPlan::default() }
    }
}

/// Sends a job's file to the server.
#[async_trait(?Send)]
pub trait Uploader {
    /// Sends the next part of `spec.upload` and tells how many bytes have arrived, or gives `None`
    /// once only the part is left that `submit` sends.
    async fn upload_part(&self, id: &str, spec: &JobSpec) -> Result<Option<u64>>;
}

/// Makes tables from rows that the caller supplies.
pub trait TableLoader {
    /// Starts the job `id`, which is polled and canceled like any other. It is one transaction.
    fn load(&self, id: &str, table: NewTable) -> JobUpdate;
}

/// A table to make.
pub struct NewTable {
    /// Its name, in the default schema.
    pub name: String,
    /// What becomes of a table of that name. It stays as it is unless the load succeeds.
    pub if_exists: IfExists,
    /// Its rows.
    pub rows: Box<dyn RowProducer>,
}

/// What a load does if its table exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IfExists {
    /// It fails.
    #[default]
    Fail,
    /// The new table takes its place.
    Replace,
    /// The rows are added to it, with their columns matched by name. It must exist, and hold each
    /// value exactly.
    Append,
}

/// Supplies the rows of a [`NewTable`].
#[async_trait(?Send)]
pub trait RowProducer {
    /// Writes every row, and gives what the user should be told of them. A cancel drops the future.
    async fn write_to(&self, sink: &mut dyn RowSink) -> Result<Vec<String>>;
}

/// Reads a catalog, without a job or a bill.
#[async_trait(?Send)]
pub trait CatalogReader {
    /// A page of the children of the container at `path`, which is empty for the root.
    async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage>;

    /// What there is to tell of the table, view or container at `path`.
    async fn describe_entry(&self, path: &[String]) -> Result<Description>;

    /// The columns of the table or view at `path`, which may take less than its description.
    async fn fields(&self, path: &[String]) -> Result<Vec<Field>> {
        Ok(self.describe_entry(path).await?.fields)
    }

    /// The container in which names are looked up when a job has no context.
    fn home(&self) -> Vec<String> {
        Vec::new()
    }

    /// Up to `limit` rows of a table, with the count of all its rows if it is known.
    async fn preview(&self, _path: &[String], _limit: u64) -> Result<Page> {
        Err(unsupported("preview a table without a query"))
    }
}

/// Changes a catalog, where there is more to that than SQL. Each method takes the path of
/// the entry that the user started from.
#[async_trait(?Send)]
pub trait CatalogAdmin {
    /// What it offers to do.
    fn actions(&self) -> Vec<Action>;

    /// An action's form, filled in as far as the entry allows.
    async fn form(&self, action: &str, path: &[String], now: Millis) -> Result<Form>;

    /// Checks the answers, and works out what they would do.
    fn plan(&self, action: &str, path: &[String], answers: &Answers) -> Result<Plan>;

    /// Carries out an action whose plan has no job.
    async fn apply(&self, action: &str, _path: &[String], _answers: &Answers) -> Result<()> {
        Err(Action::unknown(action))
    }

    /// A container's access list.
    async fn access(&self, _path: &[String]) -> Result<AccessList> {
        Err(unsupported("show access lists"))
    }

    /// Replaces an access list, unless it has changed since `version`.
    async fn set_access(
        &self,
        _path: &[String],
        _version: &str,
        _grants: &[Grant],
    ) -> Result<AccessList> {
        Err(unsupported("change access lists"))
    }
}

/// Manages the tables that an engine keeps in the platform's own storage.
#[async_trait(?Send)]
pub trait StorageAdmin {
    /// Opens the stored tables ahead of the first job. If that fails, the job tries again.
    async fn warm_up(&self);

    /// What is stored. It answers also when the tables cannot be opened.
    async fn usage(&self) -> Result<StorageUsage>;

    /// The files of the stored database at `path`.
    async fn database_files(&self, path: &str) -> Result<Vec<DatabaseFile>>;

    /// Deletes the stored database at `path` for good.
    async fn delete_database(&self, path: &str) -> Result<()>;

    /// Whether SQL can calculate with time zones. Otherwise loads store instants without one, in UTC.
    async fn has_time_zones(&self) -> Result<bool>;

    /// Downloads the extension that a [`Problem::missing_extension`](crate::job::Problem) names,
    /// keeps it and loads it. Call it only once the user has agreed.
    async fn download_extension(&self, name: &str) -> Result<()>;

    /// The files that a job has written, while this program still has them.
    fn job_files(&self, handle: &JobHandle) -> Vec<DatabaseFile>;
}
