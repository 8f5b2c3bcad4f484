//! Where a result's rows wait outside memory.

use std::ops::Range;

use arrow_array::RecordBatch;
use async_trait::async_trait;

use crate::Result;

/// Keeps the windows of one result as they arrive, so that rows which are not in memory need not be
/// fetched again, or be lost. A window is known by its first row.
#[async_trait(?Send)]
pub trait Archive {
    /// Takes a window, unless it has it or [no longer accepts any](Self::is_accepting). What it has
    /// taken can be read at once. `total_rows` is the count of the whole result, if known.
    fn put(&self, start: u64, rows: &RecordBatch, total_rows: Option<u64>);

    /// Notes that no more rows will come, though the result had more.
    fn end_early(&self, note: &str);

    /// Whether [`put`](Self::put) takes windows.
    fn is_accepting(&self) -> bool;

    /// Ends when it has caught up far enough to be given another window.
    async fn ready(&self);

    /// The windows that it has of `rows`, in order.
    fn windows(&self, rows: Range<u64>) -> Vec<u64>;

    /// One of those.
    async fn read(&self, start: u64) -> Result<RecordBatch>;
}
