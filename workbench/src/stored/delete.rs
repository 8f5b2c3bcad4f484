//! Deleting stored results: with what they belong to, and what crashes left behind.

use std::collections::BTreeSet;

use jobdeck_core::{Error, Result};

use super::{
    StoredResults,
    format::{SCRATCH, Summary},
    index::{Index, LockedIndex},
    rows::Stop,
};
use crate::{id::JobKey, record::JobRecord};

/// What becomes of a connection's pinned results when its others are deleted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pinned {
    Stay,
    Go,
}

impl StoredResults {
    pub(crate) async fn delete(&self, jobs: &[JobKey]) -> Result<()> {
        let jobs: BTreeSet<_> = jobs.iter().collect();
        self.delete_if(|result| jobs.contains(&result.job)).await
    }

    pub(crate) async fn delete_of(&self, connection: &str, pinned: Pinned) -> Result<()> {
        let adopted = self.adopted_by(connection).await;
        let is_its = |it: &Summary| it.connection == connection || adopted.contains(&it.job);
        self.delete_if(|result| is_its(result) && (!result.is_pinned || pinned == Pinned::Go)).await
    }

    /// The results that were stored when `connection` had another id.
    async fn adopted_by(&self, connection: &str) -> BTreeSet<JobKey> {
        let mut adopted = BTreeSet::new();
        let Ok(index) = Index::of(&self.context) else { return adopted };
        for result in index.summaries().await.unwrap_or_default() {
            if self.connections.connection(&result.connection).is_err()
                && let Some(mut record) = self.store.get::<JobRecord>(&result.job.0).await
            {
                self.connections.adopt_if_orphaned(&mut record);
                if record.connection == connection {
                    adopted.insert(result.job);
                }
            }
        }
        adopted
    }

    /// Keeps rows that are on their way from being written for jobs that were deleted.
    pub(crate) fn stop_storing(&self, jobs: &[JobKey]) {
        for rows in self.open_rows(|result| jobs.contains(&result.job)) {
            rows.halt(Stop::Deleted);
        }
    }

    async fn delete_if(&self, test: impl Fn(&Summary) -> bool) -> Result<()> {
        let Ok(index) = Index::lock(&self.context).await else { return Ok(()) };
        for unlisted in self.open_rows(&test).iter().filter(|rows| !rows.is_listed()) {
            unlisted.halt(Stop::Deleted);
        }
        // A storage that cannot be read has given no result a place.
        let mut results = index.summaries().await.unwrap_or_default();
        results.retain(test);
        self.remove(&index, results).await.map_err(|error| {
            Error::Invalid(format!("Stored rows could not be deleted. {}", Stop::from(error)))
        })
    }

    pub(super) async fn remove(&self, index: &LockedIndex<'_>, all: Vec<Summary>) -> Result<()> {
        if all.is_empty() {
            return Ok(());
        }
        let removed = index.remove(&all).await;
        let jobs: Vec<_> = all.into_iter().map(|result| result.job).collect();
        self.stop_storing(&jobs);
        self.announce(jobs);
        removed
    }

    /// Removes what crashes left behind, and from then on the results of each connection that is
    /// set to store none. It never ends.
    pub(crate) async fn keep_tidy(&self) {
        let connections = &self.connections;
        _ = self.remove_orphans().await;
        loop {
            let changed = connections.changed.next();
            for info in connections.infos().iter().filter(|it| !it.connection.stores_results()) {
                _ = self.delete_of(&info.connection.id, Pinned::Go).await;
            }
            changed.await;
        }
    }

    /// Removes the folders that no summary names, unless a later release has written one that may.
    async fn remove_orphans(&self) -> Result<()> {
        let index = Index::lock(&self.context).await?;
        let summaries = index.scan().await?.into_iter().map(|(_, summary)| Some(summary?.folder));
        let Some(listed) = summaries.collect::<Option<BTreeSet<_>>>() else { return Ok(()) };
        for folder in index.files().folders().await? {
            if folder.contains(SCRATCH) {
                self.remove_scratch_once_unused(folder);
            } else if !listed.contains(&folder) {
                index.files().remove(&folder).await?;
            }
        }
        Ok(())
    }
}
