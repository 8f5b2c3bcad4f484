//! One connection's catalog, as far as it has been asked for.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashSet},
    rc::Rc,
};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use jobdeck_core::{
    Error, Result,
    catalog::{Description, Entry, Path},
    job::Client,
    sync::Signal,
};

use super::known::{Freshness, Known, Listing, TableColumns};
use crate::{context::Context, protocol::Event};

type Describing = Shared<LocalBoxFuture<'static, Result<Rc<Description>>>>;

pub(crate) struct Catalog {
    context: Rc<Context>,
    connection: String,
    pub client: Client,
    sign_in: u64,
    pub known: RefCell<Known>,
    descriptions: RefCell<BTreeMap<Path, Describing>>,
    fetches: Cell<u64>,
    changed: Signal,
}

impl Catalog {
    pub(super) fn new(context: Rc<Context>, connection: &str, client: Client) -> Self {
        Self {
            context,
            connection: connection.into(),
            sign_in: client.keyring().generation(),
            client,
            known: RefCell::default(),
            descriptions: RefCell::default(),
            fetches: Cell::new(0),
            changed: Signal::default(),
        }
    }

    pub(super) fn is_seen_by(&self, client: &Client) -> bool {
        self.client.is_same(client) && self.sign_in == client.keyring().generation()
    }

    /// The container in which names are looked up when a job has no context.
    pub(crate) fn home(&self) -> Path {
        self.client.home()
    }

    /// All the children of the container at `path`. A failure stays until [`Self::expire`].
    pub(crate) async fn children(self: &Rc<Self>, path: &[String]) -> Result<Rc<Vec<Entry>>> {
        let ended = || {
            self.list(path);
            let known = self.known.borrow();
            let listing = known.listings.get(path)?;
            match &listing.state {
                Freshness::Fresh => Some(Ok(listing.entries.clone())),
                Freshness::Failed(error) => Some(Err(error.clone())),
                _ => None,
            }
        };
        self.changed.when(ended).await
    }

    /// What the engine tells of the entry at `path`. A failure stays until [`Self::expire`].
    pub(crate) async fn describe(&self, path: &[String]) -> Result<Rc<Description>> {
        let (client, wanted) = (self.client.clone(), path.to_vec());
        let fetch = || async move { client.describe_entry(&wanted).await.map(Rc::new) };
        let describing = {
            let mut all = self.descriptions.borrow_mut();
            all.entry(path.to_vec()).or_insert_with(|| fetch().boxed_local().shared()).clone()
        };
        let description = describing.clone().await?;
        let is_current =
            self.descriptions.borrow().get(path).is_some_and(|other| other.ptr_eq(&describing));
        let is_news = *self.known.borrow().table_state(path) != Freshness::Fresh;
        if is_current && is_news && description.kind.has_columns() {
            self.set_columns(path, description.fields[..].into());
        }
        Ok(description)
    }

    /// Starts to read the columns of the table at `path`, unless that is under way or done.
    pub(crate) fn read_columns(self: &Rc<Self>, path: &[String]) {
        let mut known = self.known.borrow_mut();
        let Some(table) = known.table_mut(path).filter(|it| it.state == Freshness::Stale) else {
            return;
        };
        self.fetches.update(|count| count + 1);
        let (catalog, path, fetch) = (self.clone(), path.to_vec(), self.fetches.get());
        table.state = Freshness::Loading(fetch);
        self.context.spawn(async move {
            let table = match catalog.client.fields(&path).await {
                Ok(fields) => fields[..].into(),
                Err(error) => TableColumns { columns: Vec::new(), state: Freshness::Failed(error) },
            };
            if *catalog.known.borrow().table_state(&path) == Freshness::Loading(fetch) {
                catalog.set_columns(&path, table);
            }
        });
    }

    fn set_columns(&self, path: &[String], columns: TableColumns) {
        if let Some(table) = self.known.borrow_mut().table_mut(path) {
            *table = columns;
        }
        self.publish();
    }

    /// Has everything at and below `path` fetched again when it is next needed.
    pub(crate) fn expire(&self, path: &[String]) {
        self.known.borrow_mut().expire(path);
        self.descriptions.borrow_mut().retain(|other, _| !other.starts_with(path));
        self.publish_expiry(path);
    }

    pub(super) fn expire_descriptions(&self) {
        self.descriptions.borrow_mut().clear();
        self.publish_expiry(&[]);
    }

    /// Starts to list the container at `path`, unless that is under way or done.
    pub(crate) fn list(self: &Rc<Self>, path: &[String]) {
        let mut known = self.known.borrow_mut();
        if *known.state(path) != Freshness::Stale {
            return;
        }
        self.fetches.update(|count| count + 1);
        let (catalog, path, fetch) = (self.clone(), path.to_vec(), self.fetches.get());
        known.listings.entry(path.clone()).or_default().state = Freshness::Loading(fetch);
        self.context.spawn(async move {
            let outcome = catalog.follow_pages(&path, fetch).await;
            catalog.amend(&path, fetch, |listing| {
                listing.state = outcome.map_or_else(Freshness::Failed, |()| Freshness::Fresh);
            });
        });
    }

    /// A first listing shows each page as it comes. A later one replaces the old entries at its
    /// end, so that the tree does not jump.
    async fn follow_pages(&self, path: &[String], fetch: u64) -> Result<()> {
        let mut replaces = self.known.borrow().listings.get(path).is_some_and(Listing::has_entries);
        let mut token = None;
        let mut seen = HashSet::new();
        let mut entries = Vec::new();
        let mut warning = None;
        loop {
            let page = self.client.children(path, token.as_deref()).await?;
            entries.extend(page.entries);
            token = page.next.filter(|next| !next.is_empty());
            warning = warning.or(page.warning);
            let is_wanted = self.amend(path, fetch, |listing| {
                if replaces && token.is_none() {
                    listing.clear();
                    replaces = false;
                }
                if !replaces {
                    listing.extend(std::mem::take(&mut entries));
                    listing.warning = warning.clone();
                }
            });
            match &token {
                Some(token) if !seen.insert(token.clone()) => {
                    return Err(Error::malformed("its pages go round in a circle"));
                }
                Some(_) if is_wanted => {}
                _ => return Ok(()),
            }
        }
    }

    /// Changes a listing and tells so, unless `fetch` has been overtaken.
    fn amend(&self, path: &[String], fetch: u64, change: impl FnOnce(&mut Listing)) -> bool {
        let mut known = self.known.borrow_mut();
        let listing = known.listings.get_mut(path);
        let changed = listing.filter(|it| it.state == Freshness::Loading(fetch)).map(change);
        drop(known);
        changed.map(|()| self.publish()).is_some()
    }

    fn publish_expiry(&self, path: &[String]) {
        self.context.emit(Event::CatalogExpired(self.connection.clone(), path.into()));
        self.publish();
    }

    fn publish(&self) {
        self.changed.raise();
        self.context.emit(Event::CatalogChanged(self.connection.clone()));
    }
}
