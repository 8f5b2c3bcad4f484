//! The stored record of a job: its history entry, and what a reload resumes from.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{JobHandle, JobSpec, JobState, JobStatus, Phase};
use crate::{Error, Millis};

/// Our own id for a job. Keys sort newest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobKey(pub(crate) String);

impl JobKey {
    /// The key of a job made at `now`.
    pub fn new(now: Millis, random: u64) -> Self {
        const LAST: Millis = (1 << 44) - 1;
        Self(format!("{:011x}{random:016x}", LAST - now.clamp(0, LAST)))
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
    /// Whether the user pressed Cancel. The job may still win the race.
    pub cancel_requested: bool,
    /// What keeps us from following the job just now. `Error::SignInNeeded` waits for a sign-in;
    /// anything else is being retried.
    pub hold: Option<Error>,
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
    /// The job's state.
    pub fn state(&self) -> &JobState {
        &self.status.state
    }

    /// How long the job has taken by `now`, or took. A job that ended while nobody watched is
    /// timed by the engine.
    pub fn elapsed(&self, now: Millis) -> Millis {
        let stats = &self.status.stats;
        let seen_ending = self.timeline.last().map_or(now, |change| change.at);
        let elapsed = match (self.state().has_ended(), stats.started_at, stats.ended_at) {
            (false, ..) => now.saturating_sub(self.submitted_at),
            (true, Some(start), Some(end)) => end.saturating_sub(start),
            (true, ..) => seen_ending.saturating_sub(self.submitted_at),
        };
        elapsed.max(0)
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
