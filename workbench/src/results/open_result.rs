//! One open result: its rows, the view of them that the page shows, and what loads them.

use std::{
    cell::{Cell, OnceCell, RefCell},
    ops::Range,
    rc::Rc,
    time::Duration,
};

use arrow_array::RecordBatch;
use futures::{FutureExt, future::RemoteHandle};
use jobdeck_core::{
    Error, Result,
    result::{
        DiffHighlighter, HiddenFields, Lookup, Pivot, Results, Table, View, ViewRows, Window, Zone,
    },
    sql::Dialect,
    sync::{Signal, until},
};

use super::{
    Content, OpenResults,
    memory::{BACKGROUND_BYTES, SCROLLED_BYTES, SPILLED_VIEW_BYTES},
};
use crate::{
    id::ResultId,
    protocol::{Event, OpenedResult, ResultState},
    stored::StoredRows,
};

/// The least time between two events about one result, unless the viewport waits for them.
const EVENT_GAP: Duration = Duration::from_millis(150);

pub(crate) struct OpenResult {
    pub id: ResultId,
    pub rows: Results,
    pub dialect: Dialect,
    loads_ahead: bool,
    pub stored: Option<Rc<StoredRows>>,
    pub applied: RefCell<Rc<AppliedView>>,
    /// When it was last asked for, as a count of all such requests.
    pub used: Cell<u64>,
    /// The view that the page has asked for and not yet got, and the task that is making it.
    pub pending_view: RefCell<Option<(u32, View)>>,
    /// Raised when such a task has ended, well or not.
    pub view_settled: Signal,
    pub(super) hidden: RefCell<HiddenFields>,
    /// Why the rows of the viewport were not fetched.
    pub refusal: RefCell<Option<Error>>,
    /// Present if its rows are the differences of two results.
    pub highlighter: OnceCell<DiffHighlighter>,
    /// Present if its rows are a pivot of another result.
    pub(super) pivot: OnceCell<OpenPivot>,
    viewport: RefCell<Range<u64>>,
    published: RefCell<ResultState>,
    /// Its work in the background. Each stops when its handle is dropped.
    background: Cell<Option<RemoteHandle<()>>>,
    fetching: Cell<Option<RemoteHandle<()>>>,
    watching: RefCell<Option<RemoteHandle<()>>>,
}

/// A pivot, and what it was made of.
pub(super) struct OpenPivot {
    pub pivot: Pivot,
    pub source: ResultId,
    /// The source's view, without its sort.
    pub view: View,
    /// Whether it groups instants by periods, which are then those of the view's time zone.
    pub has_zoned_periods: bool,
}

/// A view, applied.
#[derive(Clone, Default)]
pub(crate) struct AppliedView {
    pub number: u32,
    pub view: View,
    pub zone: Zone,
    /// Present if the view filters or sorts.
    pub rows: Option<ViewRows>,
}

impl AppliedView {
    /// The number in the result of the row at `position`, unless its rows are in storage.
    pub(super) fn row_number(&self, position: u64) -> u32 {
        self.table().map_or(position as u32, |table| table.row_number(position as usize))
    }

    /// Its rows, if it filters or sorts and they are in memory.
    pub(super) fn table(&self) -> Option<&Table> {
        match &self.rows {
            Some(ViewRows::Table(table)) => Some(table),
            _ => None,
        }
    }

    /// Its rows, if it filters or sorts and they are in storage.
    pub(super) fn spilled(&self) -> Option<&Results> {
        match &self.rows {
            Some(ViewRows::Spilled(rows)) => Some(rows),
            _ => None,
        }
    }
}

impl OpenResult {
    pub(crate) fn new(id: ResultId, content: Content) -> Self {
        let Content { rows, dialect, loads_ahead, stored } = content;
        Self {
            id,
            rows,
            dialect,
            loads_ahead,
            stored,
            applied: RefCell::default(),
            used: Cell::default(),
            pending_view: RefCell::default(),
            view_settled: Signal::default(),
            hidden: RefCell::default(),
            refusal: RefCell::default(),
            highlighter: OnceCell::new(),
            pivot: OnceCell::new(),
            viewport: RefCell::default(),
            published: RefCell::default(),
            background: Cell::default(),
            fetching: Cell::default(),
            watching: RefCell::default(),
        }
    }

    pub(crate) fn applied(&self) -> Rc<AppliedView> {
        self.applied.borrow().clone()
    }

    /// The rows that the grid loads as it scrolls, unless its view is a table.
    pub(super) fn scrolled(&self) -> Results {
        self.applied().spilled().unwrap_or(&self.rows).clone()
    }

    pub(super) fn pivot(&self) -> Option<&Pivot> {
        self.pivot.get().map(|open| &open.pivot)
    }

    /// Its pivot, if that has rows of totals.
    pub(super) fn totals(&self) -> Option<&Pivot> {
        self.pivot().filter(|pivot| pivot.has_total_rows())
    }

    /// Its rows as a table takes them, where a pivot's totals need a column that tells them apart.
    pub(crate) fn rows_to_keep(&self) -> Result<Results> {
        match self.totals() {
            Some(pivot) => pivot.flagged_rows(self.rows.progress().truncation),
            None => Ok(self.rows.clone()),
        }
    }

    pub(crate) fn hidden(&self) -> HiddenFields {
        self.hidden.borrow().clone()
    }

    /// Whether the task `id` is making its next view.
    pub(super) fn is_applying(&self, id: u32) -> bool {
        self.pending_view.borrow().as_ref().is_some_and(|(task, _)| *task == id)
    }

    /// What the page needs to show it.
    pub(crate) fn summary(&self, first_window: Option<Window>) -> OpenedResult {
        OpenedResult {
            columns: self.rows.columns().to_vec(),
            view: self.applied().view.clone(),
            state: self.state(),
            first_window,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        let view = match &self.applied().rows {
            Some(ViewRows::Table(table)) => table.own_bytes(),
            Some(ViewRows::Spilled(rows)) => rows.progress().bytes as u64,
            None => 0,
        };
        self.rows.progress().bytes as u64 + view
    }

    pub(crate) fn state(&self) -> ResultState {
        let applied = self.applied();
        let progress = self.rows.progress();
        let scrolled = self.scrolled().progress();
        ResultState {
            view: applied.number,
            rows: applied.table().map_or(scrolled.known_rows, |table| table.row_count() as u64),
            total_rows: progress.total_rows,
            loaded_rows: scrolled.loaded_rows,
            bytes: self.bytes(),
            answers: scrolled.answers,
            loading: self.rows.is_loading(),
            truncation: progress.truncation,
            is_incomplete: progress.is_incomplete,
            stored: self.stored.as_ref().map(|stored| stored.state()),
            failure: scrolled.failure.or_else(|| self.refusal.borrow().clone()),
            released: false,
        }
    }

    /// The batch that holds a row of the view, and the row's place in it.
    pub(crate) fn row(&self, row: u64) -> Result<(RecordBatch, usize)> {
        let absent = || Error::Invalid("That row is not loaded.".into());
        match (self.applied().table(), self.scrolled().lookup(row)) {
            (Some(table), _) if row < table.row_count() as u64 => {
                let (batch, row) = table.locate(row as usize);
                Ok((batch.clone(), row))
            }
            (None, Lookup::Loaded { first_row, batch }) => Ok((batch, (row - first_row) as usize)),
            (None, Lookup::Failed(error)) => Err(error),
            _ => Err(absent()),
        }
    }

    /// Starts to load it and to tell the page of changes, unless that has begun.
    pub(crate) fn start(self: &Rc<Self>, owner: &Rc<OpenResults>) {
        if self.watching.borrow().is_some() {
            return;
        }
        self.load_in_background(owner);
        let watching = self.spawn(owner, async |result, owner| {
            loop {
                let changed = result.changed();
                result.publish(&owner);
                result.rows.finish_abandoned_fetch().await;
                changed.await;
                owner.context.sleep(EVENT_GAP).await;
            }
        });
        self.watching.replace(Some(watching));
    }

    /// Ends when its state may have changed.
    fn changed(&self) -> impl Future + use<> {
        let rows = self.rows.changed();
        match &self.stored {
            Some(stored) => until(stored.changed.next(), rows).map(drop).left_future(),
            None => rows.right_future(),
        }
    }

    /// Ends its work in the background, which is all that keeps it alive.
    pub(crate) fn stop(&self) {
        self.background.take();
        self.fetching.take();
        self.watching.take();
    }

    /// Tells the page its state, if that has changed.
    pub(crate) fn publish(&self, owner: &Rc<OpenResults>) {
        let state = self.state();
        if self.published.replace(state.clone()) != state {
            owner.context.emit(Event::Result(self.id.clone(), state));
        }
    }

    /// Fetches the viewport's rows in place of those of the viewport before.
    pub(crate) fn fetch(self: &Rc<Self>, owner: &Rc<OpenResults>, rows: Range<u64>) {
        self.viewport.replace(rows.clone());
        if self.applied().table().is_some() {
            self.fetching.take();
            return;
        }
        let scrolled = self.scrolled();
        let fetching = self.spawn(owner, async move |result, owner| {
            let admit = || {
                result.evict_stored_rows(&owner, &rows);
                // Where rows can be fetched again, those far from the viewport make room for it.
                let mut room = owner.make_room(&result);
                while room.is_err() && (result.rows.evict(&rows) || scrolled.evict(&rows)) {
                    room = owner.make_room(&result);
                }
                result.refusal.replace(room.clone().err());
                room.is_ok()
            };
            scrolled.fetch_while(rows.clone(), admit).await;
            result.publish(&owner);
        });
        self.fetching.set(Some(fetching));
    }

    /// Drops rows far from `viewport` that storage gives back quickly, unless a task needs them.
    fn evict_stored_rows(&self, owner: &OpenResults, viewport: &Range<u64>) {
        if let Some(rows) = self.applied().spilled() {
            while rows.progress().bytes > SPILLED_VIEW_BYTES && rows.evict(viewport) {}
        }
        if !owner.tasks.is_busy(&self.id) && self.rows.is_archiving() {
            while self.rows.progress().bytes > SCROLLED_BYTES && self.rows.evict(viewport) {}
        }
    }

    pub(crate) fn retry(self: &Rc<Self>, owner: &Rc<OpenResults>) {
        self.rows.forget_failures();
        self.scrolled().forget_failures();
        self.refusal.take();
        self.fetch_viewport(owner);
        self.load_in_background(owner);
    }

    pub(super) fn fetch_viewport(self: &Rc<Self>, owner: &Rc<OpenResults>) {
        let viewport = self.viewport.borrow().clone();
        self.fetch(owner, viewport);
    }

    /// Loads as much as is loaded unasked.
    pub(crate) async fn load_ahead(&self, owner: &OpenResults) -> Result<()> {
        self.rows.load_while(0..u64::MAX, || self.may_load_ahead(owner)).await
    }

    pub(super) fn may_load_ahead(&self, owner: &OpenResults) -> bool {
        self.rows.progress().bytes < BACKGROUND_BYTES && owner.make_room(self).is_ok()
    }

    fn load_in_background(self: &Rc<Self>, owner: &Rc<OpenResults>) {
        if self.loads_ahead {
            // A window that fails is kept as failed, to be shown and retried.
            let load = self.spawn(owner, async |result, owner| {
                _ = result.load_ahead(&owner).await;
                result.publish(&owner);
            });
            self.background.set(Some(load));
        }
    }

    /// Runs `task` up to its first wait now, and the rest in the background. So it has joined the
    /// requests of a task that it replaces before that one lets go of them.
    fn spawn(
        self: &Rc<Self>,
        owner: &Rc<OpenResults>,
        task: impl AsyncFnOnce(Rc<Self>, Rc<OpenResults>) + 'static,
    ) -> RemoteHandle<()> {
        let result = self.clone();
        let task_owner = owner.clone();
        let (task, handle) = async move { task(result, task_owner).await }.remote_handle();
        let mut task = task.boxed_local();
        if (&mut task).now_or_never().is_none() {
            owner.context.spawn(task);
        }
        handle
    }
}
