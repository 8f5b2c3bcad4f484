//! Dremio Software and Dremio Cloud, through their REST APIs.

mod admin;
mod api;
mod catalog;
mod duplicates;
mod mark;
mod plan;
mod rows;
mod schema;
mod search;
mod session;
mod status;
mod wire;

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream};

use self::{
    api::{Api, LIST_PAGE},
    search::Searches,
};
use super::{
    transport::{escaped, unless_missing},
    *,
};
use crate::{
    Error, Millis, Refusal, Result,
    catalog::{Description, EntryPage},
    connection::{Auth, Secret},
    model::*,
    port::Clock,
    result::{Page, PageRequest, Paging},
    sql::{self, Dialect, Effect},
};

pub(super) const DRIVER: Driver = Driver { info, open };

/// The server refuses a larger `limit`. A browser has six connections to it, and two more requests
/// wait their turn so that none of those is ever idle.
const PAGING: Paging = Paging { first_rows: 500, max_rows: 500, parallel: 8 };
/// About 90 polls in the first minute.
const POLL_SCHEDULE: PollSchedule = PollSchedule {
    shortest: Duration::from_millis(50),
    at_one_second: Duration::from_millis(175),
    longest: Duration::from_secs(5),
};

const STOPPING: &str = "CANCELLATION_REQUESTED";

fn info() -> EngineInfo {
    EngineInfo {
        id: "dremio".into(),
        title: "Dremio".into(),
        auth: vec![Auth::Password, Auth::Token, Auth::None],
        settings: vec![
            Setting::new(
                "url",
                "URL",
                "The server's root, such as /dremio behind a proxy. For Cloud, https://api.dremio.cloud if blank.",
            )
            .required_without("project"),
            Setting::new("project", "Cloud project id", "Only for Dremio Cloud."),
            Setting::new("user", "User name", "Offered when you sign in.")
                .only_with(Auth::Password),
        ],
    }
}

fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    let clock = setup.platform.clock.clone();
    Ok(Rc::new(Dremio { api: Api::new(&setup)?, searches: Searches::new(clock.clone()), clock }))
}

struct Dremio {
    api: Api,
    searches: Searches,
    clock: Rc<dyn Clock>,
}

#[async_trait(?Send)]
impl Engine for Dremio {
    fn config(&self) -> EngineConfig {
        EngineConfig {
            capabilities: Capabilities {
                finds_jobs: true,
                session: SessionCapabilities { references: true, ..SessionCapabilities::NONE },
                lists_jobs: self.api.project.is_none(),
                estimates_plans: true,
                has_free_columns: true,
                offers_samples: true,
                ..Capabilities::new(Dialect::Dremio)
            },
            poll_schedule: POLL_SCHEDULE,
            rows: RowDelivery::ByRange(PAGING),
            cost_guard: None,
            project: self.api.project.clone(),
            server: Some(self.api.transport.root.clone()),
        }
    }

    async fn submit(&self, id: &str, spec: &JobSpec) -> Result<JobUpdate> {
        session::check_lasting(&spec.sql)?;
        let mut handle = new_handle(id, spec);
        let sql = match &handle.mark {
            Some(mark) => mark::add(mark, &spec.sql),
            None => spec.sql.clone(),
        };
        let mut body = spec.settings_object()?;
        body.insert("sql".into(), sql.into());
        session::add_state(&mut body, &spec.state);
        handle.id = self.api.submit(&body).await?;
        Ok(JobUpdate { handle, ..JobUpdate::default() })
    }

    async fn poll(&self, handle: &JobHandle, _long_poll: Duration) -> Result<JobUpdate> {
        match &handle.mark {
            Some(mark) => self.poll_write(handle, mark).await,
            None => self.status(handle).await,
        }
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        let mut outcome = self.cancel_one(handle).await;
        for id in &handle.duplicates {
            let duplicate = JobHandle { id: id.clone(), ..handle.clone() };
            outcome = outcome.and(self.cancel_one(&duplicate).await);
        }
        outcome
    }

    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        self.api.page(handle, request).await
    }

    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        let status = self.api.status(&handle.id).await?;
        let related =
            status.acceleration.iter().flat_map(|a| a.reflection_relationships.iter().flatten());
        let mut reflections: Vec<_> =
            stream::iter(related).map(|r| self.reflection(r)).buffered(4).collect().await;
        reflections.sort_by_key(|reflection| reflection.role);
        let mut update = status.update(handle)?;
        if update.status.state.phase() == Phase::Failed || !handle.duplicates.is_empty() {
            update = self.combined_status(handle).await?;
        }
        Ok(JobDetails {
            handle: update.handle,
            status: update.status,
            reflections,
            raw: serde_json::to_string_pretty(&status).ok(),
            ..JobDetails::default()
        })
    }

    async fn check(&self) -> Result<()> {
        self.api.get::<wire::Named>("/catalog").await.map(drop)
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            throttle: Some(self),
            session_tracker: Some(self),
            password_login: Some(self),
            job_directory: Some(self),
            explainer: Some(self),
            catalog: Some(self),
            catalog_admin: Some(&self.api),
            ..Parts::default()
        }
    }
}

#[async_trait(?Send)]
impl Throttle for Dremio {
    async fn wait_for_turn(&self) {
        self.api.wait_for_turn().await;
    }

    fn is_throttled(&self) -> bool {
        self.api.transport.throttled_for().is_some()
    }
}

#[async_trait(?Send)]
impl PasswordLogin for Dremio {
    async fn log_in(&self, user: &str, password: &Secret) -> Result<(&'static str, Secret)> {
        Ok(("_dremio", self.api.log_in(user, password).await?))
    }
}

#[async_trait(?Send)]
impl JobDirectory for Dremio {
    async fn find(&self, id: &str, _since: Option<Millis>) -> Result<Option<JobDetails>> {
        // The status holds no SQL or user. Where the listing does not either, the job opens without.
        let wire::JobOrigin { query_text: sent, query_user, .. } = self.api.origin(id).await?;
        let unmarked = sent.as_deref().and_then(mark::strip);
        let sql = unmarked.or(sent.as_deref());
        // It gets no mark, since its duplicates are for whoever submitted it to cancel.
        let header_lines = if unmarked.is_some() { mark::HEADER_LINES } else { 0 };
        let handle = JobHandle { header_lines, ..handle(id.into(), sql) };
        let spec = sql.map(JobSpec::query);
        let Some(mut details) = unless_missing(self.describe(&handle).await)? else {
            return Ok(None);
        };
        details.status.stats.user = query_user;
        Ok(Some(JobDetails { spec, ..details }))
    }

    async fn list(&self, _all_users: bool, page: Option<&str>) -> Result<ServerJobs> {
        let offset = page.and_then(|page| page.parse::<u32>().ok()).map_or(0, u64::from);
        let listing = self.api.jobs(offset).await?;
        Ok(ServerJobs {
            jobs: listing.jobs.into_iter().flatten().filter_map(wire::ListedJob::listed).collect(),
            next: listing.next.map(|_| (offset + LIST_PAGE).to_string()),
        })
    }

    async fn find_unconfirmed(&self, id: &str, spec: &JobSpec) -> Result<Option<JobDetails>> {
        let handle = new_handle(id, spec);
        let Some(mark) = &handle.mark else { return Ok(None) };
        let mut duplicates = self.searches.run(&self.api, mark).await?;
        let Some(id) = duplicates.pop() else { return Ok(None) };
        self.describe(&JobHandle { id, duplicates, ..handle }).await.map(Some)
    }
}

#[async_trait(?Send)]
impl CatalogReader for Dremio {
    async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        self.api.children(path, page).await
    }

    async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.api.describe_entry(path).await
    }
}

impl Dremio {
    async fn cancel_one(&self, handle: &JobHandle) -> Result<()> {
        let refusal = match self.api.cancel(&handle.id).await {
            Err(Error::Refused(refusal)) if matches!(refusal.status, 400 | 404) => refusal,
            result => return result,
        };
        // That is how it says that the job has ended, and also that it cannot stop it yet.
        let Some(update) = unless_missing(self.status(handle).await)? else { return Ok(()) };
        let is_stopping = update.status.state.has_ended() || update.status.engine_state == STOPPING;
        is_stopping.then_some(()).ok_or(Error::Refused(Refusal { transient: true, ..refusal }))
    }

    /// A reflection by name, or by id where we may not read the name.
    async fn reflection(&self, related: &wire::Relationship) -> Reflection {
        let name = async |collection, id: &Option<String>| {
            let id = id.clone().unwrap_or_default();
            let found = self
                .api
                .get::<wire::Named>(&format!("/{collection}/{}", escaped(&id)))
                .await
                .unwrap_or_default();
            found.path.map(|path| path.join(".")).or(found.name).unwrap_or(id)
        };
        Reflection {
            name: name("reflection", &related.reflection_id).await,
            dataset: name("catalog", &related.dataset_id).await,
            role: related.role(),
        }
    }
}

/// The handle of a job that we submit as `id`, but for the id that Dremio gives it.
fn new_handle(id: &str, spec: &JobSpec) -> JobHandle {
    let handle = handle(String::new(), Some(&spec.sql));
    if handle.kind == JobKind::Query {
        return handle;
    }
    JobHandle { mark: Some(id.into()), header_lines: mark::HEADER_LINES, ..handle }
}

/// Only a job that surely just reads counts as a query.
fn handle(id: String, sql: Option<&str>) -> JobHandle {
    let effect = sql.map_or(Effect::MayWrite, |sql| sql::effect(sql, Dialect::Dremio));
    let kind = if effect == Effect::Reads { JobKind::Query } else { JobKind::Other };
    JobHandle { id, kind, writes: effect == Effect::ChangesRows, ..JobHandle::default() }
}
