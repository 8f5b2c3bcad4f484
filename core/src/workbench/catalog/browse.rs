//! The answers to calls that read the catalog.

use std::rc::Rc;

use super::Catalog;
use crate::{
    Result,
    catalog::{Description, Entry, EntryKind, Outline, Outliner, Path, TreeWindow},
    job::{JobHandle, JobKey},
    protocol::*,
    result::Results,
    workbench::{Answer, Workbench},
};

/// A search lists this many containers at a time, and so leaves room for the user's jobs.
const SEARCH_FETCHES: usize = 4;
const MOST_ROWS: u32 = 1000;

impl Catalog {
    fn walk<T>(&self, pinned: &[String], outline: &Outline, read: impl FnOnce(Outliner) -> T) -> T {
        let (known, home) = (self.known.borrow(), self.home());
        let has_projects = self.client.capabilities().has_projects;
        let first = known.projects(home.first().into_iter().chain(pinned).filter(|_| has_projects));
        read(Outliner::walk(&known, &home, &first, outline))
    }
}

impl Answer for GetTree {
    async fn answer(self, bench: &Workbench) -> Result<TreeWindow> {
        let (catalog, pinned) = (bench.catalog(&self.connection)?, bench.pinned(&self.connection));
        let rows = self.offset..self.offset.saturating_add(self.limit.min(MOST_ROWS));
        let (window, needed, wanted) = catalog.walk(&pinned, &self.outline, |outliner| {
            (outliner.window(rows, &pinned), outliner.needed, outliner.wanted)
        });
        // Each listing's end makes the page ask again, so a search that is over lists no more.
        let room = SEARCH_FETCHES.saturating_sub(catalog.known.borrow().loading());
        needed.iter().chain(wanted.iter().take(room)).for_each(|path| catalog.list(path));
        Ok(window)
    }
}

impl Answer for FindTables {
    async fn answer(self, bench: &Workbench) -> Result<Vec<(Path, EntryKind)>> {
        let (catalog, pinned) = (bench.catalog(&self.connection)?, bench.pinned(&self.connection));
        let outline = Outline { search: self.text, ..Outline::default() };
        Ok(catalog.walk(&pinned, &outline, |it| it.tables().take(self.limit as usize).collect()))
    }
}

impl Answer for ListChildren {
    async fn answer(self, bench: &Workbench) -> Result<Vec<Entry>> {
        bench.catalog(&self.connection)?.children(&self.path).await.map(Rc::unwrap_or_clone)
    }
}

impl Answer for DescribeEntry {
    async fn answer(self, bench: &Workbench) -> Result<Description> {
        bench.catalog(&self.connection)?.describe(&self.path).await.map(Rc::unwrap_or_clone)
    }
}

impl Answer for RefreshCatalog {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.catalog(&self.connection).map(|catalog| catalog.expire(&self.path))
    }
}

impl Answer for PreviewTable {
    async fn answer(self, bench: &Workbench) -> Result<JobKey> {
        let key = JobKey::new(bench.now(), bench.random());
        bench.catalogs.previews.borrow_mut().insert(key.clone(), self);
        Ok(key)
    }
}

impl Workbench {
    /// The first rows of a table, if `key` stands for those rather than for a job.
    pub(in crate::workbench) async fn open_preview(&self, key: &JobKey) -> Result<Option<Results>> {
        let preview = self.catalogs.previews.borrow().get(key).cloned();
        let Some(PreviewTable { connection, path }) = preview else { return Ok(None) };
        let client = self.client(&connection)?;
        let page = client.preview(&path).await?;
        Results::open(client, JobHandle::default(), Some(page)).await.map(Some)
    }
}
