//! The middle value, or the mean of the two in the middle. It takes every value to find it.

use arrow_buffer::i256;

use super::{Figures, Input};
use crate::{
    data::{
        Kind,
        value::{Value, float_of_ordinal},
    },
    result::pivot::grid::Grid,
};

#[derive(Default)]
pub(super) struct Medians {
    /// The cell of each value.
    cells: Vec<u32>,
    /// The values' ordinals, until one does not fit. From then on all are in `wide`.
    small: Vec<i64>,
    wide: Vec<i256>,
    scale: u8,
    is_single: bool,
}

impl Medians {
    /// `None` if a number is too wide.
    pub(super) fn add(&mut self, input: &Input) -> Option<()> {
        self.scale = self.scale.max(input.reader.scale());
        self.is_single |= input.reader.is_single();
        for (row, cell) in input.rows() {
            let ordinal = match input.reader.get(row) {
                Value::Null => continue,
                value => value.ordinal()?,
            };
            self.cells.push(cell as u32);
            match ordinal.to_i128().and_then(|ordinal| i64::try_from(ordinal).ok()) {
                Some(small) if self.wide.is_empty() => self.small.push(small),
                _ => {
                    self.wide.extend(std::mem::take(&mut self.small).into_iter().map(i256::from));
                    self.wide.push(ordinal);
                }
            }
        }
        Some(())
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.cells.len() + 2 * (size_of_val(&self.small[..]) + size_of_val(&self.wide[..]))
    }

    pub(super) fn finish(self, kind: &Kind, grid: &Grid) -> Option<Figures> {
        if *kind == Kind::Float {
            let mut values = vec![None; grid.len()];
            grid.for_each_group(&self.cells, &self.small, |group, ordinals| {
                let [low, high] = middle(ordinals).map(float_of_ordinal);
                values[group] = Some(low.midpoint(high));
            });
            return Some(Figures::Floats { values, is_single: self.is_single });
        }
        let mut units = vec![None; grid.len()];
        let mut fits = true;
        // With one more decimal, half of a sum is five times as many units.
        let mut set = |group: usize, [low, high]: [i256; 2]| {
            units[group] = low.checked_add(high).and_then(|sum| sum.checked_mul(5_i64.into()));
            fits &= units[group].is_some();
        };
        if self.wide.is_empty() {
            grid.for_each_group(&self.cells, &self.small, |group, all| {
                set(group, middle(all).map(i256::from))
            });
        } else {
            grid.for_each_group(&self.cells, &self.wide, |group, all| set(group, middle(all)));
        }
        fits.then_some(Figures::Exact { units, scale: self.scale + 1, padded: false })
    }
}

/// The two middle values, or the one twice. There must be some.
fn middle<T: Copy + Ord>(values: &mut [T]) -> [T; 2] {
    let is_even = values.len().is_multiple_of(2);
    let (below, high, _) = values.select_nth_unstable(values.len() / 2);
    let low = if is_even { below.iter().max() } else { None };
    [*low.unwrap_or(high), *high]
}
