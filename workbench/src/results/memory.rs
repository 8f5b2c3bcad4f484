//! The limit on the memory that open results take, and which of them go to make room.

use std::{cmp::Reverse, collections::BTreeSet};

use jobdeck_core::{Error, Result, result::Progress};

use super::{OpenResult, OpenResults};
use crate::{
    id::ResultId,
    protocol::{Event, ResultState},
};

/// How much of one result is loaded unasked. The rest comes on demand.
pub(super) const BACKGROUND_BYTES: usize = 256 << 20;

/// How much of a stored result scrolling keeps in memory.
pub(super) const SCROLLED_BYTES: usize = BACKGROUND_BYTES + (64 << 20);

/// The same for the rows of a view that are in storage.
pub(super) const SPILLED_VIEW_BYTES: usize = 64 << 20;

/// Half of what wasm can address. The rest is for sorting, decoding and what the allocator wastes.
pub(super) const MEMORY_LIMIT: u64 = 2000 << 20;

/// How many jobs keep their results besides those that tabs show. A script counts as one.
pub(super) const RECENT_JOBS: usize = 100;

impl OpenResults {
    /// Keeps a page that runs many small queries from growing all the way to the memory limit.
    pub(super) async fn release_old_results(&self) {
        let tabs = self.tabs.open_tabs().await;
        let in_tabs = tabs.iter().flat_map(|tab| tab.job.iter().chain(&tab.earlier_jobs));
        let mut all: Vec<_> = self.open.borrow().values().cloned().collect();
        all.sort_by_key(|result| Reverse(result.used.get()));
        let mut wanted: BTreeSet<_> = in_tabs.map(|job| ResultId::Job(job.root())).collect();
        let most = wanted.len() + RECENT_JOBS;
        for result in &all {
            let group = result.id.job().map_or(result.id.clone(), |job| job.root().into());
            if wanted.len() < most {
                wanted.insert(group.clone());
            }
            // Releasing rows that are still coming would cancel their job.
            let is_idle =
                result.rows.progress().total_rows.is_some() && !self.tasks.is_busy(&result.id);
            if is_idle && !wanted.contains(&group) {
                self.evict(result);
            }
        }
    }

    /// Releases a result that the page did not ask to be rid of, and tells it so.
    fn evict(&self, result: &OpenResult) {
        self.release(&result.id);
        self.evicted.borrow_mut().insert(result.id.clone());
        let state = ResultState { released: true, ..result.state() };
        self.context.emit(Event::Result(result.id.clone(), state));
    }

    /// Releases other results, the longest unused first, until `wanted` may grow. It releases none
    /// in vain, and none that a task is working on.
    pub(super) fn make_room(&self, wanted: &OpenResult) -> Result<()> {
        let limit = self.limit.get();
        let mut all: Vec<_> = self.open.borrow().values().cloned().collect();
        let mut bytes: u64 = all.iter().map(|result| result.bytes()).sum();
        all.retain(|result| result.id != wanted.id && !self.tasks.is_busy(&result.id));
        if bytes - all.iter().map(|result| result.bytes()).sum::<u64>() >= limit {
            return Err(self.memory_limit());
        }
        all.sort_by_key(|result| result.used.get());
        for old in all {
            if bytes < limit {
                break;
            }
            bytes -= old.bytes();
            self.evict(&old);
        }
        Ok(())
    }

    /// Refuses to load `rows` rows once a fair sample shows that they are far from fitting, so that
    /// the user need not wait, nor lose other results, to learn it.
    pub(super) fn check_projected_size(
        &self,
        progress: &Progress,
        rows: Option<u64>,
    ) -> Result<()> {
        let (limit, bytes) = (self.limit.get() as f64, progress.bytes as f64);
        let projected = bytes / progress.loaded_rows.max(1) as f64 * rows.unwrap_or(0) as f64;
        if bytes > limit / 16.0 && projected > limit * 1.5 {
            Err(self.memory_limit())
        } else {
            Ok(())
        }
    }

    pub(super) fn memory_limit(&self) -> Error {
        Error::MemoryLimit { limit_mb: self.limit.get() >> 20 }
    }
}
