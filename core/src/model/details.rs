//! What an engine can tell about a job beyond its status.

use serde::{Deserialize, Serialize};

use super::{JobHandle, JobSpec, JobStatus, JobSummary, QueryPlan};

/// The engine's full account of a job. Parts that the engine does not have are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobDetails {
    /// Where the job is.
    pub handle: JobHandle,
    /// Its status as of this call.
    pub status: JobStatus,
    /// What was asked, without what the server filled in: ready to be run again.
    pub spec: Option<JobSpec>,
    /// Its plan, on an engine that tells it without an `EXPLAIN`.
    pub plan: QueryPlan,
    /// The materialisations that the planner looked at.
    pub reflections: Vec<Reflection>,
    /// The engine's own JSON for the job, indented.
    pub raw: Option<String>,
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

impl ServerJobs {
    /// Adds the page that follows. New jobs push older ones on to later pages, so a job can come
    /// twice: its later state then takes the place of the first.
    pub fn extend(&mut self, page: Self) {
        for job in page.jobs {
            match self.jobs.iter_mut().rfind(|known| known.id == job.id && !job.id.is_empty()) {
                Some(known) => *known = job,
                None => self.jobs.push(job),
            }
        }
        self.next = page.next;
    }
}

/// A job in the server's list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServerJob {
    /// The text by which it can be opened. Empty if the server hides the job from us.
    pub id: String,
    /// Who ran it.
    pub user: Option<String>,
    /// Its SQL, as far as the list gives it.
    pub sql: String,
    /// What to show of it.
    pub summary: JobSummary,
}
