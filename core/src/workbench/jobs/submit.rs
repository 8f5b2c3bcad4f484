//! Getting a job to its engine exactly once, and starting it anew where that is safe.

use std::time::Duration;

use super::Job;
use crate::{Error, Result, engine::Update, job::*, sql};

/// A job that could not be sent in this time is not sent at all: its user has moved on.
pub(super) const SEND_WITHIN: Duration = Duration::from_secs(15 * 60);
/// How often a job is started anew after a passing fault of the service.
const RESTARTS: u32 = 3;

impl Job {
    /// Gets the engine to confirm the job. `None` if the job has been concluded instead.
    pub(super) async fn submit(&self, client: &Client) -> Result<Option<Update>> {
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
            // After a restart, only a job that can be resumed is asked whether it was sent.
            if client.capabilities().resumable {
                self.bench.save().await;
            }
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

    /// Records a failure, or starts the job anew if the fault was the service's and has passed.
    pub(super) async fn fail(&self, client: &Client, status: JobStatus) {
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
}

pub(super) fn never_sent() -> Outcome {
    Outcome::Canceled(Some("It was never sent to the server.".into()))
}
