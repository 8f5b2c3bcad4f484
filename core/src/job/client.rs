//! A connection, ready for calls: sign-in, retries, and the calls that are not part of a job's life.

use std::{rc::Rc, time::Duration};

use super::{
    retry::{Backoff, RetryPolicy, retry_after},
    sent_sql::sent_sql,
};
use crate::{
    Error, Result,
    connection::{AuthSession, Connection, Credential, Keyring, WritePolicy},
    engine::{self, Capabilities, Driver, Engine, EngineConfig, Setup, StorageAdmin, unsupported},
    model::{Position, *},
    port::Platform,
    sql::{self, Effect},
    sync::{Signal, until},
    time::Millis,
};

/// Runs jobs on one connection. Clones share its sign-in and its request budget.
///
/// [`query`](Self::query) does it all in one call. For jobs that should outlive the program, keep
/// the handle from [`submit`](Self::submit) and [`wait`](Self::wait) on it later.
#[derive(Clone)]
pub struct Client {
    pub(crate) engine: Rc<dyn Engine>,
    pub(super) config: Rc<EngineConfig>,
    pub(crate) platform: Platform,
    keyring: Rc<Keyring>,
    /// Cuts waits short when there is reason to expect news.
    woken: Rc<Signal>,
    observer: Option<Rc<dyn JobObserver>>,
    waits_for_sign_in: bool,
    /// The connection's policy is [`WritePolicy::Refuse`].
    pub(super) refuses_writes: bool,
}

/// Is told what happens on the way to a call's answer.
pub trait JobObserver {
    /// The engine gave the job's handle, which may differ from the one that it was asked with.
    fn on_handle(&self, handle: &JobHandle);
    /// The engine told of a job that has not ended.
    fn on_status(&self, status: JobStatus);
    /// The call is held up by `Some` error, or no longer is.
    fn on_blocked(&self, cause: Option<&Error>);
}

impl Client {
    /// Checks the connection's settings. Nothing is sent yet.
    pub fn new(connection: &Connection, platform: &Platform) -> Result<Self> {
        Self::open(Setup::new(connection, platform))
    }

    /// Like [`new`](Self::new), with a shared sign-in or a base for relative URLs.
    pub fn open(setup: Setup) -> Result<Self> {
        let Some(driver) = engine::driver(&setup.connection.engine) else {
            let ids: Vec<_> = engine::engines().into_iter().map(|info| info.id).collect();
            return Err(setup.invalid("engine", &format!("must be one of {}", ids.join(", "))));
        };
        Self::with_driver(driver, setup)
    }

    /// A client of any engine, such as one from another crate.
    pub fn with_driver(driver: Driver, setup: Setup) -> Result<Self> {
        let platform = setup.platform.clone();
        let keyring = setup.keyring.clone();
        let refuses_writes = setup.connection.write_policy() == WritePolicy::Refuse;
        let engine = driver.check_and_open(setup)?;
        Ok(Self {
            config: Rc::new(engine.config()),
            engine,
            platform,
            keyring,
            woken: Rc::default(),
            observer: None,
            waits_for_sign_in: false,
            refuses_writes,
        })
    }

    /// The same client, with `observer` told about its calls.
    pub fn observed_by(&self, observer: Rc<dyn JobObserver>) -> Self {
        Self { observer: Some(observer), ..self.clone() }
    }

    /// The same client, whose calls wait for a new sign-in rather than fail.
    pub fn waiting_for_sign_in(&self) -> Self {
        Self { waits_for_sign_in: true, ..self.clone() }
    }

    /// The same client, which [`wake`](Self::wake)s together with `other`.
    pub fn woken_with(self, other: &Self) -> Self {
        Self { woken: other.woken.clone(), ..self }
    }

    /// Whether both are clones of one client.
    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.engine, &other.engine)
    }

    /// How its engine's jobs are treated.
    pub fn config(&self) -> &EngineConfig {
        &self.config
    }

    /// Its sign-in.
    pub fn keyring(&self) -> &Rc<Keyring> {
        &self.keyring
    }

    /// What the connection can do.
    pub fn capabilities(&self) -> Capabilities {
        self.config.capabilities
    }

    /// Signs in. A password is checked with the server at once, and a token by [`check`](Self::check).
    pub async fn sign_in(&self, credential: Credential) -> Result<AuthSession> {
        let server = self.config.server.clone().unwrap_or_default();
        let session = match credential {
            Credential::Session(session) if session.server == server => session,
            Credential::Session(_) => return Err(Error::SignInNeeded),
            Credential::Token(token) => AuthSession::bearer(server, &token),
            Credential::Expiring { token, lifetime } => {
                AuthSession::bearer(server, &token).expiring(self.platform.clock.now(), lifetime)
            }
            Credential::Password { user, password } => {
                let login = self.engine.parts().password_login;
                let login = login.ok_or_else(|| unsupported("sign in with a password"))?;
                let (scheme, token) = login.log_in(&user, &password).await?;
                AuthSession {
                    server,
                    scheme: scheme.into(),
                    token,
                    user: Some(user),
                    renew_at: None,
                }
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
        let guard = self.config.cost_guard.ok_or_else(unbilled)?;
        spec.parameters.iter().try_for_each(Parameter::check)?;
        let inspector = self.engine.parts().job_inspector.ok_or_else(unbilled)?;
        let sent = JobSpec { sql: sent_sql(spec, self.capabilities()), ..spec.clone() };
        let (bytes, accuracy) = inspector.estimate(&sent).await?;
        Ok(guard.cost_with(bytes, accuracy))
    }

    /// Whether running `spec` could change anything.
    pub fn writes(&self, spec: &JobSpec) -> bool {
        self.writes_beyond_sql(spec)
            || sql::effect(&spec.sql, self.capabilities().dialect) != Effect::Reads
    }

    /// Whether running `spec` could add, drop or alter an entry of the catalog.
    pub fn may_define(&self, spec: &JobSpec) -> bool {
        self.writes_beyond_sql(spec) || sql::may_define(&spec.sql, self.capabilities().dialect)
    }

    /// Fails if the connection refuses writes and any part of `spec` could be one. Asking the user,
    /// where its [`WritePolicy`] says so, is up to the caller.
    pub fn check_writes(&self, spec: &JobSpec) -> Result<()> {
        if !self.refuses_writes {
            return Ok(());
        }
        match sql::writes(&spec.sql, self.capabilities().dialect).first() {
            Some(write) => {
                let line = Position::of(&spec.sql, write.bytes.start).line;
                Err(refused_write(&format!("the statement on line {line}")))
            }
            None if self.writes_beyond_sql(spec) => Err(refused_write("this job")),
            None => Ok(()),
        }
    }

    fn writes_beyond_sql(&self, spec: &JobSpec) -> bool {
        let inspector = self.engine.parts().job_inspector;
        spec.kind != JobKind::Query || inspector.is_some_and(|it| it.settings_write(spec))
    }

    /// What manages the tables that the engine keeps in the platform's own storage.
    pub fn storage(&self) -> Result<&dyn StorageAdmin> {
        self.engine.parts().storage_admin.ok_or_else(|| unsupported("keep tables here"))
    }

    /// Cuts short each wait for a poll or a retry, as when the network is back.
    pub fn wake(&self) {
        self.woken.raise();
    }

    pub(super) fn notify(&self, call: impl FnOnce(&dyn JobObserver)) {
        if let Some(observer) = &self.observer {
            call(&**observer);
        }
    }

    /// Repeats `attempt`, which must be safe to repeat, while it fails for a transient reason.
    pub(super) async fn retry<T>(
        &self,
        policy: RetryPolicy,
        mut attempt: impl AsyncFnMut() -> Result<T>,
    ) -> Result<T> {
        let mut backoff = Backoff::new(policy);
        loop {
            let error = match attempt().await {
                Ok(value) => {
                    self.notify(|observer| observer.on_blocked(None));
                    return Ok(value);
                }
                Err(error) => error,
            };
            if error == Error::SignInNeeded && self.waits_for_sign_in {
                self.notify(|observer| observer.on_blocked(Some(&error)));
                self.keyring.signed_in().await?;
                continue;
            }
            let Some(delay) = backoff.next(&error, &*self.platform.random) else {
                return Err(error);
            };
            self.notify(|observer| observer.on_blocked(Some(&error)));
            match retry_after(&error) {
                Some(_) => self.platform.clock.sleep(delay).await,
                None => _ = self.sleep_until_woken(delay).await,
            }
        }
    }

    /// Sleeps, and tells whether [`wake`](Self::wake) ended that early.
    pub async fn sleep_until_woken(&self, duration: Duration) -> bool {
        until(self.woken.next(), self.platform.clock.sleep(duration)).await.is_none()
    }

    /// The time that has passed since `moment`.
    pub fn since(&self, moment: Millis) -> Duration {
        Duration::from_millis(self.platform.clock.now().saturating_sub(moment).max(0) as u64)
    }
}

pub(super) fn refused_write(what: &str) -> Error {
    Error::Invalid(format!(
        "Nothing was sent: this connection is set to refuse writes, and {what} could change data."
    ))
}
