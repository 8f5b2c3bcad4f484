//! What an engine can tell about a job beyond its status.

use std::collections::{BTreeMap, btree_map::Entry};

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

/// The pages of a server's list that have been read, with each job once.
#[derive(Debug, Default)]
pub struct ServerJobList {
    jobs: Vec<ServerJob>,
    /// Where each id is in `jobs`.
    places: BTreeMap<String, usize>,
    next: Option<String>,
}

impl ServerJobList {
    /// Adds the page that follows. New jobs push older ones on to later pages, so a job can come
    /// twice: its later state then takes the place of the first.
    pub fn extend(&mut self, page: ServerJobs) {
        for job in page.jobs {
            match self.places.entry(job.id.clone()) {
                // Hidden jobs have no id to tell them apart by.
                _ if job.id.is_empty() => self.jobs.push(job),
                Entry::Occupied(place) => self.jobs[*place.get()] = job,
                Entry::Vacant(place) => {
                    place.insert(self.jobs.len());
                    self.jobs.push(job);
                }
            }
        }
        self.next = page.next;
    }

    /// The jobs, in the server's order.
    pub fn jobs(&self) -> &[ServerJob] {
        &self.jobs
    }

    /// Like [`jobs`](Self::jobs), by value.
    pub fn into_jobs(self) -> Vec<ServerJob> {
        self.jobs
    }

    /// The `next` of the last page.
    pub fn next_page(&self) -> Option<&str> {
        self.next.as_deref()
    }

    /// The line of a job, to bring it up to date.
    pub fn summary_mut(&mut self, handle: &JobHandle) -> Option<&mut JobSummary> {
        Some(&mut self.jobs.iter_mut().find(|job| job.is_job(handle))?.summary)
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

impl ServerJob {
    /// Whether it is the job of `handle`. A list may give a [full id](JobHandle::full_id), also
    /// where the handle lacks the project or region.
    pub fn is_job(&self, handle: &JobHandle) -> bool {
        let prefix = self.id.strip_suffix(&handle.id).filter(|_| !handle.id.is_empty());
        prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(['.', ':']))
    }
}
