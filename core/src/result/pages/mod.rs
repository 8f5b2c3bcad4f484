//! A result's rows, fetched as they are needed.

mod archived;
mod loading;
mod pager;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
    ops::Range,
    rc::Rc,
};

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use futures::future::{LocalBoxFuture, Shared};

pub use self::archived::MissingRows;
use self::pager::Pager;
use super::{Archive, Page, RowSource, Table};
use crate::{
    Error, Result,
    data::{Column, arrays::memory_of},
    sync::Signal,
};

/// How many windows are read from an archive at a time.
const PARALLEL_READS: usize = 4;

/// The rows of a job that has succeeded, of any other [`RowSource`], of an [`Archive`], or in
/// memory. Clones share what is loaded.
#[derive(Clone)]
pub struct Results(Rc<Inner>);

struct Inner {
    /// Absent if all rows were in memory or in the archive from the start.
    pager: Option<Rc<Pager>>,
    archive: OnceCell<Rc<dyn Archive>>,
    columns: Rc<[Column]>,
    schema: SchemaRef,
    /// The first page's row count. Where the total was known from it, windows of
    /// `Pager::window_rows` follow, which can be fetched in any order.
    first_rows: u64,
    in_order_only: bool,
    state: RefCell<State>,
    /// How many callers wait for a window.
    waiting: Cell<usize>,
    changed: Signal,
}

/// Windows are keyed by their first row.
#[derive(Default)]
struct State {
    total_rows: Option<u64>,
    loaded: BTreeMap<u64, RecordBatch>,
    failed: BTreeMap<u64, Error>,
    fetching: BTreeMap<u64, Fetch>,
    loaded_rows: u64,
    bytes: usize,
    answers: u64,
    /// Where rows come only in order, the first that has not come yet.
    frontier: u64,
    truncation: Option<String>,
    is_incomplete: bool,
}

type Fetch = Shared<LocalBoxFuture<'static, Result<Page>>>;

/// How much of a result is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Unknown until the last row has come, on engines that produce rows as they are read.
    pub total_rows: Option<u64>,
    /// The total, or else how many rows have come so far.
    pub known_rows: u64,
    /// How many rows are in memory.
    pub loaded_rows: u64,
    /// The memory that they take.
    pub bytes: usize,
    /// How many requests for rows have ended, well or not.
    pub answers: u64,
    /// Why the first window that failed did so.
    pub failure: Option<Error>,
    /// Says that the result was cut short, or may have been.
    pub truncation: Option<String>,
    /// The rows [ended early](Results::end_early), which `truncation` explains.
    pub is_incomplete: bool,
}

/// What there is of one row.
#[derive(Clone, Debug)]
pub enum Lookup {
    /// It is in this batch.
    #[allow(missing_docs)]
    Loaded { first_row: u64, batch: RecordBatch },
    /// Fetching it failed. [`Results::load`] tries again.
    Failed(Error),
    /// It has not come yet.
    Absent,
}

impl Results {
    /// The rows of `source`, once its `first` page is there. That is fetched unless it is given.
    pub async fn open(source: impl RowSource + 'static, first: Option<Page>) -> Result<Self> {
        let (pager, first) = Pager::open(Box::new(source), first).await?;
        let mut state = State::default();
        state.arrived(0, &first);
        state.keep(0, &first.rows);
        state.truncation = first.truncation;
        Ok(Self(Rc::new(Inner {
            pager: Some(Rc::new(pager)),
            archive: OnceCell::new(),
            schema: first.rows.schema(),
            first_rows: first.rows.num_rows() as u64,
            in_order_only: first.total_rows.is_none(),
            columns: first.columns,
            state: RefCell::new(state),
            waiting: Cell::new(0),
            changed: Signal::default(),
        })))
    }

    /// Rows that are all in memory. `truncation` says what they leave out, if anything.
    pub fn in_memory(
        columns: Rc<[Column]>,
        batches: impl IntoIterator<Item = RecordBatch>,
        truncation: Option<String>,
    ) -> Self {
        let mut state = State { truncation, ..State::default() };
        let mut schema = None;
        for batch in batches {
            schema.get_or_insert_with(|| batch.schema());
            state.keep(state.loaded_rows, &batch);
        }
        state.total_rows = Some(state.loaded_rows);
        state.frontier = state.loaded_rows;
        Self(Rc::new(Inner {
            pager: None,
            archive: OnceCell::new(),
            columns,
            schema: schema.unwrap_or_else(|| Schema::empty().into()),
            first_rows: 0,
            // None of them could be fetched again.
            in_order_only: true,
            state: RefCell::new(state),
            waiting: Cell::new(0),
            changed: Signal::default(),
        }))
    }

    /// The rows of a table, without its view.
    pub fn from_table(table: &Table, truncation: Option<String>) -> Self {
        let batches = table.whole_batches().map(|(_, batch)| batch.clone());
        Self::in_memory(table.columns().into(), batches, truncation)
    }

    /// The columns. There are none if the statement returns no table.
    pub fn columns(&self) -> &Rc<[Column]> {
        &self.0.columns
    }

    /// The Arrow schema of every batch, also when there are no rows.
    pub fn schema(&self) -> &SchemaRef {
        &self.0.schema
    }

    /// How much is there.
    pub fn progress(&self) -> Progress {
        let state = self.0.state.borrow();
        Progress {
            total_rows: state.total_rows,
            known_rows: state.total_rows.unwrap_or(state.frontier),
            loaded_rows: state.loaded_rows,
            bytes: state.bytes,
            answers: state.answers,
            failure: state.failed.values().next().cloned(),
            truncation: state.truncation.clone(),
            is_incomplete: state.is_incomplete,
        }
    }

    /// Ends when [`progress`](Self::progress) may have changed, or the last clone is dropped.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        self.0.changed.next()
    }

    /// Ends with the row count once it is known, or with why rows that come in order stopped. It
    /// keeps no rows alive: `None` if the results are dropped first.
    pub fn end(&self) -> impl Future<Output = Option<Result<u64>>> + use<> {
        let weak = Rc::downgrade(&self.0);
        async move {
            loop {
                let results = Self(weak.upgrade()?);
                let end = results.0.state.borrow().end();
                if end.is_some() {
                    return end;
                }
                let changed = results.changed();
                drop(results);
                changed.await;
            }
        }
    }

    /// Makes the rows that have come the whole result, which can then be sorted or exported like
    /// any other. `note` says that they are not all, and becomes its [`Progress::truncation`].
    pub fn end_early(&self, note: &str) {
        let state = &mut *self.0.state.borrow_mut();
        let end = *state.total_rows.get_or_insert(state.frontier);
        state.failed.remove(&end);
        state.fetching.remove(&end);
        state.truncation = Some(note.into());
        state.is_incomplete = true;
        if let Some(archive) = self.0.archive.get() {
            archive.end_early(note);
        }
        self.0.changed.raise();
    }

    /// What there is of `row`, without fetching anything.
    pub fn lookup(&self, row: u64) -> Lookup {
        let state = self.0.state.borrow();
        match state.loaded.range(..=row).next_back() {
            Some((&first_row, batch)) if row < first_row + batch.num_rows() as u64 => {
                Lookup::Loaded { first_row, batch: batch.clone() }
            }
            _ => {
                let window = match self.archived_at(row) {
                    Some(window) => window,
                    None if !self.0.in_order_only => self.window_at(row),
                    None if row < state.frontier => return Lookup::Failed(state.why_lost(row)),
                    None => state.frontier,
                };
                state.failed.get(&window).cloned().map_or(Lookup::Absent, Lookup::Failed)
            }
        }
    }

    /// Whether some rows are on their way.
    pub fn is_loading(&self) -> bool {
        self.0.waiting.get() > 0
    }

    /// Whether rows that come now and are not kept in memory are lost.
    pub fn comes_once(&self) -> bool {
        self.0.in_order_only && self.progress().total_rows.is_none() && !self.is_archiving()
    }

    /// How many rows each window after the first has, where they can be fetched in any order.
    pub fn window_rows(&self) -> Option<u64> {
        self.0.pager.as_ref().filter(|_| !self.0.in_order_only).map(|pager| pager.window_rows)
    }

    /// Why some rows are neither in memory nor can be loaded, if that is so.
    pub fn lost_rows(&self) -> Option<Error> {
        let state = self.0.state.borrow();
        let mut row = 0;
        while self.0.in_order_only && row < state.frontier {
            let Some(batch) = state.loaded.get(&row) else {
                return self.archived_at(row).is_none().then(|| state.why_lost(row));
            };
            row += batch.num_rows() as u64;
        }
        None
    }

    /// Every row, to sort, filter and profile, once all are [loaded](Self::load).
    pub fn table(&self) -> Option<Table> {
        let state = self.0.state.borrow();
        let whole = state.total_rows == Some(state.loaded_rows);
        let batches = whole.then(|| state.loaded.values().cloned().collect())?;
        Table::new(self.columns().clone(), batches).ok()
    }

    /// The batches in memory that hold some of `rows`, and where in each those are.
    pub fn loaded(&self, rows: Range<u64>) -> Vec<(RecordBatch, Range<usize>)> {
        let state = self.0.state.borrow();
        let parts = state.loaded.range(..rows.end).map(|(start, b)| (b, overlap(&rows, *start, b)));
        parts.filter(|(_, part)| !part.is_empty()).map(|(b, part)| (b.clone(), part)).collect()
    }

    /// Drops the window that is farthest from `rows`, if there is one that can be fetched again.
    pub fn evict(&self, rows: &Range<u64>) -> bool {
        let state = &mut *self.0.state.borrow_mut();
        // The first page is of another size than a window, so it stays.
        let can_return = |start: u64| !self.0.in_order_only || self.archived_at(start).is_some();
        let mut windows = state.loaded.range(1..).filter(|(start, _)| can_return(**start));
        let ends = [windows.next(), windows.next_back()].into_iter().flatten();
        let outside = ends.filter(|(start, batch)| overlap(rows, **start, batch).is_empty());
        let farthest = outside.map(|(start, _)| *start).max_by_key(|at| at.abs_diff(rows.start));
        let Some(batch) = farthest.and_then(|start| state.loaded.remove(&start)) else {
            return false;
        };
        state.loaded_rows -= batch.num_rows() as u64;
        state.bytes -= memory_of(&batch);
        true
    }

    /// Makes the windows that failed count as absent again.
    pub fn forget_failures(&self) {
        self.0.state.borrow_mut().failed.retain(|start, error| self.is_final(*start, error));
        self.0.changed.raise();
    }

    /// Whether the rows have ended for good, so that asking again would only hide the reason.
    fn is_final(&self, start: u64, error: &Error) -> bool {
        self.0.in_order_only && !error.is_transient() && self.archived_at(start).is_none()
    }

    /// The first rows of the windows that `rows` touches.
    fn windows(&self, rows: Range<u64>) -> impl Iterator<Item = u64> + '_ {
        let end = rows.end.min(self.progress().known_rows);
        let first = (rows.start < end).then(|| self.window_at(rows.start));
        std::iter::successors(first, move |&start| {
            Some(self.window_end(start)).filter(|next| *next < end)
        })
    }

    fn parallel(&self) -> usize {
        let pager = self.0.pager.as_ref().filter(|_| !self.0.in_order_only);
        pager.map_or(PARALLEL_READS, |pager| pager.parallel)
    }

    fn window_at(&self, row: u64) -> u64 {
        let window_rows = self.window_rows().unwrap_or(1);
        row.checked_sub(self.0.first_rows).map_or(0, |past| row - past % window_rows)
    }

    fn window_end(&self, start: u64) -> u64 {
        let window_rows = self.window_rows().unwrap_or(1);
        if start < self.0.first_rows { self.0.first_rows } else { start + window_rows }
    }
}

impl State {
    fn arrived(&mut self, start: u64, page: &Page) {
        self.failed.remove(&start);
        self.total_rows = self.total_rows.or(page.total_rows);
        self.frontier = self.frontier.max(start + page.rows.num_rows() as u64);
    }

    /// The row count, or why rows that come in order have stopped.
    fn end(&self) -> Option<Result<u64>> {
        self.total_rows.map(Ok).or_else(|| self.failed.get(&self.frontier).cloned().map(Err))
    }

    /// Why a row that has come is not to be had again.
    fn why_lost(&self, row: u64) -> Error {
        self.failed.range(..=row).next_back().map_or_else(rows_not_kept, |(_, error)| error.clone())
    }

    fn keep(&mut self, start: u64, batch: &RecordBatch) {
        if batch.num_rows() > 0 && self.loaded.insert(start, batch.clone()).is_none() {
            self.loaded_rows += batch.num_rows() as u64;
            self.bytes += memory_of(batch);
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.changed.raise();
    }
}

fn rows_not_kept() -> Error {
    Error::ResultsGone(
        "these rows went to an export, and the engine gives each row only once".into(),
    )
}

/// Where `rows` are in a batch that begins at row `start`.
fn overlap(rows: &Range<u64>, start: u64, batch: &RecordBatch) -> Range<usize> {
    let within = |row: u64| row.saturating_sub(start).min(batch.num_rows() as u64) as usize;
    within(rows.start)..within(rows.end)
}
