//! The results that are open, whatever their source, and all that is done with their rows.

mod chart;
mod explore;
mod inspect;
mod large;
mod memory;
mod open_result;
mod output;
mod pivot;
mod rows;
mod selection;
mod tasks;
mod view;
mod window;

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use jobdeck_core::{Error, Result, result::Results, sql::Dialect};

use self::{
    memory::{MEMORY_LIMIT, RECENT_JOBS},
    tasks::Tasks,
};
pub(crate) use self::{open_result::OpenResult, tasks::Task};
use crate::{
    connections::Connections,
    context::Context,
    id::{JobKey, ResultId},
    stored::{Reopened, StoredRows},
    tabs::Tabs,
};

/// Rows, with what a workbench has to know of where they came from.
#[derive(Clone)]
pub(crate) struct Content {
    pub rows: Results,
    /// The dialect in which they are copied as SQL.
    pub dialect: Dialect,
    /// Whether more than the viewport is loaded unasked.
    pub loads_ahead: bool,
    /// Their copy in the browser's storage.
    pub stored: Option<Rc<StoredRows>>,
}

impl Content {
    /// Rows that are loaded on demand, and not stored.
    pub(crate) fn new(rows: Results, dialect: Dialect) -> Self {
        Self { rows, dialect, loads_ahead: false, stored: None }
    }
}

impl From<Reopened> for Content {
    fn from(Reopened { rows, dialect, needs_engine, stored }: Reopened) -> Self {
        // Rows that are not stored are fetched only once they are looked at.
        Self { rows, dialect, loads_ahead: !needs_engine, stored: Some(stored) }
    }
}

type Opening = Shared<LocalBoxFuture<'static, Result<Content>>>;

pub(crate) struct OpenResults {
    context: Rc<Context>,
    connections: Rc<Connections>,
    tabs: Rc<Tabs>,
    open: RefCell<BTreeMap<ResultId, Rc<OpenResult>>>,
    opening: RefCell<BTreeMap<ResultId, Opening>>,
    /// Those that were released to make room.
    evicted: RefCell<BTreeSet<ResultId>>,
    tasks: Tasks,
    /// How many bytes all results may take together.
    limit: Cell<u64>,
    ticks: Cell<u64>,
}

impl OpenResults {
    pub(crate) fn new(context: Rc<Context>, connections: Rc<Connections>, tabs: Rc<Tabs>) -> Self {
        Self {
            context,
            connections,
            tabs,
            open: RefCell::default(),
            opening: RefCell::default(),
            evicted: RefCell::default(),
            tasks: Tasks::default(),
            limit: Cell::new(MEMORY_LIMIT),
            ticks: Cell::new(0),
        }
    }

    pub(crate) fn set_memory_limit(&self, bytes: u64) {
        self.limit.set(bytes);
    }

    /// A number above all that it gave before.
    fn tick(&self) -> u64 {
        self.ticks.update(|ticks| ticks + 1);
        self.ticks.get()
    }

    /// A result that is open.
    pub(crate) fn get(&self, id: &ResultId) -> Result<Rc<OpenResult>> {
        let result = self.open.borrow().get(id).cloned();
        let result =
            result.ok_or_else(|| Error::Stopped("The result is no longer open.".into()))?;
        result.used.set(self.tick());
        Ok(result)
    }

    /// A result, which is opened again if need be: a job's by `reopen_job`. From the first call on it
    /// loads in the background.
    pub(crate) async fn open(
        self: &Rc<Self>,
        id: &ResultId,
        reopen_job: impl AsyncFnOnce(JobKey) -> Result<Content> + 'static,
    ) -> Result<Rc<OpenResult>> {
        if self.get(id).is_err() {
            let reopen = || self.clone().reopen(id.clone(), reopen_job).boxed_local().shared();
            let opening =
                self.opening.borrow_mut().entry(id.clone()).or_insert_with(reopen).clone();
            let content = opening.clone().await;
            // Unless another caller was quicker, or the result was released meanwhile.
            if self.opening.borrow().get(id).is_some_and(|current| current.ptr_eq(&opening)) {
                self.opening.borrow_mut().remove(id);
                self.insert(id.clone(), content?);
            } else if self.get(id).is_err() {
                content?;
            }
        }
        let result = self.get(id)?;
        result.start(self);
        Ok(result)
    }

    async fn reopen(
        self: Rc<Self>,
        id: ResultId,
        reopen_job: impl AsyncFnOnce(JobKey) -> Result<Content>,
    ) -> Result<Content> {
        match id {
            ResultId::Job(key) => reopen_job(key).await,
            ResultId::Preview { connection, path, .. } => {
                let client = self.connections.client(&connection)?;
                let rows = client.preview(&path).await?;
                Ok(Content::new(rows, client.capabilities().dialect))
            }
            ResultId::JobList(_) => {
                Err(Error::ResultsGone("the list made room for newer rows".into()))
            }
            ResultId::Pivot(_) => {
                Err(Error::ResultsGone("the pivot made room for newer rows".into()))
            }
            ResultId::Differences(_) => {
                Err(Error::ResultsGone("the differences made room for newer rows".into()))
            }
        }
    }

    /// Takes rows that are at hand, such as those that came with the news of a job's success.
    pub(crate) fn insert(self: &Rc<Self>, id: ResultId, content: Content) -> Rc<OpenResult> {
        let result = Rc::new(OpenResult::new(id.clone(), content));
        result.used.set(self.tick());
        let result = self.open.borrow_mut().entry(id).or_insert(result).clone();
        // A first page is small and already here, so it stays even if there is no room.
        _ = self.make_room(&result);
        if self.open.borrow().len() > RECENT_JOBS {
            let results = self.clone();
            self.context.spawn(async move { results.release_old_results().await });
        }
        result
    }

    /// Releases a result that was opened while it was still being stored, if there is more by now.
    pub(crate) async fn release_if_outdated(&self, id: &ResultId) {
        let Some(stored) = self.get(id).ok().and_then(|result| result.stored.clone()) else {
            return;
        };
        if stored.is_outdated().await && !self.tasks.is_busy(id) {
            self.release(id);
        }
    }

    pub(crate) fn was_evicted(&self, id: &ResultId) -> bool {
        self.evicted.borrow().contains(id)
    }

    pub(crate) fn release(&self, id: &ResultId) {
        self.tasks.cancel_all(id);
        self.opening.borrow_mut().remove(id);
        let released = self.open.borrow_mut().remove(id);
        if let Some(result) = released {
            result.stop();
        }
    }
}
