//! How a column's values are displayed. A format rewrites a value's exact text, so no digit passes
//! through a float, and the page can apply it without Arrow.

mod number;
mod time;

use serde::{Deserialize, Serialize};

pub use self::{
    number::{NumberFormat, Separators, Unit},
    time::{ClockStyle, DateStyle, TimeFormat},
};
use crate::data::{Column, Kind, Subtype};

/// How the values of one column are displayed. It never changes them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnFormat {
    /// As their exact text.
    #[default]
    Exact,
    /// For integers, decimals and floats.
    Number(NumberFormat),
    /// For dates, times and timestamps.
    Time(TimeFormat),
}

/// A value as a format displays it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formatted {
    /// What to show.
    pub text: String,
    /// Whether that leaves out a part of the value.
    pub is_rounded: bool,
}

impl ColumnFormat {
    /// Formats a value's exact text, such as `-1234.5`, `1e-7` or `2025-03-09 14:05:09+01`.
    /// `None` if the text stays as it is, as `NaN`, `infinity` and all other words do.
    pub fn apply(&self, text: &str) -> Option<Formatted> {
        match self {
            Self::Exact => None,
            Self::Number(format) => format.apply(text),
            Self::Time(format) => format.apply(text),
        }
    }

    /// The text that [`apply`](Self::apply) gives, or else `text` itself.
    pub fn display(&self, text: &str) -> String {
        self.apply(text).map_or_else(|| text.into(), |formatted| formatted.text)
    }

    /// Like [`apply`](Self::apply), for a tick of an axis: a number keeps just the digits it has.
    pub fn tick(&self, text: &str) -> Option<String> {
        let Self::Number(format) = self else { return Some(self.apply(text)?.text) };
        let short = NumberFormat { decimals: None, ..format.clone() };
        let whole = NumberFormat { is_compact: false, ..short.clone() };
        Some(short.apply(text).filter(|it| !it.is_rounded).or_else(|| whole.apply(text))?.text)
    }

    /// Whether it is meant for the values of `column`.
    pub fn fits(&self, column: &Column) -> bool {
        match self {
            Self::Exact => true,
            Self::Number(_) => column.holds_numbers(),
            Self::Time(_) => {
                column.kind.is_date_or_timestamp()
                    || column.kind == Kind::Time
                    || matches!(column.subtype, Some(Subtype::Time | Subtype::ZonedTimestamp))
            }
        }
    }
}

/// The formats of the columns for which the user has chosen none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DefaultFormats {
    /// For numbers, except identifiers and years.
    pub number: Option<NumberFormat>,
    /// For dates, times and timestamps.
    pub time: Option<TimeFormat>,
}

impl DefaultFormats {
    /// The format that `column` gets. Integers get no decimals.
    pub fn of(&self, column: &Column) -> ColumnFormat {
        let is_year = column.name.to_lowercase().split(['_', ' ', '.']).any(|word| word == "year");
        let is_label = column.kind == Kind::Integer && is_year || column.looks_like_id();
        let format = match &self.number {
            Some(number) if column.holds_numbers() && !is_label => {
                let is_whole = column.kind == Kind::Integer && !number.is_compact;
                let decimals = number.decimals.filter(|_| !is_whole);
                Some(ColumnFormat::Number(NumberFormat { decimals, ..number.clone() }))
            }
            _ => self.time.map(ColumnFormat::Time),
        };
        format.filter(|format| format.fits(column)).unwrap_or_default()
    }
}
