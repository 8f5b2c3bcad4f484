//! What an engine says is wrong with a job.

use serde::{Deserialize, Serialize};

/// An error or warning about a job.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    /// What happened.
    pub message: String,
    /// The engine's own code, such as `invalidQuery`.
    pub reason: Option<String>,
    /// What to do next.
    pub advice: Option<String>,
    /// The fault was the service's and has probably passed, so a new job may succeed.
    pub transient: bool,
    /// Its byte cap stopped the job.
    pub over_byte_cap: bool,
    /// How many bytes the engine says that it would bill.
    pub bytes_needed: Option<u64>,
    /// How sure that figure is.
    pub accuracy: Accuracy,
    /// An extension that the SQL needs, if the user may download it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_extension: Option<String>,
    /// Where in the job's SQL the engine found the fault.
    pub position: Option<Position>,
}

/// A place in a job's SQL, as its engine counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
    /// What one column is.
    pub unit: ColumnUnit,
}

/// What an engine counts as one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnUnit {
    /// A Unicode code point.
    CodePoint,
    /// A code point, but a tab reaches to the next multiple of 8.
    TabStops,
    /// A UTF-16 code unit, so an emoji is two.
    Utf16,
}

impl Problem {
    /// A problem that is only words.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

/// How a count of bytes relates to what a query really processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Accuracy {
    /// It is that count.
    #[default]
    Exact,
    /// The query may process more.
    AtLeast,
    /// The query may process less.
    AtMost,
    /// It is a guess, or 0 if the engine has none.
    Unknown,
}

impl Accuracy {
    /// Whether the query cannot process more than was counted.
    pub fn is_bounded(self) -> bool {
        matches!(self, Self::Exact | Self::AtMost)
    }
}
