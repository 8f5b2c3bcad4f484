//! Rows that have a value in common.

use std::hash::Hash;

use foldhash::HashMap;

use crate::{Error, Result};

const MAX_GROUPS: usize = 2_000_000;

/// The group of a row that is in none.
pub(super) const NO_GROUP: u32 = u32::MAX;

/// They are numbered as they first occur.
#[derive(Default)]
pub(super) struct Groups {
    pub of_row: Vec<u32>,
    pub first_rows: Vec<u32>,
}

impl Groups {
    /// Groups rows by their position on the axis.
    pub(super) fn by_position(positions: &[f64]) -> Result<Self> {
        let mut grouping = Grouping::new();
        for coordinate in positions {
            // Adding zero turns -0.0 into 0.0.
            grouping.add((!coordinate.is_nan()).then_some((coordinate + 0.0).to_bits()));
        }
        grouping.finish()
    }

    /// Takes the rows that have no position out of their groups.
    pub(super) fn only_plottable(mut self, positions: &[f64]) -> Self {
        let unplottable =
            self.of_row.iter_mut().zip(positions).filter(|(_, coordinate)| coordinate.is_nan());
        for (group, _) in unplottable {
            *group = NO_GROUP;
        }
        self
    }
}

/// Makes groups, a row at a time.
pub(super) struct Grouping<K> {
    groups: Groups,
    known: HashMap<K, u32>,
}

impl<K: Eq + Hash> Grouping<K> {
    pub(super) fn new() -> Self {
        Self { groups: Groups::default(), known: HashMap::default() }
    }

    /// Puts the next row in the group that has its key, if it has one.
    #[inline]
    pub(super) fn add(&mut self, key: Option<K>) {
        let Groups { of_row, first_rows } = &mut self.groups;
        let key = key.filter(|_| first_rows.len() <= MAX_GROUPS);
        let begin = || {
            first_rows.push(of_row.len() as u32);
            first_rows.len() as u32 - 1
        };
        let group = key.map_or(NO_GROUP, |key| *self.known.entry(key).or_insert_with(begin));
        of_row.push(group);
    }

    pub(super) fn finish(self) -> Result<Groups> {
        if self.groups.first_rows.len() <= MAX_GROUPS {
            return Ok(self.groups);
        }
        Err(Error::Invalid(format!(
            "The column has more than {} million different values. Filter the rows, or group them in SQL.",
            MAX_GROUPS / 1_000_000
        )))
    }
}
