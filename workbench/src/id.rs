//! What jobs and results are known by.

use std::fmt;

use jobdeck_core::{Millis, catalog::Path, job::JOB_ID_PREFIX};
use serde::{Deserialize, Serialize};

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

    /// The key of the script that it is a statement of, or else the key itself.
    pub fn root(&self) -> Self {
        match self.0.rsplit_once('-') {
            Some((script, index)) if index.len() == 4 => Self(script.into()),
            _ => self.clone(),
        }
    }

    /// Its place among the statements of a script, from 0, if it is one.
    pub fn statement_index(&self) -> Option<u32> {
        self.0.rsplit_once('-')?.1.parse().ok()
    }

    /// Whether it was submitted before `other`, or comes before it in one script.
    pub fn is_before(&self, other: &Self) -> bool {
        if self.root() == other.root() { self < other } else { self > other }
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

/// The identity of a result. Every call about rows takes any of these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum ResultId {
    /// The rows of a job.
    Job(JobKey),
    /// The first rows of a table. Each look at it has a random `serial` of its own.
    Preview { connection: String, path: Path, serial: u64 },
    /// The differences that a comparison found, under a random number.
    Differences(u64),
    /// A pivot, or the rows behind one of its cells, under a random number.
    Pivot(u64),
    /// A list of jobs, under a random number.
    JobList(u64),
}

impl ResultId {
    /// The job whose rows these are, if they are a job's.
    pub fn job(&self) -> Option<&JobKey> {
        match self {
            Self::Job(key) => Some(key),
            Self::Preview { .. } | Self::Differences(_) | Self::Pivot(_) | Self::JobList(_) => None,
        }
    }
}

impl From<JobKey> for ResultId {
    fn from(key: JobKey) -> Self {
        Self::Job(key)
    }
}

/// Text that differs for each result.
impl fmt::Display for ResultId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(key) => key.fmt(f),
            Self::Preview { serial, .. } => write!(f, "preview-{serial:x}"),
            Self::Differences(serial) => write!(f, "differences-{serial:x}"),
            Self::Pivot(serial) => write!(f, "pivot-{serial:x}"),
            Self::JobList(serial) => write!(f, "jobs-{serial:x}"),
        }
    }
}

/// `name`, then `name (2)`, `name (3)` and so on.
pub fn numbered_names(name: &str) -> impl Iterator<Item = String> {
    std::iter::once(name.to_owned()).chain((2_u64..).map(move |copy| format!("{name} ({copy})")))
}
