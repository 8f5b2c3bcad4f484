//! The least or the greatest value, of any type.

use std::cmp::Ordering;

use arrow_array::ArrayRef;

use super::Input;
use crate::{
    Result,
    data::value::Value,
    result::{
        explore::encode,
        pivot::{grid::Grid, samples::Samples},
    },
};

pub(super) struct Extremes {
    /// How a better value compares with a worse one.
    wanted: Ordering,
    cells: Vec<Option<Best>>,
    samples: Samples,
    key_bytes: usize,
}

/// The best value of a cell so far. It is ordered by its small ordinal if it has one, else by `key`.
#[derive(Clone, Default)]
struct Best {
    ordinal: i64,
    key: Vec<u8>,
    /// Its row in the batch that is being read, if it is from that.
    row: Option<u32>,
    sample: u32,
}

impl Best {
    #[inline]
    fn rank(&self) -> (i64, &[u8]) {
        (self.ordinal, &self.key)
    }
}

impl Extremes {
    pub(super) fn new(wanted: Ordering) -> Self {
        Self { wanted, cells: Vec::new(), samples: Samples::default(), key_bytes: 0 }
    }

    pub(super) fn add(&mut self, input: &Input) -> Result<()> {
        self.cells.resize(input.cell_count, None);
        let ordinals = input.reader.small_ordinals();
        let mut key = Vec::new();
        let mut improved = Vec::new();
        for (row, cell) in input.rows() {
            let ordinal = ordinals.as_ref().map_or(0, |ordinals| ordinals[row]);
            if ordinals.is_none() {
                let value = input.reader.get(row);
                if let Value::Null = value {
                    continue;
                }
                key.clear();
                encode(&value, &mut key);
            }
            let best = &mut self.cells[cell];
            if best.as_ref().is_none_or(|best| (ordinal, &key[..]).cmp(&best.rank()) == self.wanted)
            {
                let best = best.get_or_insert_default();
                self.key_bytes += key.len().saturating_sub(best.key.capacity());
                best.ordinal = ordinal;
                best.key.clone_from(&key);
                if best.row.replace(row as u32).is_none() {
                    improved.push(cell);
                }
            }
        }
        let mut rows = Vec::new();
        for cell in improved {
            if let Some(best) = &mut self.cells[cell] {
                best.sample = self.samples.len() + rows.len() as u32;
                rows.extend(best.row.take());
            }
        }
        self.samples.keep(input.array, rows)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Best>() * self.cells.capacity() + self.key_bytes + self.samples.bytes()
    }

    pub(super) fn finish(self, grid: &Grid) -> Result<ArrayRef> {
        let cells: Vec<_> = self.cells.iter().map(Option::as_ref).collect();
        let groups = grid.roll_up(&cells, |group: &mut Option<&Best>, cell| {
            if let Some(cell) = *cell
                && group.is_none_or(|best| cell.rank().cmp(&best.rank()) == self.wanted)
            {
                *group = Some(cell);
            }
        });
        self.samples.get(groups.into_iter().map(|best| Some(best?.sample)))
    }
}
