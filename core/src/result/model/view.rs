//! Which rows to show, and in what order.

use serde::{Deserialize, Serialize};

use crate::data::ColumnPath;

/// A way to look at a result. The default is the result itself, in UTC.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// The first key counts most. Ties keep the result's order, and NULLs come last either way.
    pub sort: Vec<SortKey>,
    /// A row must pass all of them.
    pub filters: Vec<Filter>,
    /// The text of some cell in the row must contain this, in any case.
    pub search: String,
    /// The IANA zone in which instants are shown, and read in filters. `None` is UTC.
    pub zone: Option<String>,
}

impl View {
    /// Whether it may leave rows out or put them in another order.
    pub fn changes_rows(&self) -> bool {
        self.narrows() || !self.sort.is_empty()
    }

    /// Whether it may leave rows out.
    pub fn narrows(&self) -> bool {
        !self.filters.is_empty() || !self.search.is_empty()
    }
}

/// One column to sort by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct SortKey {
    pub column: ColumnPath,
    pub descending: bool,
}

/// A condition on one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// The column that is tested.
    pub column: ColumnPath,
    /// What its value must be.
    pub test: Test,
    /// Keeps exactly the other rows instead, NULLs among them.
    pub negated: bool,
}

/// What a value must be. Values are written as the grid shows them, and compared by type, exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    /// NULL.
    IsNull,
    /// Its text, or that of a value within it, contains this, in any case. Fits every column.
    Contains(String),
    /// This value. A bare date on a timestamp column means that whole day. Fits every column.
    Equals(String),
    /// Between the two, both included. `None` is open. Fits where
    /// [`Column::has_range`](crate::data::Column::has_range).
    #[allow(missing_docs)]
    Range { min: Option<String>, max: Option<String> },
    /// One of these values from a [`ValueList`](super::ValueList). Fits every column.
    OneOf(Vec<Pick>),
}

/// A value as a list shows it and a filter names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pick {
    /// Its text, or `None` for NULL.
    pub text: Option<String>,
    /// Present if `text` is only the start of a long value, which this then identifies.
    pub digest: Option<u64>,
}
