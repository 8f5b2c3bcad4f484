//! A job's rows, fetched as they are needed.

use std::{cell::RefCell, collections::BTreeMap, ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use futures::{
    FutureExt, Stream, StreamExt, TryStreamExt,
    future::{LocalBoxFuture, Shared},
    stream,
};

use super::{Column, source::Source};
use crate::{
    Error, Result,
    engine::Page,
    job::{Client, JobHandle},
    race::Signal,
};

/// The rows of a job that has succeeded. Clones share what is loaded.
#[derive(Clone)]
pub struct Results(Rc<Inner>);

struct Inner {
    source: Rc<Source>,
    schema: SchemaRef,
    cap: Option<String>,
    /// The first page's row count. Where the total was known from it, windows of
    /// `source.window_rows` follow, which can be fetched in any order.
    first_rows: u64,
    in_order_only: bool,
    state: RefCell<State>,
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
    /// How far rows that come in order have come.
    frontier: u64,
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
    /// Why the first window that failed did so.
    pub failure: Option<Error>,
    /// Says that the engine cut, or may have cut, the result short.
    pub cap: Option<String>,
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
    pub(crate) async fn open(
        client: Client,
        handle: JobHandle,
        first: Option<Page>,
    ) -> Result<Self> {
        let (source, first) = Source::open(client, handle, first).await?;
        let mut state = State::default();
        state.arrived(0, &first);
        state.keep(0, &first.rows);
        Ok(Self(Rc::new(Inner {
            source: Rc::new(source),
            schema: first.rows.schema(),
            cap: first.cap.clone(),
            first_rows: first.rows.num_rows() as u64,
            in_order_only: first.total_rows.is_none(),
            state: RefCell::new(state),
            changed: Signal::default(),
        })))
    }

    /// The columns. There are none if the statement returns no table.
    pub fn columns(&self) -> &Rc<[Column]> {
        &self.0.source.columns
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
            failure: state.failed.values().next().cloned(),
            cap: self.0.cap.clone(),
        }
    }

    /// Ends when [`progress`](Self::progress) may have changed, or the last clone is dropped.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        self.0.changed.next()
    }

    /// Ends with the row count once it is known, or with why rows that come in order stopped. It
    /// keeps no rows alive: `None` if the results are dropped first.
    pub(crate) fn end(&self) -> impl Future<Output = Option<Result<u64>>> + use<> {
        let weak = Rc::downgrade(&self.0);
        async move {
            loop {
                let results = Self(weak.upgrade()?);
                let Progress { total_rows, failure, .. } = results.progress();
                if let Some(end) = total_rows.map(Ok).or(failure.map(Err)) {
                    return Some(end);
                }
                let changed = results.changed();
                drop(results);
                changed.await;
            }
        }
    }

    /// What there is of `row`, without fetching anything.
    pub fn lookup(&self, row: u64) -> Lookup {
        let state = self.0.state.borrow();
        match state.loaded.range(..=row).next_back() {
            Some((&first_row, batch)) if row < first_row + batch.num_rows() as u64 => {
                Lookup::Loaded { first_row, batch: batch.clone() }
            }
            _ if self.0.in_order_only && row < state.frontier => Lookup::Failed(passed_on()),
            _ => {
                let window =
                    if self.0.in_order_only { state.frontier } else { self.window_at(row) };
                state.failed.get(&window).cloned().map_or(Lookup::Absent, Lookup::Failed)
            }
        }
    }

    /// Brings `rows` into memory, as far as the result has them.
    pub async fn load(&self, rows: Range<u64>) -> Result<()> {
        self.load_while(rows, usize::MAX).await
    }

    /// Loads from the start until the result takes `max_bytes` of memory.
    pub async fn load_ahead(&self, max_bytes: usize) -> Result<()> {
        self.load_while(0..u64::MAX, max_bytes).await
    }

    /// All rows in order. Rows that are fetched for this stay in memory only while the result
    /// takes less than `keep_bytes`, so it can be larger than memory.
    pub fn stream(&self, keep_bytes: usize) -> impl Stream<Item = Result<RecordBatch>> + '_ {
        if self.0.in_order_only {
            let next = move |row| async move {
                let more = self.0.state.borrow().total_rows.is_none_or(|total| row < total);
                if !more {
                    return Ok(None);
                }
                let batch = self.window(row, keep_bytes).await?;
                let next_row = row + batch.num_rows() as u64;
                Ok(Some((batch, next_row)))
            };
            return stream::try_unfold(0, next).boxed_local();
        }
        let windows = stream::iter(self.windows(0..u64::MAX));
        windows
            .map(move |start| self.window(start, keep_bytes))
            .buffered(self.0.source.parallel)
            .boxed_local()
    }

    async fn load_while(&self, rows: Range<u64>, max_bytes: usize) -> Result<()> {
        let has_room = || self.0.state.borrow().bytes < max_bytes;
        if self.0.in_order_only {
            loop {
                let Progress { total_rows, known_rows, .. } = self.progress();
                if total_rows.is_some() || known_rows >= rows.end || !has_room() {
                    return Ok(());
                }
                self.window(known_rows, usize::MAX).await?;
            }
        }
        let windows = stream::iter(self.windows(rows).take_while(|_| has_room())).map(Ok);
        let load = async |start| self.window(start, usize::MAX).await.map(drop);
        windows.try_for_each_concurrent(self.0.source.parallel, load).await
    }

    /// The first rows of the windows that `rows` touches.
    fn windows(&self, rows: Range<u64>) -> impl Iterator<Item = u64> + '_ {
        let end = rows.end.min(self.progress().known_rows);
        let first = (rows.start < end).then(|| self.window_at(rows.start));
        std::iter::successors(first, move |&start| {
            Some(self.window_end(start)).filter(|next| *next < end)
        })
    }

    fn window_at(&self, row: u64) -> u64 {
        row.checked_sub(self.0.first_rows).map_or(0, |past| row - past % self.0.source.window_rows)
    }

    fn window_end(&self, start: u64) -> u64 {
        if start < self.0.first_rows {
            self.0.first_rows
        } else {
            start + self.0.source.window_rows
        }
    }

    /// The window at `start`, fetched at most once however many ask at the same time.
    async fn window(&self, start: u64, keep_bytes: usize) -> Result<RecordBatch> {
        let fetch = {
            let state = &mut *self.0.state.borrow_mut();
            if let Some(batch) = state.loaded.get(&start) {
                return Ok(batch.clone());
            }
            if self.0.in_order_only && start < state.frontier {
                return Err(passed_on());
            }
            let known_total = state.total_rows.filter(|_| !self.0.in_order_only);
            let fetch = || self.0.source.clone().fetch(start, known_total).boxed_local().shared();
            state.fetching.entry(start).or_insert_with(fetch).clone()
        };
        let interest = Interest { inner: &self.0, fetch };
        let page = interest.fetch.clone().await;

        let mut state = self.0.state.borrow_mut();
        // Of all who waited, the first to wake records the outcome.
        if state.fetching.get(&start).is_some_and(|fetch| fetch.ptr_eq(&interest.fetch)) {
            state.fetching.remove(&start);
            match &page {
                Ok(page) => state.arrived(start, page),
                Err(error) => _ = state.failed.insert(start, error.clone()),
            }
        }
        if let Ok(page) = &page
            && state.bytes < keep_bytes
        {
            state.keep(start, &page.rows);
        }
        self.0.changed.raise();
        page.map(|page| page.rows)
    }
}

impl State {
    fn arrived(&mut self, start: u64, page: &Page) {
        self.failed.remove(&start);
        self.total_rows = self.total_rows.or(page.total_rows);
        self.frontier = start + page.rows.num_rows() as u64;
    }

    fn keep(&mut self, start: u64, batch: &RecordBatch) {
        if batch.num_rows() > 0 && self.loaded.insert(start, batch.clone()).is_none() {
            self.loaded_rows += batch.num_rows() as u64;
            self.bytes += batch.get_array_memory_size();
        }
    }
}

/// One caller's wait for a window. When the last gives up, the request is abandoned, unless its
/// rows come only once.
struct Interest<'a> {
    inner: &'a Inner,
    fetch: Fetch,
}

impl Drop for Interest<'_> {
    fn drop(&mut self) {
        // The two that remain are this one and the state's.
        if !self.inner.in_order_only && self.fetch.strong_count() == Some(2) {
            let fetching = &mut self.inner.state.borrow_mut().fetching;
            fetching.retain(|_, fetch| !fetch.ptr_eq(&self.fetch));
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.changed.raise();
    }
}

fn passed_on() -> Error {
    Error::ResultsGone(
        "these rows went to an export, and the engine gives each row only once".into(),
    )
}
