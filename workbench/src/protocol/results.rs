//! Calls that show, explore, copy and export a result.
//!
//! Rows are numbered from 0 in the order of the current view, which at first is the result itself.
//! A range of rows may run past the last one, so `0..u64::MAX` means all.
//!
//! A call with a `task` may take long. The page picks a number that is not in use, hears
//! `Event::Progress` under it, and may send [`CancelTask`], upon which the call fails with
//! `Error::Canceled`. Such a call loads the rows that it needs, so it can also fail with
//! `Error::MemoryLimit`. It never answers for fewer rows than it was asked about without saying so.
//!
//! A call about all rows of the view, sent while a [`SetView`] is at work, is about that new view.

use std::ops::Range;

use jobdeck_core::{
    Error,
    result::{
        Column, ColumnFormat, ColumnPath, Copied, CopyFormat, ExportFormat, Exported, Node,
        Overview, Profile, Summary, ValueList, View, Window, WorkStage, leaves,
    },
};
use serde::{Deserialize, Serialize};

use super::StoredState;
use crate::id::ResultId;

calls! {
    /// Opens a result, and answers once its first rows are there.
    /// `Event::Result` tells the rest. A result that is already open keeps its view. Call it again
    /// after the worker restarts or the result is released, then `SetView`.
    GetResult { result: ResultId } -> OpenedResult;

    /// Frees a result's memory and ends its tasks. Rows that neither the engine nor the storage
    /// keeps are then gone. A result that is merely out of sight need not be released: the oldest go
    /// by themselves.
    ReleaseResult { result: ResultId } -> ();

    /// The text of some cells, each cut to `max_chars`. It answers at once from memory and fetches
    /// nothing: see `FetchRows`. A record view is a window of one row. At most 100,000 cells.
    GetWindow { result: ResultId, rows: Range<u64>, columns: Vec<ColumnPath>, max_chars: u32 } -> Window;

    /// Fetches what is missing of these rows, which should be the viewport and a margin. The next
    /// `FetchRows` for the result replaces it. It answers at once; `Event::Result` tells of arrivals.
    /// It leaves failed pages alone. Where the total is unknown, ask for rows past the last to get
    /// more.
    FetchRows { result: ResultId, rows: Range<u64> } -> ();

    /// Forgets which pages failed, and fetches the rows of the last `FetchRows` again.
    RetryRows { result: ResultId } -> ();

    /// Loads the first `rows` rows of the result, or with `u64::MAX` all of them. Of a result whose
    /// count is unknown, those past what is loaded unasked go to storage instead while they can.
    LoadRows { result: ResultId, task: u32, rows: u64 } -> ResultState;

    /// Sorts, filters and searches the whole result, and sets its time zone. The old view stays
    /// until this succeeds, and a newer `SetView` cancels it. A filter that does not fit its
    /// column is `Error::Invalid`. A change of zone alone loads nothing.
    SetView { result: ResultId, task: u32, view: View } -> ResultState;

    /// Leaves these fields out of every STRUCT around them, in windows, nodes, copies and exports
    /// of the view. It replaces the last such call, and holds for every call that is sent after it.
    /// So it does in profiles, and from the next `SetView` on in filters and sorts. A search reads
    /// the STRUCTs that are `collapsed` as one cell each, and passes over the hidden `columns`.
    HideFields { result: ResultId, fields: Vec<ColumnPath>, collapsed: Vec<ColumnPath>, columns: Vec<ColumnPath> } -> ();

    /// The names that `View::zone` takes, in order.
    ListTimeZones {} -> Vec<String>;

    /// Describes a column over all rows of the view.
    ProfileColumn { result: ResultId, task: u32, column: ColumnPath } -> Profile;

    /// The same in short, for each of some columns.
    GetOverviews { result: ResultId, task: u32, columns: Vec<ColumnPath> } -> Vec<Overview>;

    /// The commonest `limit` values of a column that contain `search`, for a picker. It covers the
    /// whole result, whatever the view.
    ListValues { result: ResultId, task: u32, column: ColumnPath, search: String, limit: u32 } -> ValueList;

    /// Counts and sums a selection. Unless `load` is set it covers only rows that are in memory,
    /// and `Summary::complete` tells whether those were all.
    Summarize { result: ResultId, task: u32, rows: Range<u64>, columns: Vec<ColumnPath>, load: bool } -> Summary;

    /// A selection as clipboard text. One cell as `CopyFormat::Cells` is verbatim. More than
    /// 2,000,000 cells or 64 MiB is `Error::Invalid`.
    CopyCells { result: ResultId, task: u32, rows: Range<u64>, columns: Vec<ColumnPath>, format: CopyFormat } -> Copied;

    /// One node of a cell's tree. `node` holds the position of each child on the way down, and is
    /// empty for the cell itself. `offset` is 0, or the `next` of the reply before.
    Inspect { result: ResultId, row: u64, column: ColumnPath, node: Vec<u32>, offset: u32 } -> Node;

    /// Like `Inspect`, for a cell's own text, with no tree made of it.
    InspectRaw { result: ResultId, row: u64, column: ColumnPath, offset: u32 } -> Node;

    /// The whole text of a node, to copy.
    CopyNode { result: ResultId, row: u64, column: ColumnPath, node: Vec<u32> } -> String;

    /// Writes a file without running the query again. Instants are in UTC whatever the view.
    /// Excel displays columns in their `formats`.
    Export { result: ResultId, task: u32, format: ExportFormat, scope: ExportScope, formats: Vec<(ColumnPath, ColumnFormat)> } -> Exported;

    /// Stops the call that has this `task`, if it is still at work.
    CancelTask { task: u32 } -> ();
}

/// A result as it is opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenedResult {
    /// Empty if the statement returns no table.
    pub columns: Vec<Column>,
    /// The view in force.
    pub view: View,
    /// How much of it there is.
    pub state: ResultState,
    /// The answer to [`GetWindow::first`], so that a grid's first frame has text.
    pub first_window: Option<Window>,
}

impl GetWindow {
    /// Enough to fill the grid's widest column.
    pub const GRID_CHARS: u32 = 170;

    /// The top left of a result, as much as fills most screens.
    pub fn first(result: ResultId, columns: &[Column]) -> Self {
        const ROWS: u64 = 64;
        const COLUMNS: usize = 40;
        let (_, mut columns) = leaves(&columns[..columns.len().min(COLUMNS)]);
        columns.truncate(COLUMNS);
        Self { result, rows: 0..ROWS, columns, max_chars: Self::GRID_CHARS }
    }
}

/// How much of a result there is. When it changes, ask again for windows that were not whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ResultState {
    /// Rises with each new view. Windows that carry another number are out of date.
    pub view: u32,
    /// How many rows the grid can scroll through: those that pass the view's filters, else the
    /// total, else those that have come so far.
    pub rows: u64,
    /// How many rows the result has, once that is known.
    pub total_rows: Option<u64>,
    /// How many of them are in memory.
    pub loaded_rows: u64,
    /// The memory that they take.
    pub bytes: u64,
    /// Rises with each page that comes or fails, so that this is news even if the rest is the same.
    pub answers: u64,
    /// Whether rows are being fetched just now.
    pub loading: bool,
    /// Says that the result was cut short, or may have been.
    pub truncation: Option<String>,
    /// These are only the first of the query's rows, and no more will come. `truncation` says why.
    pub is_incomplete: bool,
    /// What the browser's storage has of it. Absent if it is not meant to be stored.
    pub stored: Option<StoredState>,
    /// Why some rows could not be loaded. `RetryRows` tries again. For `Error::MemoryLimit`,
    /// offer an export.
    pub failure: Option<Error>,
    /// The result was released to make room for newer ones. Open it again to show it.
    pub released: bool,
}

/// How far a task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskProgress {
    /// The number that the page gave the call.
    pub task: u32,
    /// What it is doing.
    pub stage: WorkStage,
    /// The work done in this stage: rows, when loading or writing.
    pub done: u64,
    /// All the work of this stage, if known.
    pub total: Option<u64>,
}

/// What to export.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportScope {
    /// Every row and column, as the engine gave them.
    All,
    /// The rows of the view in its order, and these columns.
    View(Vec<ColumnPath>),
}
