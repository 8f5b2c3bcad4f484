//! A connection, ready for calls: sign-in, retries, and the calls that are not part of a job's life.

use std::{rc::Rc, time::Duration};

use super::{
    retry::{Backoff, Patience, retry_after},
    *,
};
use crate::{
    Error, Millis, Result,
    connection::{Connection, Credential, Keyring, Secret, Session},
    engine::{self, Capabilities, Engine, Setup, Traits},
    port::Platform,
    race::{Signal, until},
    sql::{self, Effect},
};

/// Runs jobs on one connection. Clones share its sign-in and its request budget.
///
/// [`query`](Self::query) does it all in one call. For jobs that should outlive the program, keep
/// the handle from [`submit`](Self::submit) and [`wait`](Self::wait) on it later.
#[derive(Clone)]
pub struct Client {
    pub(crate) engine: Rc<dyn Engine>,
    pub(crate) traits: Rc<Traits>,
    pub(crate) platform: Platform,
    pub(crate) keyring: Rc<Keyring>,
    /// Cuts waits short when there is reason to expect news.
    pub(crate) woken: Rc<Signal>,
    watcher: Option<Rc<dyn Watcher>>,
    waits_for_sign_in: bool,
}

/// Hears what happens on the way to a call's answer.
pub(crate) trait Watcher {
    /// The engine gave the job's handle, which may differ from the one that it was asked with.
    fn located(&self, handle: &JobHandle);
    /// The engine told of a job that has not ended.
    fn progressed(&self, status: JobStatus);
    /// The call is held up by `Some` error, or no longer is.
    fn held(&self, cause: Option<&Error>);
}

impl Client {
    /// Checks the connection's settings. Nothing is sent yet.
    pub fn new(connection: &Connection, platform: &Platform) -> Result<Self> {
        Self::on_site(connection, platform, None, Keyring::new(connection.auth, Rc::default()))
    }

    pub(crate) fn on_site(
        connection: &Connection,
        platform: &Platform,
        site: Option<&str>,
        keyring: Rc<Keyring>,
    ) -> Result<Self> {
        let engine = engine::open(Setup { connection, platform, keyring: &keyring, site })?;
        let (traits, platform) = (Rc::new(engine.traits()), platform.clone());
        Ok(Self {
            engine,
            traits,
            platform,
            keyring,
            woken: Rc::default(),
            watcher: None,
            waits_for_sign_in: false,
        })
    }

    /// What the connection can do.
    pub fn capabilities(&self) -> Capabilities {
        self.traits.capabilities
    }

    /// Signs in. Only a password is checked with the server at once.
    pub async fn sign_in(&self, credential: Credential) -> Result<Session> {
        let server = self.traits.server.clone().unwrap_or_default();
        let session = match credential {
            Credential::Session(session) if session.server == server => session,
            Credential::Session(_) => return Err(Error::SignInNeeded),
            Credential::Token(pasted) => {
                let token = pasted.expose().trim();
                let token = Secret::new(token.strip_prefix("Bearer ").unwrap_or(token));
                Session { server, scheme: "Bearer ".into(), token }
            }
            Credential::Password { user, password } => {
                let (scheme, token) = self.engine.log_in(&user, &password).await?;
                Session { server, scheme: scheme.into(), token }
            }
        };
        session.header()?;
        self.keyring.set(Some(session.clone()));
        Ok(session.without_password())
    }

    /// Makes one free call, to see whether the settings and the sign-in work.
    pub async fn check(&self) -> Result<()> {
        self.engine.check().await
    }

    /// What a query would cost, by a free dry run.
    pub async fn estimate(&self, spec: &JobSpec) -> Result<Cost> {
        let unbilled = || Error::Invalid("This connection does not bill by the byte.".into());
        let guard = self.traits.cost_guard.ok_or_else(unbilled)?;
        spec.parameters.iter().try_for_each(Parameter::check)?;
        let (bytes, accuracy) = self.engine.estimate(spec).await?;
        Ok(guard.cost_with(bytes, accuracy))
    }

    /// Whether running `spec` could change anything.
    pub fn writes(&self, spec: &JobSpec) -> bool {
        spec.kind != JobKind::Query
            || self.engine.settings_write(spec)
            || sql::effect(&spec.sql, self.capabilities().dialect) != Effect::Reads
    }

    /// Everything that the engine tells of a job.
    pub async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        self.retry(Patience::Brief, async || self.engine.describe(handle).await).await
    }

    /// Looks for a job by the id that the engine shows for it.
    pub async fn find(&self, id: &str) -> Result<Option<JobDetails>> {
        self.find_since(id.trim(), None).await
    }

    pub(crate) async fn find_since(
        &self,
        id: &str,
        since: Option<Millis>,
    ) -> Result<Option<JobDetails>> {
        // An empty id or `..` would address something else than a job.
        if !id.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-') {
            return Ok(None);
        }
        self.retry(Patience::Brief, async || self.engine.find(id, since).await).await
    }

    /// A page of the server's own list of jobs. `page` is the `next` of the one before.
    pub async fn list(&self, all_users: bool, page: Option<&str>) -> Result<ServerJobs> {
        self.retry(Patience::Brief, async || self.engine.list(all_users, page).await).await
    }

    /// The same client, with `watcher` told about its calls.
    pub(crate) fn watched(&self, watcher: Rc<dyn Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self.clone() }
    }

    /// The same client, whose calls wait for a new sign-in rather than fail.
    pub(crate) fn waiting_for_sign_in(&self) -> Self {
        Self { waits_for_sign_in: true, ..self.clone() }
    }

    pub(crate) fn tell(&self, news: impl FnOnce(&dyn Watcher)) {
        if let Some(watcher) = &self.watcher {
            news(&**watcher);
        }
    }

    /// Repeats `attempt`, which must be safe to repeat, while it fails for a passing reason.
    pub(crate) async fn retry<T>(
        &self,
        patience: Patience,
        mut attempt: impl AsyncFnMut() -> Result<T>,
    ) -> Result<T> {
        let mut backoff = Backoff::new(patience);
        loop {
            let error = match attempt().await {
                Ok(value) => {
                    self.tell(|watcher| watcher.held(None));
                    return Ok(value);
                }
                Err(error) => error,
            };
            if error == Error::SignInNeeded && self.waits_for_sign_in {
                self.tell(|watcher| watcher.held(Some(&error)));
                self.keyring.signed_in().await;
                continue;
            }
            let Some(delay) = backoff.next(&error, &*self.platform.random) else {
                return Err(error);
            };
            self.tell(|watcher| watcher.held(Some(&error)));
            match retry_after(&error) {
                Some(_) => self.platform.clock.sleep(delay).await,
                None => _ = self.rest(delay).await,
            }
        }
    }

    /// Sleeps, and tells whether it was woken early.
    pub(crate) async fn rest(&self, duration: Duration) -> bool {
        until(self.woken.next(), self.platform.clock.sleep(duration)).await.is_none()
    }

    pub(crate) fn since(&self, moment: Millis) -> Duration {
        Duration::from_millis(self.platform.clock.now().saturating_sub(moment).max(0) as u64)
    }
}
