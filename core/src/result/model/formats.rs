//! The forms in which rows leave: on the clipboard and in files.

use serde::{Deserialize, Serialize};

/// How to copy a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CopyFormat {
    /// A range that pastes into a spreadsheet cell for cell.
    Cells,
    /// The same, under a row of column names.
    CellsWithHeaders,
    /// A Markdown table.
    Markdown,
    /// A JSON array with an object for each row.
    Json,
    /// The distinct values as `(1, 2)`, or tuples for several columns, to follow SQL's `IN`.
    /// NULL is left out.
    SqlList,
}

/// What to put on the clipboard.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Copied {
    /// As `text/plain`.
    pub text: String,
    /// As `text/html` beside it. Spreadsheets prefer this, and it tells them which cells are text.
    pub html: Option<String>,
    /// How many rows were copied.
    pub rows: u64,
}

/// A kind of file to export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportFormat {
    /// CSV with a byte order mark, and an apostrophe before text that looks like a formula.
    SpreadsheetCsv,
    /// CSV that changes nothing.
    ExactCsv,
    /// A JSON object on each line.
    JsonLines,
    /// Parquet, with the columns' types. It needs the feature `parquet`.
    Parquet,
    /// An XLSX workbook of one sheet. It needs the feature `xlsx`.
    Excel,
}

impl ExportFormat {
    /// Every format, in the order of the menu.
    pub const ALL: [Self; 5] =
        [Self::SpreadsheetCsv, Self::ExactCsv, Self::JsonLines, Self::Parquet, Self::Excel];

    /// Its name in the menu.
    pub fn title(self) -> &'static str {
        match self {
            Self::SpreadsheetCsv => "CSV for spreadsheets",
            Self::ExactCsv => "CSV, exact",
            Self::JsonLines => "JSON Lines",
            Self::Parquet => "Parquet",
            Self::Excel => "Excel",
        }
    }

    /// What its file name ends in, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::SpreadsheetCsv | Self::ExactCsv => "csv",
            Self::JsonLines => "jsonl",
            Self::Parquet => "parquet",
            Self::Excel => "xlsx",
        }
    }

    /// Its media type.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::SpreadsheetCsv | Self::ExactCsv => "text/csv;charset=utf-8",
            Self::JsonLines => "application/jsonl",
            Self::Parquet => "application/vnd.apache.parquet",
            Self::Excel => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        }
    }
}

/// A finished export.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exported {
    /// Where it can be fetched, as its [`FileSink`](crate::port::FileSink) said.
    pub address: String,
    /// The rows written.
    pub rows: u64,
    /// The file's size.
    pub bytes: u64,
    /// Sentences to show the user: guarded formulas, renamed columns, the engine's truncation.
    pub notes: Vec<String>,
}
