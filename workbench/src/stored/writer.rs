//! Writing a result's rows behind their arrival.

use std::{collections::BTreeMap, time::Duration};

use arrow_array::RecordBatch;
use jobdeck_core::{Error, data::arrays::memory_of, sync::until};

use super::{
    format::{Block, Manifest, Summary},
    index::{Index, LockedIndex},
    rows::{Stop, StoredRows},
};

/// Small windows are gathered into files of about this size.
const FILE_BYTES: usize = 8 << 20;
/// The longest that rows wait for others to share their file.
const GATHER_FOR: Duration = Duration::from_millis(250);

impl StoredRows {
    /// Writes until it has caught up, or must stop.
    pub(super) async fn write_all(&self) {
        let context = &self.owner.context;
        while self.has_news.get() && self.stop.borrow().is_none() {
            let is_due = self.changed.when(|| self.is_due().then_some(()));
            until(context.sleep(GATHER_FOR), is_due).await;
            // The page gets its rows first.
            context.sleep(Duration::ZERO).await;
            if let Err(stop) = self.write_file().await {
                self.halt(stop);
            }
        }
        self.is_writing.set(false);
        self.changed.raise();
        self.owner.announce(vec![self.job()]);
    }

    /// Whether there is nothing to gain by waiting for more rows.
    fn is_due(&self) -> bool {
        let manifest = self.manifest.borrow();
        let unwritten: usize = self.unwritten.borrow().values().map(RecordBatch::num_rows).sum();
        !self.is_listed()
            || self.unwritten_bytes.get() >= FILE_BYTES
            || manifest.early_end.is_some()
            || manifest.total_rows.is_some_and(|total| manifest.rows() + unwritten as u64 >= total)
    }

    /// Writes one file of waiting windows, and then the manifest with them in it.
    async fn write_file(&self) -> Result<(), Stop> {
        let index = Index::lock(&self.owner.context).await?;
        let (mut summary, mut manifest) = self.listed(&index).await?;
        if let Some(stop) = self.stop.borrow().clone() {
            return Err(stop);
        }
        let file = manifest.files.len() as u32;
        let windows = self.next_windows();
        self.has_news.set(windows.len() < self.unwritten.borrow().len());
        let size: usize = windows.values().map(memory_of).sum();
        // With room for Arrow's headers, since growing would copy all of it.
        let mut bytes = Vec::with_capacity(size + size / 8);
        for (start, rows) in &windows {
            // Another browser tab may have fetched the same rows.
            if !manifest.blocks.contains_key(start) {
                manifest.blocks.insert(*start, Block::write(rows, file, &mut bytes)?);
            }
        }
        {
            let known = self.manifest.borrow();
            manifest.total_rows = manifest.total_rows.or(known.total_rows);
            manifest.early_end = manifest.early_end.or(known.early_end.clone());
        }
        summary.used_at = self.owner.context.now();

        if !bytes.is_empty() {
            self.owner.fit(&index, &summary, bytes.len() as u64).await?;
            manifest.files.push(bytes.len() as u64);
        }
        if let Err(stop) = self.commit(&index, &mut summary, &manifest, &bytes).await {
            if !self.is_listed() {
                _ = index.files().remove(&summary.folder).await;
            }
            return Err(stop);
        }

        self.manifest.borrow_mut().blocks = manifest.blocks;
        for (start, rows) in windows {
            self.unwritten.borrow_mut().remove(&start);
            self.unwritten_bytes.update(|bytes| bytes.saturating_sub(memory_of(&rows)));
        }
        if !self.is_listed() && self.has_news.get() {
            self.owner.announce(vec![self.job()]);
        }
        self.take_summary(Some(summary));
        Ok(())
    }

    /// The first of the waiting windows, as many as make a file.
    fn next_windows(&self) -> BTreeMap<u64, RecordBatch> {
        let mut windows = BTreeMap::new();
        let mut bytes = 0;
        for (start, rows) in self.unwritten.borrow().iter() {
            windows.insert(*start, rows.clone());
            bytes += memory_of(rows);
            if bytes >= 2 * FILE_BYTES {
                break;
            }
        }
        windows
    }

    /// Writes the manifest's last file, if it is new, and the manifest. The browser's estimate of
    /// its quota may be wrong, so other results also go when either finds no room.
    async fn commit(
        &self,
        index: &LockedIndex<'_>,
        summary: &mut Summary,
        manifest: &Manifest,
        new_file: &[u8],
    ) -> Result<(), Stop> {
        loop {
            let write = async {
                if !new_file.is_empty() {
                    let file = manifest.files.len() as u32 - 1;
                    index.files().write(&summary.folder, file, new_file).await?;
                }
                index.put(summary, manifest).await
            };
            match write.await {
                Err(Error::StorageFull) => {
                    self.owner.evict(index, summary, new_file.len() as u64, Stop::Full).await?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// What the index has of this copy, or is about to.
    async fn listed(&self, index: &LockedIndex<'_>) -> Result<(Summary, Manifest), Stop> {
        let own = self.summary.borrow().clone();
        match index.summary(&own.job).await? {
            Some(listed) if listed.folder == own.folder => {
                Ok((listed, index.get(&own.job.0).await?.ok_or(Stop::Deleted)?))
            }
            Some(other) => {
                self.take_summary(Some(other));
                Err(Stop::Elsewhere)
            }
            None if self.is_listed() => Err(Stop::Deleted),
            None => Ok((own, self.manifest.borrow().clone())),
        }
    }

    /// Notes that a block is lost, so that the result no longer passes for whole.
    pub(super) async fn unlist_block(&self, start: u64, lost: Block) -> Result<(), Stop> {
        let index = Index::lock(&self.owner.context).await?;
        let (mut summary, mut manifest) = self.listed(&index).await?;
        manifest.blocks.retain(|at, block| (*at, *block) != (start, lost));
        index.put(&mut summary, &manifest).await?;
        if self.opened_in_part.get().is_some() {
            self.opened_in_part.set(Some(summary.revision));
        }
        self.take_summary(Some(summary));
        Ok(())
    }
}
