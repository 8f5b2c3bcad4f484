//! The answers to calls that read the catalog.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    catalog::{Description, Entry, EntryKind, Path},
};

use super::{
    Catalog, Catalogs,
    outline::{Fetch, Outliner},
    search::named_project,
};
use crate::{id::ResultId, protocol::*};

/// A search reads this many containers or tables at a time, and so leaves room for the user's jobs.
const SEARCH_FETCHES: usize = 4;
const MOST_ROWS: u32 = 1000;

impl Catalog {
    fn walk<T>(&self, pinned: &[String], outline: &Outline, read: impl FnOnce(Outliner) -> T) -> T {
        let (known, home) = (self.known.borrow(), self.home());
        let capabilities = self.client.capabilities();
        let named = named_project(&outline.search);
        let projects = home.first().into_iter().chain(pinned).chain(&named);
        let first = known.projects(projects.filter(|_| capabilities.has_projects));
        read(Outliner::walk(&known, &home, &first, outline, capabilities.has_free_columns))
    }
}

impl Catalogs {
    pub(crate) async fn get_tree(&self, call: GetTree) -> Result<TreeWindow> {
        let catalog = self.catalog(&call.connection)?;
        let pinned = self.connections.pinned(&call.connection);
        let rows = call.offset..call.offset.saturating_add(call.limit.min(MOST_ROWS));
        let (window, needed, mut wanted) = catalog.walk(&pinned, &call.outline, |outliner| {
            (outliner.window(rows, &pinned), outliner.needed, outliner.wanted)
        });
        // Each listing's end makes the page ask again, so a search that is over lists no more.
        let room = SEARCH_FETCHES.saturating_sub(catalog.known.borrow().loading());
        wanted.sort_by_key(|fetch| matches!(fetch, Fetch::Columns(_)));
        for fetch in needed.iter().chain(wanted.iter().take(room)) {
            match fetch {
                Fetch::Children(path) => catalog.list(path),
                Fetch::Columns(path) => catalog.read_columns(path),
            }
        }
        Ok(window)
    }

    pub(crate) async fn find_tables(&self, call: FindTables) -> Result<Vec<(Path, EntryKind)>> {
        let catalog = self.catalog(&call.connection)?;
        let pinned = self.connections.pinned(&call.connection);
        let outline = Outline { search: call.text, ..Outline::default() };
        Ok(catalog.walk(&pinned, &outline, |it| it.tables().take(call.limit as usize).collect()))
    }

    pub(crate) async fn list_children(&self, call: ListChildren) -> Result<Vec<Entry>> {
        self.catalog(&call.connection)?.children(&call.path).await.map(Rc::unwrap_or_clone)
    }

    pub(crate) async fn describe_entry(&self, call: DescribeEntry) -> Result<Description> {
        self.catalog(&call.connection)?.describe(&call.path).await.map(Rc::unwrap_or_clone)
    }

    pub(crate) async fn refresh_catalog(&self, call: RefreshCatalog) -> Result<()> {
        self.catalog(&call.connection).map(|catalog| catalog.expire(&call.path))
    }

    pub(crate) async fn preview_table(&self, call: PreviewTable) -> Result<ResultId> {
        let PreviewTable { connection, path } = call;
        Ok(ResultId::Preview { connection, path, serial: self.context.random() })
    }
}
