//! How much room stored results take, and which of them go when it is needed.

use std::{collections::BTreeSet, rc::Rc};

use jobdeck_core::Result;

use super::{
    StoredResults,
    format::{ChosenBudget, Summary},
    index::{Index, LockedIndex},
    rows::Stop,
};
use crate::{
    host::Quota,
    id::{JobKey, ResultId},
    import::LoadSource,
    record::JobRecord,
};

/// The key of the budget that the user has chosen.
pub(super) const BUDGET: &str = "budget";
const LARGEST_DEFAULT_BUDGET: u64 = 5 << 30;
/// Results leave a tenth of the quota free, up to this, so that other writes seldom wait for room.
const LARGEST_RESERVE: u64 = 256 << 20;
/// Every write reads all summaries, so their number is bounded too.
const MOST_RESULTS: usize = 1000;

pub(super) fn default_budget(quota: Quota) -> u64 {
    LARGEST_DEFAULT_BUDGET.min(quota.total_bytes / 2)
}

impl Index<'_> {
    /// How many bytes stored results may take.
    pub(super) async fn budget(self) -> Result<u64> {
        match self.get::<ChosenBudget>(BUDGET).await? {
            Some(chosen) => Ok(chosen.bytes),
            None => Ok(default_budget(self.files().quota().await?)),
        }
    }
}

/// How much of the room that is in use is too much.
#[derive(Clone, Copy)]
struct Excess {
    bytes: u64,
    results: usize,
}

impl StoredResults {
    /// Deletes what it takes for the result `growing` to take `bytes` more, within the budget and
    /// with the reserve left free.
    pub(super) async fn fit(
        &self,
        index: &LockedIndex<'_>,
        growing: &Summary,
        bytes: u64,
    ) -> Result<(), Stop> {
        let (quota, chosen, all) = futures::try_join!(
            index.files().quota(),
            index.get::<ChosenBudget>(BUDGET),
            index.summaries()
        )?;
        let budget = chosen.map_or(default_budget(quota), |chosen| chosen.bytes);
        let over_budget = (total_bytes(&all) + bytes).saturating_sub(budget);
        let reserve = LARGEST_RESERVE.min(quota.total_bytes / 10);
        let over_quota = (quota.used_bytes + bytes + reserve).saturating_sub(quota.total_bytes);
        let others = all.iter().filter(|other| other.job != growing.job).count();
        let results = (others + 1).saturating_sub(MOST_RESULTS);
        let excess = Excess { bytes: over_budget.max(over_quota), results };
        if excess.bytes == 0 && excess.results == 0 {
            return Ok(());
        }
        let stop = if over_quota > over_budget { Stop::Full } else { Stop::OverBudget };
        let victims = first_covering(self.evictable(all, Some(growing)).await, excess);
        // None goes in vain. Their number alone stops no write, since a script in a tab has many.
        if total_bytes(&victims) < excess.bytes {
            return Err(stop);
        }
        Ok(self.remove(index, victims).await?)
    }

    /// Deletes other results than `growing` to free `bytes`, or fails with `stop` if none may go.
    pub(super) async fn evict(
        &self,
        index: &LockedIndex<'_>,
        growing: &Summary,
        bytes: u64,
        stop: Stop,
    ) -> Result<(), Stop> {
        let evictable = self.evictable(index.summaries().await?, Some(growing)).await;
        let victims = first_covering(evictable, Excess { bytes, results: 1 });
        if victims.is_empty() {
            return Err(stop);
        }
        Ok(self.remove(index, victims).await?)
    }

    /// Deletes what may go of the results that are past `budget`.
    pub(super) async fn shrink_to(&self, index: &LockedIndex<'_>, budget: u64) -> Result<()> {
        let all = index.summaries().await?;
        let excess = Excess { bytes: total_bytes(&all).saturating_sub(budget), results: 0 };
        self.remove(index, first_covering(self.evictable(all, None).await, excess)).await
    }

    /// Frees about `bytes` for the workspace or Local, and tells whether it freed any. They matter
    /// more than results, so those in tabs go too once there are no others.
    pub(crate) async fn give_way(&self, bytes: u64) -> bool {
        let free = async {
            let index = Index::lock(&self.context).await?;
            let all = index.summaries().await?;
            let mut victims = self.evictable(all.clone(), None).await;
            if victims.is_empty() {
                victims = self.unpinned_and_idle(all).await;
            }
            let victims = first_covering(victims, Excess { bytes, results: 1 });
            let has_freed = !victims.is_empty();
            self.remove(&index, victims).await.map(|()| has_freed)
        };
        free.await.unwrap_or(false)
    }

    /// Like `give_way`, for a caller that asks again and again until it has room.
    pub(crate) fn give_way_soon(self: &Rc<Self>, bytes: u64) {
        if !self.is_giving_way.replace(true) {
            let results = self.clone();
            self.context.spawn(async move {
                results.give_way(bytes).await;
                results.is_giving_way.set(false);
            });
        }
    }

    /// Those that may go for another result, the longest unused first.
    async fn evictable(&self, all: Vec<Summary>, growing: Option<&Summary>) -> Vec<Summary> {
        let in_tabs = self.jobs_in_tabs().await;
        let mut evictable = self.unpinned_and_idle(all).await;
        evictable.retain(|result| {
            !in_tabs.contains(&result.job.root()) && growing.is_none_or(|it| it.job != result.job)
        });
        evictable
    }

    /// Those that are neither pinned nor being made into a table, the longest unused first.
    async fn unpinned_and_idle(&self, mut results: Vec<Summary>) -> Vec<Summary> {
        for key in self.store.all::<JobKey>().await {
            let load = self.store.get::<JobRecord>(&key.0).await.and_then(|record| record.load);
            if let Some(LoadSource::Result(ResultId::Job(source))) = load.map(|load| load.source) {
                results.retain(|result| result.job != source);
            }
        }
        results.retain(|result| !result.is_pinned);
        results.sort_by_key(|result| result.used_at);
        results
    }

    /// The jobs that editor tabs show. A script stands for its statements.
    pub(super) async fn jobs_in_tabs(&self) -> BTreeSet<JobKey> {
        let tabs = self.tabs.open_tabs().await;
        let jobs = tabs.iter().flat_map(|tab| tab.job.iter().chain(&tab.earlier_jobs));
        jobs.map(JobKey::root).collect()
    }
}

fn total_bytes(results: &[Summary]) -> u64 {
    results.iter().map(|result| result.bytes).sum()
}

/// As few of the first `results` as make up for `excess`, or else all.
fn first_covering(results: Vec<Summary>, excess: Excess) -> Vec<Summary> {
    let mut chosen = Vec::new();
    let mut bytes = 0;
    for result in results {
        if bytes >= excess.bytes && chosen.len() >= excess.results {
            break;
        }
        bytes += result.bytes;
        chosen.push(result);
    }
    chosen
}
