//! Carrying a press of Cancel into the job's record, and on to whoever can stop the job.

use std::{rc::Rc, time::Duration};

use jobdeck_core::{
    Error, Result,
    job::{Client, Phase},
    sync::until,
};

use super::{Job, Jobs, drive::OUTAGE_RETRY_DELAY};
use crate::{id::JobKey, peers::PeerMessage, protocol::Recheck, record::JobRecord};

/// How long jobs get to stop before their connection goes.
const STOP_WITHIN: Duration = Duration::from_secs(30);

impl Jobs {
    /// Has a job canceled by whichever workbench follows it.
    pub(super) fn cancel_wherever(&self, key: &JobKey) {
        self.press_cancel(key);
        self.context.announce(&PeerMessage::Cancel(key.clone()));
    }

    /// Cancels a job that nobody follows any more, and follows it again if it still runs.
    pub(super) async fn cancel_lost(self: &Rc<Self>, record: &JobRecord) -> Result<()> {
        let client = self.connections.client_for(record)?;
        let Some(handle) = record.handle().filter(|_| client.capabilities().finds_jobs) else {
            return Ok(());
        };
        client.cancel(handle).await?;
        self.recheck(Recheck { job: record.key.clone() }).await.map_err(|cause| {
            Error::Invalid(format!(
                "The server took the cancel, but does not tell the outcome. {cause}"
            ))
        })
    }

    /// Cancels the jobs that were submitted to a connection, and waits until all have ended.
    pub(crate) async fn cancel_all_on(&self, connection: &str) -> Result<()> {
        let stop_all = async {
            // Others may begin meanwhile.
            while let jobs @ [_, ..] = &self.unfinished_on(connection)[..] {
                for job in jobs {
                    self.cancel_wherever(&job.key());
                }
                futures::future::try_join_all(jobs.iter().map(|job| job.until_stopped())).await?;
            }
            Ok(())
        };
        until(self.context.sleep(STOP_WITHIN), stop_all).await.unwrap_or_else(|| {
            let jobs = self.unfinished_on(connection);
            let cause = jobs.iter().find_map(|job| job.record().blocked_by);
            Err(cause
                .unwrap_or(Error::Invalid("The server has not confirmed the cancel yet.".into())))
        })
    }

    fn unfinished_on(&self, connection: &str) -> Vec<Rc<Job>> {
        let is_it = |job: &&Rc<Job>| {
            job.read(|it| it.connection == connection && !it.is_foreign && !it.state().has_ended())
        };
        self.followed.borrow().values().filter(is_it).cloned().collect()
    }

    /// Has a job canceled, if this workbench follows it or comes to.
    pub(crate) fn press_cancel(&self, key: &JobKey) {
        if let Some(job) = self.followed_job(key) {
            job.cancel_pressed.set(true);
            job.changed.raise();
        }
    }
}

impl Job {
    /// Waits for the end of a job whose Cancel has just been pressed, or for why that will not come.
    async fn until_stopped(&self) -> Result<()> {
        let pressed_at = self.read(|record| record.revision);
        let outcome = || {
            let record = self.record();
            let is_signed_out = record.blocked_by == Some(Error::SignInNeeded)
                && self.obstacle() == Some(Error::SignInNeeded);
            if record.state().has_ended() {
                Some(Ok(()))
            } else if record.cancel_requested {
                (is_signed_out && record.handle().is_some()).then_some(Err(Error::SignInNeeded))
            } else {
                let refusal = record.cancel_refused.filter(|_| record.revision > pressed_at);
                refusal.map(|why| Err(Error::Invalid(why)))
            }
        };
        self.changed.when(outcome).await
    }

    pub(super) async fn until_cancel_requested(&self) {
        self.changed.when(|| self.read(|record| record.cancel_requested.then_some(()))).await;
    }

    pub(super) fn note_cancel(&self) {
        if self.cancel_pressed.take() {
            self.update(|record| {
                record.cancel_refused = None;
                record.cancel_requested |=
                    record.is_active() && record.state().phase() != Phase::Completed
            });
        }
    }

    /// Passes a cancel on to the engine as soon as there is a job to cancel. It never ends.
    pub(super) async fn relay_cancel(&self, client: &Client) {
        let mut canceled = None;
        loop {
            // A handle that changes names more that has to stop.
            let wanted = || {
                self.note_cancel();
                self.read(|record| {
                    let is_due = record.cancel_requested && record.handle() != canceled.as_ref();
                    record.handle().cloned().filter(|_| is_due)
                })
            };
            let handle = self.changed.when(wanted).await;
            match client.waiting_for_sign_in().cancel(&handle).await {
                Ok(()) => canceled = Some(handle),
                Err(error) if error.is_transient() => {
                    _ = client.sleep_until_woken(OUTAGE_RETRY_DELAY).await
                }
                Err(error) => self.update(|record| {
                    record.cancel_requested = false;
                    record.cancel_refused = Some(error.to_string());
                }),
            }
        }
    }

    /// Cancels the statement as soon as the script is. It never ends.
    pub(super) async fn pass_on_cancel(&self, statement: &JobKey) {
        let is_canceled = || {
            self.note_cancel();
            self.read(|record| record.cancel_requested.then_some(()))
        };
        self.changed.when(is_canceled).await;
        self.owner.cancel_wherever(statement);
        std::future::pending().await
    }
}
