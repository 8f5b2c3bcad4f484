//! What an engine can tell about a job beyond its status.

use serde::{Deserialize, Serialize};

use super::{JobHandle, JobSpec, JobStatus, JobSummary};
use crate::Millis;

/// The engine's full account of a job. Parts that the engine does not have are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobDetails {
    /// Where the job is.
    pub handle: JobHandle,
    /// Its status as of this call.
    pub status: JobStatus,
    /// What was asked, without what the server filled in: ready to be run again.
    pub spec: Option<JobSpec>,
    /// The stages of its plan.
    pub stages: Vec<Stage>,
    /// The materialisations that the planner looked at.
    pub reflections: Vec<Reflection>,
    /// Its plan as preformatted text.
    pub plan: Option<String>,
    /// The engine's own JSON for the job, indented.
    pub raw: Option<String>,
}

/// One stage of a distributed plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Stage {
    pub name: String,
    /// The engine's word.
    pub state: String,
    pub started_at: Option<Millis>,
    pub ended_at: Option<Millis>,
    pub rows_read: Option<u64>,
    pub rows_written: Option<u64>,
    /// From 0 to 1.
    pub progress: Option<f32>,
}

/// A materialisation that the planner looked at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reflection {
    /// Its name, or its id where we may not read the name.
    pub name: String,
    /// The path of the dataset that it belongs to, or that dataset's id.
    pub dataset: String,
    /// How far it got.
    pub role: ReflectionRole,
}

/// How far a reflection got in planning, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ReflectionRole {
    Chosen,
    Matched,
    Considered,
}

impl ReflectionRole {
    /// What the role means, in a line.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Chosen => "Read in place of the source to answer this query.",
            Self::Matched => "Could have answered this query, but another plan cost less.",
            Self::Considered => "Covers data in this query, but could not answer it.",
        }
    }
}

/// One page of the server's own list of jobs, newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerJobs {
    /// The jobs.
    pub jobs: Vec<ServerJob>,
    /// Pass this to get the next page.
    pub next: Option<String>,
}

/// A job in the server's list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServerJob {
    /// The text by which it can be opened. Empty if the server hides the job from us.
    pub id: String,
    /// Who ran it.
    pub user: Option<String>,
    /// What to show of it.
    pub summary: JobSummary,
}
