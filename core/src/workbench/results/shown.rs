//! One open result: its rows, the view of them that the page shows, and what loads them.

use std::{
    cell::{Cell, OnceCell, RefCell},
    ops::Range,
    rc::Rc,
    time::Duration,
};

use arrow_array::RecordBatch;
use futures::{FutureExt, future::RemoteHandle};

use crate::{
    Error, Result,
    job::JobKey,
    protocol::{Event, ResultState},
    race::Signal,
    result::{HiddenFields, Lookup, Results, Table, View, Zone, compare::Tinter},
    workbench::{Workbench, results::open::BACKGROUND_BYTES},
};

/// The least time between two events about one result, unless the viewport waits for them.
const NEWS_GAP: Duration = Duration::from_millis(150);

pub(in crate::workbench) struct Shown {
    pub job: JobKey,
    pub results: Results,
    pub arranged: RefCell<Rc<Arranged>>,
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
    pub tinter: OnceCell<Tinter>,
    viewport: RefCell<Range<u64>>,
    told: RefCell<ResultState>,
    /// Its work in the background. Each stops when its handle is dropped.
    background: Cell<Option<RemoteHandle<()>>>,
    fetching: Cell<Option<RemoteHandle<()>>>,
    watching: RefCell<Option<RemoteHandle<()>>>,
}

/// A view, applied.
#[derive(Clone, Default)]
pub(in crate::workbench) struct Arranged {
    pub number: u32,
    pub view: View,
    pub zone: Zone,
    /// Present if the view filters or sorts, which takes every row to be in memory.
    pub table: Option<Table>,
}

impl Shown {
    pub(crate) fn new(job: JobKey, results: Results) -> Self {
        Self {
            job,
            results,
            arranged: RefCell::default(),
            used: Cell::default(),
            pending_view: RefCell::default(),
            view_settled: Signal::default(),
            hidden: RefCell::default(),
            refusal: RefCell::default(),
            tinter: OnceCell::new(),
            viewport: RefCell::default(),
            told: RefCell::default(),
            background: Cell::default(),
            fetching: Cell::default(),
            watching: RefCell::default(),
        }
    }

    pub(crate) fn arranged(&self) -> Rc<Arranged> {
        self.arranged.borrow().clone()
    }

    pub(super) fn hidden(&self) -> HiddenFields {
        self.hidden.borrow().clone()
    }

    /// Whether the task `id` is making its next view.
    pub(super) fn is_arranging(&self, id: u32) -> bool {
        self.pending_view.borrow().as_ref().is_some_and(|(task, _)| *task == id)
    }

    pub(crate) fn bytes(&self) -> u64 {
        let index = self.arranged.borrow().table.as_ref().map_or(0, Table::index_bytes);
        self.results.progress().bytes as u64 + index
    }

    pub(crate) fn state(&self) -> ResultState {
        let (progress, arranged) = (self.results.progress(), self.arranged());
        ResultState {
            view: arranged.number,
            rows: arranged.table.as_ref().map_or(progress.known_rows, |t| t.row_count() as u64),
            total_rows: progress.total_rows,
            loaded_rows: progress.loaded_rows,
            bytes: self.bytes(),
            answers: progress.answers,
            loading: self.results.is_loading(),
            cap: progress.cap,
            failure: progress.failure.or_else(|| self.refusal.borrow().clone()),
            released: false,
        }
    }

    /// The batch that holds a row of the view, and the row's place in it.
    pub(crate) fn row(&self, row: u64) -> Result<(RecordBatch, usize)> {
        let absent = || Error::Invalid("That row is not loaded.".into());
        match (&self.arranged().table, self.results.lookup(row)) {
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
    pub(crate) fn start(self: &Rc<Self>, bench: &Workbench) {
        if self.watching.borrow().is_some() {
            return;
        }
        self.load_in_background(bench);
        let watching = self.spawn(bench, async |shown, bench| {
            loop {
                let changed = shown.results.changed();
                shown.tell(&bench);
                shown.results.settle().await;
                changed.await;
                bench.host.platform.clock.sleep(NEWS_GAP).await;
            }
        });
        self.watching.replace(Some(watching));
    }

    /// Ends its work in the background, which is all that keeps it alive.
    pub(crate) fn stop(&self) {
        drop((self.background.take(), self.fetching.take(), self.watching.take()));
    }

    /// Tells the page its state, if that has changed.
    pub(crate) fn tell(&self, bench: &Workbench) {
        let state = self.state();
        if self.told.replace(state.clone()) != state {
            bench.emit(Event::Result(self.job.clone(), state));
        }
    }

    /// Fetches the viewport's rows in place of those of the viewport before.
    pub(crate) fn fetch(self: &Rc<Self>, bench: &Workbench, rows: Range<u64>) {
        self.viewport.replace(rows.clone());
        let fetching = self.spawn(bench, async move |shown, bench| {
            let admit = || {
                // Where rows can be fetched again, those far from the viewport make room for it.
                let room = bench.make_room(&shown).or_else(|refusal| {
                    while bench.make_room(&shown).is_err() {
                        shown.results.shed(&rows).then_some(()).ok_or_else(|| refusal.clone())?;
                    }
                    Ok(())
                });
                shown.refusal.replace(room.clone().err());
                room.is_ok()
            };
            shown.results.fetch_while(rows.clone(), admit).await;
            shown.tell(&bench);
        });
        self.fetching.set(Some(fetching));
    }

    pub(crate) fn retry(self: &Rc<Self>, bench: &Workbench) {
        self.results.forget_failures();
        self.refusal.take();
        let viewport = self.viewport.borrow().clone();
        self.fetch(bench, viewport);
        self.load_in_background(bench);
    }

    /// Loads as much as is loaded unasked.
    pub(crate) async fn load_ahead(&self, bench: &Workbench) -> Result<()> {
        let admit =
            || self.results.progress().bytes < BACKGROUND_BYTES && bench.make_room(self).is_ok();
        self.results.load_while(0..u64::MAX, admit).await
    }

    fn load_in_background(self: &Rc<Self>, bench: &Workbench) {
        // The rows of a job that writes may be all of the table that it wrote.
        if !self.results.handle().writes {
            // A window that fails is kept as failed, to be shown and retried.
            let load = self.spawn(bench, async |shown, bench| {
                _ = shown.load_ahead(&bench).await;
                shown.tell(&bench);
            });
            self.background.set(Some(load));
        }
    }

    /// Runs `task` up to its first wait now, and the rest in the background. So it has joined the
    /// requests of a task that it replaces before that one lets go of them.
    fn spawn(
        self: &Rc<Self>,
        bench: &Workbench,
        task: impl AsyncFnOnce(Rc<Self>, Workbench) + 'static,
    ) -> RemoteHandle<()> {
        let (shown, workbench) = (self.clone(), bench.clone());
        let (task, handle) = async move { task(shown, workbench).await }.remote_handle();
        let mut task = task.boxed_local();
        if (&mut task).now_or_never().is_none() {
            (bench.host.spawn)(task);
        }
        handle
    }
}
