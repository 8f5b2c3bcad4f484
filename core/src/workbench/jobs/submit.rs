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
        let sender = Submission { job: self, client, in_doubt };
        let may_send =
            sender.is_wanted() && (self.surely_unsent.get() || client.capabilities().own_job_ids);
        let sent = if !may_send {
            Err(Error::Canceled)
        } else if let Err(error) = client.keyring.session() {
            sender.note_unsent();
            return Err(error);
        } else {
            self.update(|record| record.hold = None);
            client.send(&record.key.job_id(record.restarts), &record.spec, &sender).await
        };

        match sent {
            Ok(update) => {
                self.update(|record| record.handle = Some(update.handle.clone()));
                return Ok(Some(update));
            }
            Err(Error::Unconfirmed(cause)) if *cause == Error::SignInNeeded => return Err(*cause),
            Err(Error::SignInNeeded) => return Err(Error::SignInNeeded),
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
            record.unsettled = client.capabilities().resumable;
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

/// Keeps a job's record true to whether its submit may have left.
struct Submission<'a> {
    job: &'a Job,
    client: &'a Client,
    /// It may have left before a restart.
    in_doubt: bool,
}

impl Sender for Submission<'_> {
    fn is_wanted(&self) -> bool {
        self.job.look(|record| {
            let is_recent = self.client.since(record.submitted_at) < SEND_WITHIN;
            !record.cancel_requested && (is_recent || record.spec.upload.is_some())
        })
    }

    async fn canceled(&self) {
        let job = self.job;
        job.changed.when(|| job.look(|record| record.cancel_requested.then_some(()))).await;
    }

    fn note_unsent(&self) {
        if !self.in_doubt {
            self.job.surely_unsent.set(true);
            self.job.update(|record| record.sent = false);
        }
    }

    async fn note_sending(&self) -> Result<()> {
        let (job, bench) = (self.job, &self.job.bench);
        if !job.look(|record| record.sent) {
            job.update(|record| record.sent = true);
            bench.save().await;
            // If the store still has it as unsent, the next start would say that it never ran.
            if let Some(problem) = bench.storage_problem()
                && bench.may_be_stored(&job.key()).await
            {
                return Err(problem);
            }
        }
        job.surely_unsent.set(false);
        Ok(())
    }
}

pub(super) fn never_sent() -> Outcome {
    Outcome::Canceled(Some("It was never sent to the server.".into()))
}
