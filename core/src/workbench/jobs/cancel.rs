//! Carrying a press of Cancel into the job's record, and on to whoever can stop the job.

use super::{Job, drive::BETWEEN_OUTAGES};
use crate::{
    job::{Client, JobKey, Phase},
    workbench::news::News,
};

impl Job {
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
                self.look(|record| {
                    let is_due = record.cancel_requested && record.handle != canceled;
                    record.handle.clone().filter(|_| is_due)
                })
            };
            let handle = self.changed.when(wanted).await;
            match client.waiting_for_sign_in().cancel(&handle).await {
                Ok(()) => canceled = Some(handle),
                Err(error) if error.is_passing() => _ = client.rest(BETWEEN_OUTAGES).await,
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
            self.look(|record| record.cancel_requested.then_some(()))
        };
        self.changed.when(is_canceled).await;
        self.bench.followed.cancel(statement);
        self.bench.announce(&News::Cancel(statement.clone()));
        std::future::pending().await
    }
}
