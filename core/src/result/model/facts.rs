//! What can be learned about a column, a selection or a cell.

use serde::{Deserialize, Serialize};

use super::Pick;

/// A description of a column. All counts are exact.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// The rows that it covers.
    pub rows: u64,
    /// How many of them are NULL.
    pub nulls: u64,
    /// How many different values the others hold.
    pub distinct: u64,
    /// The value that sorts first.
    pub min: Option<Pick>,
    /// The value that sorts last.
    pub max: Option<Pick>,
    /// The mean of numbers, rounded like [`Summary::average`].
    pub mean: Option<String>,
    /// The first quartile, the median and the third quartile. Those of numbers lie between the two
    /// nearest values, as `quantile_cont` gives them. Those of dates and times are values that occur.
    pub quartiles: Option<[String; 3]>,
    /// The ten commonest values other than NULL, commonest first.
    pub top: Vec<ValueCount>,
    /// Up to 20 bins of equal width, for numbers, dates and times. Infinities and NaN are in none.
    pub histogram: Vec<Bin>,
}

/// The figures of a [`Profile`] that fit on one line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are those of a profile")]
pub struct Overview {
    pub rows: u64,
    pub nulls: u64,
    pub distinct: u64,
    pub min: Option<Pick>,
    pub max: Option<Pick>,
    /// The count of each bin of the histogram, or if there is none, of each of the commonest values.
    pub bars: Vec<u64>,
    /// Which of the two `bars` are.
    pub is_histogram: bool,
}

impl From<Profile> for Overview {
    fn from(Profile { rows, nulls, distinct, min, max, top, histogram, .. }: Profile) -> Self {
        let is_histogram = !histogram.is_empty();
        let bars = match is_histogram {
            true => histogram.iter().map(|bin| bin.count).collect(),
            false => top.iter().map(|value| value.count).collect(),
        };
        Self { rows, nulls, distinct, min, max, bars, is_histogram }
    }
}

/// A value and how often it occurs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ValueCount {
    pub value: Pick,
    pub count: u64,
}

/// A bar of a histogram. As a `Test::Range`, its ends select exactly its rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bin {
    /// The least value in it. Empty if it has none.
    pub min: String,
    /// The greatest.
    pub max: String,
    /// How many rows fall in it.
    pub count: u64,
}

/// Values to pick from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueList {
    /// Commonest first. NULL is among them if it occurs and nothing was searched for.
    pub values: Vec<ValueCount>,
    /// How many values match, listed or not.
    pub matching: u64,
}

/// The figures of a selection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// False if some selected rows were not loaded, and so are not counted.
    pub complete: bool,
    /// A pivot's totals were selected too, and are not counted.
    pub omits_totals: bool,
    /// The cells counted.
    pub cells: u64,
    /// How many of them are NULL.
    pub nulls: u64,
    /// How many of them are numbers.
    pub numbers: u64,
    /// The exact sum of the numbers. With floats among them, it is rounded once, to a float.
    pub sum: Option<String>,
    /// Their average. That of exact numbers is rounded to four more decimals, and at least nine.
    pub average: Option<String>,
    /// The least number. With no number columns, the least value, if all columns are of one type.
    pub min: Option<String>,
    /// The greatest, likewise.
    pub max: Option<String>,
}

/// A part of a cell, opened. JSON opens as a tree too, also where a text column holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// The node itself.
    pub entry: Entry,
    /// Up to 200 of its children. The first is at position `offset`.
    pub children: Vec<Entry>,
    /// For a node without children: up to 64 kB of its text, from `offset`.
    pub text: String,
    /// The `offset` that gives more children or more text, if there is more.
    pub next: Option<u32>,
}

/// One line of a cell's tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its field name, key or index. For the cell itself, the column's name.
    pub label: String,
    /// Its SQL type, or within JSON `object`, `array`, `string`, `number`, `boolean` or `null`.
    pub type_name: String,
    /// The start of its text, or `None` for SQL's NULL. JSON's escapes of letters are resolved.
    pub preview: Option<String>,
    /// Whether the text goes on past the preview.
    pub cut: bool,
    /// How many children it has.
    pub children: u32,
}
