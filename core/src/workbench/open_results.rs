//! The results that are in memory, and reopening those that are not.

use std::{cell::RefCell, collections::BTreeMap};

use futures::{
    FutureExt,
    future::{self, LocalBoxFuture, RemoteHandle, Shared},
};

use super::{Workbench, follow::Job};
use crate::{
    Error, Result,
    job::{JobKey, Outcome, Phase},
    result::Results,
};

/// How much of one result is loaded unasked. The rest comes on demand.
pub(super) const BACKGROUND_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct OpenResults(RefCell<BTreeMap<JobKey, Entry>>);

struct Entry {
    results: Shared<LocalBoxFuture<'static, Result<Results>>>,
    /// The loading in the background, which stops when this is dropped.
    loader: Option<RemoteHandle<()>>,
}

impl Workbench {
    /// A job's results, reopened from the engine if need be, never by running it again. From the
    /// first call on they load in the background. It waits for a sign-in where one is needed.
    pub(super) async fn results_of(&self, key: &JobKey) -> Result<Results> {
        let opening = {
            let (bench, job) = (self.clone(), key.clone());
            let reopen = || Entry {
                results: async move { bench.reopen(&job).await }.boxed_local().shared(),
                loader: None,
            };
            self.open_results
                .0
                .borrow_mut()
                .entry(key.clone())
                .or_insert_with(reopen)
                .results
                .clone()
        };
        let results = opening.clone().await;
        let mut entries = self.open_results.0.borrow_mut();
        let entry = entries.get_mut(key).filter(|entry| entry.results.ptr_eq(&opening));
        match (&results, entry) {
            (Ok(results), Some(entry)) if entry.loader.is_none() => {
                let results = results.clone();
                // A window that fails is kept as failed, to be shown and retried.
                let (load, loader) =
                    async move { _ = results.load_ahead(BACKGROUND_BYTES).await }.remote_handle();
                entry.loader = Some(loader);
                (self.host.spawn)(load.boxed_local());
            }
            (Err(_), Some(_)) => _ = entries.remove(key),
            _ => {}
        }
        results
    }

    /// Takes the results that came with the news of a job's success.
    pub(super) fn keep_results(&self, key: &JobKey, results: Results) {
        let entry = Entry { results: future::ok(results).boxed_local().shared(), loader: None };
        self.open_results.0.borrow_mut().insert(key.clone(), entry);
    }

    pub(super) fn release_results(&self, key: &JobKey) {
        self.open_results.0.borrow_mut().remove(key);
    }

    async fn reopen(&self, key: &JobKey) -> Result<Results> {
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
    pub(super) fn record_end_of(&self, key: &JobKey, results: &Results) {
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
