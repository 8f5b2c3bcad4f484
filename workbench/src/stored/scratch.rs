//! Rows that a sort or filter of a large result puts aside.
//!
//! Their folders are named after their result's, and are deleted with it. Each is under a claim
//! while it is in use, so that the next start can tell which were left behind.

use std::rc::Rc;

use arrow_array::RecordBatch;
use async_trait::async_trait;
use jobdeck_core::{
    Error, Result,
    data::arrays::memory_of,
    result::{Spill, SpillFile},
};

use super::{
    StoredResults, StoredRows,
    format::{Block, SCRATCH},
    index::Index,
    rows::Stop,
};
use crate::{context::Context, host::Claim};

/// Scratch space for work on one stored result.
pub(crate) struct Scratch(Rc<StoredRows>);

impl StoredRows {
    /// Scratch space, unless the result's rows have been taken off the disk or cannot get there.
    pub(crate) fn scratch(self: &Rc<Self>) -> Option<Scratch> {
        let is_barred = matches!(*self.stop.borrow(), Some(Stop::Deleted | Stop::Failed(_)));
        (!is_barred).then(|| Scratch(self.clone()))
    }
}

impl Scratch {
    /// How many bytes stored results may take.
    pub(crate) async fn budget(&self) -> Result<u64> {
        Index::of(&self.0.owner.context)?.budget().await
    }
}

impl Spill for Scratch {
    fn create(&self) -> Box<dyn SpillFile> {
        let number = self.0.owner.context.random();
        let folder = format!("{}{SCRATCH}{number:016x}", self.0.summary.borrow().folder);
        Box::new(ScratchFolder { result: self.0.clone(), folder, claim: None, blocks: Vec::new() })
    }
}

/// A file for each batch.
struct ScratchFolder {
    result: Rc<StoredRows>,
    folder: String,
    claim: Option<Claim>,
    blocks: Vec<Block>,
}

impl ScratchFolder {
    async fn write(&self, file: u32, bytes: &[u8]) -> Result<(), Stop> {
        let owner = &self.result.owner;
        let index = Index::lock(&owner.context).await?;
        if *self.result.stop.borrow() == Some(Stop::Deleted) {
            return Err(Stop::Deleted);
        }
        loop {
            match index.files().write(&self.folder, file, bytes).await {
                Err(Error::StorageFull) => {
                    let summary = self.result.summary.borrow().clone();
                    owner.evict(&index, &summary, bytes.len() as u64, Stop::Full).await?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}

#[async_trait(?Send)]
impl SpillFile for ScratchFolder {
    async fn push(&mut self, rows: &RecordBatch) -> Result<()> {
        if self.claim.is_none() {
            self.claim = Some(claim(&self.result.owner.context, &self.folder).await);
        }
        let mut bytes = Vec::with_capacity(memory_of(rows));
        let block = Block::write(rows, self.blocks.len() as u32, &mut bytes)?;
        self.write(block.file, &bytes).await.map_err(|stop| {
            Error::Invalid(format!(
                "The result is too large for memory, and working on it takes up to twice its size in storage. {stop}"
            ))
        })?;
        self.blocks.push(block);
        Ok(())
    }

    async fn read(&self, number: usize) -> Result<RecordBatch> {
        let block = self.blocks[number];
        let files = Index::of(&self.result.owner.context)?.files();
        let bytes = files.read(&self.folder, block.file, 0..block.length).await;
        let bytes = bytes.map_err(|error| Error::Invalid(Stop::from(error).to_string()))?;
        block.read(bytes).ok_or_else(|| {
            Error::Invalid(
                "The sorted or filtered rows are gone from the browser’s storage.".into(),
            )
        })
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        if self.claim.take().is_some() {
            self.result.owner.remove_scratch_once_unused(self.folder.clone());
        }
    }
}

impl StoredResults {
    pub(super) fn remove_scratch_once_unused(&self, folder: String) {
        let context = self.context.clone();
        self.context.spawn(async move {
            let _claim = claim(&context, &folder).await;
            if let Ok(index) = Index::lock(&context).await {
                _ = index.files().remove(&folder).await;
            }
        });
    }
}

async fn claim(context: &Context, folder: &str) -> Claim {
    context.claim(&format!("scratch {folder}")).await
}
