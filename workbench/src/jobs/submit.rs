//! Getting a job to its engine exactly once, and starting it anew where that is safe.

use std::time::Duration;

use async_trait::async_trait;
use jobdeck_core::{Error, Result, engine::JobUpdate, job::*};

use super::Job;
use crate::record::{JobRecord, Submission};

/// A job that could not be sent in this time is not sent at all: its user has moved on.
pub(super) const SEND_WITHIN: Duration = Duration::from_secs(15 * 60);

impl Job {
    /// Gets the engine to confirm the job. `None` if the job has been concluded instead.
    pub(super) async fn submit(&self, client: &Client) -> Result<Option<JobUpdate>> {
        let record = self.record();
        let in_doubt = !record.submission.is_unsent();
        let observer = SubmitRecorder { job: self, client, in_doubt };
        let may_send = observer.is_wanted() && (!in_doubt || client.capabilities().own_job_ids);
        let sent = if !may_send {
            Err(Error::Canceled)
        } else if let Err(error) = client.keyring().session() {
            observer.on_unsent();
            return Err(error);
        } else {
            self.update(|record| record.blocked_by = None);
            self.send(client, &observer).await
        };

        match sent {
            Ok(update) => {
                self.on_handle(&update.handle);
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
            Err(Error::Canceled) if self.read(|record| record.cancel_requested) => {
                self.conclude(never_sent());
            }
            Err(Error::Canceled) => {
                let why = "It could not be sent within 15 minutes, so it was not sent at all.";
                self.conclude(Outcome::Canceled(Some(why.into())));
            }
            Err(error) => {
                let state = JobState::Ended(Outcome::Failed(error.into()));
                self.fail(client, JobStatus { state, ..JobStatus::default() }).await;
            }
        }
        Ok(None)
    }

    async fn send(&self, client: &Client, observer: &SubmitRecorder<'_>) -> Result<JobUpdate> {
        let record = self.record();
        let id = record.key.job_id(record.restarts);
        let Some(load) = record.load else {
            return client.submit_as(&id, &record.spec, observer).await;
        };
        observer.before_send().await?;
        client.load_table(&id, self.owner.new_table(load))
    }

    fn leave_unconfirmed(&self, client: &Client, error: Error) {
        self.update(|record| {
            record.conclude(Outcome::Unknown(error.into()), self.owner.context.now());
            if client.capabilities().finds_jobs {
                record.submission = Submission::Unconfirmed;
            }
        });
    }

    /// Records a failure, or starts the job anew if the fault was the service's and has passed.
    pub(super) async fn fail(&self, client: &Client, mut status: JobStatus) {
        let record = self.record();
        if let JobState::Ended(Outcome::Failed(problem)) = &mut status.state {
            point_at_context(problem, &record.spec, client.capabilities().dialect);
        }
        let restart = match &status.state {
            JobState::Ended(Outcome::Failed(problem)) => {
                restart_delay(&record.spec, client.capabilities(), problem, record.restarts)
                    .map(|pause| (pause, problem.message.clone()))
            }
            _ => None,
        };
        // A job opened by its id is someone else's.
        let is_wanted = |pause: Duration| {
            !record.cancel_requested
                && record.handle().is_none_or(|it| it.id == record.key.job_id(record.restarts))
                && client.since(record.submitted_at) + 2 * pause < SEND_WITHIN
        };
        let Some((pause, message)) = restart.filter(|(pause, _)| is_wanted(*pause)) else {
            return self.on_status(status);
        };
        self.update(|record| {
            record.set_status(JobStatus::default(), self.owner.context.now());
            record.submission = Submission::Unsent;
            record.restarts += 1;
            record.blocked_by = Some(Error::Stopped(message));
        });
        self.owner.context.sleep(pause).await;
    }
}

/// Keeps a job's record true to whether its submit may have left.
struct SubmitRecorder<'a> {
    job: &'a Job,
    client: &'a Client,
    /// It may have left before a restart.
    in_doubt: bool,
}

#[async_trait(?Send)]
impl SubmitObserver for SubmitRecorder<'_> {
    fn is_wanted(&self) -> bool {
        self.job.read(|record| {
            let is_recent = self.client.since(record.submitted_at) < SEND_WITHIN;
            !record.cancel_requested && (is_recent || record.spec.upload.is_some())
        })
    }

    async fn canceled(&self) {
        self.job.until_cancel_requested().await;
    }

    fn on_unsent(&self) {
        if !self.in_doubt {
            self.job.update(|record| record.submission = Submission::Unsent);
        }
    }

    async fn before_send(&self) -> Result<()> {
        let job = self.job;
        let store = &job.owner.store;
        if job.is_prepared() {
            job.note_first_request();
        } else if job.read(|record| record.submission == Submission::Unsent) {
            job.update(|record| record.submission = Submission::Sent);
            store.save().await;
            // If the store still has it as unsent, the next start would send it again.
            if let Some(problem) = store.problem()
                && store.may_be_stored::<JobRecord>(&job.key().0).await
            {
                self.on_unsent();
                return Err(problem);
            }
        }
        Ok(())
    }
}

pub(super) fn never_sent() -> Outcome {
    Outcome::Canceled(Some("It was never sent to the server.".into()))
}
