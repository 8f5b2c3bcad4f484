//! Finding the jobs that carry a mark: in Software's list of jobs, or by a query on Cloud.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    time::Duration,
};

use serde_json::json;

use super::{api::Api, mark, wire::FoundJobs};
use crate::{
    Error, Millis, Result,
    data::decode::parse,
    port::Clock,
    sql::{Dialect, quote_text},
};

/// The longest that a write waits for the search query.
const QUERY_TIMEOUT: Millis = 30_000;
const QUERY_POLL: Duration = Duration::from_millis(500);
/// After this many failures in a row, the job goes on without the search.
const MAX_ATTEMPTS: u32 = 3;

pub(super) struct Searches {
    clock: Rc<dyn Clock>,
    by_mark: RefCell<HashMap<String, Search>>,
    /// Cloud would not read its table of jobs that have ended.
    only_running: Cell<bool>,
}

#[derive(Clone, Default)]
struct Search {
    began: Millis,
    next_at: Millis,
    failures: u32,
    query: Option<Query>,
    found: Vec<String>,
}

/// A search that runs as a job on Cloud.
#[derive(Clone)]
struct Query {
    id: String,
    began: Millis,
    only_running: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    NotDue,
    Running,
    Done,
}

impl Searches {
    pub(super) fn new(clock: Rc<dyn Clock>) -> Self {
        Self { clock, by_mark: RefCell::default(), only_running: Cell::new(false) }
    }

    /// Takes the search for `mark` a step further, if it is due or `immediately` is set. Software is
    /// searched at growing intervals. Cloud is searched once, since that costs a job.
    pub(super) async fn advance(
        &self,
        api: &Api,
        mark: &str,
        immediately: bool,
    ) -> Result<Progress> {
        let now = self.clock.now();
        let known = self.by_mark.borrow().get(mark).cloned();
        let mut search = known.unwrap_or(Search { began: now, ..Search::default() });
        if now < search.next_at && (!immediately || api.project.is_some()) {
            return Ok(Progress::NotDue);
        }
        let progress = match self.step(api, mark, &mut search.query).await {
            Ok(None) => Progress::Running,
            Ok(Some(ids)) => {
                search.found.retain(|id| !ids.contains(id));
                search.found.extend(ids);
                Progress::Done
            }
            Err(Error::SignInNeeded) => return Err(Error::SignInNeeded),
            Err(error) if error.is_transient() && search.failures + 1 < MAX_ATTEMPTS => {
                search.failures += 1;
                Progress::Running
            }
            Err(_) => Progress::Done,
        };
        if progress == Progress::Done {
            search.failures = 0;
            search.next_at = match api.project {
                Some(_) => Millis::MAX,
                None => now + (3 * (now - search.began)).max(1000),
            };
        }
        self.by_mark.borrow_mut().insert(mark.into(), search);
        Ok(progress)
    }

    /// The ids of all jobs that were seen with `mark`.
    pub(super) fn found(&self, mark: &str) -> Vec<String> {
        self.by_mark.borrow().get(mark).map(|search| search.found.clone()).unwrap_or_default()
    }

    pub(super) fn forget(&self, mark: &str) {
        self.by_mark.borrow_mut().remove(mark);
    }

    /// One whole search.
    pub(super) async fn run(&self, api: &Api, mark: &str) -> Result<Vec<String>> {
        let mut query = None;
        loop {
            match self.step(api, mark, &mut query).await? {
                Some(ids) => return Ok(ids),
                None => self.clock.sleep(QUERY_POLL).await,
            }
        }
    }

    /// The ids, or `None` while Cloud's `query` for them runs.
    async fn step(
        &self,
        api: &Api,
        mark: &str,
        query: &mut Option<Query>,
    ) -> Result<Option<Vec<String>>> {
        let comment = mark::comment(mark);
        if api.project.is_none() {
            let jobs = api.rest_jobs().await?.into_iter();
            let marked = jobs
                .filter(|job| job.query_text.as_ref().is_some_and(|sql| sql.starts_with(&comment)));
            return Ok(Some(marked.filter_map(|job| job.id).collect()));
        }
        let Some(Query { id, began, only_running }) = query.clone() else {
            *query = Some(self.start_query(api, &comment).await?);
            return Ok(None);
        };
        match api.status(&id).await?.job_state.as_deref() {
            Some("COMPLETED") => {
                let found: FoundJobs = parse(&api.results(&id, 0, 100).await?)?;
                Ok(Some(found.rows.into_iter().flatten().filter_map(|job| job.id).collect()))
            }
            Some("FAILED") if !only_running => {
                self.only_running.set(true);
                *query = Some(self.start_query(api, &comment).await?);
                Ok(None)
            }
            Some("FAILED" | "CANCELED") => Ok(Some(Vec::new())),
            _ if self.clock.now() - began < QUERY_TIMEOUT => Ok(None),
            _ => {
                _ = api.cancel(&id).await;
                Ok(Some(Vec::new()))
            }
        }
    }

    async fn start_query(&self, api: &Api, comment: &str) -> Result<Query> {
        let pattern = quote_text(&format!("{comment}%"), Dialect::Dremio);
        let is_marked = format!("query_type = 'REST' AND \"query\" LIKE {pattern}");
        let mut sql = format!("SELECT job_id FROM sys.project.jobs WHERE {is_marked}");
        let only_running = self.only_running.get();
        if !only_running {
            sql += &format!(
                " UNION SELECT job_id FROM sys.project.jobs_recent WHERE {is_marked} \
                 AND submitted_ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR"
            );
        }
        api.wait_for_turn().await;
        let id = api.submit(&json!({"sql": sql})).await?;
        Ok(Query { id, began: self.clock.now(), only_running })
    }
}
