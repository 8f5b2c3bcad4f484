//! What holds for a whole server.

use serde::{Deserialize, Serialize};

use crate::Millis;

/// How a fake server is set up. Every field may change between calls.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Directives that apply to every job, before those in its own SQL.
    pub directives: String,
    /// Added to the time that every reply takes.
    pub latency_ms: Millis,
    /// Refuse calls without a token that was added or issued here.
    pub require_token: bool,
    /// How long a token from a sign-in lasts.
    pub token_ms: Millis,
    /// Who the caller is, and Dremio's user name.
    pub user: String,
    /// Dremio's password.
    pub password: String,
    /// The projects that exist. With none, every project does.
    pub projects: Vec<String>,
    /// Whether the caller may list all users' BigQuery jobs.
    pub owner: bool,
    /// Whether the caller may list them with their details redacted.
    pub viewer: bool,
    /// Whether the caller may read Dremio Cloud's `sys.project.jobs_recent`.
    pub jobs_recent: bool,
    /// The size at which BigQuery cuts a page short.
    pub page_bytes: usize,
    /// The most bytes that BigQuery keeps of each part of an upload.
    pub upload_keeps: Option<usize>,
    /// The most entries in a page of the catalog.
    pub list_page: usize,
    /// How many tables BigQuery's dataset `archive` holds, when its project is first used.
    pub archived_tables: u32,
    /// Answer in Dremio's first job model.
    pub first_model: bool,
    /// Trino is behind a proxy that wants a good token with every call, polls included.
    pub auth_proxy: bool,
    /// The one OAuth client that is registered.
    pub client_id: String,
    /// Its registered redirect address. With none, any loopback address is.
    pub redirect_uri: Option<String>,
    /// What happens on the OAuth consent page.
    pub consent: Consent,
    /// The binary only: whether to send CORS headers. By default only BigQuery does.
    pub cors: Option<bool>,
    /// The binary only: the bandwidth of each connection.
    pub bytes_per_second: Option<u64>,
}

/// What the OAuth consent page sends back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    /// A token and the caller's `state`.
    Grant,
    /// `error=access_denied`.
    Deny,
    /// A token, but with `prompt=none` an error, as when the browser keeps cookies from frames.
    GrantIfShown,
    /// A token and another `state`.
    WrongState,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            directives: String::new(),
            latency_ms: 0,
            require_token: false,
            token_ms: 3_600_000,
            user: "analyst".into(),
            password: "secret".into(),
            projects: Vec::new(),
            owner: false,
            viewer: false,
            jobs_recent: true,
            page_bytes: 20_000_000,
            upload_keeps: None,
            list_page: 1000,
            archived_tables: 0,
            first_model: false,
            auth_proxy: false,
            client_id: "fake-client".into(),
            redirect_uri: None,
            consent: Consent::Grant,
            cors: None,
            bytes_per_second: None,
        }
    }
}

impl Settings {
    pub(crate) fn has_project(&self, project: &str) -> bool {
        self.projects.is_empty() || self.projects.iter().any(|known| known == project)
    }
}
