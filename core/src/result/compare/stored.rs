//! A column's values as Arrow stores them. Where both sides store theirs alike, identical bytes are
//! the same value, which is many times quicker to see than reading both.

use std::hash::BuildHasher;

use arrow_array::{Array, ArrayRef, BinaryArray, cast::AsArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, bit_chunk_iterator::BitChunks};
use arrow_schema::DataType;
use foldhash::fast::FixedState;

use super::sides::{BatchRow, RowPair, Run};
use crate::data::word::is_same_text;

/// So many bytes of a text are read at once.
const HEAD_BYTES: usize = 16;

/// Each list has an item for each batch.
pub(super) struct Stored {
    values: Values,
    /// Absent if no batch has a NULL.
    nulls: Option<Vec<Option<NullBuffer>>>,
}

enum Values {
    Bits(Vec<BooleanBuffer>),
    /// With the width of one value.
    Fixed(Vec<Buffer>, usize),
    Variable(Vec<BinaryArray>),
}

impl Stored {
    /// `arrays` must be of one type. `None` if that is nested.
    pub(super) fn of(arrays: &[ArrayRef]) -> Option<Self> {
        let all = arrays.iter();
        let values = match arrays.first()?.data_type() {
            DataType::Boolean => {
                Values::Bits(all.map(|array| array.as_boolean().values().clone()).collect())
            }
            DataType::Binary => Values::Variable(all.map(|it| it.as_binary().clone()).collect()),
            DataType::Utf8 => {
                Values::Variable(all.map(|it| it.as_string::<i32>().clone().into()).collect())
            }
            other => {
                let width = other.primitive_width()?;
                let bytes = |array: &ArrayRef| {
                    let data = array.to_data();
                    data.buffers()[0].slice(data.offset() * width)
                };
                Values::Fixed(all.map(bytes).collect(), width)
            }
        };
        let has_nulls = arrays.iter().any(|array| array.null_count() > 0);
        let nulls = has_nulls.then(|| arrays.iter().map(|it| it.nulls().cloned()).collect());
        Some(Self { values, nulls })
    }

    /// The pairs in `runs` whose two values are not identical. They may still be the same, as two
    /// spellings of one JSON value are.
    pub(super) fn unlike(&self, runs: &[Run]) -> Vec<RowPair> {
        match &self.values {
            Values::Bits(bits) => {
                let bit = |(batch, row): BatchRow| bits[batch].value(row);
                self.unlike_by(runs, |a, b| bit(a) == bit(b))
            }
            Values::Fixed(buffers, 4) => self.unlike_of_width::<4>(buffers, runs),
            Values::Fixed(buffers, 8) => self.unlike_of_width::<8>(buffers, runs),
            Values::Fixed(buffers, 16) => self.unlike_of_width::<16>(buffers, runs),
            Values::Fixed(buffers, width) => {
                let bytes = |(batch, row): BatchRow| &buffers[batch][row * width..][..*width];
                self.unlike_by(runs, |a, b| is_same_text(bytes(a), bytes(b)))
            }
            Values::Variable(arrays) => self.unlike_by(runs, |a, b| {
                let a = Bytes::at(&arrays[a.0], a.1);
                let b = Bytes::at(&arrays[b.0], b.1);
                a.length == b.length
                    && a.head() == b.head()
                    && (a.length <= HEAD_BYTES || is_same_text(a.all(), b.all()))
            }),
        }
    }

    fn unlike_of_width<const N: usize>(&self, buffers: &[Buffer], runs: &[Run]) -> Vec<RowPair> {
        let bytes = |(batch, row): BatchRow| buffers[batch].as_chunks::<N>().0[row];
        self.unlike_by(runs, |a, b| bytes(a) == bytes(b))
    }

    #[inline(never)]
    fn unlike_by(
        &self,
        runs: &[Run],
        is_identical: impl Fn(BatchRow, BatchRow) -> bool,
    ) -> Vec<RowPair> {
        let mut unlike = Vec::new();
        for run in runs.iter().filter(|run| run.rows == 1 || !self.is_all_identical(run)) {
            for [a, b] in run.pairs() {
                if !is_identical(a, b) || self.is_null(a) != self.is_null(b) {
                    unlike.push([a, b]);
                }
            }
        }
        unlike
    }

    #[inline(never)]
    fn is_all_identical(&self, run: &Run) -> bool {
        let rows = run.rows;
        let [a, b] = run.pair(0);
        let nulls = |(batch, row): BatchRow| match self.nulls.as_ref().map(|all| &all[batch]) {
            Some(Some(nulls)) => word_of(nulls.inner(), row, rows),
            _ => u64::MAX >> (Run::MAX_ROWS - rows),
        };
        if nulls(a) != nulls(b) {
            return false;
        }
        match &self.values {
            Values::Bits(bits) => word_of(&bits[a.0], a.1, rows) == word_of(&bits[b.0], b.1, rows),
            Values::Fixed(buffers, width) => {
                let bytes = |(batch, row): BatchRow| &buffers[batch][row * width..][..rows * width];
                is_same_text(bytes(a), bytes(b))
            }
            Values::Variable(arrays) => {
                let [(a_ends, a_bytes), (b_ends, b_bytes)] = [a, b].map(|(batch, row)| {
                    let ends = &arrays[batch].value_offsets()[row..=row + rows];
                    (ends, &arrays[batch].value_data()[ends[0] as usize..ends[rows] as usize])
                });
                a_ends.iter().zip(b_ends).all(|(a, b)| a - a_ends[0] == b - b_ends[0])
                    && is_same_text(a_bytes, b_bytes)
            }
        }
    }

    #[inline(always)]
    fn is_null(&self, (batch, row): BatchRow) -> bool {
        let nulls = self.nulls.as_ref().and_then(|nulls| nulls[batch].as_ref());
        nulls.is_some_and(|nulls| nulls.is_null(row))
    }

    /// A hash that identical values share. That of a NULL is arbitrary.
    #[inline(always)]
    pub(super) fn hash(&self, (batch, row): BatchRow) -> u64 {
        let bytes = match &self.values {
            Values::Bits(bits) => return bits[batch].value(row).into(),
            Values::Fixed(buffers, width) => {
                Bytes { onwards: &buffers[batch][row * width..], length: *width }
            }
            Values::Variable(arrays) => Bytes::at(&arrays[batch], row),
        };
        if bytes.length > HEAD_BYTES {
            return FixedState::default().hash_one(bytes.all());
        }
        FixedState::with_seed(bytes.length as u64).hash_one(bytes.head())
    }
}

/// `count` bits from `first` on, which are at most 64.
fn word_of(bits: &BooleanBuffer, first: usize, count: usize) -> u64 {
    let chunks = BitChunks::new(bits.values(), bits.offset() + first, count);
    chunks.iter_padded().next().unwrap_or(0)
}

/// One value, and all that follows it in its buffer.
struct Bytes<'a> {
    onwards: &'a [u8],
    length: usize,
}

impl<'a> Bytes<'a> {
    #[inline(always)]
    fn at(array: &'a BinaryArray, row: usize) -> Self {
        let offsets = &array.value_offsets()[row..row + 2];
        let onwards = &array.value_data()[offsets[0] as usize..];
        Self { onwards, length: (offsets[1] - offsets[0]) as usize }
    }

    fn all(&self) -> &'a [u8] {
        &self.onwards[..self.length]
    }

    /// Its first bytes, then zeros. Reading past its end and masking spares a branch on its length.
    #[inline(always)]
    fn head(&self) -> u128 {
        static MASKS: [u128; HEAD_BYTES + 1] = {
            let mut masks = [0; HEAD_BYTES + 1];
            let mut length = 1;
            while length <= HEAD_BYTES {
                masks[length] = masks[length - 1] << 8 | 0xff;
                length += 1;
            }
            masks
        };
        match self.onwards.first_chunk() {
            Some(bytes) => u128::from_le_bytes(*bytes) & MASKS[self.length.min(HEAD_BYTES)],
            None => self.all().iter().rfold(0, |head, byte| head << 8 | u128::from(*byte)),
        }
    }
}
