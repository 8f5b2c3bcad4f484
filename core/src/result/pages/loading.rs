//! Fetching windows of rows: each once, several at a time, and only while someone waits.

use std::{ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use futures::{FutureExt, Stream, StreamExt, TryStreamExt, stream};

use super::{Fetch, Inner, Progress, Results, overlap, rows_not_kept};
use crate::Result;

impl Results {
    /// Brings `rows` into memory, as far as the result has them.
    pub async fn load(&self, rows: Range<u64>) -> Result<()> {
        self.load_while(rows, || true).await
    }

    /// Loads from the start until the result takes `max_bytes` of memory.
    pub async fn load_ahead(&self, max_bytes: usize) -> Result<()> {
        self.load_while(0..u64::MAX, || self.progress().bytes < max_bytes).await
    }

    /// All rows in order. Rows that are fetched for this stay in memory only while the result
    /// takes less than `keep_bytes`, so it can be larger than memory.
    pub fn stream(&self, keep_bytes: usize) -> impl Stream<Item = Result<RecordBatch>> + '_ {
        self.stream_rows(0..u64::MAX, move || self.progress().bytes < keep_bytes)
    }

    /// `rows` in order. `keep` tells whether a window that has just come stays in memory.
    pub fn stream_rows<'a>(
        &'a self,
        rows: Range<u64>,
        keep: impl Fn() -> bool + 'a,
    ) -> impl Stream<Item = Result<RecordBatch>> + 'a {
        let keep = Rc::new(keep);
        let read = move |start| {
            let keep = keep.clone();
            async move { Ok((start, self.window(start, &*keep).await?)) }
        };
        let windows = if self.0.in_order_only {
            let state = self.0.state.borrow();
            let first = state.loaded.range(..=rows.start).next_back().map_or(0, |(row, _)| *row);
            let next = move |row| {
                let end = self.progress().total_rows.unwrap_or(u64::MAX).min(rows.end);
                let window = (row < end).then(|| read(row));
                async move {
                    let Some(window) = window else { return Result::Ok(None) };
                    let (start, batch): (u64, RecordBatch) = window.await?;
                    let next_row = start + batch.num_rows() as u64;
                    Ok(Some(((start, batch), next_row)))
                }
            };
            stream::try_unfold(first, next).boxed_local()
        } else {
            let windows = stream::iter(self.windows(rows.clone()));
            windows.map(read).buffered(self.parallel()).boxed_local()
        };
        windows.map_ok(move |(start, batch)| {
            let part = overlap(&rows, start, &batch);
            batch.slice(part.start, part.len())
        })
    }

    /// Loads `rows` up to the first failure, asking `may_fetch` before each request.
    pub async fn load_while(&self, rows: Range<u64>, may_fetch: impl Fn() -> bool) -> Result<()> {
        if self.0.in_order_only {
            loop {
                let Progress { total_rows, known_rows, .. } = self.progress();
                if total_rows.is_some() || known_rows >= rows.end || !may_fetch() {
                    return Ok(());
                }
                self.window(known_rows, || true).await?;
            }
        }
        let windows = self.missing(rows).take_while(|_| may_fetch());
        let load = async |start| self.window(start, || true).await.map(drop);
        stream::iter(windows).map(Ok).try_for_each_concurrent(self.parallel(), load).await
    }

    /// Like `load_while`, but windows that have failed are left so, and stop no others.
    pub async fn fetch_while(&self, rows: Range<u64>, may_fetch: impl Fn() -> bool) {
        if self.0.in_order_only {
            _ = self.load_while(rows, || self.progress().failure.is_none() && may_fetch()).await;
            return;
        }
        let untried = |start: &u64| !self.0.state.borrow().failed.contains_key(start);
        let windows = self.missing(rows).filter(untried).take_while(|_| may_fetch());
        let load = async |start| _ = self.window(start, || true).await;
        stream::iter(windows).for_each_concurrent(self.parallel(), load).await;
    }

    /// Finishes a request that all its callers gave up. Rows that come only once cannot be
    /// abandoned, and until they have come they may hold up the engine's other work.
    pub async fn finish_abandoned_fetch(&self) {
        let unfinished = self.0.state.borrow().fetching.keys().next().copied();
        if let Some(start) = unfinished.filter(|_| self.0.in_order_only && !self.is_loading()) {
            _ = self.window(start, || true).await;
        }
    }

    fn missing(&self, rows: Range<u64>) -> impl Iterator<Item = u64> + '_ {
        self.windows(rows).filter(|start| !self.0.state.borrow().loaded.contains_key(start))
    }

    /// The window at `start`, fetched at most once however many ask at the same time.
    async fn window(&self, start: u64, keep: impl Fn() -> bool) -> Result<RecordBatch> {
        let fetch = {
            let state = &mut *self.0.state.borrow_mut();
            if let Some(batch) = state.loaded.get(&start) {
                return Ok(batch.clone());
            }
            if self.0.in_order_only && start < state.frontier {
                return Err(rows_not_kept());
            }
            if let Some(error) = state.failed.get(&start).filter(|error| self.is_final(error)) {
                return Err(error.clone());
            }
            let known_total = state.total_rows.filter(|_| !self.0.in_order_only);
            let pager = self.0.pager.clone().ok_or_else(rows_not_kept)?;
            let fetch = || pager.fetch(start, known_total).boxed_local().shared();
            state.fetching.entry(start).or_insert_with(fetch).clone()
        };
        let waiter = Waiter::new(&self.0, fetch);
        let page = waiter.fetch.clone().await;

        let keep = page.is_ok() && keep();
        let mut state = self.0.state.borrow_mut();
        // Of all who waited, the first to wake records the outcome.
        if state.fetching.get(&start).is_some_and(|fetch| fetch.ptr_eq(&waiter.fetch)) {
            state.fetching.remove(&start);
            state.answers += 1;
            match &page {
                Ok(page) => state.arrived(start, page),
                Err(error) => _ = state.failed.insert(start, error.clone()),
            }
        }
        if let Ok(page) = &page
            && keep
        {
            state.keep(start, &page.rows);
        }
        drop(state);
        page.map(|page| page.rows)
    }
}

/// One caller's wait for a window. When the last gives up, the request is abandoned, unless its
/// rows come only once.
struct Waiter<'a> {
    inner: &'a Inner,
    fetch: Fetch,
}

impl<'a> Waiter<'a> {
    fn new(inner: &'a Inner, fetch: Fetch) -> Self {
        inner.waiting.update(|waiting| waiting + 1);
        inner.changed.raise();
        Self { inner, fetch }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.inner.waiting.update(|waiting| waiting - 1);
        self.inner.changed.raise();
        // The two that remain are this one and the state's.
        if !self.inner.in_order_only && self.fetch.strong_count() == Some(2) {
            let fetching = &mut self.inner.state.borrow_mut().fetching;
            fetching.retain(|_, fetch| !fetch.ptr_eq(&self.fetch));
        }
    }
}
