//! A job as the source of a result, and all that a client does by how its engine's rows come.

use std::time::Duration;

use async_trait::async_trait;

use super::{Client, retry::RetryPolicy};
use crate::{
    Error, Result,
    engine::RowDelivery,
    model::JobHandle,
    result::{Page, PageRequest, Paging, Results, RowSource},
};

/// What follows from an engine's [`RowDelivery`].
pub(super) struct DeliveryPolicy {
    paging: Paging,
    is_repeatable: bool,
    page_retries: RetryPolicy,
    /// The longest outage that one call about a running job sits out.
    pub longest_outage: Duration,
}

impl DeliveryPolicy {
    pub(super) fn of(delivery: RowDelivery) -> Self {
        match delivery {
            // A page that failed can be asked for again later.
            RowDelivery::ByRange(paging) => Self {
                paging,
                is_repeatable: true,
                page_retries: RetryPolicy::Brief,
                longest_outage: Duration::from_secs(600),
            },
            // Giving up loses the job, so pages get as long as polls, and users hear of it soon.
            RowDelivery::Stream { first_rows, max_rows, .. } => {
                let longest_outage = Duration::from_secs(30);
                Self {
                    paging: Paging { first_rows, max_rows, parallel: 1 },
                    is_repeatable: false,
                    page_retries: RetryPolicy::Lasting(longest_outage),
                    longest_outage,
                }
            }
        }
    }
}

impl Client {
    /// Fails unless the engine can give a job's rows a second time.
    pub fn check_reopenable(&self) -> Result<()> {
        const WHY: &str =
            "this connection holds them only in the memory of the page that ran the job";
        match DeliveryPolicy::of(self.config.rows).is_repeatable {
            true => Ok(()),
            false => Err(Error::ResultsGone(WHY.into())),
        }
    }

    /// The results of a job that was seen to succeed earlier, on an engine whose rows come
    /// [by range](RowDelivery::ByRange).
    pub async fn reopen_results(&self, handle: &JobHandle) -> Result<Results> {
        self.check_reopenable()?;
        self.open_results(handle.clone(), None).await
    }

    /// The rows of such a job, for a result that already has some. This sends nothing.
    pub fn row_source(&self, handle: &JobHandle) -> Result<Box<dyn RowSource>> {
        self.check_reopenable()?;
        let policy = DeliveryPolicy::of(self.config.rows);
        Ok(Box::new(JobRows { client: self.clone(), handle: handle.clone(), policy }))
    }

    /// Tells the engine that the rows of a [streaming](RowDelivery::Stream) job are still wanted,
    /// and whether that has restarted its `idle_timeout`.
    pub async fn keep_alive(&self, handle: &JobHandle) -> bool {
        self.engine.keep_alive(handle).await
    }

    pub(super) async fn open_results(
        &self,
        handle: JobHandle,
        first: Option<Page>,
    ) -> Result<Results> {
        let policy = DeliveryPolicy::of(self.config.rows);
        Results::open(JobRows { client: self.clone(), handle, policy }, first).await
    }
}

/// Dropping it tells the engine that nobody reads on.
struct JobRows {
    client: Client,
    handle: JobHandle,
    policy: DeliveryPolicy,
}

#[async_trait(?Send)]
impl RowSource for JobRows {
    fn paging(&self) -> Paging {
        self.policy.paging
    }

    async fn page(&self, request: PageRequest<'_>) -> Result<Page> {
        let page = async || self.client.engine.page(&self.handle, request).await;
        self.client.retry(self.policy.page_retries, page).await
    }
}

impl Drop for JobRows {
    fn drop(&mut self) {
        self.client.engine.release(&self.handle);
    }
}
