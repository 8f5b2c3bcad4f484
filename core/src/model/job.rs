//! The engine-neutral job.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Parameter, Problem, SessionState};
use crate::{Error, Millis, Result};

/// What to run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobSpec {
    /// What kind of work it is.
    pub kind: JobKind,
    /// The statement or script. Empty unless this is a query.
    pub sql: String,
    /// What it does, in a few words, if it has no SQL to say so.
    pub title: String,
    /// The values of the SQL's `@name`s.
    pub parameters: Vec<Parameter>,
    /// Anything else the engine takes, as a JSON object in its own terms. Empty for a plain query.
    pub settings: String,
    /// A file that is sent to the engine with the job.
    pub upload: Option<crate::port::FileRef>,
    /// The context, time zone and all else that it runs under.
    #[serde(flatten)]
    pub state: SessionState,
    /// Jobs that name the same session run on one connection, on an engine that has connections.
    /// Only there do the temporary tables and the transaction of their `state` exist.
    pub session: Option<String>,
    /// How many statements of a longer script came before its SQL.
    pub statements_before: u32,
    /// The most this one job may bill, in place of its connection's cap.
    pub max_bytes_billed: Option<u64>,
    /// The form that it was made with, so that it can be corrected there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<Box<FilledForm>>,
}

/// A form of the catalog, as it was filled in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FilledForm {
    /// The id of its [`Action`](crate::catalog::Action).
    pub action: String,
    /// The entry that it started from.
    pub path: Vec<String>,
    /// The text of each input, by its key.
    pub values: std::collections::BTreeMap<String, String>,
}

impl JobSpec {
    /// A plain query.
    pub fn query(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), ..Self::default() }
    }

    /// Refuses what no engine should be sent.
    pub fn check(&self) -> Result<()> {
        // Sixteen times what BigQuery accepts.
        const MAX_BYTES: usize = 16 << 20;
        if self.kind == JobKind::Query && self.sql.trim().is_empty() {
            return Err(Error::Invalid("There is no SQL to run.".into()));
        }
        if self.sql.len() + self.settings.len() > MAX_BYTES {
            return Err(Error::Invalid("The SQL is longer than the limit of 16 MiB.".into()));
        }
        self.parameters.iter().try_for_each(Parameter::check)?;
        self.settings_object().map(drop)
    }

    /// Has names such as `dataset.table` mean what they did for `job`, which ran this, whichever
    /// project runs it next.
    pub fn keep_project_of(&mut self, job: &JobHandle) {
        let Some(project) = job.project.clone() else { return };
        if self.kind != JobKind::Query || self.settings.contains("defaultDataset") {
            return;
        }
        match self.state.context.first_mut() {
            None => self.state.context.push(project),
            Some(first) if first.is_empty() => *first = project,
            Some(_) => {}
        }
    }

    /// The settings, parsed.
    pub fn settings_object(&self) -> Result<Map<String, Value>> {
        let settings = if self.settings.trim().is_empty() { "{}" } else { &self.settings };
        serde_json::from_str(settings).map_err(|error| {
            Error::Invalid(format!("The job's settings are not a JSON object: {error}."))
        })
    }
}

/// The kinds of work that run as jobs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum JobKind {
    #[default]
    Query,
    Load,
    Extract,
    Copy,
    #[serde(other)]
    Other,
}

/// All that is needed to find a job again, also from another process.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobHandle {
    /// The engine's id for the job.
    pub id: String,
    /// The project that it runs in, where the engine has projects.
    pub project: Option<String>,
    /// The region that it runs in, where the engine has regions.
    pub location: Option<String>,
    /// What kind of work it is.
    pub kind: JobKind,
    /// Whether it changes data, so that its rows are only a summary.
    pub writes: bool,
    /// What its SQL was marked with, where a request that arrives twice starts two jobs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    /// The ids of other jobs that its submit started.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<String>,
    /// How many lines the engine's copy of the SQL has above the user's.
    pub header_lines: u32,
}

impl JobHandle {
    /// The id with its project and region, by which [`find`](crate::job::Client::find) needs no
    /// search: `project:region.id`.
    pub fn full_id(&self) -> String {
        let project = self.project.as_ref().map(|project| format!("{project}:"));
        let location = self.location.as_ref().map(|location| format!("{location}."));
        format!("{}{}{}", project.unwrap_or_default(), location.unwrap_or_default(), self.id)
    }
}

/// How far a job has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobStatus {
    /// The state in our terms.
    pub state: JobState,
    /// The engine's own word for it, known to us or not. Empty before the engine has answered.
    pub engine_state: String,
    /// Problems that did not stop the job.
    pub warnings: Vec<Problem>,
    /// What the engine has measured so far.
    pub stats: JobStats,
}

impl JobStatus {
    /// How long a job that has ended took, by the engine's clock.
    pub fn duration(&self) -> Option<Millis> {
        let duration = self.stats.ended_at?.checked_sub(self.stats.started_at?)?;
        (self.state.has_ended() && duration >= 0).then_some(duration)
    }
}

/// Whether a job has stopped. That it has says nothing of success: see the [`Outcome`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    /// Being sent, or waiting for its turn.
    #[default]
    Queued,
    /// At work, or in a state that we do not know.
    Running,
    /// Stopped.
    Ended(Outcome),
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It did its work, perhaps with warnings.
    Succeeded,
    /// The engine failed or refused it.
    Failed(Problem),
    /// The user or the server stopped it, for this reason if one was given.
    Canceled(Option<String>),
    /// We could not learn what became of it.
    Unknown(Problem),
}

/// A [`JobState`] without its details, for labels and filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Phase {
    Queued,
    Running,
    Completed,
    Failed,
    Canceled,
    Unknown,
}

impl JobState {
    /// The state without its details.
    pub fn phase(&self) -> Phase {
        match self {
            Self::Queued => Phase::Queued,
            Self::Running => Phase::Running,
            Self::Ended(Outcome::Succeeded) => Phase::Completed,
            Self::Ended(Outcome::Failed(_)) => Phase::Failed,
            Self::Ended(Outcome::Canceled(_)) => Phase::Canceled,
            Self::Ended(Outcome::Unknown(_)) => Phase::Unknown,
        }
    }

    /// Whether the job has stopped, for whatever reason.
    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Ended(_))
    }
}

/// What an engine has measured of a job. Each figure is absent until the engine gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct JobStats {
    /// Whom it runs as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// By the engine's clock, as is `ended_at`.
    pub started_at: Option<Millis>,
    pub ended_at: Option<Millis>,
    pub rows_returned: Option<u64>,
    pub rows_affected: Option<u64>,
    pub bytes_processed: Option<u64>,
    pub bytes_billed: Option<u64>,
    pub cache_hit: Option<bool>,
    /// The engine's word, such as `SELECT` or `REST`.
    pub query_type: Option<String>,
    /// From 0 to 1. It can fall when the engine finds more work.
    pub progress: Option<f32>,
    /// The paths of the files that it has written for the user to download.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files_written: Vec<String>,
}
