//! Which cells each group of a pivot is made of.

use crate::result::Share;

/// The rows or the columns of a pivot, totals among them. The last covers all others.
pub(super) struct Lines {
    /// How many fields each has values for.
    pub depths: Vec<u8>,
    /// One of the leaves that each covers.
    pub leaves: Vec<u32>,
    /// For the leaves' own lines and for each level of totals, the line that covers each leaf.
    levels: Vec<Vec<u32>>,
}

impl Lines {
    pub(super) fn new(leaves: usize, levels: usize) -> Self {
        Self { depths: Vec::new(), leaves: Vec::new(), levels: vec![vec![0; leaves]; levels] }
    }

    /// Adds the line that covers `leaves` on one level.
    #[inline]
    pub(super) fn push(&mut self, level: usize, depth: usize, leaves: &[u32]) {
        for leaf in leaves {
            self.levels[level][*leaf as usize] = self.depths.len() as u32;
        }
        self.depths.push(depth as u8);
        self.leaves.push(leaves.first().copied().unwrap_or_default());
    }

    pub(super) fn len(&self) -> usize {
        self.depths.len()
    }
}

/// A group for each row and column, numbered down each column in turn.
pub(super) struct Grid {
    pub rows: Lines,
    pub columns: Lines,
    /// The leaves of each cell, on the rows and on the columns.
    cells: Vec<(u32, u32)>,
}

impl Grid {
    pub(super) fn new(rows: Lines, columns: Lines, cells: Vec<(u32, u32)>) -> Self {
        Self { rows, columns, cells }
    }

    /// How many groups it has.
    pub(super) fn len(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    #[inline]
    pub(super) fn group(&self, row: usize, column: usize) -> usize {
        column * self.rows.len() + row
    }

    /// For each pair of levels, the group of each cell. No group is in two of them.
    pub(super) fn groupings(&self) -> impl Iterator<Item = Vec<u32>> + '_ {
        self.rows.levels.iter().flat_map(move |rows| {
            self.columns.levels.iter().map(move |columns| {
                let group = |&(row, column): &(u32, u32)| {
                    self.group(rows[row as usize] as usize, columns[column as usize] as usize)
                        as u32
                };
                self.cells.iter().map(group).collect()
            })
        })
    }

    /// What `merge` makes of the cells of each group.
    pub(super) fn roll_up<C, G: Clone + Default>(
        &self,
        cells: &[C],
        merge: impl Fn(&mut G, &C),
    ) -> Vec<G> {
        let mut groups = vec![G::default(); self.len()];
        for grouping in self.groupings() {
            for (group, cell) in grouping.into_iter().zip(cells) {
                merge(&mut groups[group as usize], cell);
            }
        }
        groups
    }

    /// Hands `each` every group that has items, with those. `cells` has the cell of each item.
    pub(super) fn for_each_group<T: Copy + Default>(
        &self,
        cells: &[u32],
        items: &[T],
        mut each: impl FnMut(usize, &mut [T]),
    ) {
        let mut sorted = vec![T::default(); items.len()];
        for grouping in self.groupings() {
            // Each group's count, then the place for its next item, and so at last its end.
            let mut places = vec![0_u32; self.len()];
            for cell in cells {
                places[grouping[*cell as usize] as usize] += 1;
            }
            let mut start = 0;
            for place in &mut places {
                start += std::mem::replace(place, start);
            }
            for (cell, item) in cells.iter().zip(items) {
                let place = &mut places[grouping[*cell as usize] as usize];
                sorted[*place as usize] = *item;
                *place += 1;
            }
            let mut start = 0;
            for (group, end) in places.into_iter().enumerate() {
                if end > start {
                    each(group, &mut sorted[start as usize..end as usize]);
                }
                start = end;
            }
        }
    }

    /// The total of which `group` is a share.
    pub(super) fn whole_of(&self, group: usize, share: Share) -> usize {
        let last_row = self.rows.len() - 1;
        let last_column = self.columns.len() - 1;
        match share {
            Share::Row => self.group(group % self.rows.len(), last_column),
            Share::Column => self.group(last_row, group / self.rows.len()),
            Share::Total => self.group(last_row, last_column),
        }
    }
}
