//! Getting one submit to the engine, and knowing at each moment whether it may have arrived.

use std::pin::pin;

use futures::FutureExt;

use super::{Client, JobSpec, Patience};
use crate::{
    Error, Result,
    engine::{Update, surely_not_started},
    race::until,
    sql,
};

/// Whoever has a job sent, and may keep a record of how far that has come.
pub(crate) trait Sender {
    /// Whether the job should still be sent.
    fn is_wanted(&self) -> bool {
        true
    }

    /// Ends if the job is canceled.
    async fn canceled(&self) {
        std::future::pending().await
    }

    /// Nothing that was sent so far can have started the job.
    fn note_unsent(&self) {}

    /// A request that can start the job leaves as soon as this returns, unless it fails.
    async fn note_sending(&self) -> Result<()> {
        Ok(())
    }
}

/// A caller that keeps no record.
impl Sender for () {}

impl Client {
    /// Submits as `id`, repeating only where that cannot start a second job.
    pub(crate) async fn send(
        &self,
        id: &str,
        spec: &JobSpec,
        sender: &impl Sender,
    ) -> Result<Update> {
        spec.check()?;
        if spec.upload.is_some() {
            sender.note_unsent();
            self.upload(id, spec, || !sender.is_wanted()).await?;
        }
        let spec =
            &JobSpec { sql: sql::for_engine(spec, self.capabilities()).text, ..spec.clone() };
        let mut doubt = None;
        let mut attempt = async || {
            self.wait_to_send(sender, doubt.is_none()).await?;
            let sent = self.engine.submit(id, spec).await;
            match &sent {
                Err(error) if !surely_not_started(error) => doubt = Some(error.clone()),
                Err(_) if doubt.is_none() => sender.note_unsent(),
                _ => {}
            }
            sent
        };
        let sent = match self.capabilities().own_job_ids {
            true => self.retry(Patience::Brief, attempt).await,
            false => attempt().await,
        };
        // A later refusal does not undo an earlier attempt that may have got through.
        sent.map_err(|error| match (doubt, error) {
            (Some(_), error @ Error::SignInNeeded) => Error::Unconfirmed(Box::new(error)),
            (Some(cause), _) => Error::Unconfirmed(Box::new(cause)),
            (None, error) => error,
        })
    }

    /// Does all the waiting that comes before a request, so that none falls in the time when the
    /// job counts as sent.
    async fn wait_to_send(&self, sender: &impl Sender, is_unsent: bool) -> Result<()> {
        loop {
            let mut turn = pin!(self.engine.wait_for_turn());
            if turn.as_mut().now_or_never().is_none() {
                if is_unsent {
                    sender.note_unsent();
                }
                until(sender.canceled(), turn).await;
            }
            if !sender.is_wanted() {
                return Err(Error::Canceled);
            }
            sender.note_sending().await?;
            // Another call may have been told to wait meanwhile.
            if !self.engine.is_throttled() {
                return Ok(());
            }
        }
    }
}
