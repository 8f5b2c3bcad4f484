//! Fetching one window of rows whole, however the engine cuts its pages.

use std::rc::Rc;

use super::Column;
use crate::{
    Error, Result,
    engine::{Page, PageRequest},
    job::{Client, JobHandle, Patience},
};

/// Large enough that latency matters little, and small enough that a jump paints soon.
const WINDOW_WIRE_BYTES: u64 = 4 << 20;

/// Where a job's rows come from. Dropping it tells the engine that nobody reads on.
pub(super) struct Source {
    pub client: Client,
    pub handle: JobHandle,
    pub columns: Rc<[Column]>,
    pub window_rows: u64,
    pub parallel: usize,
}

impl Source {
    /// The source and its first page, which is fetched unless it is given.
    pub(super) async fn open(
        client: Client,
        handle: JobHandle,
        first: Option<Page>,
    ) -> Result<(Self, Page)> {
        let paging = client.traits.paging;
        let mut source = Self {
            client,
            handle,
            columns: Rc::new([]),
            window_rows: paging.max_rows,
            parallel: paging.parallel,
        };
        let first = match first {
            Some(first) => first,
            None => {
                source
                    .page(PageRequest { offset: 0, limit: paging.first_rows, columns: None })
                    .await?
            }
        };
        let rows = first.rows.num_rows() as u64;
        if first.total_rows.is_some_and(|total| rows > total) {
            return Err(Error::malformed("it has more rows than it counts"));
        }
        // Where even the largest page is small, it is never worth asking for less.
        let fitting = WINDOW_WIRE_BYTES * rows.max(1) / (first.wire_bytes as u64).max(1);
        source.window_rows = if paging.first_rows < paging.max_rows {
            fitting.clamp(1, paging.max_rows)
        } else {
            paging.max_rows
        };
        source.columns = first.columns.clone();
        Ok((source, first))
    }

    /// For rows that were worked out from this one's, and so are never fetched or released.
    pub(super) fn derive(&self, columns: Rc<[Column]>) -> Self {
        Self { client: self.client.clone(), handle: JobHandle::default(), columns, ..*self }
    }

    /// The window that begins at `start`: all of it if `total` is known, else whatever comes next.
    pub(super) async fn fetch(self: Rc<Self>, start: u64, total: Option<u64>) -> Result<Page> {
        let request = |offset, limit| PageRequest { offset, limit, columns: Some(&self.columns) };
        let Some(total) = total else { return self.page(request(start, self.window_rows)).await };

        let end = total.min(start + self.window_rows);
        let (mut parts, mut at) = (Vec::new(), start);
        // The limit is only a ceiling: servers also cut pages by size.
        let mut last = loop {
            let page = self.page(request(at, end - at)).await?;
            match page.rows.num_rows() as u64 {
                0 => return Err(Error::RowsMissing { at, total }),
                rows if rows > end - at => {
                    return Err(Error::malformed("it has more rows than were asked for"));
                }
                rows => at += rows,
            }
            if at == end {
                break page;
            }
            parts.push(page.rows);
        };
        if !parts.is_empty() {
            let all = parts.iter().chain([&last.rows]);
            last.rows = arrow_select::concat::concat_batches(last.rows.schema_ref(), all)
                .map_err(Error::malformed)?;
        }
        Ok(last)
    }

    async fn page(&self, request: PageRequest<'_>) -> Result<Page> {
        let page = async || self.client.engine.page(&self.handle, request).await;
        // A window can be asked for again later. Rows that come only once are lost with the query.
        let patience = match self.client.capabilities().resumable {
            true => Patience::Brief,
            false => Patience::Lasting(self.client.longest_outage()),
        };
        self.client.retry(patience, page).await
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        if self.handle != JobHandle::default() {
            self.client.engine.release(&self.handle);
        }
    }
}
