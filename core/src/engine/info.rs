//! What an engine declares about itself. The page follows this and never an engine's name.

use serde::{Deserialize, Serialize};

use crate::{
    connection::{Auth, Connection},
    sql::Dialect,
};

/// An engine that users can add connections to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineInfo {
    /// Its name in `config.json`.
    pub id: String,
    /// Its name on screen.
    pub title: String,
    /// The ways to sign in, the usual one first.
    pub auth: Vec<Auth>,
    /// What a connection to it can set.
    pub settings: Vec<Setting>,
}

/// One setting of a connection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// Its name in `config.json`.
    pub key: String,
    /// Its name on screen.
    pub label: String,
    /// One sentence of help.
    pub hint: String,
    /// Whether a connection needs it.
    pub required: bool,
    /// The key of another setting, beside which it has a default and is not `required` after all.
    pub has_default_with: Option<String>,
    /// It applies only to this way of signing in.
    pub only_with: Option<Auth>,
    /// Few users need it.
    pub advanced: bool,
}

impl Setting {
    /// An optional setting.
    pub fn new(key: &str, label: &str, hint: &str) -> Self {
        Self { key: key.into(), label: label.into(), hint: hint.into(), ..Self::default() }
    }

    /// The same setting, which every connection needs.
    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// The same setting, which every connection needs that lacks the setting `other`.
    pub fn required_without(self, other: &str) -> Self {
        Self { has_default_with: Some(other.into()), ..self.required() }
    }

    /// The same setting, which few users need.
    pub fn advanced(self) -> Self {
        Self { advanced: true, ..self }
    }

    /// The same setting, for one way of signing in.
    pub fn only_with(self, auth: Auth) -> Self {
        Self { only_with: Some(auth), ..self }
    }

    /// Whether `connection` needs it and lacks it.
    pub fn is_missing_from(&self, connection: &Connection) -> bool {
        let has = |key: &String| connection.setting(key).is_some();
        self.required
            && self.only_with.is_none_or(|auth| auth == connection.auth)
            && !has(&self.key)
            && !self.has_default_with.as_ref().is_some_and(has)
    }
}

/// What a connection can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    /// A job can be opened by its id, from any client.
    pub finds_jobs: bool,
    /// Which parts of a [`SessionState`](crate::job::SessionState) its jobs can run under.
    pub session: SessionCapabilities,
    /// We choose the job's id, so a submit can be repeated without running twice.
    pub own_job_ids: bool,
    /// The server lists the user's jobs.
    pub lists_jobs: bool,
    /// It can list every user's jobs when asked to.
    pub lists_all_users: bool,
    /// It gives a statement's plan without running it.
    pub estimates_plans: bool,
    /// It can run a query to measure its plan.
    pub analyzes_plans: bool,
    /// Its catalog's roots are projects. Any of them can be pinned, or chosen to pay for jobs.
    pub has_projects: bool,
    /// A table's columns can be read without a query on a server.
    pub has_free_columns: bool,
    /// It has no free preview, but a `LIMIT` keeps a query of a table cheap.
    pub offers_samples: bool,
    /// A script is one job, and its statements are jobs below it. Otherwise the workbench submits
    /// each statement by itself.
    pub runs_scripts: bool,
    /// It takes the values of `@name` apart from the SQL. Otherwise they are sent as literals.
    pub binds_parameters: bool,
    /// How its SQL quotes and comments.
    pub dialect: Dialect,
}

impl Capabilities {
    /// For a connection that is missing or cannot be opened. It runs nothing, and its text is shown
    /// in the dialect that is closest to standard SQL.
    pub const UNKNOWN: Self = Self::new(Dialect::Trino);

    /// Those of an engine that does no more than run SQL of this dialect.
    pub const fn new(dialect: Dialect) -> Self {
        Self {
            finds_jobs: false,
            session: SessionCapabilities::NONE,
            own_job_ids: false,
            lists_jobs: false,
            lists_all_users: false,
            estimates_plans: false,
            analyzes_plans: false,
            has_projects: false,
            has_free_columns: false,
            offers_samples: false,
            runs_scripts: false,
            binds_parameters: false,
            dialect,
        }
    }
}

/// The parts of a session's state that an engine has, besides a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is named for its part of the state")]
pub struct SessionCapabilities {
    pub time_zone: bool,
    pub properties: bool,
    pub references: bool,
    pub server_session: bool,
}

impl SessionCapabilities {
    /// Only a context.
    pub const NONE: Self =
        Self { time_zone: false, properties: false, references: false, server_session: false };
}
