//! Rows that long work puts aside, outside memory.

use std::{ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use async_trait::async_trait;

use super::{Archive, Page, Results};
use crate::{Result, data::Column};

/// Somewhere to put rows aside.
pub trait Spill {
    /// A new, empty file.
    fn create(&self) -> Box<dyn SpillFile>;
}

/// Batches in the order in which they were put there. Dropping it deletes them.
#[async_trait(?Send)]
pub trait SpillFile {
    /// Appends a batch.
    async fn push(&mut self, rows: &RecordBatch) -> Result<()>;
    /// The batch with this number, from 0.
    async fn read(&self, number: usize) -> Result<RecordBatch>;
}

/// A file of rows, and where in it each is.
pub(super) struct Spilled {
    file: Box<dyn SpillFile>,
    /// The number of each batch's first row, then the count of all.
    starts: Vec<u64>,
}

impl Spilled {
    pub(super) fn new(spill: &dyn Spill) -> Self {
        Self { file: spill.create(), starts: vec![0] }
    }

    pub(super) fn batch_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn row_count(&self) -> u64 {
        self.starts[self.batch_count()]
    }

    pub(super) async fn push(&mut self, rows: &RecordBatch) -> Result<()> {
        self.file.push(rows).await?;
        self.starts.push(self.row_count() + rows.num_rows() as u64);
        Ok(())
    }

    pub(super) async fn batch(&self, number: usize) -> Result<RecordBatch> {
        self.file.read(number).await
    }

    /// The number of the batch that holds `row`, and the row's place in it.
    pub(super) fn locate(&self, row: u64) -> (usize, usize) {
        let batch = self.starts.partition_point(|start| *start <= row) - 1;
        (batch, (row - self.starts[batch]) as usize)
    }

    /// Its rows as a result, of which there must be some.
    pub(super) async fn into_results(self, columns: Rc<[Column]>) -> Result<Results> {
        let rows = self.batch(0).await?;
        let first = Page { columns, rows, total_rows: Some(self.row_count()), ..Page::no_table() };
        Ok(Results::from_archive(Rc::new(self), first, None))
    }
}

/// It has all its rows from the start.
#[async_trait(?Send)]
impl Archive for Spilled {
    fn put(&self, _: u64, _: &RecordBatch, _: Option<u64>) {}

    fn end_early(&self, _: &str) {}

    fn is_accepting(&self) -> bool {
        false
    }

    async fn ready(&self) {}

    fn windows(&self, rows: Range<u64>) -> Vec<u64> {
        let end = rows.end.min(self.row_count());
        if rows.start >= end {
            return Vec::new();
        }
        self.starts[self.locate(rows.start).0..=self.locate(end - 1).0].into()
    }

    async fn read(&self, start: u64) -> Result<RecordBatch> {
        self.batch(self.locate(start).0).await
    }
}
