//! Taking a job from its stored record to its end, under its claim. Each step can be the first
//! after a restart, so each starts from the record alone.

use std::{rc::Rc, time::Duration};

use super::{
    Job,
    submit::{SEND_WITHIN, never_sent},
};
use crate::{Error, Result, engine::Update, job::*, race::until, result::Results};

/// Four times BigQuery's own limit. It ends the polling of a job in a state that we do not know.
const FOLLOW_FOR: Duration = Duration::from_secs(24 * 3600);
/// The pause between one outage that was sat out in vain and the next try.
pub(super) const BETWEEN_OUTAGES: Duration = Duration::from_secs(60);

impl Job {
    /// Ends when the job has. An error is what the user must supply first: a sign-in or a
    /// connection.
    pub(crate) async fn drive(self: &Rc<Self>) -> Result<()> {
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
            if !record.sent {
                self.conclude(never_sent());
                return Ok(());
            }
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

    /// Asks once more about a job that has ended for us: for its final figures, or for whether it
    /// ran at all. It may turn out to be running still.
    pub(crate) async fn settle(&self, client: &Client) -> Result<()> {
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
            None => find_unconfirmed(client, &record).await.map(Some),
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
}

async fn find_unconfirmed(client: &Client, record: &JobRecord) -> Result<JobDetails> {
    const NOT_FOUND: &str =
        "The server never gave this job's id. Look for it in the server's list of jobs.";
    let id = record.key.job_id(record.restarts);
    let find = async || client.engine.find_unconfirmed(&id, &record.spec).await;
    client.retry(Patience::Brief, find).await?.ok_or_else(|| Error::Invalid(NOT_FOUND.into()))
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
