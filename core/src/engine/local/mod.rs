//! The embedded DuckDB.
//!
//! It works only while it is asked to: `poll` drives a job until its rows begin, and each page
//! produces the next rows. Those come once, so nothing here can be resumed.

mod action;
mod admin;
mod alter;
mod append;
mod catalog;
mod clock;
mod execution;
mod extensions;
mod inserts;
mod instance;
mod load;
mod plan;
mod problem;
mod rows;
mod state;
mod statement;
mod storage;
mod stream;
mod write;

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};

use self::{execution::Execution, extensions::Source, instance::Instance};
use super::*;
use crate::{
    Error, Result,
    catalog::{Description, EntryPage, Field},
    connection::Auth,
    model::{JobDetails, JobHandle, JobSpec, JobStatus, SessionState, Transaction},
    port::Clock,
    result::{Page, PageRequest},
    sql::Dialect,
    sync::until,
};

pub(super) const DRIVER: Driver = Driver { info, open };

const REPOSITORY: &str = "extension_repository";

fn info() -> EngineInfo {
    EngineInfo {
        id: "local".into(),
        title: "DuckDB".into(),
        auth: vec![Auth::None],
        settings: vec![Setting {
            key: REPOSITORY.into(),
            label: "Extension repository".into(),
            hint: "Where DuckDB may download extensions from, or false.".into(),
            advanced: true,
            ..Setting::default()
        }],
    }
}

fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    let database = setup.platform.database.clone();
    let database = database.ok_or_else(|| setup.invalid("engine", "is not on this platform"))?;
    let extensions = match setup.connection.setting(REPOSITORY) {
        None => Source::SiteOrDuckDb,
        Some("false") => Source::SiteOnly,
        Some(url) => Source::Repository(setup.root(REPOSITORY, url)?),
    };
    Ok(Rc::new(Local {
        instance: Rc::new(Instance::new(database, setup.platform.clock.clone(), extensions)),
        clock: setup.platform.clock.clone(),
        jobs: RefCell::default(),
    }))
}

struct Local {
    instance: Rc<Instance>,
    clock: Rc<dyn Clock>,
    jobs: RefCell<HashMap<String, Job>>,
}

#[derive(Clone)]
struct Job {
    execution: Rc<Execution>,
    /// The work up to the first page. It is kept here because it outlasts each poll.
    work: Option<Shared<LocalBoxFuture<'static, Option<Page>>>>,
}

#[async_trait(?Send)]
impl SessionTracker for Local {
    async fn state_after(
        &self,
        spec: &JobSpec,
        handle: &JobHandle,
        _: &JobStatus,
    ) -> Result<SessionState> {
        Ok(self.job(handle)?.execution.state().unwrap_or_else(|| spec.state.clone()))
    }

    async fn end_session(&self, session: &str) {
        self.instance.end_session(session).await;
    }

    async fn is_lost(&self, transaction: &Transaction) -> Result<bool> {
        let session = self.instance.session(None).await?;
        // Without storage each browser tab has a DuckDB of its own, and knows nothing of the others'.
        if session.connection.unsaved().is_some() {
            return Ok(false);
        }
        let is_held = session.connection.is_held(&transaction.id).await;
        Ok(!is_held.map_err(|error| session.failure(error))?)
    }
}

impl TableLoader for Local {
    fn load(&self, id: &str, table: NewTable) -> JobUpdate {
        self.start(id, async move |job| job.load(&table).await)
    }
}

impl Local {
    /// Makes a job of `work`, which begins at the first poll.
    fn start(
        &self,
        id: &str,
        work: impl AsyncFnOnce(&Execution) -> Result<Page> + 'static,
    ) -> JobUpdate {
        let execution = Rc::new(Execution::new(self.instance.clone(), self.clock.clone()));
        let job = execution.clone();
        let work = async move { job.finish(work(&job).await) }.boxed_local().shared();
        let status = execution.status();
        self.jobs.borrow_mut().insert(id.into(), Job { execution, work: Some(work) });
        let handle = JobHandle { id: id.into(), ..JobHandle::default() };
        JobUpdate { handle, status, ..JobUpdate::default() }
    }

    fn job(&self, handle: &JobHandle) -> Result<Job> {
        let forgotten = "Local knows a job only in the browser tab that ran it, until a reload.";
        self.jobs.borrow().get(&handle.id).cloned().ok_or_else(|| Error::Invalid(forgotten.into()))
    }
}

#[async_trait(?Send)]
impl Engine for Local {
    fn config(&self) -> EngineConfig {
        EngineConfig {
            capabilities: Capabilities {
                session: SessionCapabilities {
                    time_zone: true,
                    properties: true,
                    ..SessionCapabilities::NONE
                },
                estimates_plans: true,
                analyzes_plans: true,
                has_free_columns: true,
                ..Capabilities::new(Dialect::DuckDb)
            },
            // A poll ends as soon as the job does, so this only paces the news of its start.
            poll_schedule: PollSchedule {
                shortest: Duration::from_millis(50),
                at_one_second: Duration::from_millis(200),
                longest: Duration::from_millis(500),
            },
            rows: RowDelivery::Stream {
                first_rows: stream::FIRST_ROWS,
                max_rows: 1 << 17,
                idle_timeout: None,
            },
            cost_guard: None,
            project: None,
            server: None,
        }
    }

    async fn submit(&self, id: &str, spec: &JobSpec) -> Result<JobUpdate> {
        let (job_id, spec) = (id.to_owned(), spec.clone());
        Ok(self.start(id, async move |job| job.execute(&job_id, &spec).await))
    }

    async fn poll(&self, handle: &JobHandle, long_poll: Duration) -> Result<JobUpdate> {
        let Job { execution, work } = self.job(handle)?;
        let first_page = match work {
            Some(work) => until(self.clock.sleep(long_poll), work).await.flatten(),
            None => None,
        };
        Ok(JobUpdate {
            handle: handle.clone(),
            status: execution.status(),
            first_page,
            stuck: None,
        })
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        self.job(handle).map(|job| job.execution.cancel())
    }

    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        self.job(handle)?.execution.page(request.offset, request.limit).await
    }

    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        let status = self.job(handle)?.execution.status();
        Ok(JobDetails { handle: handle.clone(), status, ..JobDetails::default() })
    }

    async fn check(&self) -> Result<()> {
        self.instance.started().await.map(drop)
    }

    fn release(&self, handle: &JobHandle) {
        if let Some(job) = self.jobs.borrow_mut().get_mut(&handle.id) {
            job.work = None;
            job.execution.cancel();
        }
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            session_tracker: Some(self),
            explainer: Some(self),
            table_loader: Some(self),
            catalog: Some(self),
            storage_admin: Some(self),
            ..Parts::default()
        }
    }
}

#[async_trait(?Send)]
impl CatalogReader for Local {
    async fn children(&self, path: &[String], _page: Option<&str>) -> Result<EntryPage> {
        self.list_children(path).await
    }

    async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.description(path).await
    }

    async fn fields(&self, path: &[String]) -> Result<Vec<Field>> {
        self.table_fields(path).await
    }

    fn home(&self) -> Vec<String> {
        vec!["main".into()]
    }

    async fn preview(&self, path: &[String], limit: u64) -> Result<Page> {
        self.first_rows(path, limit).await
    }
}
