//! Carrying a press of Cancel into the job's record, and on to whoever can stop the job.

use jobdeck_core::job::{Client, Phase};

use super::{Job, Jobs, drive::OUTAGE_RETRY_DELAY};
use crate::{id::JobKey, peers::PeerMessage};

impl Jobs {
    /// Has a job canceled, if this workbench follows it or comes to.
    pub(crate) fn press_cancel(&self, key: &JobKey) {
        if let Some(job) = self.followed_job(key) {
            job.cancel_pressed.set(true);
            job.changed.raise();
        }
    }
}

impl Job {
    pub(super) async fn until_cancel_requested(&self) {
        self.changed.when(|| self.read(|record| record.cancel_requested.then_some(()))).await;
    }

    pub(super) fn note_cancel(&self) {
        if self.cancel_pressed.take() {
            self.update(|record| {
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
        self.owner.press_cancel(statement);
        self.owner.context.announce(&PeerMessage::Cancel(statement.clone()));
        std::future::pending().await
    }
}
