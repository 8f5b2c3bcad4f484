//! The stored record of a job: its history entry, and what a reload resumes from.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{JobHandle, JobKind, JobSpec, JobState, JobStatus, Outcome, Phase};
use crate::{Error, Millis, sql};

/// What the id of each job that we submit starts with.
pub(crate) const JOB_ID_PREFIX: &str = "jobdeck_";

/// Our own id for a job. Keys sort newest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobKey(pub(crate) String);

impl JobKey {
    /// The key of a job made at `now`.
    pub fn new(now: Millis, random: u64) -> Self {
        const LAST: Millis = (1 << 44) - 1;
        Self(format!("{:011x}{random:016x}", LAST - now.clamp(0, LAST)))
    }

    /// The key of a statement of this script, counted from 0.
    pub fn statement(&self, index: u32) -> Self {
        Self(format!("{self}-{index:04}"))
    }

    /// What a script's key and those of its statements have in common.
    pub(crate) fn whole(&self) -> &str {
        self.0
            .rsplit_once('-')
            .filter(|(_, index)| index.len() == 4)
            .map_or(&self.0, |(key, _)| key)
    }

    /// The id under which the job is submitted.
    pub(crate) fn job_id(&self, restarts: u32) -> String {
        match restarts {
            0 => format!("{JOB_ID_PREFIX}{self}"),
            _ => format!("{JOB_ID_PREFIX}{self}_{restarts}"),
        }
    }
}

impl fmt::Display for JobKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Everything we know of one job. It is stored before the job is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRecord {
    /// Our id for it.
    pub key: JobKey,
    /// Rises with each change, so that of two copies the newer one is known.
    pub revision: u32,
    /// The name of its connection.
    pub connection: String,
    /// The server and project that the connection pointed at. The job is never sent to another.
    pub target: String,
    /// What was asked.
    pub spec: JobSpec,
    /// When Run was pressed, by our clock.
    pub submitted_at: Millis,
    /// Absent until the engine has confirmed the job.
    pub handle: Option<JobHandle>,
    /// Whether a submit may have left for the engine.
    pub sent: bool,
    /// How often the job was started anew after a passing fault of the service.
    pub restarts: u32,
    /// The engine's latest word.
    pub status: JobStatus,
    /// Each state that was seen, oldest first.
    pub timeline: Vec<StateChange>,
    /// The job has ended as far as we know, but the engine is still to be asked: for its final
    /// figures, or whether an unconfirmed submit arrived.
    #[serde(default)]
    pub unsettled: bool,
    /// Whether the user pressed Cancel. The job may still win the race.
    pub cancel_requested: bool,
    /// Why the engine would not take the latest cancel.
    #[serde(default)]
    pub cancel_refused: Option<String>,
    /// What keeps us from following the job just now. `Error::SignInNeeded` waits for a sign-in;
    /// anything else is being retried.
    pub hold: Option<Error>,
    /// Present if its statements have jobs of their own, under [`JobKey::statement`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<Script>,
    /// Present if it is one of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part_of: Option<Part>,
}

/// What a script's job knows of its statements.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    /// How many there are. Those that were never reached have no job.
    pub statements: u32,
    /// We submit them one by one, and the engine knows no job for the whole.
    pub stepwise: bool,
    /// What to say whichever of them is shown, such as which are missing and why.
    pub note: Option<String>,
}

/// Where in a script a job's statement is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The script's job.
    pub script: JobKey,
    /// Its place in the order of running, from 0.
    pub index: u32,
    /// The byte of the script's SQL at which it starts.
    pub start: usize,
}

/// One step of a job's timeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateChange {
    /// When it was seen, by our clock.
    pub at: Millis,
    /// The state in our terms.
    pub phase: Phase,
    /// The engine's word.
    pub engine_state: String,
}

impl JobRecord {
    pub(crate) fn new(
        key: JobKey,
        connection: &str,
        target: String,
        spec: JobSpec,
        now: Millis,
    ) -> Self {
        Self {
            key,
            revision: 0,
            connection: connection.into(),
            target,
            spec,
            submitted_at: now,
            handle: None,
            sent: true,
            restarts: 0,
            status: JobStatus::default(),
            timeline: Vec::new(),
            unsettled: false,
            cancel_requested: false,
            cancel_refused: None,
            hold: None,
            script: None,
            part_of: None,
        }
    }

    /// A new record for a statement of this script.
    pub(crate) fn statement(&self, index: u32, start: usize, spec: JobSpec, now: Millis) -> Self {
        let part_of = Some(Part { script: self.key.clone(), index, start });
        let key = self.key.statement(index);
        Self { part_of, ..Self::new(key, &self.connection, self.target.clone(), spec, now) }
    }

    /// Whether it is a script whose statements we submit one by one.
    pub fn is_stepwise(&self) -> bool {
        self.script.as_ref().is_some_and(|script| script.stepwise)
    }

    /// The job's state.
    pub fn state(&self) -> &JobState {
        &self.status.state
    }

    /// How long the job has taken by `now`, or took. A job that ended while nobody watched is
    /// timed by the engine.
    pub fn elapsed(&self, now: Millis) -> Millis {
        let seen_ending = self.timeline.last().filter(|_| self.state().has_ended());
        let end = seen_ending.map_or(now, |change| change.at);
        self.status.duration().unwrap_or(end.saturating_sub(self.submitted_at).max(0))
    }

    /// Takes the engine's latest word, and notes a new state in the timeline.
    pub(crate) fn set_status(&mut self, mut status: JobStatus, now: Millis) {
        const TIMELINE_STEPS: usize = 100;
        let (phase, engine_state) = (status.state.phase(), status.engine_state.clone());
        if self
            .timeline
            .last()
            .is_none_or(|last| (last.phase, &last.engine_state) != (phase, &engine_state))
        {
            if self.timeline.len() >= TIMELINE_STEPS {
                self.timeline.remove(TIMELINE_STEPS / 2);
            }
            self.timeline.push(StateChange { at: now, phase, engine_state });
        }
        // Only a page of results tells this on BigQuery, so a later status must not erase it.
        status.stats.rows_returned = status.stats.rows_returned.or(self.status.stats.rows_returned);
        self.status = status;
        self.hold = None;
    }

    /// Ends the job on our own judgement, without a word from the engine.
    pub(crate) fn conclude(&mut self, outcome: Outcome, now: Millis) {
        let state = JobState::Ended(outcome);
        self.set_status(
            JobStatus { state, engine_state: String::new(), ..self.status.clone() },
            now,
        );
    }

    /// Whether someone still has to ask the engine about it.
    pub(crate) fn is_active(&self) -> bool {
        !self.state().has_ended() || self.unsettled
    }

    /// Its line in the history.
    pub fn summary(&self) -> JobSummary {
        let duration = self.state().has_ended().then(|| self.elapsed(self.submitted_at));
        JobSummary {
            duration,
            ..JobSummary::new(&self.spec, &self.status, Some(self.submitted_at))
        }
    }
}

/// One line of a list of jobs, ours or the server's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobSummary {
    /// The start of its SQL on one line, or what it does if it has none.
    pub title: String,
    /// Its state.
    pub phase: Phase,
    /// When it was submitted.
    pub submitted_at: Option<Millis>,
    /// How long it took, once it has ended.
    pub duration: Option<Millis>,
    /// Rows returned or affected.
    pub rows: Option<u64>,
    /// What it cost.
    pub bytes_billed: Option<u64>,
}

impl JobSummary {
    pub(crate) fn new(spec: &JobSpec, status: &JobStatus, submitted_at: Option<Millis>) -> Self {
        const TITLE_CHARS: usize = 200;
        let words = sql::without_leading_comments(&spec.sql)
            .split_whitespace()
            .flat_map(|word| " ".chars().chain(word.chars()));
        let title = match spec.kind {
            JobKind::Query if spec.sql.is_empty() => "Query job".into(),
            JobKind::Query => words.skip(1).take(TITLE_CHARS).collect(),
            _ if !spec.title.is_empty() => spec.title.chars().take(TITLE_CHARS).collect(),
            kind => format!("{kind:?} job"),
        };
        Self {
            title,
            phase: status.state.phase(),
            submitted_at,
            duration: status.duration(),
            rows: status.stats.rows_affected.or(status.stats.rows_returned),
            bytes_billed: status.stats.bytes_billed,
        }
    }
}
