//! Taking a job from its stored record to its end, under its claim. Each step can be the first
//! after a restart, so each starts from the record alone.

use std::{rc::Rc, time::Duration};

use super::follow::Job;
use crate::{Error, Result, engine::Update, job::*, race::until, result::Results, sql};

/// A job that could not be sent in this time is not sent at all: its user has moved on.
pub(super) const SEND_WITHIN: Duration = Duration::from_secs(15 * 60);
/// Four times BigQuery's own limit. It ends the polling of a job in a state that we do not know.
const FOLLOW_FOR: Duration = Duration::from_secs(24 * 3600);
/// The pause between one outage that was sat out in vain and the next try.
const BETWEEN_OUTAGES: Duration = Duration::from_secs(60);
/// How often a job is started anew after a passing fault of the service.
const RESTARTS: u32 = 3;

impl Job {
    /// Ends when the job has. An error is what the user must supply first: a sign-in or a
    /// connection.
    pub async fn drive(self: &Rc<Self>) -> Result<()> {
        loop {
            self.note_cancel();
            let record = self.record();
            let client = self.bench.client_for(&record).map(|client| client.watched(self.clone()));
            if record.state().has_ended() {
                // Best effort: what stays unsettled is tried again at the next wake or start.
                if let (true, Ok(client)) = (record.unsettled, &client) {
                    _ = self.settle(client).await;
                }
                if self.look(|record| record.state().has_ended()) {
                    return Ok(());
                }
                continue;
            }
            match client {
                Ok(client) if record.is_stepwise() => self.run_statements(&client).await,
                _ if record.cancel_requested
                    && self.surely_unsent.get()
                    && !record.is_stepwise() =>
                {
                    self.conclude(never_sent())
                }
                // A connection that is only missing with `config.json` comes back for the cancel.
                Err(gone)
                    if record.cancel_requested && !self.bench.connections.config_missed.get() =>
                {
                    self.conclude(Outcome::Unknown(gone.into()))
                }
                client => {
                    let client = client?;
                    until(self.relay_cancel(&client), self.advance(&client))
                        .await
                        .unwrap_or(Ok(()))?;
                }
            }
        }
    }

    /// Submits or resumes, and waits for the end.
    async fn advance(&self, client: &Client) -> Result<()> {
        let record = self.record();
        if !client.capabilities().resumable && !self.surely_unsent.get() {
            let writes = client.writes(&record.spec);
            self.conclude(lost(interrupted(), writes));
            // Nobody can read its rows any more, so it need not go on using the cluster.
            if let (false, Some(handle)) = (writes, &record.handle) {
                _ = client.engine.cancel(handle).await;
            }
            return Ok(());
        }
        let waited = match &record.handle {
            Some(handle) => client.resume(handle, FOLLOW_FOR).await,
            None => match self.submit(client).await? {
                // Only this call can follow such a job, so it must outlast an expired token.
                Some(update) if !client.capabilities().resumable => {
                    client.waiting_for_sign_in().wait_from(update, FOLLOW_FOR).await
                }
                Some(update) => client.wait_from(update, FOLLOW_FOR).await,
                None => return Ok(()),
            },
        };
        if let Some(last) = waited.as_ref().ok().filter(|last| last.status.state.has_ended()) {
            self.adopt_statements(client, last).await?;
        }
        match waited {
            Ok(last) if last.status.state.phase() == Phase::Completed => {
                self.succeed(client, last).await
            }
            Ok(last) if last.status.state.has_ended() => self.fail(client, last.status).await,
            Ok(last) => {
                let state = last.status.engine_state;
                self.conclude(Outcome::Unknown(Problem::new(format!(
                    "The job was still {state} after 24 hours."
                ))));
            }
            Err(Error::SignInNeeded) => return Err(Error::SignInNeeded),
            Err(error) if !client.capabilities().resumable => {
                self.conclude(lost(error.into(), client.writes(&record.spec)))
            }
            Err(error) if error.is_passing() => {
                self.held(Some(&error));
                client.rest(BETWEEN_OUTAGES).await;
            }

            Err(error) => self.conclude(Outcome::Unknown(error.into())),
        }
        Ok(())
    }

    /// Gets the engine to confirm the job. `None` if the job has been concluded instead.
    async fn submit(&self, client: &Client) -> Result<Option<Update>> {
        let record = self.record();
        let in_doubt = record.sent && !self.surely_unsent.get();
        let is_wanted = || {
            !self.look(|record| record.cancel_requested)
                && (client.since(record.submitted_at) < SEND_WITHIN || record.spec.upload.is_some())
        };
        let may_send =
            is_wanted() && (self.surely_unsent.get() || client.capabilities().own_job_ids);
        let sent = if may_send {
            if let Err(error) = client.keyring.session() {
                self.update(|record| record.sent = in_doubt);
                return Err(error);
            }
            self.update(|record| (record.sent, record.hold) = (true, None));
            self.bench.save().await;
            self.surely_unsent.set(false);
            client
                .send(&record.key.job_id(record.restarts), &record.spec, None, || !is_wanted())
                .await
        } else {
            Err(Error::Canceled)
        };

        match sent {
            Ok(update) => {
                self.update(|record| record.handle = Some(update.handle.clone()));
                return Ok(Some(update));
            }
            Err(Error::Unconfirmed(cause)) if *cause == Error::SignInNeeded => return Err(*cause),
            Err(Error::SignInNeeded) => {
                self.surely_unsent.set(!in_doubt);
                self.update(|record| record.sent = in_doubt);
                return Err(Error::SignInNeeded);
            }
            Err(error @ Error::Unconfirmed(_)) => self.leave_unconfirmed(client, error),
            Err(error) if in_doubt => {
                let closed =
                    || Error::Stopped("The page closed before the server had answered.".into());
                let cause = if error == Error::Canceled { closed() } else { error };
                self.leave_unconfirmed(client, Error::Unconfirmed(Box::new(cause)));
            }
            Err(Error::Canceled) => self.conclude(never_sent()),
            Err(error) => {
                let state = JobState::Ended(Outcome::Failed(error.into()));
                self.fail(client, JobStatus { state, ..JobStatus::default() }).await;
            }
        }
        Ok(None)
    }

    fn leave_unconfirmed(&self, client: &Client, error: Error) {
        self.update(|record| {
            record.conclude(Outcome::Unknown(error.into()), self.bench.now());
            record.unsettled = client.capabilities().own_job_ids;
        });
    }

    /// Asks once more about a job that has ended for us: for its final figures, or for whether it
    /// ran at all. It may turn out to be running still.
    pub async fn settle(&self, client: &Client) -> Result<()> {
        let record = self.record();
        let found = match &record.handle {
            _ if !client.capabilities().resumable => {
                Err(Error::Invalid("This connection cannot resume a job.".into()))
            }
            Some(handle) => client.describe(handle).await.map(Some),
            None if client.capabilities().own_job_ids => {
                client
                    .find_since(&record.key.job_id(record.restarts), Some(record.submitted_at))
                    .await
            }
            None => Err(Error::Invalid(
                "The server never gave this job's id. Look for it in the server's list of jobs."
                    .into(),
            )),
        };
        let age = client.since(record.submitted_at);
        self.update(|record| {
            record.unsettled &= match &found {
                Ok(Some(_)) => false,
                // A job can stay invisible for some minutes after its submit.
                Ok(None) => age < 2 * SEND_WITHIN,
                Err(error) => {
                    (error.is_passing() || *error == Error::SignInNeeded) && age < 7 * FOLLOW_FOR
                }
            };
            // A status read a moment behind must not take back an end that the engine has told.
            if let Ok(Some(details)) = &found
                && (record.state().phase() == Phase::Unknown || details.status.state.has_ended())
            {
                record.handle = Some(details.handle.clone());
                record.set_status(details.status.clone(), self.bench.now());
            }
        });
        found.map(drop)
    }

    async fn succeed(&self, client: &Client, success: Update) {
        if !client.capabilities().resumable {
            return self.stream(client, success).await;
        }
        let Update { handle, status, first_page, .. } = success;
        if first_page.is_some()
            && let Ok(results) =
                Results::open(client.waiting_for_sign_in(), handle, first_page).await
        {
            self.bench.keep_results(&self.key(), results);
        }
        self.update(|record| {
            record.unsettled = status.stats.ended_at.is_none();
            record.set_status(status, self.bench.now());
        });
    }

    /// Records a failure, or starts the job anew if the fault was the service's and has passed.
    async fn fail(&self, client: &Client, status: JobStatus) {
        let record = self.record();
        let passing = match &status.state {
            JobState::Ended(Outcome::Failed(problem)) if problem.passing => {
                Some(problem.message.clone())
            }
            _ => None,
        };
        let pause = Duration::from_secs(1 << record.restarts.min(RESTARTS));
        // A script may have failed half done, and a job opened by its id is someone else's.
        let may_restart = record.restarts < RESTARTS
            && !record.cancel_requested
            && client.capabilities().own_job_ids
            && record
                .handle
                .as_ref()
                .is_none_or(|handle| handle.id == record.key.job_id(record.restarts))
            && client.since(record.submitted_at) + 2 * pause < SEND_WITHIN
            && !sql::is_script(&record.spec.sql, client.capabilities().dialect);
        let Some(message) = passing.filter(|_| may_restart) else { return self.progressed(status) };
        self.surely_unsent.set(true);
        self.update(|record| {
            record.set_status(JobStatus::default(), self.bench.now());
            (record.handle, record.sent, record.restarts) = (None, false, record.restarts + 1);
            record.hold = Some(Error::Stopped(message));
        });
        client.platform.clock.sleep(pause).await;
    }

    pub fn note_cancel(&self) {
        if self.cancel_pressed.take() {
            self.update(|record| {
                record.cancel_requested |=
                    record.is_active() && record.state().phase() != Phase::Completed
            });
        }
    }

    /// Passes a cancel on to the engine as soon as there is a job to cancel. It never ends.
    async fn relay_cancel(&self, client: &Client) {
        loop {
            let wanted = || {
                self.note_cancel();
                self.look(|record| record.handle.clone().filter(|_| record.cancel_requested))
            };
            let handle = self.changed.when(wanted).await;
            match client.waiting_for_sign_in().cancel(&handle).await {
                Ok(()) => std::future::pending().await,
                Err(error) if error.is_passing() => _ = client.rest(BETWEEN_OUTAGES).await,
                Err(error) => self.update(|record| {
                    record.cancel_requested = false;
                    record.cancel_refused = Some(error.to_string());
                }),
            }
        }
    }
}

fn never_sent() -> Outcome {
    Outcome::Canceled(Some("It was never sent to the server.".into()))
}

fn interrupted() -> Problem {
    Problem {
        advice: Some("Re-run it to start again.".into()),
        ..Problem::new(
            "The page closed while the job was running, and this connection cannot resume a job.",
        )
    }
}

/// The end of a job that we can no longer follow. Its rows are lost, but a write may be done.
fn lost(problem: Problem, writes: bool) -> Outcome {
    if writes { Outcome::Unknown(problem) } else { Outcome::Failed(problem) }
}
