//! Where rows go to become a table.

use std::ops::ControlFlow;

use arrow_array::RecordBatch;
use async_trait::async_trait;

use super::Column;
use crate::Result;

/// Takes the rows of a table, a batch at a time.
#[async_trait(?Send)]
pub trait RowSink {
    /// Gives the table a comment, where it can have one. Call it before `start`.
    fn set_comment(&mut self, _comment: String) {}

    /// Notes that the rows are not all that their source has, or may not be.
    fn mark_incomplete(&mut self) {}

    /// Begins the table. A second call discards what was written.
    async fn start(&mut self, columns: &[Column]) -> Result<()>;

    /// Takes rows, and tells whether it wants more. `done` is the share of all that has been read,
    /// where that is known.
    async fn write(&mut self, rows: RecordBatch, done: Option<f32>) -> Result<ControlFlow<()>>;
}
