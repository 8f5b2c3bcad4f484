//! Getting one submit to the engine, and knowing at each moment whether it may have arrived.

use std::pin::pin;

use async_trait::async_trait;
use futures::{FutureExt, future::OptionFuture};

use super::{Client, retry::RetryPolicy, sent_sql::sent_sql};
use crate::{
    Error, Result,
    engine::{JobUpdate, NewTable, Throttle, unsupported},
    model::JobSpec,
    sync::until,
};

/// Is told whether a submit may have left, so that it can keep a record of that.
#[async_trait(?Send)]
pub trait SubmitObserver {
    /// Whether the job should still be sent.
    fn is_wanted(&self) -> bool {
        true
    }

    /// Ends if the job is canceled.
    async fn canceled(&self) {
        std::future::pending().await
    }

    /// Nothing that was sent so far can have started the job.
    fn on_unsent(&self) {}

    /// A request that can start the job leaves as soon as this returns, unless it fails.
    async fn before_send(&self) -> Result<()> {
        Ok(())
    }
}

/// A caller that keeps no record.
impl SubmitObserver for () {}

impl Client {
    /// Submits as `id`, repeating only where that cannot start a second job.
    pub async fn submit_as(
        &self,
        id: &str,
        spec: &JobSpec,
        observer: &dyn SubmitObserver,
    ) -> Result<JobUpdate> {
        spec.check()?;
        self.check_writes(spec)?;
        self.check_state(spec)?;
        if spec.upload.is_some() {
            observer.on_unsent();
            self.upload(id, spec, || !observer.is_wanted()).await?;
        }
        let spec = &JobSpec { sql: sent_sql(spec, self.capabilities()), ..spec.clone() };
        self.check_cost(spec, observer).await?;
        let mut unanswered: Option<Error> = None;
        let mut attempt = async || {
            self.wait_to_send(observer, unanswered.is_none()).await?;
            let sent = self.engine.submit(id, spec).await;
            match &sent {
                Err(error) if !surely_not_started(error) => unanswered = Some(error.clone()),
                Err(_) if unanswered.is_none() => observer.on_unsent(),
                _ => {}
            }
            sent
        };
        let sent = match self.capabilities().own_job_ids {
            true => self.retry(RetryPolicy::Brief, attempt).await,
            false => attempt().await,
        };
        // A later refusal does not undo an earlier attempt that may have got through.
        sent.map_err(|error| match (unanswered, error) {
            (Some(_), error @ Error::SignInNeeded) => Error::Unconfirmed(Box::new(error)),
            (Some(cause), _) => Error::Unconfirmed(Box::new(cause)),
            (None, error) => error,
        })
    }

    /// Starts the job `id`, which makes a table from rows that the caller supplies.
    pub fn load_table(&self, id: &str, table: NewTable) -> Result<JobUpdate> {
        let loader = self.engine.parts().table_loader.ok_or_else(|| unsupported("load rows"))?;
        Ok(loader.load(id, table))
    }

    /// If the cost cannot be learnt at all the job goes ahead, since its cap is also watched as it runs.
    async fn check_cost(&self, spec: &JobSpec, observer: &dyn SubmitObserver) -> Result<()> {
        let Some(inspector) = self.engine.parts().job_inspector else { return Ok(()) };
        let check = self.retry(RetryPolicy::Brief, async || inspector.check_cost(spec).await);
        match before_sending(observer, true, check).await {
            Some(Err(error)) if !error.is_transient() => Err(error),
            _ => Ok(()),
        }
    }

    /// Does all the waiting that comes before a request, so that none falls in the time when the
    /// job counts as sent.
    async fn wait_to_send(&self, observer: &dyn SubmitObserver, is_unsent: bool) -> Result<()> {
        let throttle = self.engine.parts().throttle;
        loop {
            let turn = OptionFuture::from(throttle.map(Throttle::wait_for_turn));
            before_sending(observer, is_unsent, turn).await;
            if !observer.is_wanted() {
                return Err(Error::Canceled);
            }
            observer.before_send().await?;
            // Another call may have been told to wait meanwhile.
            if !throttle.is_some_and(Throttle::is_throttled) {
                return Ok(());
            }
        }
    }
}

/// Awaits `work`, unless the job is canceled meanwhile.
async fn before_sending<T>(
    observer: &dyn SubmitObserver,
    is_unsent: bool,
    work: impl Future<Output = T>,
) -> Option<T> {
    let mut work = pin!(work);
    if let Some(done) = work.as_mut().now_or_never() {
        return Some(done);
    }
    if is_unsent {
        observer.on_unsent();
    }
    until(observer.canceled(), work).await
}

/// Whether an attempt that failed in this way cannot have reached the engine's queue.
pub(super) fn surely_not_started(error: &Error) -> bool {
    match error {
        Error::Refused(refusal) => refusal.status < 500 && !matches!(refusal.status, 408 | 409),
        Error::HtmlReply { status, .. } => matches!(status, 400..=407 | 409..=499 | 501),
        Error::Invalid(_) | Error::SignInNeeded | Error::Failed(_) | Error::Stopped(_) => true,
        Error::NotConnected { .. } => true,
        _ => false,
    }
}
