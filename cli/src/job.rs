//! One job: sent once, followed to its end, and canceled if the command is to stop.

use std::{cell::RefCell, pin::pin, rc::Rc, time::Duration};

use async_trait::async_trait;
use jobdeck_core::{
    Error,
    display::{bytes, counted, duration, price},
    engine::JobUpdate,
    job::*,
    sql,
    sync::until,
};

use crate::{
    context::Context,
    failure::{Exit, Failure, Result},
    interrupt::Interrupt,
    server::Server,
    terminal::Terminal,
};

/// A user who wants a limit gives `--timeout`.
pub const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);
/// How long the cancel of a query whose rows are no longer wanted may take.
const RELEASE_WITHIN: Duration = Duration::from_secs(10);

pub struct Job<'a> {
    pub context: &'a Context,
    pub server: &'a Server,
    /// Its calls show as progress.
    pub client: Client,
    progress: Rc<Progress>,
}

impl<'a> Job<'a> {
    /// `label` begins its line of progress.
    pub fn new(context: &'a Context, server: &'a Server, label: &str) -> Self {
        let progress = Rc::new(Progress {
            terminal: context.terminal.clone(),
            label: label.into(),
            handle: RefCell::default(),
        });
        Self { context, server, client: server.client.observed_by(progress.clone()), progress }
    }

    /// A job that the engine turns down at once comes back as one that has failed, with no id.
    pub async fn submit(&self, spec: &JobSpec) -> Result<JobUpdate> {
        let (id, began) = (self.client.new_job_id(), self.context.platform.clock.now());
        let interrupt = &self.context.interrupt;
        self.progress.show("Submitting");
        let submit = async {
            loop {
                match self.client.submit_as(&id, spec, interrupt).await {
                    Err(Error::SignInNeeded) if self.server.is_renewed().await => {}
                    outcome => return outcome,
                }
            }
        };
        let update = match interrupt.unless_abandoned(submit).await {
            Some(Ok(update)) => update,
            Some(Err(Error::Failed(problem))) => {
                let state = JobState::Ended(Outcome::Failed(*problem));
                let status = JobStatus { state, ..JobStatus::default() };
                return Ok(JobUpdate { status, ..JobUpdate::default() });
            }
            Some(Err(Error::Canceled)) => {
                return Err(interrupt.requested().await.note("The job was not sent."));
            }
            Some(Err(Error::Unconfirmed(cause))) => match self.look_for(&id, spec, began).await {
                Some(JobDetails { handle, status, .. }) => {
                    JobUpdate { handle, status, ..JobUpdate::default() }
                }
                None => return Err(self.unconfirmed(self.server.explain(*cause), &id)),
            },
            Some(Err(error)) => return Err(self.server.explain(error)),
            None => return Err(self.unconfirmed(interrupt.requested().await, &id)),
        };
        self.context
            .terminal
            .log(&format!("Submitted {}", self.server.handle_text(&update.handle)));
        Ok(update)
    }

    /// The job of a submit that got no reply, if the server shows it.
    async fn look_for(&self, id: &str, spec: &JobSpec, since: i64) -> Option<JobDetails> {
        let found = self.client.find_unconfirmed(id, spec, since);
        self.context.interrupt.unless_abandoned(found).await?.ok()?
    }

    fn unconfirmed(&self, cause: Failure, id: &str) -> Failure {
        let advice = match self.client.capabilities().own_job_ids {
            true => format!("If it has, it is {}.", self.server.handle_of_id(id)),
            false => "Look for it on the server before you run it again.".into(),
        };
        Failure { exit: Exit::Unknown, ..cause }
            .note(format!("The job may or may not have started. {advice}"))
    }

    /// Follows a job of our own until it ends, or its rows begin. A stop cancels it.
    pub async fn finish(&self, update: JobUpdate, writes: bool) -> Result<JobUpdate> {
        self.progress.on_handle(&update.handle);
        let mut waiting = pin!(self.client.wait_from(update, NO_LIMIT));
        let stop = match self.context.interrupt.unless_stopped(&mut waiting).await {
            Ok(Ok(last)) => return Ok(last),
            Ok(Err(error)) => return Err(self.lost(error, writes).await),
            Err(stop) => stop,
        };
        let handle = self.progress.handle.borrow().clone();
        let last = self.cancel(&handle, waiting).await?;
        match &last.status.state {
            JobState::Ended(Outcome::Canceled(_)) => {
                Err(stop.note("The server has confirmed that the job is canceled."))
            }
            JobState::Ended(Outcome::Succeeded) if writes => {
                self.context.terminal.warn("The cancel came too late: the job has completed.");
                Ok(last)
            }
            JobState::Ended(Outcome::Succeeded) => {
                Err(stop.note("The query is no longer running."))
            }
            _ => Ok(last),
        }
    }

    /// Asks for a stop, and gives the end that `waiting` then sees.
    pub async fn cancel(
        &self,
        handle: &JobHandle,
        waiting: impl Future<Output = jobdeck_core::Result<JobUpdate>>,
    ) -> Result<JobUpdate> {
        let terminal = &self.context.terminal;
        if self.context.interrupt.check().is_err() {
            terminal
                .summarize("Canceling the job. Press Ctrl+C to leave without the confirmation.");
        }
        let confirmed = async {
            self.client.cancel(handle).await?;
            waiting.await
        };
        let cause = match self.context.interrupt.unless_abandoned(confirmed).await {
            Some(Ok(last)) if last.status.state.has_ended() => return Ok(last),
            Some(Err(error)) => self.server.explain(error),
            _ => Failure::new(Exit::Unknown, "The server has not confirmed the cancel."),
        };
        Err(self.may_go_on(cause, handle))
    }

    /// Stops a query whose rows are still coming, and tells whether the server agreed.
    pub async fn release(&self, handle: &JobHandle) -> bool {
        let cancel = until(self.context.sleep(RELEASE_WITHIN), self.client.cancel(handle));
        matches!(self.context.interrupt.unless_abandoned(cancel).await, Some(Some(Ok(()))))
    }

    /// The failure of a job that can no longer be followed.
    async fn lost(&self, error: Error, writes: bool) -> Failure {
        let handle = self.progress.handle.borrow().clone();
        let cause = self.server.explain(error);
        // Rows that come only once are lost with the job, so of a read nothing is left in doubt.
        if self.client.check_reopenable().is_ok() || writes {
            return self.may_go_on(cause, &handle);
        }
        self.release(&handle).await;
        cause
    }

    pub fn may_go_on(&self, cause: Failure, handle: &JobHandle) -> Failure {
        let note = format!("The outcome of {} is unknown.", self.server.handle_text(handle));
        Failure { exit: Exit::Unknown, ..cause }.note(note)
    }

    /// What to tell of a job that has started and not succeeded, if it is a script that writes.
    pub fn partly_run(&self, spec: &JobSpec) -> Option<&'static str> {
        const NOTE: &str = "Statements that had ended keep their changes, unless they were in a \
                            transaction that was not committed.";
        let writes = !sql::writes(&spec.sql, self.client.capabilities().dialect).is_empty();
        (writes && self.is_script(spec)).then_some(NOTE)
    }

    /// Only the job itself tells whether a script's statements together have passed the cap.
    pub async fn add_script_warnings(&self, spec: &JobSpec, last: &mut JobUpdate) {
        if self.is_script(spec)
            && let Ok(details) =
                self.server.call(self.context, self.client.describe(&last.handle)).await
        {
            last.status.warnings = details.status.warnings;
        }
    }

    /// Whether the engine runs several statements in this one job.
    pub fn is_script(&self, spec: &JobSpec) -> bool {
        let engine = self.client.capabilities();
        engine.runs_scripts && sql::is_script(&spec.sql, engine.dialect)
    }

    /// The success of a job that has ended, or else how the command ends.
    pub fn success(&self, last: JobUpdate) -> Result<Success> {
        for warning in &last.status.warnings {
            self.context.terminal.warn(&warning.message);
        }
        if let JobState::Ended(Outcome::Unknown(problem)) = last.status.state {
            return Err(self.may_go_on(Failure::of_problem(Exit::Unknown, problem), &last.handle));
        }
        match self.client.waited(last) {
            Waited::Succeeded(success) => Ok(success),
            Waited::Failed(problem) => Err(Failure::of_problem(Exit::Failed, problem)),
            Waited::Canceled(reason) => {
                let failure = Failure::new(Exit::Failed, "The job was canceled.");
                Err(Failure { notes: reason.into_iter().collect(), ..failure })
            }
            Waited::Pending(handle) => Err(Failure::new(
                Exit::StillRunning,
                format!("{} is still running.", self.server.handle_text(&handle)),
            )),
        }
    }

    /// Says what a job that has succeeded did and cost. `rows` are those that were written.
    pub async fn summarize(
        &self,
        handle: &JobHandle,
        mut stats: JobStats,
        rows: Option<u64>,
        took: Option<i64>,
    ) {
        let terminal = &self.context.terminal;
        if !terminal.is_chatty() {
            return;
        }
        let guard = self.client.config().cost_guard;
        // The reply that tells of success may lack the bill.
        if guard.is_some()
            && stats.bytes_billed.is_none()
            && let Ok(details) =
                self.server.call(self.context, self.client.describe_once(handle)).await
        {
            stats = details.status.stats;
        }
        let affected = stats.rows_affected.map(|rows| format!("{} affected", counted(rows, "row")));
        let rows = rows.or(stats.rows_returned).map(|rows| counted(rows, "row"));
        let billed = guard.zip(stats.bytes_billed).map(|(guard, billed)| {
            format!("{} billed ({})", bytes(billed), price(guard.cost(billed).usd))
        });
        let cached = (stats.cache_hit == Some(true)).then(|| "from the cache".into());
        let parts =
            [affected.or(rows).or(Some("Completed".into())), took.map(duration), billed, cached];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        terminal.clear_progress();
        terminal.summarize(&format!("{}{}", self.progress.label, parts.join(" · ")));
    }
}

/// A job that has not left yet stays back once the command is to stop.
#[async_trait(?Send)]
impl SubmitObserver for Interrupt {
    fn is_wanted(&self) -> bool {
        self.check().is_ok()
    }

    async fn canceled(&self) {
        self.requested().await;
    }
}

struct Progress {
    terminal: Terminal,
    label: String,
    /// The latest that the engine gave.
    handle: RefCell<JobHandle>,
}

impl Progress {
    fn show(&self, text: &str) {
        self.terminal.show_progress(&format!("{}{text}", self.label));
    }
}

impl JobObserver for Progress {
    fn on_handle(&self, handle: &JobHandle) {
        self.handle.replace(handle.clone());
    }

    fn on_status(&self, JobStatus { state, stats, .. }: JobStatus) {
        let done = stats.progress.map(|share| format!("{:.0}%", share * 100.0));
        let read = stats.bytes_processed.filter(|read| *read > 0).map(bytes);
        let parts = [Some(format!("{:?}", state.phase())), done, read];
        self.show(&parts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    }

    fn on_blocked(&self, cause: Option<&Error>) {
        match cause {
            None => {}
            Some(Error::SignInNeeded) => self.terminal.log("The server wants a new sign-in."),
            Some(cause) => {
                self.terminal.log(&format!("Trying again: {cause}"));
                self.show(&format!("Trying again: {cause}"));
            }
        }
    }
}
