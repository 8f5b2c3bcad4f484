//! Where a result's rows come from.

use std::rc::Rc;

use arrow_array::RecordBatch;
use async_trait::async_trait;

use crate::{Result, data::Column};

/// Gives the rows of one result: an engine's job, or storage. It is dropped with its result.
#[async_trait(?Send)]
pub trait RowSource {
    /// How its rows are best asked for.
    fn paging(&self) -> Paging;

    /// Some rows. The page may be short. A source that retries does so in here.
    async fn page(&self, request: PageRequest<'_>) -> Result<Page>;
}

/// How rows are best asked for.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// The first page is small, so that it paints at once.
    pub first_rows: u64,
    /// The most rows that one request may ask for.
    pub max_rows: u64,
    /// How many requests may be in flight.
    pub parallel: usize,
}

/// Which rows are wanted.
#[derive(Clone, Copy, Debug)]
pub struct PageRequest<'a> {
    /// The first of them, from 0.
    pub offset: u64,
    /// The most that may be given.
    pub limit: u64,
    /// Known after the first page.
    pub columns: Option<&'a Rc<[Column]>>,
}

/// Some rows of a result.
#[derive(Clone, Debug)]
pub struct Page {
    /// Empty if the statement returns no table.
    pub columns: Rc<[Column]>,
    /// In the Arrow types that each column's kind allows.
    pub rows: RecordBatch,
    /// The count of the whole result. If the first page does not give it, pages are asked for one
    /// after the other and the last one does.
    pub total_rows: Option<u64>,
    /// The size of the reply, from which later requests are sized.
    pub wire_bytes: usize,
    /// Says that the engine cut, or may have cut, the result short.
    pub truncation: Option<String>,
}

impl Page {
    /// The only page of a statement that gives no table.
    pub fn no_table() -> Self {
        let rows = RecordBatch::new_empty(arrow_schema::Schema::empty().into());
        Self { columns: Rc::new([]), rows, total_rows: Some(0), wire_bytes: 0, truncation: None }
    }
}
