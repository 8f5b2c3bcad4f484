//! Values of any type that are copied out of the batches which pass by.

use arrow_array::{Array, ArrayRef, NullArray, UInt32Array};
use arrow_select::{concat::concat, take::take};

use crate::{
    Result,
    data::arrays::{arrow_error, bytes_in},
};

/// They are numbered from 0 as they are kept.
#[derive(Default)]
pub(super) struct Samples {
    chunks: Vec<ArrayRef>,
    len: u32,
    bytes: usize,
}

impl Samples {
    /// Keeps some rows of `array`.
    pub(super) fn keep(&mut self, array: &ArrayRef, rows: Vec<u32>) -> Result<()> {
        // Even no rows tell the type.
        if !rows.is_empty() || self.chunks.is_empty() {
            let chunk = take(array, &UInt32Array::from(rows), None).map_err(arrow_error)?;
            self.len += chunk.len() as u32;
            self.bytes += bytes_in(&chunk, 0..chunk.len());
            self.chunks.push(chunk);
        }
        Ok(())
    }

    /// The values with these numbers, and NULL for `None`.
    pub(super) fn get(&self, numbers: impl Iterator<Item = Option<u32>>) -> Result<ArrayRef> {
        let numbers: UInt32Array = numbers.collect();
        let chunks: Vec<_> = self.chunks.iter().map(|chunk| &**chunk).collect();
        if chunks.is_empty() {
            return Ok(std::sync::Arc::new(NullArray::new(numbers.len())));
        }
        if self.len == 0 {
            return Ok(arrow_array::new_null_array(chunks[0].data_type(), numbers.len()));
        }
        take(&concat(&chunks).map_err(arrow_error)?, &numbers, None).map_err(arrow_error)
    }

    pub(super) fn len(&self) -> u32 {
        self.len
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
