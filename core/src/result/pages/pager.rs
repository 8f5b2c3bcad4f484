//! Fetching one window of rows whole, however the source cuts its pages.

use std::rc::Rc;

use crate::{
    Error, Result,
    data::Column,
    result::{Page, PageRequest, RowSource},
};

/// Large enough that latency matters little, and small enough that a jump paints soon.
const WINDOW_WIRE_BYTES: u64 = 4 << 20;

pub(super) struct Pager {
    source: Box<dyn RowSource>,
    columns: Rc<[Column]>,
    pub window_rows: u64,
    pub parallel: usize,
}

impl Pager {
    /// The pager and the first page, which is fetched unless it is given.
    pub(super) async fn open(
        source: Box<dyn RowSource>,
        first: Option<Page>,
    ) -> Result<(Self, Page)> {
        let paging = source.paging();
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
        let window_rows = if paging.first_rows < paging.max_rows {
            fitting.clamp(1, paging.max_rows)
        } else {
            paging.max_rows
        };
        Ok((Self::new(source, first.columns.clone(), window_rows), first))
    }

    pub(super) fn new(source: Box<dyn RowSource>, columns: Rc<[Column]>, window_rows: u64) -> Self {
        let parallel = source.paging().parallel;
        Self { source, columns, window_rows, parallel }
    }

    /// The window that begins at `start`: all of it if `total` is known, else whatever comes next.
    pub(super) async fn fetch(self: Rc<Self>, start: u64, total: Option<u64>) -> Result<Page> {
        let request = |offset, limit| PageRequest { offset, limit, columns: Some(&self.columns) };
        let Some(total) = total else {
            return self.source.page(request(start, self.window_rows)).await;
        };

        let end = total.min(start + self.window_rows);
        let mut parts = Vec::new();
        let mut at = start;
        // The limit is only a ceiling: servers also cut pages by size.
        let mut last = loop {
            let page = self.source.page(request(at, end - at)).await?;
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
}
