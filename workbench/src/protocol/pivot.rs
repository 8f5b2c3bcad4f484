//! Calls that pivot a result. Their `task` is as in the calls about a result.

use jobdeck_core::result::{ColumnPath, PivotSpec};
use serde::{Deserialize, Serialize};

use crate::id::ResultId;

calls! {
    /// Pivots all rows that pass the view's filters.
    MakePivot { result: ResultId, task: u32, spec: PivotSpec } -> Pivoted;

    /// The rows of `result` that went into a cell of its `pivot`, where `row` counts in the pivot's
    /// own view. It fails if the filters of `result` have changed since.
    OpenPivotCell { result: ResultId, task: u32, pivot: ResultId, row: u64, column: ColumnPath } -> PivotCell;
}

/// A finished pivot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pivoted {
    /// Its table, which lasts until it is released.
    pub table: ResultId,
    /// How many columns that has.
    pub columns: usize,
}

/// The rows behind a cell of a pivot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PivotCell {
    /// They last until they are released.
    pub rows: ResultId,
    /// What they have in common, such as `carrier = AA`.
    pub conditions: Vec<String>,
}
