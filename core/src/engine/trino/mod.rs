//! Trino, through its client protocol. Rows come once, while the query runs.

mod catalog;
mod plan;
mod queries;
mod query;
mod schema;
mod session;
mod sign_in;
mod wire;

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use async_trait::async_trait;
use http::Method;

use self::query::Query;
use super::{
    transport::{Call, Transport, escaped, unless_missing},
    *,
};
use crate::{
    Error, Refusal, Result,
    catalog::{Description, EntryPage, Field},
    connection::{Auth, CLIENT_TAGS, SESSION_PROPERTIES},
    model::*,
    result::{Page, PageRequest},
    sql::{self, Dialect, Effect},
};

pub(super) const DRIVER: Driver = Driver { info, open };

fn info() -> EngineInfo {
    EngineInfo {
        id: "trino".into(),
        title: "Trino".into(),
        auth: vec![Auth::None, Auth::Password, Auth::OAuth2, Auth::Token],
        settings: vec![
            Setting::new("url", "URL", "The coordinator's root, such as /trino behind a proxy.")
                .required(),
            Setting::new(
                "user",
                "User name",
                "Whom queries run as. If blank, whoever signs in, or else jobdeck.",
            ),
            Setting::new(
                CLIENT_TAGS,
                "Client tags",
                "For resource groups, such as adhoc, finance.",
            )
            .advanced(),
            Setting::new(
                SESSION_PROPERTIES,
                "Session properties",
                "For every query that does not set its own, such as query_max_run_time=10m.",
            )
            .advanced(),
        ],
    }
}

fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    let anonymous = (setup.connection.auth == Auth::None).then_some("jobdeck");
    // With a password the name is only what the sign-in offers: another may be typed.
    let user = setup.connection.setting("user").filter(|_| setup.connection.auth != Auth::Password);
    if user.is_some_and(|name| !name.is_ascii()) {
        return Err(setup.invalid("user", "must be ASCII, because it is sent in a header"));
    }
    let client_tags = setup.list(CLIENT_TAGS)?;
    let is_tag = |tag: &String| tag.chars().all(|c| c == ' ' || c.is_ascii_graphic() && c != ',');
    if !client_tags.iter().all(is_tag) {
        return Err(setup.invalid(CLIENT_TAGS, "must be ASCII without commas, as a header is"));
    }
    Ok(Rc::new(Trino {
        client_tags,
        properties: setup.pairs(SESSION_PROPERTIES)?,
        transport: Transport::new(&setup, None, explain)?.refreshing(sign_in::refresh),
        user: user.or(anonymous).map(String::from),
        queries: RefCell::default(),
        unread: RefCell::default(),
    }))
}

struct Trino {
    transport: Transport,
    user: Option<String>,
    client_tags: Vec<String>,
    /// The session properties of a job that does not set its own.
    properties: Vec<(String, String)>,
    queries: RefCell<HashMap<String, Rc<RefCell<Query>>>>,
    /// The paths of queries that nobody will read on. They are canceled with the next submit.
    unread: RefCell<Vec<String>>,
}

#[async_trait(?Send)]
impl Engine for Trino {
    fn config(&self) -> EngineConfig {
        EngineConfig {
            capabilities: Capabilities {
                session: SessionCapabilities {
                    time_zone: true,
                    properties: true,
                    ..SessionCapabilities::NONE
                },
                lists_jobs: true,
                lists_all_users: true,
                estimates_plans: true,
                analyzes_plans: true,
                offers_samples: true,
                ..Capabilities::new(Dialect::Trino)
            },
            // Trino holds each poll itself, and a query only starts when it is polled.
            poll_schedule: PollSchedule::NONSTOP,
            rows: RowDelivery::Stream {
                first_rows: 1,
                max_rows: u32::MAX.into(),
                idle_timeout: Some(Duration::from_secs(300)),
            },
            cost_guard: None,
            project: None,
            server: Some(self.transport.root.clone()),
        }
    }

    async fn submit(&self, _id: &str, spec: &JobSpec) -> Result<JobUpdate> {
        if !spec.settings_object()?.is_empty() {
            return Err(Error::Invalid("Trino jobs take no settings. Use SET SESSION.".into()));
        }
        session::check_names(spec)?;
        let state = session::state_before(spec);
        let headers = session::headers(&state, &self.properties);
        let call = self.statement_as(session::authorization(&state), &spec.sql);
        let call = headers.iter().fold(call, |call, (name, value)| call.header(name, value));
        let query = Query::new(state, may_write(&spec.sql), &call.send().await?)?;
        let handle =
            JobHandle { id: query.latest.id.clone().unwrap_or_default(), ..JobHandle::default() };
        self.queries.borrow_mut().insert(handle.id.clone(), Rc::new(query.into()));
        self.update(&handle)
    }

    async fn poll(&self, handle: &JobHandle, _long_poll: Duration) -> Result<JobUpdate> {
        let query = self.query(handle)?;
        if !query.borrow().state().has_ended() {
            Query::advance(&query, &self.transport).await?;
        }
        self.update(handle)
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        let path = match self.query(handle) {
            Ok(query) => {
                let mut query = query.borrow_mut();
                query.canceled |= query.next.is_some();
                query.next.clone()
            }
            Err(_) => Some(format!("/v1/query/{}", escaped(&handle.id))),
        };
        let Some(path) = path else { return Ok(()) };
        unless_missing(self.call(Method::DELETE, &path).send().await).map(drop)
    }

    async fn page(&self, handle: &JobHandle, _request: PageRequest<'_>) -> Result<Page> {
        Query::next_page(&*self.query(handle)?, &self.transport).await
    }

    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        let query = self.query(handle)?;
        let query = query.borrow();
        let root_stage = query.latest.stats.as_ref().and_then(|stats| stats.root_stage.as_ref());
        Ok(JobDetails {
            handle: handle.clone(),
            status: query.status(),
            plan: root_stage.map(plan::of_stages).unwrap_or_default(),
            raw: serde_json::to_string_pretty(&query.latest).ok(),
            ..JobDetails::default()
        })
    }

    async fn check(&self) -> Result<()> {
        self.probe(self.statement("SELECT 1")).await?;
        self.cancel_unread().await;
        Ok(())
    }

    async fn keep_alive(&self, handle: &JobHandle) -> bool {
        let next = self.query(handle).ok().and_then(|query| query.borrow().next.clone());
        let Some(path) = next else { return false };
        self.call(Method::HEAD, &path).keeping_session().send().await.is_ok()
    }

    fn release(&self, handle: &JobHandle) {
        if let Ok(query) = self.query(handle) {
            let mut query = query.borrow_mut();
            query.page = None;
            query.canceled |= query.next.is_some();
            self.unread.borrow_mut().extend(query.next.take());
        }
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            throttle: Some(self),
            session_tracker: Some(self),
            password_login: Some(self),
            job_directory: Some(self),
            explainer: Some(self),
            single_sign_on: Some(self),
            catalog: Some(self),
            ..Parts::default()
        }
    }
}

#[async_trait(?Send)]
impl Throttle for Trino {
    async fn wait_for_turn(&self) {
        self.cancel_unread().await;
        self.transport.wait_out_throttle().await;
    }

    fn is_throttled(&self) -> bool {
        self.transport.throttled_for().is_some()
    }
}

#[async_trait(?Send)]
impl SessionTracker for Trino {
    async fn state_after(
        &self,
        spec: &JobSpec,
        handle: &JobHandle,
        status: &JobStatus,
    ) -> Result<SessionState> {
        let mut state = self.query(handle)?.borrow().session.clone();
        if status.state.phase() != Phase::Completed {
            state.apply_failure(&spec.sql, Dialect::Trino);
        }
        Ok(state)
    }
}

#[async_trait(?Send)]
impl CatalogReader for Trino {
    async fn children(&self, path: &[String], _page: Option<&str>) -> Result<EntryPage> {
        Ok(EntryPage { entries: self.entries(path).await?, ..EntryPage::default() })
    }

    async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.description(path).await
    }

    async fn fields(&self, path: &[String]) -> Result<Vec<Field>> {
        self.table_fields(path).await
    }
}

impl Trino {
    fn call(&self, method: Method, path: &str) -> Call<'_> {
        self.user
            .iter()
            .fold(self.transport.call(method, path), |call, user| call.header("x-trino-user", user))
    }

    fn statement(&self, sql: &str) -> Call<'_> {
        self.statement_as(None, sql)
    }

    /// With an `authorization`, the statement runs as that user on behalf of ours.
    fn statement_as(&self, authorization: Option<&str>, sql: &str) -> Call<'_> {
        let mut call = self.transport.call(Method::POST, "/v1/statement");
        if let Some(user) = authorization.or(self.user.as_deref()) {
            call = call.header("x-trino-user", user);
        }
        if let Some(original) = authorization.and(self.user.as_deref()) {
            call = call.header("x-trino-original-user", original);
        }
        if !self.client_tags.is_empty() {
            call = call.header("x-trino-client-tags", &self.client_tags.join(","));
        }
        call.header("x-trino-source", "jobdeck")
            // The server's own zone would make one hour a year ambiguous.
            .header("x-trino-time-zone", "UTC")
            // Without the first, timestamps are rounded to milliseconds.
            .header(
                "x-trino-client-capabilities",
                "PARAMETRIC_DATETIME,PATH,NUMBER,SESSION_AUTHORIZATION",
            )
            .body("text/plain; charset=utf-8", sql.into())
    }

    async fn cancel_unread(&self) {
        for path in self.unread.take() {
            // Trino drops it by itself after five minutes, so a failure is no matter.
            _ = self.call(Method::DELETE, &path).send().await;
        }
    }

    /// Sees that a submit is taken. The query never starts, since it is never polled.
    async fn probe(&self, submit: Call<'_>) -> Result<()> {
        let query = Query::new(SessionState::default(), false, &submit.send().await?)?;
        self.unread.borrow_mut().extend(query.next);
        Ok(())
    }

    fn query(&self, handle: &JobHandle) -> Result<Rc<RefCell<Query>>> {
        let forgotten =
            "A Trino query can be followed only in the browser tab that ran it, until a reload.";
        self.queries
            .borrow()
            .get(&handle.id)
            .cloned()
            .ok_or_else(|| Error::Invalid(forgotten.into()))
    }

    /// The status. The first rows stay with the query until `page` asks for them.
    fn update(&self, handle: &JobHandle) -> Result<JobUpdate> {
        let mut status = self.query(handle)?.borrow().status();
        status.stats.user.clone_from(&self.user);
        Ok(JobUpdate { handle: handle.clone(), status, ..JobUpdate::default() })
    }
}

/// Trino's refusals are a line of plain text.
fn explain(refusal: &mut Refusal, body: &[u8]) {
    if let Some(line) = String::from_utf8_lossy(body).lines().next().filter(|line| line.len() < 500)
    {
        refusal.message = format!("{} {line}", refusal.message);
    }
}

fn may_write(text: &str) -> bool {
    sql::effect(text, Dialect::Trino) != Effect::Reads
}
