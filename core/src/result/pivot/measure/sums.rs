//! Sums and averages that do not depend on the order of the rows.
//!
//! A sum is a 128-bit count of units: those of a decimal, or for floats a power of two that suits
//! the first of them. What does not fit goes to an integer of any size beside it.

use arrow_buffer::i256;
use foldhash::HashMap;
use num_bigint::{BigInt, Sign};

use super::{Figures, Input, figures::narrow};
use crate::{
    data::Kind,
    result::{
        pivot::grid::Grid,
        summary::{average_scale, big, big_integer},
    },
};

/// The least float is 2 to this power.
const LEAST_EXPONENT: i32 = -1074;
/// How many bits the unit of floats lies below the last bit of the greatest of the first.
const SPARE_BITS: u32 = 40;

#[derive(Default)]
pub(super) struct Sums {
    cells: Vec<Total>,
    /// For the few cells that need it.
    excess: HashMap<usize, Excess>,
    scale: u8,
    /// The unit of floats is 2 to this power times the least float.
    unit: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    units: i128,
    count: u64,
}

#[derive(Default)]
struct Excess {
    /// In a decimal's units, or in those of the least float.
    units: BigInt,
    /// The sum of the infinities and NaNs, which is zero if there are none.
    unbounded: f64,
}

impl Sums {
    pub(super) fn add(&mut self, input: &Input) {
        self.cells.resize(input.cell_count, Total::default());
        self.scale = self.scale.max(input.reader.scale());
        if let Some(floats) = input.reader.floats() {
            self.add_floats(input, &floats);
        } else if let Some(units) = input.reader.small_ordinals() {
            for (row, cell) in input.rows() {
                self.add_units(cell, units[row].into(), 1);
            }
        } else {
            for (row, cell) in input.rows() {
                let value = input.reader.get(row);
                let units = value.exact().map(|exact| exact.units);
                if let Some(units) = units.and_then(i256::to_i128) {
                    self.add_units(cell, units, 1);
                } else if let Some(units) = units.map(big).or_else(|| big_integer(&value)) {
                    self.excess.entry(cell).or_default().units += units;
                    self.cells[cell].count += 1;
                }
            }
        }
    }

    #[inline(always)]
    fn add_units(&mut self, cell: usize, units: i128, count: u64) {
        let total = &mut self.cells[cell];
        total.count += count;
        match total.units.checked_add(units) {
            Some(sum) => total.units = sum,
            None => {
                let full = std::mem::replace(&mut total.units, units);
                self.overflow(cell, full);
            }
        }
    }

    #[cold]
    fn overflow(&mut self, cell: usize, units: i128) {
        self.excess.entry(cell).or_default().units += BigInt::from(units) << self.unit.unwrap_or(0);
    }

    fn add_floats(&mut self, input: &Input, floats: &[f64]) {
        if self.unit.is_none() {
            let sizes =
                input.rows().map(|(row, _)| floats[row]).filter(|it| it.is_finite() && *it != 0.0);
            self.unit = sizes.map(|float| split(float).1.saturating_sub(SPARE_BITS)).max();
        }
        let unit = self.unit.unwrap_or(0);
        for (row, cell) in input.rows() {
            let float = floats[row];
            let (significand, exponent) = split(float);
            let shift = exponent.wrapping_sub(unit);
            if shift < 64 && float.is_finite() {
                // In two halves, since wasm calls a function to shift 128 bits.
                let high = i128::from(significand >> 1 >> (63 - shift)) << 64;
                self.add_units(cell, high | i128::from((significand << shift) as u64), 1);
                continue;
            }
            self.cells[cell].count += 1;
            if !float.is_finite() {
                self.excess.entry(cell).or_default().unbounded += float;
            } else if significand != 0 {
                self.excess.entry(cell).or_default().units += BigInt::from(significand) << exponent;
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        // The sum of floats of all sizes takes 2,100 bits.
        size_of::<Total>() * self.cells.capacity() + 320 * self.excess.len()
    }

    /// The same sums, with a cell for each group.
    fn rolled_up(self, grid: &Grid) -> Self {
        let cells = vec![Total::default(); grid.len()];
        let mut groups = Self { cells, excess: HashMap::default(), ..self };
        for grouping in grid.groupings() {
            for (group, total) in grouping.iter().zip(&self.cells) {
                groups.add_units(*group as usize, total.units, total.count);
            }
            for (cell, excess) in &self.excess {
                let sum = groups.excess.entry(grouping[*cell] as usize).or_default();
                sum.units += &excess.units;
                sum.unbounded += excess.unbounded;
            }
        }
        groups
    }

    /// `None` if one is too wide.
    pub(super) fn sums(self, kind: &Kind, grid: &Grid) -> Option<Figures> {
        let groups = self.rolled_up(grid);
        if *kind == Kind::Float {
            return Some(groups.floats(|_| 1));
        }
        let padded = matches!(kind, Kind::Decimal { padded: true, .. });
        Some(Figures::Exact {
            units: groups.exact(|sum, _| Some(sum))?,
            scale: groups.scale,
            padded,
        })
    }

    /// `None` if one is too wide.
    pub(super) fn averages(self, kind: &Kind, grid: &Grid) -> Option<Figures> {
        let groups = self.rolled_up(grid);
        if *kind == Kind::Float {
            return Some(groups.floats(|count| count));
        }
        let scale = average_scale(groups.scale);
        let average = |sum, count: u64| {
            super::figures::quotient(sum, i256::from_i128(count.into()), scale - groups.scale)
        };
        Some(Figures::Exact { units: groups.exact(average)?, scale, padded: false })
    }

    /// What `figure` makes of the sum and the count of each cell that has values.
    fn exact(&self, figure: impl Fn(i256, u64) -> Option<i256>) -> Option<Vec<Option<i256>>> {
        let mut figures = vec![None; self.cells.len()];
        for (cell, total) in self.cells.iter().enumerate().filter(|(_, total)| total.count > 0) {
            let sum = match self.excess.get(&cell) {
                Some(excess) => narrow(&(&excess.units + total.units))?,
                None => i256::from_i128(total.units),
            };
            figures[cell] = Some(figure(sum, total.count)?);
        }
        Some(figures)
    }

    /// The floats nearest to each sum, divided by what `divisor` makes of its count.
    fn floats(&self, divisor: fn(u64) -> u64) -> Figures {
        let unit = self.unit.unwrap_or(0);
        let float = |(cell, total): (usize, &Total)| {
            let divisor = divisor(Some(total.count).filter(|count| *count > 0)?);
            Some(match self.excess.get(&cell) {
                None => nearest(total.units, unit, divisor),
                Some(excess) if excess.unbounded != 0.0 => excess.unbounded,
                Some(excess) => {
                    let (units, unit) =
                        leading_bits(&excess.units + (BigInt::from(total.units) << unit));
                    nearest(units, unit, divisor)
                }
            })
        };
        Figures::Floats {
            values: self.cells.iter().enumerate().map(float).collect(),
            is_single: false,
        }
    }
}

/// A finite float is the first times 2 to the second, times the least float.
#[inline(always)]
fn split(float: f64) -> (i64, u32) {
    let bits = float.abs().to_bits();
    let exponent = ((bits >> 52) as u32).saturating_sub(1);
    let significand = (bits - (u64::from(exponent) << 52)) as i64;
    (if float < 0.0 { -significand } else { significand }, exponent)
}

/// The first 126 bits of a number, and how many follow. The last is set if any of those is, so
/// that it rounds as the whole number does.
fn leading_bits(number: BigInt) -> (i128, u32) {
    let dropped = number.bits().saturating_sub(126);
    let is_inexact = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let size =
        i128::try_from(number.magnitude() >> dropped).unwrap_or_default() | i128::from(is_inexact);
    (if number.sign() == Sign::Minus { -size } else { size }, dropped as u32)
}

/// The float nearest to `units` ÷ `divisor`, in units of 2 to the `unit` times the least float.
fn nearest(units: i128, unit: u32, divisor: u64) -> f64 {
    if units == 0 {
        return 0.0;
    }
    let shift = units.unsigned_abs().leading_zeros();
    let mut size = units.unsigned_abs() << shift;
    if divisor > 1 {
        size = (size / u128::from(divisor)) | u128::from(!size.is_multiple_of(divisor.into()));
    }
    let exponent = unit as i32 + LEAST_EXPONENT - shift as i32;
    // In two steps, since the power of two may not be a float itself.
    let size = size as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    if units < 0 { -size } else { size }
}
