//! Following a write whose submit may have started more than one job.
//!
//! A browser resends a request whose reused connection drops before any reply, and shows the page
//! only the second reply. Dremio takes no id by which it could tell, so each request is a job. We
//! let one go on, cancel the others, and report the write as ended only when all of them have.

use super::{Dremio, search::Progress, status::show_running};
use crate::{
    Error, Result,
    engine::JobUpdate,
    model::{JobHandle, JobState, JobStatus, Outcome, Phase, Problem},
};

/// One of the jobs that a submit started. In a list, the one that the handle names is first.
struct Run {
    id: String,
    update: JobUpdate,
}

impl Dremio {
    pub(super) async fn poll_write(&self, handle: &JobHandle, mark: &str) -> Result<JobUpdate> {
        let mut search = self.searches.advance(&self.api, mark, false).await?;
        let handle = with_duplicates(handle, self.searches.found(mark));
        let runs = self.runs(&handle).await?;
        for run in to_cancel(&runs) {
            // If this fails, the next poll tries again.
            _ = self.api.cancel(&run.id).await;
        }
        let mut update = combine(&handle, runs);
        if update.status.state.has_ended() {
            // The first request can also arrive after the second.
            if search == Progress::NotDue {
                search = self.searches.advance(&self.api, mark, true).await?;
            }
            let has_more = with_duplicates(&handle, self.searches.found(mark)) != handle;
            if has_more || search == Progress::Running {
                show_running(&mut update.status);
            } else {
                self.searches.forget(mark);
            }
        }
        Ok(update)
    }

    /// The job's status, taking in the duplicates that are known.
    pub(super) async fn combined_status(&self, handle: &JobHandle) -> Result<JobUpdate> {
        Ok(combine(handle, self.runs(handle).await?))
    }

    async fn runs(&self, handle: &JobHandle) -> Result<Vec<Run>> {
        let update = self.status(handle).await?;
        let mut runs = vec![Run { id: handle.id.clone(), update }];
        for id in &handle.duplicates {
            let duplicate = JobHandle { id: id.clone(), ..handle.clone() };
            let update = match self.status(&duplicate).await {
                Err(error @ Error::Refused(_)) if !error.is_transient() => unknown(error.into()),
                Ok(JobUpdate { stuck: Some(problem), .. }) => unknown(problem),
                update => update?,
            };
            runs.push(Run { id: id.clone(), update });
        }
        Ok(runs)
    }
}

impl Run {
    fn phase(&self) -> Phase {
        self.update.status.state.phase()
    }

    fn has_ended(&self) -> bool {
        self.update.status.state.has_ended()
    }
}

fn unknown(problem: Problem) -> JobUpdate {
    let state = JobState::Ended(Outcome::Unknown(problem));
    JobUpdate { status: JobStatus { state, ..JobStatus::default() }, ..JobUpdate::default() }
}

fn with_duplicates(handle: &JobHandle, found: Vec<String>) -> JobHandle {
    let mut handle = handle.clone();
    for id in found {
        if id != handle.id && !handle.duplicates.contains(&id) {
            handle.duplicates.push(id);
        }
    }
    handle
}

/// The index of the run to keep: one that has succeeded, else the first. If the first has failed,
/// perhaps by conflicting with its duplicate, one that is still running is kept.
///
/// Timing has no part in this, so that whoever takes over never cancels the run that was kept.
fn kept(runs: &[Run]) -> usize {
    let succeeded = runs.iter().position(|run| run.phase() == Phase::Completed);
    let first_failed = runs.first().is_some_and(|run| run.phase() == Phase::Failed);
    let running = runs.iter().position(|run| !run.has_ended()).filter(|_| first_failed);
    succeeded.or(running).unwrap_or(0)
}

/// The runs that have yet to be told to stop.
fn to_cancel(runs: &[Run]) -> impl Iterator<Item = &Run> {
    let kept = kept(runs);
    let others = runs.iter().enumerate().filter(move |(at, _)| *at != kept).map(|(_, run)| run);
    others.filter(|run| !run.has_ended() && run.update.status.engine_state != super::STOPPING)
}

fn combine(handle: &JobHandle, mut runs: Vec<Run>) -> JobUpdate {
    let Run { id, mut update } = runs.remove(kept(&runs));
    let has_succeeded = update.status.state.phase() == Phase::Completed;
    update.handle = handle.clone();
    if has_succeeded {
        // Its results are the write's.
        update.handle.id = id;
        update.handle.duplicates = runs.iter().map(|run| run.id.clone()).collect();
    }
    update.status.warnings.extend(runs.iter().map(warning));
    if update.status.state.has_ended() && !runs.iter().all(Run::has_ended) {
        show_running(&mut update.status);
    }
    update
}

fn warning(duplicate: &Run) -> Problem {
    let id = &duplicate.id;
    let outcome = match duplicate.phase() {
        Phase::Queued | Phase::Running => format!("The duplicate job {id} is being canceled."),
        Phase::Canceled => format!("The duplicate job {id} was canceled before it completed."),
        Phase::Failed => format!("The duplicate job {id} failed."),
        Phase::Completed => format!(
            "It ran twice: the duplicate job {id} completed too, before it could be \
             canceled. Check what it has changed."
        ),
        Phase::Unknown => format!(
            "Dremio does not say what became of the duplicate job {id}, so it may have \
             run twice. Check what it has changed."
        ),
    };
    Problem::new(format!(
        "Dremio received the statement more than once, as can happen when a connection breaks. {outcome}"
    ))
}
