//! The results that are in memory, the limit on them, and reopening those that are not.

use std::{
    cell::{Cell, RefCell},
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};

use super::Shown;
use crate::{
    Error, Result,
    job::{JobKey, Outcome, Phase},
    protocol::{Event, ResultState},
    result::{Progress, Results},
    workbench::{Workbench, jobs::Job},
};

/// How much of one result is loaded unasked. The rest comes on demand.
pub(super) const BACKGROUND_BYTES: usize = 256 << 20;

/// Half of what wasm can address. The rest is for sorting, decoding and what the allocator wastes.
const MEMORY_LIMIT: u64 = 2000 << 20;

/// How many jobs keep their results besides those that tabs show. A script counts as one.
const RECENT_JOBS: usize = 100;

type Opening = Shared<LocalBoxFuture<'static, Result<Results>>>;

pub(in crate::workbench) struct OpenResults {
    shown: RefCell<BTreeMap<JobKey, Rc<Shown>>>,
    opening: RefCell<BTreeMap<JobKey, Opening>>,
    limit: Cell<u64>,
    ticks: Cell<u64>,
}

impl Default for OpenResults {
    fn default() -> Self {
        let (shown, opening, ticks) = Default::default();
        Self { shown, opening, limit: Cell::new(MEMORY_LIMIT), ticks }
    }
}

impl OpenResults {
    /// A number above all that it gave before.
    pub(crate) fn tick(&self) -> u64 {
        self.ticks.update(|ticks| ticks + 1);
        self.ticks.get()
    }
}

impl Workbench {
    /// Sets how many bytes all results may take together. The default is 2,000 MB.
    pub fn set_memory_limit(&self, bytes: u64) {
        self.open_results.limit.set(bytes);
    }

    /// A result that is in memory.
    pub(super) fn shown(&self, key: &JobKey) -> Result<Rc<Shown>> {
        let shown = self.open_results.shown.borrow().get(key).cloned();
        let shown = shown.ok_or_else(|| Error::Stopped("The result is no longer open.".into()))?;
        shown.used.set(self.open_results.tick());
        Ok(shown)
    }

    /// A job's result, reopened from the engine if need be, never by running it again. From the
    /// first call on it loads in the background. It waits for a sign-in where one is needed.
    pub(in crate::workbench) async fn open_result(&self, key: &JobKey) -> Result<Rc<Shown>> {
        if self.shown(key).is_err() {
            let (bench, job) = (self.clone(), key.clone());
            let reopen = || async move { bench.reopen(&job).await }.boxed_local().shared();
            let all = &self.open_results.opening;
            let opening = all.borrow_mut().entry(key.clone()).or_insert_with(reopen).clone();
            let results = opening.clone().await;
            // Unless another caller was quicker, or the result was released meanwhile.
            if all.borrow().get(key).is_some_and(|current| current.ptr_eq(&opening)) {
                all.borrow_mut().remove(key);
                self.keep_results(key, results?);
            } else if self.shown(key).is_err() {
                results?;
            }
        }
        self.shown(key).inspect(|shown| shown.start(self))
    }

    /// Takes the results that came with the news of a job's success.
    pub(in crate::workbench) fn keep_results(&self, key: &JobKey, results: Results) -> Rc<Shown> {
        let shown = Rc::new(Shown::new(key.clone(), results));
        shown.used.set(self.open_results.tick());
        let shown =
            self.open_results.shown.borrow_mut().entry(key.clone()).or_insert(shown).clone();
        // A first page is small and already here, so it stays even if there is no room.
        _ = self.make_room(&shown);
        if self.open_results.shown.borrow().len() > RECENT_JOBS {
            self.spawn(async |bench| bench.release_old_results().await);
        }
        shown
    }

    /// Keeps a page that runs many small queries from growing all the way to the memory limit.
    async fn release_old_results(&self) {
        let tabs = self.open_tabs().await;
        let in_tabs = tabs.iter().flat_map(|tab| tab.job.iter().chain(&tab.earlier_jobs));
        let mut all: Vec<_> = self.open_results.shown.borrow().values().cloned().collect();
        all.sort_by_key(|shown| Reverse(shown.used.get()));
        let mut wanted: BTreeSet<_> = in_tabs.map(JobKey::whole).collect();
        let most = wanted.len() + RECENT_JOBS;
        for shown in &all {
            if wanted.len() < most {
                wanted.insert(shown.job.whole());
            }
            // Releasing rows that are still coming would cancel their job.
            let is_idle =
                shown.results.progress().total_rows.is_some() && !self.tasks.is_busy(&shown.job);
            if is_idle && !wanted.contains(shown.job.whole()) {
                self.evict(shown);
            }
        }
    }

    /// Releases a result that the page did not ask to be rid of, and tells it so.
    fn evict(&self, shown: &Shown) {
        self.release_results(&shown.job);
        let state = ResultState { released: true, ..shown.state() };
        self.emit(Event::Result(shown.job.clone(), state));
    }

    pub(in crate::workbench) fn release_results(&self, key: &JobKey) {
        self.tasks.cancel_all(key);
        self.open_results.opening.borrow_mut().remove(key);
        let released = self.open_results.shown.borrow_mut().remove(key);
        released.inspect(|shown| shown.stop());
    }

    /// Releases other results, the longest unused first, until `wanted` may grow. It releases none
    /// in vain, and none that a task is working on.
    pub(super) fn make_room(&self, wanted: &Shown) -> Result<()> {
        let limit = self.open_results.limit.get();
        let mut all: Vec<_> = self.open_results.shown.borrow().values().cloned().collect();
        let mut bytes: u64 = all.iter().map(|shown| shown.bytes()).sum();
        all.retain(|shown| shown.job != wanted.job && !self.tasks.is_busy(&shown.job));
        if bytes - all.iter().map(|shown| shown.bytes()).sum::<u64>() >= limit {
            return Err(self.memory_limit());
        }
        all.sort_by_key(|shown| shown.used.get());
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
    pub(super) fn check_prospect(&self, progress: &Progress, rows: Option<u64>) -> Result<()> {
        let (limit, bytes) = (self.open_results.limit.get() as f64, progress.bytes as f64);
        let prospect = bytes / progress.loaded_rows.max(1) as f64 * rows.unwrap_or(0) as f64;
        if bytes > limit / 16.0 && prospect > limit * 1.5 {
            Err(self.memory_limit())
        } else {
            Ok(())
        }
    }

    pub(super) fn memory_limit(&self) -> Error {
        Error::MemoryLimit { limit_mb: self.open_results.limit.get() >> 20 }
    }

    async fn reopen(&self, key: &JobKey) -> Result<Results> {
        if let Some(preview) = self.open_preview(key).await? {
            return Ok(preview);
        }
        if key.is_of_differences() {
            return Err(Error::ResultsGone("the differences made room for newer rows".into()));
        }
        let record = self.record(key).await?;
        let client = self.client_for(&record)?;
        if !client.capabilities().resumable {
            return Err(Error::ResultsGone(
                "this connection holds them only in the memory of the page that ran the job".into(),
            ));
        }
        let succeeded = record.state().phase() == Phase::Completed;
        let handle = record.handle.filter(|_| succeeded);
        let handle = handle
            .ok_or_else(|| Error::Invalid("Only a job that has succeeded has results.".into()))?;
        let results = Results::open(client.waiting_for_sign_in(), handle, None).await?;
        let stats = &record.status.stats;
        if stats.rows_returned.or(stats.rows_affected).is_none() && !results.columns().is_empty() {
            self.record_end_of(key, &results);
        }
        Ok(results)
    }

    /// Writes the row count into the job's record once it is known, or the failure that the engine
    /// meets further on in rows that it produces as they are read.
    pub(in crate::workbench) fn record_end_of(&self, key: &JobKey, results: &Results) {
        let (key, end) = (key.clone(), results.end());
        self.spawn(async move |bench| {
            let Some(end) = end.await else { return };
            let note = async |job: &Job| match end {
                Ok(rows) => job.update(|record| record.status.stats.rows_returned = Some(rows)),
                Err(Error::Failed(problem)) => job.conclude(Outcome::Failed(*problem)),
                Err(_) => {}
            };
            _ = bench.amend(&key, note).await;
        });
    }
}
