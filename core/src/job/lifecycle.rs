//! A job's life, the same on every engine: submit once, wait, cancel, read.

use std::time::Duration;

use super::{
    Client,
    retry::{INVISIBLE_FOR, RetryPolicy, jitter},
    rows::DeliveryPolicy,
};
use crate::{
    Error, Result,
    engine::JobUpdate,
    model::*,
    port::Platform,
    result::{Page, Results},
};

/// How many polls in a row may find a job in a state that should be brief.
const STUCK_POLLS: u32 = 5;

/// What became of a job in the time given. Only success leads to its results.
#[must_use = "a job that has stopped may have failed"]
#[allow(
    clippy::large_enum_variant,
    reason = "one is made for each job, and a box would hinder matching"
)]
pub enum Waited {
    /// The job did its work.
    Succeeded(Success),
    /// The engine failed or refused it.
    Failed(Problem),
    /// The user or the server stopped it, for this reason if one was given.
    Canceled(Option<String>),
    /// Time ran out. The job goes on, and can be waited for again.
    Pending(JobHandle),
}

/// A job that has succeeded.
pub struct Success {
    /// Where it is.
    pub handle: JobHandle,
    /// Its figures and warnings.
    pub status: JobStatus,
    client: Client,
    first_page: Option<Page>,
}

impl Success {
    /// Its columns and first rows. The rest is loaded when asked for.
    pub async fn results(self) -> Result<Results> {
        self.client.open_results(self.handle, self.first_page).await
    }

    /// Whether the first rows came with the news, so that [`results`](Self::results) sends nothing.
    pub fn has_first_rows(&self) -> bool {
        self.first_page.is_some()
    }
}

impl Client {
    /// Runs a job and waits up to `limit` for it. As with [`submit`](Self::submit), the job never
    /// runs twice.
    pub async fn query(&self, sql: &str, limit: Duration) -> Result<Waited> {
        let began = self.platform.clock.now();
        let update = self.submit_as(&self.new_job_id(), &JobSpec::query(sql), &()).await;
        match update {
            Ok(update) => {
                let left = limit.saturating_sub(self.since(began));
                Ok(self.waited(self.wait_from(update, left).await?))
            }
            Err(Error::Failed(problem)) => Ok(Waited::Failed(*problem)),
            Err(error) => Err(error),
        }
    }

    /// Starts a job and gives its handle without waiting for it.
    ///
    /// The job never runs twice. [`Error::Unconfirmed`] means that it may have started all the
    /// same; after any other error it has not.
    pub async fn submit(&self, spec: &JobSpec) -> Result<JobHandle> {
        Ok(self.submit_as(&self.new_job_id(), spec, &()).await?.handle)
    }

    /// Waits up to `limit` for a job to end. An error concerns the call, not the job, which can
    /// be waited for again.
    pub async fn wait(&self, handle: &JobHandle, limit: Duration) -> Result<Waited> {
        Ok(self.waited(self.resume(handle, limit).await?))
    }

    /// What an update says of its job.
    pub fn waited(&self, JobUpdate { handle, status, first_page, .. }: JobUpdate) -> Waited {
        match status.state {
            JobState::Ended(Outcome::Succeeded) => {
                Waited::Succeeded(Success { handle, status, client: self.clone(), first_page })
            }
            JobState::Ended(Outcome::Failed(problem) | Outcome::Unknown(problem)) => {
                Waited::Failed(problem)
            }
            JobState::Ended(Outcome::Canceled(reason)) => Waited::Canceled(reason),
            JobState::Queued | JobState::Running => Waited::Pending(handle),
        }
    }

    /// Like [`wait_from`](Self::wait_from), for a job of which only the handle is known.
    pub async fn resume(&self, handle: &JobHandle, limit: Duration) -> Result<JobUpdate> {
        let began = self.platform.clock.now();
        let first = self.poll(handle, Duration::ZERO, limit).await?;
        self.wait_from(first, limit.saturating_sub(self.since(began))).await
    }

    /// Asks the engine to stop a job. Only [`wait`](Self::wait) tells whether that came in time.
    pub async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        self.persist(self.longest_outage(), async || self.engine.cancel(handle).await).await?;
        self.wake();
        Ok(())
    }

    fn longest_outage(&self) -> Duration {
        DeliveryPolicy::of(self.config.rows).longest_outage
    }

    /// An id that no job has yet, for [`submit_as`](Self::submit_as).
    pub fn new_job_id(&self) -> String {
        let Platform { clock, random, .. } = &self.platform;
        format!("{JOB_ID_PREFIX}{:x}{:016x}", clock.now(), random.next_u64())
    }

    /// Whether `id` is one of those, and so new that the engine may not show its job yet.
    pub fn may_be_invisible(&self, id: &str) -> bool {
        let digits = id.rsplit_once(JOB_ID_PREFIX).map_or("", |(_, digits)| digits);
        let made_at = digits.get(..digits.len().saturating_sub(16)).unwrap_or_default();
        let made_at = i64::from_str_radix(made_at, 16);
        self.capabilities().own_job_ids && made_at.is_ok_and(|at| self.since(at) < INVISIBLE_FOR)
    }

    /// Polls on from the latest `update` until the job ends or `limit` has passed.
    pub async fn wait_from(&self, mut update: JobUpdate, limit: Duration) -> Result<JobUpdate> {
        let began = self.platform.clock.now();
        let (mut eager_since, mut last_poll, mut stuck_polls) = (began, began, 0);
        // The reply to a submit was not held, so the first long poll need not wait its turn.
        let mut interval = Duration::ZERO;
        loop {
            self.notify(|observer| observer.on_handle(&update.handle));
            stuck_polls = if update.stuck.is_some() { stuck_polls + 1 } else { 0 };
            if let Some(problem) = update.stuck.take().filter(|_| stuck_polls >= STUCK_POLLS) {
                update.status.state = JobState::Ended(Outcome::Failed(problem));
            }
            let left = || limit.saturating_sub(self.since(began));
            if update.status.state.has_ended() || left().is_zero() {
                return Ok(update);
            }
            let JobUpdate { handle, status, .. } = update;
            self.notify(|observer| observer.on_status(status));
            // A poll that the engine held has used up its interval, so none of it is left to rest.
            if self
                .sleep_until_woken(interval.saturating_sub(self.since(last_poll)).min(left()))
                .await
            {
                eager_since = self.platform.clock.now();
            }
            interval = jitter(
                self.config.poll_schedule.interval(self.since(eager_since)),
                0.1,
                &*self.platform.random,
            );
            last_poll = self.platform.clock.now();
            update = self.poll(&handle, interval.min(left()), left()).await?;
        }
    }

    /// The job's status, after waiting up to `long_poll` for its end where the engine can.
    async fn poll(
        &self,
        handle: &JobHandle,
        long_poll: Duration,
        longest_outage: Duration,
    ) -> Result<JobUpdate> {
        self.persist(longest_outage.min(self.longest_outage()), async || {
            self.engine.poll(handle, long_poll).await
        })
        .await
    }

    /// Retries a call about a job that the engine has confirmed.
    async fn persist<T>(
        &self,
        longest_outage: Duration,
        call: impl AsyncFn() -> Result<T>,
    ) -> Result<T> {
        let began = self.platform.clock.now();
        let attempt = async || {
            let mut outcome = call().await;
            if let Err(Error::Refused(refusal)) = &mut outcome {
                let may_be_new =
                    self.capabilities().own_job_ids && self.since(began) < INVISIBLE_FOR;
                refusal.transient |= refusal.status == 404 && may_be_new;
            }
            outcome
        };
        self.retry(RetryPolicy::Lasting(longest_outage), attempt).await
    }
}
