//! The stored record of a job: its history entry, and what a reload resumes from.

mod migrations;
mod submission;

use jobdeck_core::{
    Error, Millis,
    job::{JobHandle, JobSpec, JobState, JobStatus, JobSummary, Outcome, Phase, SessionState},
};
use serde::{Deserialize, Serialize};

pub(crate) use self::migrations::MIGRATIONS;
pub use self::submission::Submission;
use crate::{id::JobKey, import::Load};

/// Everything we know of one job. It is stored before the job is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRecord {
    /// Our id for it.
    pub key: JobKey,
    /// Rises with each change, so that of two copies the newer one is known.
    pub revision: u32,
    /// The id of its connection.
    pub connection: String,
    /// The server and project that the connection pointed at. The job is never sent to another.
    pub target: String,
    /// What was asked.
    pub spec: JobSpec,
    /// The table that it makes on Local, if it is an import or keeps a result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Load>,
    /// It was opened from the server, and so may be someone else's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_foreign: bool,
    /// When Run was pressed, by our clock.
    pub submitted_at: Millis,
    /// How far it has come on its way to the engine.
    pub submission: Submission,
    /// How often the job was started anew after a transient fault of the service.
    pub restarts: u32,
    /// The engine's latest word.
    pub status: JobStatus,
    /// Each state that was seen, oldest first.
    pub timeline: Vec<StateChange>,
    /// Its rows are handed out while it runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub streams_rows: bool,
    /// The state that it has left, if that is not the one that it ran under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_after: Option<SessionState>,
    /// It has statements left that could change the state.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_change_state: bool,
    /// Whether the user pressed Cancel. The job may still win the race.
    pub cancel_requested: bool,
    /// Why the engine would not take the latest cancel.
    #[serde(default)]
    pub cancel_refused: Option<String>,
    /// What keeps us from following the job just now. `Error::SignInNeeded` waits for a sign-in;
    /// anything else is being retried.
    pub blocked_by: Option<Error>,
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
    /// When it was seen, by our clock. An end is dated by the engine, if that is earlier.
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
            load: None,
            is_foreign: false,
            submission: Submission::Prepared,
            restarts: 0,
            status: JobStatus::default(),
            timeline: Vec::new(),
            streams_rows: false,
            state_after: None,
            may_change_state: false,
            cancel_requested: false,
            cancel_refused: None,
            blocked_by: None,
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

    /// Where the job is, once the engine has confirmed it.
    pub fn handle(&self) -> Option<&JobHandle> {
        self.submission.handle()
    }

    /// Whether it has rows of its own to show. A script leaves that to its statements.
    pub fn has_rows(&self) -> bool {
        let has_statements = self.script.as_ref().is_some_and(|script| script.statements > 0);
        let has_completed = self.state().phase() == Phase::Completed;
        let has_streamed = self.streams_rows && self.status.stats.rows_returned.is_some();
        (has_completed && !has_statements) || has_streamed
    }

    /// What asks the same again, now that jobs run in `project`. A raised cap was agreed only once.
    pub fn spec_to_repeat(&self, project: Option<&str>) -> JobSpec {
        let mut spec = JobSpec { max_bytes_billed: None, ..self.spec.clone() };
        self.keep_project(&mut spec, project);
        spec
    }

    /// Has `spec`, which repeats or continues it, mean the tables that it meant, if jobs now run in
    /// another `project`.
    pub fn keep_project(&self, spec: &mut JobSpec, project: Option<&str>) {
        if let Some(handle) = self.handle().filter(|handle| handle.project.as_deref() != project) {
            spec.keep_project_of(handle);
        }
    }

    /// The state that a job which follows it should run under, as far as it has come.
    pub fn final_state(&self) -> &SessionState {
        self.state_after.as_ref().unwrap_or(&self.spec.state)
    }

    pub(crate) fn set_final_state(&mut self, state: SessionState) {
        self.state_after = Some(state).filter(|state| *state != self.spec.state);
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
            // A job may have ended long before we were there to see it.
            let earliest = self.timeline.last().map_or(now, |last| last.at.min(now));
            let ended_at = status.stats.ended_at.filter(|_| status.state.has_ended());
            let at = ended_at.map_or(now, |at| at.clamp(earliest, now));
            self.timeline.push(StateChange { at, phase, engine_state });
        }
        // Only a page of results tells this on BigQuery, so a later status must not erase it.
        status.stats.rows_returned = status.stats.rows_returned.or(self.status.stats.rows_returned);
        status.stats.user = status.stats.user.or(self.status.stats.user.take());
        self.status = status;
        self.blocked_by = None;
    }

    /// Ends the job on our own judgement, without a word from the engine.
    pub(crate) fn conclude(&mut self, outcome: Outcome, now: Millis) {
        let state = JobState::Ended(outcome);
        self.set_status(
            JobStatus { state, engine_state: String::new(), ..self.status.clone() },
            now,
        );
    }

    /// Whether it may be at work on its server, although we have lost track of it.
    pub fn may_still_run(&self) -> bool {
        self.state().phase() == Phase::Unknown && self.handle().is_some()
    }

    /// Whether someone still has to ask the engine about it.
    pub(crate) fn is_active(&self) -> bool {
        !self.state().has_ended() || self.submission.is_unsettled()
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
