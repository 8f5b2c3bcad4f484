//! What a pivot computes for each group.

mod counts;
mod extremes;
mod figures;
mod median;
mod sums;

use arrow_array::ArrayRef;

use self::{
    counts::{Counts, DistinctCounts},
    extremes::Extremes,
    figures::Figures,
    median::Medians,
    sums::Sums,
};
use super::grid::Grid;
use crate::{
    Error, Result,
    data::{Column, value::Reader},
    result::{PivotFunction, PivotValue, Share},
};

/// Some values of a column, and the cell of each.
struct Input<'a> {
    array: &'a ArrayRef,
    reader: &'a Reader,
    cells: &'a [u32],
    /// How many cells there are so far.
    cell_count: usize,
}

impl Input<'_> {
    /// The rows that may have a value, with their cells.
    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.cells.iter().map(|cell| *cell as usize).enumerate();
        rows.filter(|(row, _)| !self.reader.is_null(*row))
    }
}

enum Accumulator {
    Counts(Counts),
    DistinctCounts(DistinctCounts),
    Sums(Sums),
    Averages(Sums),
    Medians(Medians),
    Extremes(Extremes),
}

/// One of a pivot's values, as far as the rows have come.
pub(super) struct Measure {
    name: String,
    /// Absent if rows are counted.
    source: Option<Column>,
    share: Option<Share>,
    accumulator: Accumulator,
}

impl Measure {
    pub(super) fn new(value: &PivotValue, source: Option<&Column>) -> Result<Self> {
        let PivotValue { function, share, .. } = *value;
        let mut name = format!("{} of {}", function.title(), source.map_or("rows", |it| &it.name));
        if !source.map_or(function == PivotFunction::Count, |column| function.fits(column)) {
            return Err(Error::Invalid(format!("“{name}” needs a column of numbers.")));
        }
        if let Some(share) = share {
            if !function.has_shares() {
                return Err(Error::Invalid(format!(
                    "“{name}” is no sum or count, so it has no shares."
                )));
            }
            name += &format!(", {}", share.title());
        }
        let accumulator = match function {
            PivotFunction::Count => Accumulator::Counts(Counts::default()),
            PivotFunction::DistinctCount => Accumulator::DistinctCounts(DistinctCounts::default()),
            PivotFunction::Sum => Accumulator::Sums(Sums::default()),
            PivotFunction::Average => Accumulator::Averages(Sums::default()),
            PivotFunction::Median => Accumulator::Medians(Medians::default()),
            PivotFunction::Min => Accumulator::Extremes(Extremes::new(std::cmp::Ordering::Less)),
            PivotFunction::Max => Accumulator::Extremes(Extremes::new(std::cmp::Ordering::Greater)),
        };
        Ok(Self { name, source: source.cloned(), share, accumulator })
    }

    /// Takes in rows that fall into `cells`, with their values unless it counts rows.
    pub(super) fn add(
        &mut self,
        array: Option<&ArrayRef>,
        cells: &[u32],
        cell_count: usize,
    ) -> Result<()> {
        let Some((column, array)) = self.source.as_ref().zip(array) else {
            if let Accumulator::Counts(counts) = &mut self.accumulator {
                counts.add(cells.iter().map(|cell| *cell as usize), cell_count);
            }
            return Ok(());
        };
        let input = &Input { array, reader: &Reader::new(column, array)?, cells, cell_count };
        match &mut self.accumulator {
            Accumulator::Counts(counts) => counts.add_values(input),
            Accumulator::DistinctCounts(counts) => counts.add(input),
            Accumulator::Sums(sums) | Accumulator::Averages(sums) => sums.add(input),
            Accumulator::Medians(medians) => {
                medians.add(input).ok_or_else(|| too_wide(&self.name))?
            }
            Accumulator::Extremes(extremes) => extremes.add(input)?,
        }
        Ok(())
    }

    /// The memory that it takes, and will take to finish.
    pub(super) fn bytes(&self) -> usize {
        match &self.accumulator {
            Accumulator::Counts(counts) => counts.bytes(),
            Accumulator::DistinctCounts(counts) => counts.bytes(),
            Accumulator::Sums(sums) | Accumulator::Averages(sums) => sums.bytes(),
            Accumulator::Medians(medians) => medians.bytes(),
            Accumulator::Extremes(extremes) => extremes.bytes(),
        }
    }

    /// The figure of each group.
    pub(super) fn finish(self, grid: &Grid) -> Result<(Column, ArrayRef)> {
        let name = self.name;
        let mut figures = match (self.accumulator, &self.source) {
            (Accumulator::Counts(counts), _) => Some(counts.finish(grid)),
            (Accumulator::DistinctCounts(counts), _) => Some(counts.finish(grid)),
            (Accumulator::Sums(sums), Some(source)) => sums.sums(&source.kind, grid),
            (Accumulator::Averages(sums), Some(source)) => sums.averages(&source.kind, grid),
            (Accumulator::Medians(medians), Some(source)) => medians.finish(&source.kind, grid),
            (Accumulator::Extremes(extremes), Some(source)) => {
                return Ok((Column { name, ..source.clone() }, extremes.finish(grid)?));
            }
            (_, None) => None,
        };
        if let Some(share) = self.share {
            figures =
                figures.and_then(|it: Figures| it.shares(|group| grid.whole_of(group, share)));
        }
        figures.ok_or_else(|| too_wide(&name))?.into_column(name)
    }
}

fn too_wide(name: &str) -> Error {
    Error::Invalid(format!("“{name}” has more than 76 digits. Compute it in the query."))
}
