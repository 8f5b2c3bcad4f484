//! Fetching windows of rows: each once, several at a time, and only while someone waits.

use std::{ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use futures::{FutureExt, Stream, StreamExt, TryStreamExt, stream};

use super::{Fetch, Inner, Progress, Results, overlap, rows_not_kept};
use crate::{Error, Result, result::Page};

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
            let loaded = state.loaded.range(..=rows.start).next_back().map_or(0, |(row, _)| *row);
            let last_come = rows.start.min(state.frontier.saturating_sub(1));
            let first = self.archived_at(last_come).unwrap_or(0).max(loaded);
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
        let load = async |start| self.window(start, || true).await.map(drop);
        let mut from = rows.start;
        loop {
            let before = self.progress().known_rows;
            let windows = self.missing(from..rows.end).take_while(|_| may_fetch());
            stream::iter(windows).map(Ok).try_for_each_concurrent(self.parallel(), load).await?;
            from = from.max(before);
            let Progress { total_rows, known_rows, .. } = self.progress();
            // Rows that another reader took to the archive meanwhile come first.
            if known_rows > before {
                continue;
            }
            if total_rows.is_some() || known_rows >= rows.end || !may_fetch() {
                return Ok(());
            }
            self.window(known_rows, || true).await?;
        }
    }

    /// Like `load_while`, but windows that have failed are left so, and stop no others.
    pub async fn fetch_while(&self, rows: Range<u64>, may_fetch: impl Fn() -> bool) {
        let untried = |start: &u64| !self.0.state.borrow().failed.contains_key(start);
        let windows = self.missing(rows.clone()).filter(untried).take_while(|_| may_fetch());
        let load = async |start| _ = self.window(start, || true).await;
        stream::iter(windows).for_each_concurrent(self.parallel(), load).await;
        if self.0.in_order_only {
            _ = self.load_while(rows, || self.progress().failure.is_none() && may_fetch()).await;
        }
    }

    /// Finishes a request that all its callers gave up. Rows that come only once cannot be
    /// abandoned, and until they have come they may hold up the engine's other work.
    pub async fn finish_abandoned_fetch(&self) {
        let frontier = self.0.state.borrow().frontier;
        let is_unfinished = self.0.state.borrow().fetching.contains_key(&frontier);
        if is_unfinished && self.0.in_order_only && !self.is_loading() {
            _ = self.window(frontier, || true).await;
        }
    }

    /// The windows of `rows` that are not in memory, and can be asked for in any order.
    fn missing(&self, rows: Range<u64>) -> impl Iterator<Item = u64> + '_ {
        let windows: Box<dyn Iterator<Item = u64>> = if self.0.in_order_only {
            let end = rows.end.min(self.progress().known_rows);
            Box::new(self.archived(rows.start..end).into_iter())
        } else {
            Box::new(self.windows(rows))
        };
        windows.filter(|start| !self.0.state.borrow().loaded.contains_key(start))
    }

    /// The window at `start`, fetched at most once however many ask at the same time.
    pub(super) async fn window(&self, start: u64, keep: impl Fn() -> bool) -> Result<RecordBatch> {
        let waiter = {
            let state = &mut *self.0.state.borrow_mut();
            if let Some(batch) = state.loaded.get(&start) {
                return Ok(batch.clone());
            }
            let comes_once = self.0.in_order_only && self.archived_at(start) != Some(start);
            if comes_once && (start < state.frontier || state.total_rows.is_some()) {
                return Err(state.why_lost(start));
            }
            if let Some(error) = state.failed.get(&start).filter(|it| self.is_final(start, it)) {
                return Err(error.clone());
            }
            let fetch = || self.fetch(start, state.total_rows).boxed_local().shared();
            let fetch = state.fetching.entry(start).or_insert_with(fetch).clone();
            Waiter::new(&self.0, fetch, comes_once)
        };
        let page = waiter.fetch.clone().await;
        self.record(start, &waiter.fetch, &page)?;
        let rows = page?.rows;
        if keep() {
            self.0.state.borrow_mut().keep(start, &rows);
        }
        Ok(rows)
    }

    /// Reads a window from the archive, or else from the source.
    fn fetch(&self, start: u64, total: Option<u64>) -> impl Future<Output = Result<Page>> + use<> {
        let Inner { pager, archive, columns, in_order_only, .. } = &*self.0;
        let is_archived = self.archived_at(start) == Some(start);
        let pager = pager.clone().filter(|_| !(is_archived && *in_order_only));
        let archive = archive.get().cloned();
        let columns = columns.clone();
        async move {
            let mut lost = rows_not_kept();
            if let Some(archive) = archive {
                if is_archived {
                    match archive.read(start).await {
                        Ok(rows) => {
                            return Ok(Page {
                                columns,
                                rows,
                                total_rows: total,
                                ..Page::no_table()
                            });
                        }
                        Err(error) => lost = error,
                    }
                }
                archive.ready().await;
            }
            pager.ok_or(lost)?.fetch(start, total).await
        }
    }

    /// Of all who waited for a window, the first to wake records the outcome.
    fn record(&self, start: u64, fetch: &Fetch, page: &Result<Page>) -> Result<()> {
        let state = &mut *self.0.state.borrow_mut();
        if state.is_incomplete && start >= state.frontier {
            return Err(page.as_ref().err().cloned().unwrap_or(Error::Canceled));
        }
        if !state.fetching.get(&start).is_some_and(|current| current.ptr_eq(fetch)) {
            return Ok(());
        }
        state.fetching.remove(&start);
        state.answers += 1;
        match page {
            Ok(page) => {
                state.arrived(start, page);
                if let Some(archive) = self.0.archive.get() {
                    archive.put(start, &page.rows, state.total_rows);
                }
            }
            Err(error) => _ = state.failed.insert(start, error.clone()),
        }
        Ok(())
    }
}

/// One caller's wait for a window. When the last gives up, the request is abandoned, unless its
/// rows come only once.
struct Waiter<'a> {
    inner: &'a Inner,
    fetch: Fetch,
    comes_once: bool,
}

impl<'a> Waiter<'a> {
    fn new(inner: &'a Inner, fetch: Fetch, comes_once: bool) -> Self {
        inner.waiting.update(|waiting| waiting + 1);
        inner.changed.raise();
        Self { inner, fetch, comes_once }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.inner.waiting.update(|waiting| waiting - 1);
        self.inner.changed.raise();
        // The two that remain are this one and the state's.
        if !self.comes_once && self.fetch.strong_count() == Some(2) {
            let fetching = &mut self.inner.state.borrow_mut().fetching;
            fetching.retain(|_, fetch| !fetch.ptr_eq(&self.fetch));
        }
    }
}
