//! Taking a job from its stored record to its end, under its claim. Each step can be the first
//! after a restart, so each starts from the record alone.

use std::{rc::Rc, time::Duration};

use jobdeck_core::{
    Result,
    engine::RowDelivery,
    job::{Client, JobStatus, Outcome, Problem},
    sync::until,
};

use super::{Job, submit::never_sent};

/// Four times BigQuery's own limit. It ends the polling of a job in a state that we do not know.
pub(super) const FOLLOW_FOR: Duration = Duration::from_secs(24 * 3600);
/// Delay before asking again once retries are exhausted.
pub(super) const OUTAGE_RETRY_DELAY: Duration = Duration::from_secs(60);

impl Job {
    /// Ends when the job has. An error is what the user must supply first: a sign-in or a
    /// connection.
    pub(super) async fn drive(self: &Rc<Self>) -> Result<()> {
        let connections = &self.owner.connections;
        loop {
            self.note_cancel();
            let record = self.record();
            let client = connections.client_for(&record).map(|it| it.observed_by(self.clone()));
            if record.state().has_ended() {
                // Best effort: what stays unsettled is tried again at the next wake or start.
                if record.submission.is_unsettled()
                    && let Ok(client) = &client
                {
                    _ = self.settle(client).await;
                }
                if self.read(|record| record.state().has_ended()) {
                    return Ok(());
                }
                continue;
            }
            let is_canceled = record.cancel_requested;
            let is_removed = connections.is_removed(&record.connection);
            match client {
                Ok(client) if record.is_stepwise() => self.run_statements(&client).await,
                _ if (is_canceled || is_removed)
                    && record.submission.is_unsent()
                    && !record.is_stepwise() =>
                {
                    self.conclude(never_sent());
                }
                Err(gone) if is_removed => {
                    let advice = "The job may have gone on without it. Look for it on the server.";
                    let problem = Problem { advice: Some(advice.into()), ..gone.into() };
                    self.conclude(Outcome::Unknown(problem));
                }
                // A connection that is only missing with `config.json` comes back for the cancel.
                Err(gone) if is_canceled && !connections.is_config_missing() => {
                    self.conclude(Outcome::Unknown(gone.into()));
                }
                Err(gone) => return Err(gone),
                Ok(client) => {
                    let removed = connections.until_removed(&record.connection);
                    let interrupted = until(removed, self.relay_cancel(&client));
                    until(interrupted, self.advance(&client)).await.transpose()?;
                }
            }
        }
    }

    /// The one place that tells the two lifecycles apart.
    async fn advance(&self, client: &Client) -> Result<()> {
        match client.config().rows {
            RowDelivery::ByRange(_) => self.follow_resumable(client).await,
            RowDelivery::Stream { idle_timeout, .. } => {
                self.follow_stream(client, idle_timeout).await
            }
        }
    }

    /// Ends a job that is still in `status` after [`FOLLOW_FOR`].
    pub(super) fn give_up(&self, status: &JobStatus) {
        let message = format!("The job was still {} after 24 hours.", status.engine_state);
        self.conclude(Outcome::Unknown(Problem::new(message)));
    }
}
