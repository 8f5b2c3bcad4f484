//! Which rows to show, and in what order.

use serde::{Deserialize, Serialize};

use crate::result::{Column, Kind};

/// A column, or a field within a STRUCT column: the column's position, then each field's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnPath(pub Vec<u32>);

impl ColumnPath {
    /// The column at `position`.
    pub fn top(position: usize) -> Self {
        Self(vec![position as u32])
    }

    /// The field at `position` of this STRUCT.
    pub fn field(&self, position: usize) -> Self {
        Self([&self.0[..], &[position as u32]].concat())
    }

    /// The columns on the way down, outermost first, if the path leads anywhere.
    pub fn trail<'a>(&self, mut columns: &'a [Column]) -> Option<Vec<&'a Column>> {
        let step = |&position: &u32| {
            let column = columns.get(position as usize)?;
            columns = if let Kind::Struct(fields) = &column.kind { fields } else { &[] };
            Some(column)
        };
        self.0.iter().map(step).collect::<Option<Vec<_>>>().filter(|trail| !trail.is_empty())
    }

    /// The column or field that it names.
    pub fn column<'a>(&self, columns: &'a [Column]) -> Option<&'a Column> {
        self.trail(columns)?.pop()
    }

    /// Its full name, such as `address.city`.
    pub fn name(&self, columns: &[Column]) -> Option<String> {
        Some(self.trail(columns)?.iter().map(|column| &*column.name).collect::<Vec<_>>().join("."))
    }
}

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
    /// Its text contains this, in any case. Fits every column.
    Contains(String),
    /// This value. A bare date on a timestamp column means that whole day. Fits every column.
    Equals(String),
    /// Between the two, both included. `None` is open. Fits where [`Kind::has_range`].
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

impl Kind {
    /// Whether [`Test::Range`] fits.
    pub fn has_range(&self) -> bool {
        use Kind::{Date, DateTime, Instant, Interval, Text, Time};
        self.is_number()
            || matches!(self, Text | Date | Time | DateTime { .. } | Instant { .. } | Interval)
    }
}
