//! The life of a job that the server keeps, so that any workbench can take it up from its record.

use jobdeck_core::{
    Error, Result,
    job::{Client, JobDetails, JobObserver, Outcome, Phase, Success, Waited},
};

use super::{
    Job,
    drive::{FOLLOW_FOR, OUTAGE_RETRY_DELAY},
    submit::SEND_WITHIN,
};
use crate::record::{JobRecord, Submission};

impl Job {
    /// Submits or resumes, and waits for the end.
    pub(super) async fn follow_resumable(&self, client: &Client) -> Result<()> {
        let waited = match self.record().handle() {
            Some(handle) => client.resume(handle, FOLLOW_FOR).await,
            None => match self.submit(client).await? {
                Some(update) => client.wait_from(update, FOLLOW_FOR).await,
                None => return Ok(()),
            },
        };
        let waited = match waited {
            Ok(last) if last.status.state.has_ended() => {
                self.note_state(client, &last.handle, &last.status).await.map(|()| last)
            }
            other => other,
        };
        match waited {
            Ok(last) if last.status.state.has_ended() => {
                self.adopt_statements(client, &last.handle).await?;
                let status = last.status.clone();
                match client.waiting_for_sign_in().waited(last) {
                    Waited::Succeeded(success) => self.succeed(client, success).await,
                    _ => self.fail(client, status).await,
                }
            }
            Ok(last) => self.give_up(&last.status),
            Err(Error::SignInNeeded) => return Err(Error::SignInNeeded),
            Err(error) if error.is_transient() => {
                self.on_blocked(Some(&error));
                client.sleep_until_woken(OUTAGE_RETRY_DELAY).await;
            }
            Err(error) => self.conclude(Outcome::Unknown(error.into())),
        }
        Ok(())
    }

    async fn succeed(&self, client: &Client, success: Success) {
        let handle = success.handle.clone();
        let status = success.status.clone();
        // A script's own rows are those of its last statement over again.
        let statements = self.read(|record| record.script.as_ref().map_or(0, |it| it.statements));
        if success.has_first_rows()
            && statements == 0
            && let Ok(rows) = success.results().await
        {
            let ended = JobRecord { status: status.clone(), ..self.record() };
            self.owner.take_rows(&ended, rows, client, &handle);
        }
        self.update(|record| {
            record.submission = match status.stats.ended_at {
                Some(_) => Submission::Accepted(handle),
                None => Submission::AwaitingStats(handle),
            };
            record.set_status(status, self.owner.context.now());
        });
        self.owner.store_results_of(&self.record());
    }

    /// Asks once more about a job that has ended for us: for its final figures, or for whether it
    /// ran at all. It may turn out to be running still.
    pub(super) async fn settle(&self, client: &Client) -> Result<()> {
        let record = self.record();
        let found = look_up(client, &record).await;
        if let Ok(Some(JobDetails { handle, status, .. })) = &found
            && record.state().phase() == Phase::Unknown
            && status.state.has_ended()
        {
            self.note_state(client, handle, status).await?;
        }
        let age = client.since(record.submitted_at);
        let asks_again = match &found {
            Ok(Some(_)) => false,
            // A job can stay invisible for some minutes after its submit.
            Ok(None) => age < 2 * SEND_WITHIN,
            Err(error) => {
                (error.is_transient() || *error == Error::SignInNeeded) && age < 7 * FOLLOW_FOR
            }
        };
        self.update(|record| {
            if !asks_again {
                record.submission.settle();
            }
            // A status read a moment behind must not take back an end that the engine has told.
            if let Ok(Some(details)) = &found
                && (record.state().phase() == Phase::Unknown || details.status.state.has_ended())
            {
                record.submission = Submission::Accepted(details.handle.clone());
                record.set_status(details.status.clone(), self.owner.context.now());
            }
        });
        found.map(drop)
    }
}

async fn look_up(client: &Client, record: &JobRecord) -> Result<Option<JobDetails>> {
    const NOT_FOUND: &str =
        "The server never gave this job's id. Look for it in the server's list of jobs.";
    let capabilities = client.capabilities();
    if !capabilities.finds_jobs {
        return Err(Error::Invalid("This connection cannot resume a job.".into()));
    }
    if let Some(handle) = record.handle() {
        return client.describe(handle).await.map(Some);
    }
    let id = record.key.job_id(record.restarts);
    match client.find_unconfirmed(&id, &record.spec, record.submitted_at).await? {
        None if !capabilities.own_job_ids => Err(Error::Invalid(NOT_FOUND.into())),
        found => Ok(found),
    }
}
