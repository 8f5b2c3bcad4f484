//! Counts of rows, of values, and of different values.

use super::{Figures, Input};
use crate::result::{
    dictionary::{Dictionary, Words},
    pivot::grid::Grid,
};

#[derive(Default)]
pub(super) struct Counts(Vec<u64>);

impl Counts {
    pub(super) fn add(&mut self, cells: impl Iterator<Item = usize>, cell_count: usize) {
        self.0.resize(cell_count, 0);
        for cell in cells {
            self.0[cell] += 1;
        }
    }

    pub(super) fn add_values(&mut self, input: &Input) {
        // An array of this type has only NULLs, but marks none.
        let has_values = !input.array.data_type().is_null();
        let rows = input.rows().filter(|_| has_values);
        self.add(rows.map(|(_, cell)| cell), input.cell_count);
    }

    pub(super) fn bytes(&self) -> usize {
        8 * self.0.capacity()
    }

    pub(super) fn finish(self, grid: &Grid) -> Figures {
        Figures::counts(grid.roll_up(&self.0, |group, cell| *group += cell))
    }
}

#[derive(Default)]
pub(super) struct DistinctCounts {
    values: Dictionary,
    /// Each cell with each value that it has.
    pairs: Words,
}

impl DistinctCounts {
    pub(super) fn add(&mut self, input: &Input) {
        let values = self.values.ids(input.reader, input.cells.len());
        self.pairs.pair_up(&mut input.cells.to_vec(), &values);
    }

    pub(super) fn bytes(&self) -> usize {
        self.values.bytes() + self.pairs.bytes()
    }

    pub(super) fn finish(self, grid: &Grid) -> Figures {
        let pairs = (0..self.pairs.len()).map(|id| self.pairs.pair(id));
        let (cells, values): (Vec<_>, Vec<_>) =
            pairs.filter(|(_, value)| Some(*value) != self.values.null()).unzip();
        // The last group that counted each value.
        let mut counted_in = vec![usize::MAX; self.values.len()];
        drop(self);
        let mut counts = vec![0; grid.len()];
        grid.for_each_group(&cells, &values, |group, values| {
            for value in values {
                let last = std::mem::replace(&mut counted_in[*value as usize], group);
                counts[group] += u64::from(last != group);
            }
        });
        Figures::counts(counts)
    }
}
