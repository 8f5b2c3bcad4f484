//! What to pivot.

use serde::{Deserialize, Serialize};

use super::{ColumnFormat, DateStyle, NumberFormat, TimeFormat, Unit};
use crate::data::{Column, ColumnPath, Kind, Subtype};

/// A pivot of a result. `C` is how it names the result's columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PivotSpec<C = ColumnPath> {
    /// Each combination of their values is a row.
    pub rows: Vec<PivotField<C>>,
    /// Each combination of their values is a column for each of `values`.
    pub columns: Vec<PivotField<C>>,
    /// What the cells hold. With none, rows are counted.
    pub values: Vec<PivotValue<C>>,
    /// Whether a last row and last columns cover all the others.
    pub has_totals: bool,
    /// Whether each value of an outer field is followed by its total.
    pub has_subtotals: bool,
}

/// A column to group by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PivotField<C = ColumnPath> {
    /// Its NULLs are one group, which comes last.
    pub column: C,
    /// Groups its dates or timestamps by this part of them.
    pub part: Option<DatePart>,
}

/// A figure in each cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PivotValue<C = ColumnPath> {
    /// `None` counts the rows.
    pub column: Option<C>,
    /// What is computed of it.
    pub function: PivotFunction,
    /// Divides the figure by that of a total.
    pub share: Option<Share>,
}

/// A period of the calendar, or a place within one. Weeks begin on Monday, which is day 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum DatePart {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    MonthOfYear,
    DayOfWeek,
    HourOfDay,
}

/// A way to make one figure of many values. NULLs are ignored, as in SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PivotFunction {
    Sum,
    Count,
    DistinctCount,
    Average,
    Min,
    Max,
    Median,
}

/// The total of which a figure is shown as a share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Share {
    Row,
    Column,
    Total,
}

impl<C> Default for PivotSpec<C> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            columns: Vec::new(),
            values: Vec::new(),
            has_totals: true,
            has_subtotals: true,
        }
    }
}

impl<C: Clone> PivotSpec<C> {
    /// Whether no column has been chosen.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.columns.is_empty() && self.values.is_empty()
    }

    /// The fields of the rows, then those of the columns.
    pub fn fields(&self) -> impl Iterator<Item = &PivotField<C>> {
        self.rows.iter().chain(&self.columns)
    }

    /// The figures that are computed.
    pub fn figures(&self) -> Vec<PivotValue<C>> {
        if self.values.is_empty() { vec![PivotValue::ROW_COUNT] } else { self.values.clone() }
    }

    /// The same pivot with its columns named in another way, if `rename` knows them all.
    pub fn renamed<D>(&self, rename: impl Fn(&C) -> Option<D>) -> Option<PivotSpec<D>> {
        let field = |field: &PivotField<C>| {
            Some(PivotField { column: rename(&field.column)?, part: field.part })
        };
        let value = |value: &PivotValue<C>| {
            let column = match &value.column {
                Some(column) => Some(rename(column)?),
                None => None,
            };
            Some(PivotValue { column, function: value.function, share: value.share })
        };
        Some(PivotSpec {
            rows: self.rows.iter().map(field).collect::<Option<_>>()?,
            columns: self.columns.iter().map(field).collect::<Option<_>>()?,
            values: self.values.iter().map(value).collect::<Option<_>>()?,
            has_totals: self.has_totals,
            has_subtotals: self.has_subtotals,
        })
    }
}

impl PivotSpec {
    /// The columns that it reads: those of its fields, then those of its values. Rows cannot be
    /// counted without any, so there is at least one.
    pub fn paths(&self) -> Vec<ColumnPath> {
        let values = self.values.iter().filter_map(|value| value.column.as_ref());
        let paths: Vec<_> =
            self.fields().map(|field| &field.column).chain(values).cloned().collect();
        if paths.is_empty() { vec![ColumnPath::top(0)] } else { paths }
    }

    /// The format that suits the pivot's column at `position`, given those of the result's
    /// columns. `None` leaves it to the default.
    pub fn format_at(
        &self,
        position: usize,
        format_of: impl Fn(&ColumnPath) -> Option<ColumnFormat>,
    ) -> Option<ColumnFormat> {
        if let Some(field) = self.rows.get(position) {
            return field.part.map(DatePart::format).or_else(|| format_of(&field.column));
        }
        let figures = self.figures();
        let value = &figures[(position - self.rows.len()) % figures.len()];
        if value.share.is_some() {
            let percent =
                NumberFormat { unit: Unit::Percent, decimals: Some(1), ..Default::default() };
            return Some(ColumnFormat::Number(percent));
        }
        value.column.as_ref().filter(|_| !value.function.counts()).and_then(format_of)
    }
}

impl<C> PivotValue<C> {
    /// The count of rows.
    pub const ROW_COUNT: Self = Self { column: None, function: PivotFunction::Count, share: None };
}

impl DatePart {
    /// Every part, in the order of the menu.
    pub const ALL: [Self; 9] = [
        Self::Year,
        Self::Quarter,
        Self::Month,
        Self::Week,
        Self::Day,
        Self::Hour,
        Self::MonthOfYear,
        Self::DayOfWeek,
        Self::HourOfDay,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Year => "year",
            Self::Quarter => "quarter",
            Self::Month => "month",
            Self::Week => "week",
            Self::Day => "day",
            Self::Hour => "hour",
            Self::MonthOfYear => "month of year",
            Self::DayOfWeek => "day of week",
            Self::HourOfDay => "hour of day",
        }
    }

    /// Whether the values of `column` have such a part.
    pub fn fits(self, column: &Column) -> bool {
        match column.kind {
            Kind::Date => !matches!(self, Self::Hour | Self::HourOfDay),
            Kind::DateTime { .. } | Kind::Instant { .. } => true,
            _ => column.subtype == Some(Subtype::ZonedTimestamp),
        }
    }

    /// How its groups are displayed. A period's value is its start.
    pub fn format(self) -> ColumnFormat {
        let date = match self {
            Self::Quarter => DateStyle::Quarter,
            Self::Month => DateStyle::Month,
            _ => return ColumnFormat::Exact,
        };
        ColumnFormat::Time(TimeFormat { date, ..TimeFormat::default() })
    }
}

impl PivotFunction {
    /// Every function, in the order of the menu.
    pub const ALL: [Self; 7] = [
        Self::Sum,
        Self::Count,
        Self::DistinctCount,
        Self::Average,
        Self::Min,
        Self::Max,
        Self::Median,
    ];

    /// Its name in the menu and in headings.
    pub fn title(self) -> &'static str {
        match self {
            Self::Sum => "Sum",
            Self::Count => "Count",
            Self::DistinctCount => "Distinct count",
            Self::Average => "Average",
            Self::Min => "Min",
            Self::Max => "Max",
            Self::Median => "Median",
        }
    }

    /// Whether it can be computed of `column`.
    pub fn fits(self, column: &Column) -> bool {
        !matches!(self, Self::Sum | Self::Average | Self::Median) || column.holds_numbers()
    }

    /// Whether its figure can be shown as a [`Share`].
    pub fn has_shares(self) -> bool {
        self == Self::Sum || self.counts()
    }

    fn counts(self) -> bool {
        matches!(self, Self::Count | Self::DistinctCount)
    }
}

impl Share {
    /// Every share, in the order of the menu.
    pub const ALL: [Self; 3] = [Self::Row, Self::Column, Self::Total];

    /// Its name in the menu and in headings.
    pub fn title(self) -> &'static str {
        match self {
            Self::Row => "share of row",
            Self::Column => "share of column",
            Self::Total => "share of total",
        }
    }
}
