//! Reading and changing the list of stored results.

use std::collections::BTreeSet;

use jobdeck_core::{Error, Result};

use super::format::{Manifest, SCRATCH, Summary};
use crate::{
    context::Context,
    host::{Claim, Collection, ResultFiles, ResultStorage, Write},
    id::JobKey,
    store::{Record, decode, encode},
};

/// The storage for results. A record that is damaged or from a later release counts as absent.
#[derive(Clone, Copy)]
pub(super) struct Index<'a>(&'a ResultStorage);

/// The index, while no other workbench or task changes it or its files.
pub(super) struct LockedIndex<'a> {
    index: Index<'a>,
    _claim: Claim,
}

impl<'a> Index<'a> {
    pub(super) fn of(context: &'a Context) -> Result<Self> {
        let storage = context.host.result_storage.as_ref();
        storage.map(Self).ok_or_else(|| Error::Invalid("Results cannot be stored here.".into()))
    }

    pub(super) async fn lock(context: &'a Context) -> Result<LockedIndex<'a>> {
        Ok(LockedIndex { index: Self::of(context)?, _claim: context.claim("stored results").await })
    }

    pub(super) fn files(self) -> &'a dyn ResultFiles {
        &*self.0.files
    }

    pub(super) async fn get<T: Record>(self, key: &str) -> Result<Option<T>> {
        let text = self.0.index.get(T::COLLECTION, key).await?;
        Ok(text.and_then(|text| decode(&text).ok()))
    }

    pub(super) async fn summary(self, job: &JobKey) -> Result<Option<Summary>> {
        self.get(&job.0).await
    }

    pub(super) async fn summaries(self) -> Result<Vec<Summary>> {
        Ok(self.scan().await?.into_iter().filter_map(|(_, summary)| summary).collect())
    }

    /// The key of each stored result, with its summary if that can be read.
    pub(super) async fn scan(self) -> Result<Vec<(JobKey, Option<Summary>)>> {
        let entries = self.0.index.scan(Summary::COLLECTION, None, u32::MAX).await?;
        Ok(entries.into_iter().map(|(key, text)| (JobKey(key), decode(&text).ok())).collect())
    }
}

impl<'a> std::ops::Deref for LockedIndex<'a> {
    type Target = Index<'a>;

    fn deref(&self) -> &Index<'a> {
        &self.index
    }
}

impl LockedIndex<'_> {
    /// Sets one record, or with `None` deletes it.
    pub(super) async fn set<T: Record>(&self, key: &str, record: Option<&T>) -> Result<()> {
        self.0.index.commit(vec![write(T::COLLECTION, key, record.map(encode))]).await
    }

    /// Stores a manifest together with its summary, which is brought up to date with it.
    pub(super) async fn put(&self, summary: &mut Summary, manifest: &Manifest) -> Result<()> {
        let text = encode(manifest);
        summary.bytes = manifest.files.iter().sum::<u64>() + text.len() as u64;
        summary.rows = manifest.rows();
        summary.is_whole = manifest.is_whole();
        summary.revision = summary.revision.wrapping_add(1);
        let key = &summary.job.0;
        let writes = vec![
            write(Manifest::COLLECTION, key, Some(text)),
            write(Summary::COLLECTION, key, Some(encode(summary))),
        ];
        self.0.index.commit(writes).await
    }

    /// Deletes results. Their files go even if the index has no room to note it, and are then
    /// found missing.
    pub(super) async fn remove(&self, results: &[Summary]) -> Result<()> {
        let jobs: Vec<_> = results.iter().map(|summary| summary.job.clone()).collect();
        let unlisted = self.unlist(&jobs).await;
        let folders: BTreeSet<_> = results.iter().map(|summary| &*summary.folder).collect();
        for folder in self.files().folders().await? {
            if folders.contains(folder.split_once(SCRATCH).map_or(&*folder, |(result, _)| result)) {
                self.files().remove(&folder).await?;
            }
        }
        match unlisted {
            Ok(()) => Ok(()),
            Err(_) => self.unlist(&jobs).await,
        }
    }

    /// Deletes the records of results, and leaves their files.
    pub(super) async fn unlist(&self, jobs: &[JobKey]) -> Result<()> {
        let collections = [Summary::COLLECTION, Manifest::COLLECTION];
        let writes = jobs.iter().flat_map(|job| collections.map(|it| write(it, &job.0, None)));
        self.0.index.commit(writes.collect()).await
    }
}

fn write(collection: Collection, key: &str, value: Option<String>) -> Write {
    Write { collection, key: key.into(), value }
}
