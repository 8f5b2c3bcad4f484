//! Calls that compare and chart results, or write a view as SQL. Their `task` is as in the calls about a result.

use jobdeck_core::result::{ChartRequest, ChartSpec, Column, Pairing, Report, View, Zoom};
use serde::{Deserialize, Serialize};

use super::{EditorTab, HistoryEntry};
use crate::id::ResultId;

calls! {
    /// The latest jobs that match `text` and may have rows, newest first. A script is left out for
    /// its statements.
    FindResults { text: String, limit: u32 } -> Vec<HistoryEntry>;

    /// Opens two results, pairs their columns by name and proposes a key.
    PairColumns { results: [ResultId; 2] } -> PairedColumns;

    /// Loads two results whole and compares them, whatever their views. It fails if either cannot
    /// be loaded to its end.
    Compare { results: [ResultId; 2], task: u32, pairing: Pairing } -> Compared;

    /// Charts all rows that pass the view's filters.
    DrawChart { result: ResultId, task: u32, request: ChartRequest, zoom: Option<Zoom> } -> DrawnChart;

    /// A new editor tab, whose query has the engine filter and sort a result as `view` does.
    OpenAsSql { result: ResultId, view: View } -> EditorTab;
}

/// A chart that is ready to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawnChart {
    /// What the request came to.
    pub spec: ChartSpec,
    /// A [`Plot`](jobdeck_core::result::Plot) as JSON, which the page passes on unread. `None` if it
    /// would have no points.
    pub plot: Option<String>,
    /// How many rows it stands for.
    pub rows: u64,
    /// Sentences about what was left out.
    pub notes: Vec<String>,
    /// The largest values of the splitting column, and whether each has a series.
    pub series_choices: Vec<(String, bool)>,
    /// Rows share positions, and are drawn as dots because no aggregate was chosen.
    pub lacks_aggregate: bool,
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
    /// The differences, which last until they are released.
    pub differences: ResultId,
}
