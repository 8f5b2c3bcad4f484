//! The embedded DuckDB.
//!
//! It works only while it is asked to: `poll` drives a job until its rows begin, and each page
//! produces the next rows. Those come once, so nothing here can be resumed.

mod action;
mod admin;
mod alter;
mod catalog;
mod clock;
mod convert;
mod declared;
mod execution;
mod foreign;
mod instance;
mod load;
mod parameters;
mod problem;
mod rows;
mod spelling;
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

pub(crate) use self::foreign::to_known_types;
use self::{execution::Execution, instance::Instance, load::Supplies};
use super::*;
use crate::{
    Error, Result,
    catalog::{Description, EntryPage},
    connection::Auth,
    job::{JobDetails, JobHandle, JobSpec, Pace},
    port::Clock,
    race::until,
};

const REPOSITORY: &str = "extension_repository";

pub(super) fn info() -> EngineInfo {
    EngineInfo {
        id: "local".into(),
        title: "DuckDB".into(),
        auth: vec![Auth::None],
        settings: vec![Setting {
            key: REPOSITORY.into(),
            label: "Extension repository".into(),
            hint: "Where DuckDB may download extensions from.".into(),
            advanced: true,
            ..Setting::default()
        }],
    }
}

pub(super) fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    let database = setup.platform.database.clone();
    let database = database.ok_or_else(|| setup.invalid("engine", "is not on this platform"))?;
    let repository = setup.connection.setting(REPOSITORY).map(|url| setup.root(REPOSITORY, url));
    Ok(Rc::new(Local {
        instance: Rc::new(Instance::new(
            database,
            setup.platform.clock.clone(),
            repository.transpose()?,
        )),
        clock: setup.platform.clock.clone(),
        supplies: RefCell::new(Supplies { platform: setup.platform.clone(), results: None }),
        jobs: RefCell::default(),
    }))
}

struct Local {
    instance: Rc<Instance>,
    clock: Rc<dyn Clock>,
    supplies: RefCell<Supplies>,
    jobs: RefCell<HashMap<String, Job>>,
}

#[derive(Clone)]
struct Job {
    execution: Rc<Execution>,
    /// The work up to the first page. It is kept here because it outlasts each poll.
    work: Option<Shared<LocalBoxFuture<'static, Option<Page>>>>,
}

impl Local {
    fn job(&self, handle: &JobHandle) -> Result<Job> {
        let forgotten = "Local knows a job only in the browser tab that ran it, until a reload.";
        self.jobs.borrow().get(&handle.id).cloned().ok_or_else(|| Error::Invalid(forgotten.into()))
    }
}

#[async_trait(?Send)]
impl Engine for Local {
    fn traits(&self) -> Traits {
        Traits {
            capabilities: Capabilities {
                binds_parameters: true,
                dialect: Dialect::DuckDb,
                ..Capabilities::default()
            },
            // A poll ends as soon as the job does, so this only paces the news of its start.
            pace: Pace {
                shortest: Duration::from_millis(50),
                at_one_second: Duration::from_millis(200),
                longest: Duration::from_millis(500),
            },
            paging: Paging {
                first_rows: stream::FIRST_ROWS,
                max_rows: 1 << 17,
                parallel: 1,
                abandoned_after: None,
            },
            cost_guard: None,
            project: None,
            server: None,
        }
    }

    async fn submit(&self, id: &str, spec: &JobSpec) -> Result<Update> {
        let execution = Rc::new(Execution::new(self.instance.clone(), self.clock.clone()));
        let work = execution
            .clone()
            .run(spec.clone(), self.supplies.borrow().clone())
            .boxed_local()
            .shared();
        let status = execution.status();
        self.jobs.borrow_mut().insert(id.into(), Job { execution, work: Some(work) });
        let handle = JobHandle { id: id.into(), ..JobHandle::default() };
        Ok(Update { handle, status, ..Update::default() })
    }

    async fn poll(&self, handle: &JobHandle, hold: Duration) -> Result<Update> {
        let Job { execution, work } = self.job(handle)?;
        let first_page = match work {
            Some(work) => until(self.clock.sleep(hold), work).await.flatten(),
            None => None,
        };
        Ok(Update { handle: handle.clone(), status: execution.status(), first_page, stuck: None })
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        self.job(handle).map(|job| job.execution.cancel())
    }

    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        self.job(handle)?.execution.page(request.offset, request.limit).await
    }

    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        let execution = self.job(handle)?.execution;
        let (status, plan) = (execution.status(), execution.plan());
        Ok(JobDetails { handle: handle.clone(), status, plan, ..JobDetails::default() })
    }

    async fn check(&self) -> Result<()> {
        self.instance.started().await.map(drop)
    }

    fn home(&self) -> Vec<String> {
        vec!["main".into()]
    }

    async fn children(&self, path: &[String], _page: Option<&str>) -> Result<EntryPage> {
        self.list_children(path).await
    }

    async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.description(path).await
    }

    async fn preview(&self, path: &[String], limit: u64) -> Result<Page> {
        self.first_rows(path, limit).await
    }

    fn storage(&self) -> Option<&dyn StorageAdmin> {
        Some(self)
    }

    fn keep_results_from(&self, source: Rc<dyn crate::import::ResultSource>) {
        self.supplies.borrow_mut().results = Some(source);
    }

    async fn warm_up(&self) {
        // If it fails, the first job tries again and tells why.
        _ = self.check().await;
    }

    fn release(&self, handle: &JobHandle) {
        if let Some(job) = self.jobs.borrow_mut().get_mut(&handle.id) {
            job.work = None;
            job.execution.cancel();
        }
    }
}
