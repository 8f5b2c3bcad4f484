//! The REST methods that we call, each once.

use std::{ops::Range, time::Duration};

use http::Method;
use serde_json::{Value, json};

use super::{status, wire::*};
use crate::{
    Millis, Result,
    data::decode::parse,
    engine::{
        Setup,
        transport::{Transport, escaped, page_token, unless_missing},
    },
    model::JobHandle,
};

/// How far back a job is searched for whose location is not known: pages of 1,000 jobs.
const SEARCH_PAGES: usize = 5;
/// Our clock may be ahead of Google's.
const CLOCK_SKEW: Millis = 24 * 3_600_000;

pub(super) struct Api {
    pub transport: Transport,
    pub project: String,
    pub location: Option<String>,
}

impl Api {
    pub(super) fn new(setup: &Setup) -> Result<Self> {
        Ok(Self {
            transport: Transport::new(
                setup,
                Some("https://bigquery.googleapis.com"),
                status::explain,
            )?,
            project: setup.connection.setting("project").unwrap_or_default().into(),
            location: setup.connection.setting("location").map(String::from),
        })
    }

    pub(super) async fn insert(
        &self,
        id: Option<&str>,
        location: Option<&str>,
        configuration: Object,
    ) -> Result<Job> {
        let job = self.new_job(id, location, configuration);
        parse(&self.transport.post(&self.path(None, "jobs"), &job).await?)
    }

    /// Without a `location`, the job runs in the connection's.
    pub(super) fn new_job(
        &self,
        id: Option<&str>,
        location: Option<&str>,
        configuration: Object,
    ) -> Value {
        let reference = JobReference {
            project_id: Some(self.project.clone()),
            location: location.map(String::from).or(self.location.clone()),
            job_id: id.map(String::from),
            other: Object::new(),
        };
        json!({"jobReference": reference, "configuration": configuration})
    }

    pub(super) async fn job(&self, handle: &JobHandle) -> Result<Job> {
        parse(&self.transport.get(&self.job_path(handle, "jobs", "")).await?)
    }

    pub(super) async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        self.transport
            .call(Method::POST, &self.job_path(handle, "jobs", "/cancel"))
            .send()
            .await
            .map(drop)
    }

    /// getQueryResults, which waits up to `long_poll` for the job to end.
    pub(super) async fn results(
        &self,
        handle: &JobHandle,
        rows: Range<u64>,
        long_poll: Duration,
        iso_timestamps: bool,
    ) -> Result<Vec<u8>> {
        let format = exact_timestamps(iso_timestamps);
        let path = format!(
            "{}&startIndex={}&maxResults={}&timeoutMs={}&formatOptions.{format}",
            self.job_path(handle, "queries", ""),
            rows.start,
            rows.end - rows.start,
            long_poll.as_millis(),
        );
        self.transport.get(&path).await
    }

    pub(super) async fn list(
        &self,
        project: Option<&str>,
        query: &str,
        page: Option<&str>,
    ) -> Result<JobList> {
        let page = page_token(page);
        parse(&self.transport.get(&format!("{}&{query}{page}", self.path(project, "jobs"))).await?)
    }

    /// The job named `id`, `location.id` or `project:location.id`.
    pub(super) async fn find(&self, name: &str, since: Option<Millis>) -> Result<Option<Job>> {
        let (project, rest) =
            name.rsplit_once(':').map_or((None, name), |(p, rest)| (Some(p.into()), rest));
        let (location, id) =
            rest.split_once('.').map_or((None, rest), |(l, id)| (Some(l.into()), id));
        let is_located = location.is_some();
        let handle = JobHandle {
            id: id.into(),
            project,
            location: location.or(self.location.clone()),
            ..JobHandle::default()
        };
        let job = unless_missing(self.job(&handle).await)?;
        if job.is_some() || is_located {
            return Ok(job);
        }

        // Outside the US and EU a job is found only with its location, which the list gives.
        let since = since.map_or(0, |since| since.saturating_sub(CLOCK_SKEW).max(0));
        let query = format!("projection=minimal&maxResults=1000&minCreationTime={since}");
        let mut page = None;
        for _ in 0..SEARCH_PAGES {
            let list = self.list(handle.project.as_deref(), &query, page.as_deref()).await?;
            let mut handles = list.jobs.iter().flatten().filter_map(|job| job.handle().ok());
            if let Some(handle) = handles.find(|handle| handle.id == id) {
                return unless_missing(self.job(&handle).await);
            }
            page = list.next_page_token;
            if page.is_none() {
                break;
            }
        }
        Ok(None)
    }

    fn path(&self, project: Option<&str>, rest: &str) -> String {
        format!(
            "/bigquery/v2/projects/{}/{rest}?prettyPrint=false",
            escaped(project.unwrap_or(&self.project))
        )
    }

    fn job_path(&self, handle: &JobHandle, collection: &str, action: &str) -> String {
        let path = self.path(
            handle.project.as_deref(),
            &format!("{collection}/{}{action}", escaped(&handle.id)),
        );
        match &handle.location {
            Some(location) => format!("{path}&location={}", escaped(location)),
            None => path,
        }
    }
}

/// The format option for timestamps. The default, floating-point seconds, loses microseconds.
pub(super) fn exact_timestamps(iso: bool) -> &'static str {
    if iso { "timestampOutputFormat=ISO8601_STRING" } else { "useInt64Timestamp=true" }
}
