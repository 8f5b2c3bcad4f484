//! Calls about editor tabs, connections and sign-in.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, check,
    connection::{AuthSession, Connection, Credential, Secret, SignOnRequest},
    engine::{Capabilities, EngineInfo},
    job::{CostGuard, JobSpec, Parameter, SessionState},
    port::FileRef,
};
use serde::{Deserialize, Serialize};

use super::QueryLink;
use crate::{grid::SavedView, id::JobKey};

calls! {
    /// The first call, made again after the worker restarts. Reads `config.json` beside the page
    /// and the stored workspace, takes back the page's sessions by connection id, and resumes
    /// unfinished jobs. `site` is the absolute URL of the page's folder.
    Open { site: String, sessions: Vec<(String, AuthSession)> } -> Workspace;

    /// Stores an editor tab. `tab.revision` is the one that the edit started from. Send one save
    /// of a tab at a time.
    SaveTab { tab: EditorTab } -> SavedTab;

    /// Stores a change that every browser tab makes by itself, unless the tab has been saved since
    /// `tab.revision`. It is no new revision, so it conflicts with no edit.
    AmendTab { tab: EditorTab } -> ();

    /// Removes an editor tab, unless another browser tab has changed it since `revision`.
    CloseTab { id: String, revision: u32 } -> ();

    /// Keeps tabs that were closed, the latest first, and tells whether they are durable. One whose
    /// id is already kept is passed over. Send it before `CloseTab`.
    KeepClosedTabs { tabs: Vec<EditorTab> } -> bool;

    /// The tabs that can be reopened, the latest first.
    ListClosedTabs {} -> Vec<ClosedTab>;

    /// Stores a closed tab as an open one again, under a new id. `None` if it is no longer kept.
    ReopenTab { id: String } -> Option<EditorTab>;

    /// Adds a connection of the user's own under a new id, which it gives.
    AddConnection { connection: Connection } -> String;

    /// Changes the user's own connection of that id. It is signed out if it now leads to another
    /// server or signs in as someone else.
    SaveConnection { connection: Connection } -> ();

    /// Removes one of the user's own connections. Its history stays. With `cancel_jobs` it goes only
    /// once its jobs have ended. Without, those that were sent end as unknown.
    RemoveConnection { connection: String, cancel_jobs: bool } -> ();

    /// Makes a free call with settings that need not be saved yet. Without a credential it uses
    /// the sign-in of the connection of that id, if that is for the same server and user.
    TestConnection { connection: Connection, credential: Option<Credential> } -> ();

    /// Runs the connection check, with settings and a sign-in as `TestConnection` takes them.
    CheckConnection { connection: Connection, credential: Option<Credential> } -> check::Report;
    /// Lets a connection get ready for its first job. `Local` loads its database.
    WarmUp { connection: String } -> ();

    /// Signs in if the server takes the credential, which resumes the jobs that waited for it.
    SignIn { connection: String, credential: Credential } -> AuthSession;

    /// Begins the single sign-on of a server whose settings need not be saved yet.
    BeginSignOn { connection: Connection } -> SignOnRequest;

    /// The token of that sign-on, or after some seconds `None`, if the user has not signed in yet.
    PollSignOn { connection: Connection, request: SignOnRequest } -> Option<Secret>;

    /// Forgets a connection's token.
    SignOut { connection: String } -> ();

    /// Writes all that is stored to a file without secrets, and gives its address.
    /// `tabs` are those on screen, which may be newer than what could be stored.
    ExportWorkspace { tabs: Vec<EditorTab> } -> String;

    /// Adds what an exported file holds. It replaces nothing and runs nothing.
    ImportWorkspace { file: FileRef } -> Imported;
}

/// What the page starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workspace {
    /// `Local`, then the site's, then the user's own.
    pub connections: Vec<ConnectionInfo>,
    /// The engines that the user can add connections to.
    pub engines: Vec<EngineInfo>,
    /// The stored editor tabs in order. None on a first visit.
    pub tabs: Vec<EditorTab>,
    /// What could not be read, such as an entry of `config.json`. The rest works.
    pub problems: Vec<Error>,
}

/// A connection as the page sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConnectionInfo {
    /// Its settings.
    pub connection: Connection,
    /// Who defined it.
    pub defined_by: DefinedBy,
    /// Its engine's name on screen.
    pub engine_title: String,
    /// The address that its calls and its token go to.
    pub server: Option<String>,
    /// What it can do.
    pub capabilities: Capabilities,
    /// Present where queries are billed by the byte.
    pub cost_guard: Option<CostGuard>,
    /// Who pays.
    pub billing_project: Option<String>,
    /// It has no token, or the server has rejected the last one.
    pub needs_sign_in: bool,
    /// The server has rejected the last token.
    pub token_rejected: bool,
}

/// Who defined a connection. Only the user's own can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum DefinedBy {
    BuiltIn,
    Site,
    User,
}

/// An editor tab.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditorTab {
    /// Chosen at random by the page.
    pub id: String,
    /// Rises with each save; 0 for a tab that was never saved.
    pub revision: u32,
    /// Tabs are shown in rising order of this.
    pub position: i64,
    /// Its label.
    pub title: String,
    /// The user did not give the title, so it follows what is run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_automatic_title: bool,
    /// It stays at the front, and open when the others are closed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pinned: bool,
    /// The saved query that it edits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<QueryLink>,
    /// Its text came from a saved query, so the comments at its top are a header.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_header: bool,
    /// The id of its connection.
    pub connection: String,
    /// The context, time zone and all else that its SQL runs under.
    #[serde(flatten)]
    pub state: SessionState,
    /// What that was on each connection that it has left, for when it comes back.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parked_states: BTreeMap<String, SessionState>,
    /// The job whose changes to its state have not been taken over yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaited_job: Option<JobKey>,
    /// Its text.
    pub sql: String,
    /// The values that the user has given for its `@name`s.
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// What the input of each remembers besides, by its name in lower case.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub input_states: BTreeMap<String, InputState>,
    /// The job shown under it.
    pub job: Option<JobKey>,
    /// The jobs of earlier statements, if that one ran only the rest of the text.
    #[serde(default)]
    pub earlier_jobs: Vec<JobKey>,
    /// Where in the text that job's SQL stood, if it was only a part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// What it showed before that job, the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_runs: Vec<EarlierRun>,
    /// How the user looks at each of its results, by the N of `Result N`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub views: BTreeMap<u32, SavedView>,
}

/// What a parameter's input remembers besides the type and the value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct InputState {
    /// Nobody has chosen the type, so it follows the value.
    pub proposes_type: bool,
    /// What comes back when NULL is switched off.
    pub value_before_null: String,
    /// What the header declared before the last edit, or before its line became invalid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared: Option<Parameter>,
}

/// A press of Run that a later one has replaced. The history has its SQL.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierRun {
    /// What [`EditorTab::job`] was.
    pub job: JobKey,
    /// What [`EditorTab::earlier_jobs`] was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_jobs: Vec<JobKey>,
}

/// An editor tab that can be reopened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ClosedTab {
    pub id: String,
    pub title: String,
}

/// The place of a job's SQL in a tab's text, as that was when the job was submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The bytes before it.
    pub before: usize,
    /// The bytes after it.
    pub after: usize,
    /// A hash of the statements before it, which finds the place again after an edit.
    #[serde(default)]
    pub code_before: u64,
    /// The same for those after it, from the last to the first.
    #[serde(default)]
    pub code_after: u64,
    /// The text did not hold it at all.
    #[serde(default)]
    pub is_absent: bool,
}

impl EditorTab {
    /// A tab from which Run would submit the query of `spec`.
    pub fn for_query(connection: String, JobSpec { sql, state, parameters, .. }: JobSpec) -> Self {
        Self {
            connection,
            state: SessionState { transaction: None, ..state },
            sql,
            parameters,
            ..Self::default()
        }
    }

    /// Moves its job to the earlier runs, to make way for one behind the results `earlier_jobs`.
    pub fn begin_run(&mut self, earlier_jobs: Vec<JobKey>) {
        const REMEMBERED: usize = 20;
        let earlier_jobs = std::mem::replace(&mut self.earlier_jobs, earlier_jobs);
        if let Some(job) = self.job.take() {
            self.earlier_runs.insert(0, EarlierRun { job, earlier_jobs });
            self.earlier_runs.truncate(REMEMBERED);
        }
    }
}

/// What became of a save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedTab {
    /// The revision to start the next edit from.
    pub revision: u32,
    /// If another browser tab had changed the text meanwhile, its text is kept as this new tab.
    pub rescued: Option<EditorTab>,
}

/// How many things an import added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Imported {
    pub tabs: u32,
    pub connections: u32,
    pub jobs: u32,
    pub queries: u32,
}
