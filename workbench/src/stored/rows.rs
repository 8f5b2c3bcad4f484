//! The stored copy of one open result.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    ops::Range,
    rc::{Rc, Weak},
};

use arrow_array::RecordBatch;
use async_trait::async_trait;
use jobdeck_core::{Error, Result, data::arrays::memory_of, result::Archive, sync::Signal};

use super::{
    StoredResults,
    format::{Block, Manifest, Summary},
    index::Index,
};
use crate::{id::JobKey, protocol::StoredState};

/// How many bytes of rows may wait to be written before their engine is asked for no more.
const MOST_UNWRITTEN: usize = 48 << 20;

/// Why no more of a result is stored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum Stop {
    #[error("The budget for stored results has no room for more.")]
    OverBudget,
    #[error("The browser’s storage has no room for more.")]
    Full,
    #[error("Its stored rows were deleted.")]
    Deleted,
    #[error("Another browser tab stores it.")]
    Elsewhere,
    #[error("The browser’s storage failed: {0}.")]
    Failed(String),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::StorageFull => Self::Full,
            Error::Storage(cause) => Self::Failed(cause),
            error => Self::Failed(error.to_string().trim_end_matches('.').into()),
        }
    }
}

pub(crate) struct StoredRows {
    this: Weak<Self>,
    pub(super) owner: Rc<StoredResults>,
    /// As last read or written.
    pub(super) summary: RefCell<Summary>,
    /// Its blocks are those that are written. How the rows end may not be yet.
    pub(super) manifest: RefCell<Manifest>,
    /// Windows by their first row. If writing stops they stay, since they may be the only copy.
    pub(super) unwritten: RefCell<BTreeMap<u64, RecordBatch>>,
    pub(super) unwritten_bytes: Cell<usize>,
    /// There are windows, or news of the end, that no write has taken up.
    pub(super) has_news: Cell<bool>,
    pub(super) is_writing: Cell<bool>,
    pub(super) stop: RefCell<Option<Stop>>,
    is_reopened: bool,
    /// It is open as only the rows that were stored at this revision, so it takes no others.
    pub(super) opened_in_part: Cell<Option<u32>>,
    pub changed: Signal,
}

impl StoredRows {
    pub(super) fn new(owner: &Rc<StoredResults>, summary: Summary, manifest: Manifest) -> Rc<Self> {
        let rows = Rc::new_cyclic(|this| Self {
            this: this.clone(),
            owner: owner.clone(),
            is_reopened: summary.revision > 0,
            summary: summary.into(),
            manifest: manifest.into(),
            unwritten: RefCell::default(),
            unwritten_bytes: Cell::new(0),
            has_news: Cell::new(false),
            is_writing: Cell::new(false),
            stop: RefCell::default(),
            opened_in_part: Cell::new(None),
            changed: Signal::default(),
        });
        let mut open = owner.open.borrow_mut();
        open.retain(|other| other.strong_count() > 0);
        open.push(Rc::downgrade(&rows));
        rows
    }

    pub(super) fn job(&self) -> JobKey {
        self.summary.borrow().job.clone()
    }

    /// Whether it has ever been in the index.
    pub(super) fn is_listed(&self) -> bool {
        self.summary.borrow().revision > 0
    }

    pub(crate) fn state(&self) -> StoredState {
        let summary = self.summary.borrow();
        StoredState {
            produced_at: summary.produced_at,
            is_reopened: self.is_reopened,
            rows: summary.rows,
            is_whole: summary.is_whole,
            is_writing: self.is_writing.get(),
            is_pinned: summary.is_pinned,
            problem: self.stop.borrow().as_ref().map(Stop::to_string),
        }
    }

    /// Ends when all that it was given is written, or never will be.
    pub(crate) async fn flushed(&self) {
        self.changed.when(|| (!self.is_writing.get()).then_some(())).await;
    }

    /// Whether it is open in part, and more has been stored since.
    pub(crate) async fn is_outdated(&self) -> bool {
        let Some(opened) = self.opened_in_part.get() else { return false };
        let Ok(index) = Index::of(&self.owner.context) else { return false };
        matches!(index.summary(&self.job()).await, Ok(Some(now)) if now.revision != opened)
    }

    /// Takes what the index now says of its job's result.
    pub(super) fn take_summary(&self, listed: Option<Summary>) {
        let Some(listed) = listed else { return self.halt(Stop::Deleted) };
        let mut summary = self.summary.borrow_mut();
        if listed.folder == summary.folder {
            *summary = listed;
        } else {
            // A copy in another folder is as good after a reload, but is not ours to add to.
            *summary = Summary { folder: summary.folder.clone(), ..listed };
            self.stop.replace(Some(Stop::Elsewhere));
        }
        self.changed.raise();
    }

    pub(super) fn halt(&self, stop: Stop) {
        if stop == Stop::Deleted {
            let mut summary = self.summary.borrow_mut();
            summary.rows = 0;
            summary.is_whole = false;
            summary.is_pinned = false;
        }
        self.stop.replace(Some(stop));
        self.changed.raise();
    }

    fn write_soon(&self) {
        self.has_news.set(true);
        if !self.is_writing.replace(true)
            && let Some(rows) = self.this.upgrade()
        {
            self.owner.context.spawn(async move { rows.write_all().await });
        }
        self.changed.raise();
    }

    /// The rows of a block, or why they are gone. A block that is lost is taken off the manifest.
    async fn read_block(&self, start: u64, block: Block) -> Result<RecordBatch> {
        let files = Index::of(&self.owner.context)?.files();
        let folder = self.summary.borrow().folder.clone();
        let bytes = files.read(&folder, block.file, block.offset..block.offset + block.length);
        let bytes = bytes.await.map_err(|error| Error::Invalid(Stop::from(error).to_string()))?;
        if let Some(rows) = block.read(bytes) {
            return Ok(rows);
        }
        self.manifest.borrow_mut().blocks.remove(&start);
        let why = match self.unlist_block(start, block).await {
            Err(Stop::Deleted | Stop::Elsewhere) => "their stored copy was deleted",
            _ => "their stored copy is damaged",
        };
        Err(Error::ResultsGone(why.into()))
    }
}

#[async_trait(?Send)]
impl Archive for StoredRows {
    fn put(&self, start: u64, rows: &RecordBatch, total_rows: Option<u64>) {
        let mut manifest = self.manifest.borrow_mut();
        if !self.is_accepting() || manifest.blocks.contains_key(&start) {
            return;
        }
        if manifest.early_end.is_none() {
            manifest.total_rows = manifest.total_rows.or(total_rows);
        }
        // The first block is there even without rows, for the columns' Arrow types.
        if (rows.num_rows() > 0 || start == 0)
            && self.unwritten.borrow_mut().insert(start, rows.clone()).is_none()
        {
            self.unwritten_bytes.update(|bytes| bytes + memory_of(rows));
        }
        self.write_soon();
    }

    fn end_early(&self, note: &str) {
        if self.is_accepting() {
            self.manifest.borrow_mut().early_end = Some(note.into());
            self.write_soon();
        }
    }

    fn is_accepting(&self) -> bool {
        self.stop.borrow().is_none() && self.opened_in_part.get().is_none()
    }

    async fn ready(&self) {
        let has_room = || self.unwritten_bytes.get() < MOST_UNWRITTEN || !self.is_accepting();
        self.changed.when(|| has_room().then_some(())).await;
    }

    fn windows(&self, rows: Range<u64>) -> Vec<u64> {
        let mut starts = overlapping(&self.manifest.borrow().blocks, &rows, |block| block.rows);
        starts.extend(overlapping(&self.unwritten.borrow(), &rows, |it| it.num_rows() as u64));
        starts.sort_unstable();
        starts.dedup();
        starts
    }

    async fn read(&self, start: u64) -> Result<RecordBatch> {
        if let Some(rows) = self.unwritten.borrow().get(&start) {
            return Ok(rows.clone());
        }
        let block = self.manifest.borrow().blocks.get(&start).copied();
        let block = block.ok_or_else(|| Error::ResultsGone("they are not stored".into()))?;
        self.read_block(start, block).await
    }
}

/// The first rows of those `windows` that hold some of `rows`.
fn overlapping<T>(
    windows: &BTreeMap<u64, T>,
    rows: &Range<u64>,
    length: impl Fn(&T) -> u64,
) -> Vec<u64> {
    let before_end = windows.range(..rows.end).rev().filter(|_| !rows.is_empty());
    let reaching = before_end.take_while(|(start, window)| **start + length(window) > rows.start);
    reaching.map(|(start, _)| *start).collect()
}
