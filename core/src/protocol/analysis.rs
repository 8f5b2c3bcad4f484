//! Calls that compare and chart results. Their `task` is as in the calls about a job's rows.

use serde::{Deserialize, Serialize};

use crate::{
    job::JobKey,
    result::{ChartSpec, ChartWish, Column, Pairing, Report},
};

calls! {
    /// Opens two results, pairs their columns by name and proposes a key.
    PairColumns { jobs: [JobKey; 2] } -> PairedColumns;

    /// Loads two results whole and compares them, whatever their views. It fails if either cannot
    /// be loaded to its end.
    Compare { jobs: [JobKey; 2], task: u32, pairing: Pairing } -> Compared;

    /// Charts all rows that pass the view's filters.
    DrawChart { job: JobKey, task: u32, wish: ChartWish } -> DrawnChart;
}

/// A chart that is ready to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawnChart {
    /// What the wish came to.
    pub spec: ChartSpec,
    /// A [`Plot`](crate::result::Plot) as JSON, which the page passes on unread. `None` if it
    /// would have no points.
    pub plot: Option<String>,
    /// How many rows it stands for.
    pub rows: u64,
    /// Sentences about what was left out.
    pub notes: Vec<String>,
}

/// The columns of two results, and a first guess at how to compare them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PairedColumns {
    pub columns: [Vec<Column>; 2],
    pub pairing: Pairing,
}

/// A finished comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    /// What was found.
    pub report: Report,
    /// Stands for the differences in every call about a job's rows, until they are released.
    pub differences: JobKey,
}

const DIFFERENCES: &str = "differences-";

impl JobKey {
    pub(crate) fn of_differences(random: u64) -> Self {
        Self(format!("{DIFFERENCES}{random:x}"))
    }

    /// Whether it stands for the differences of a comparison, and so for no job.
    pub fn is_of_differences(&self) -> bool {
        self.0.starts_with(DIFFERENCES)
    }
}
