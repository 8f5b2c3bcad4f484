//! What to chart.

use serde::{Deserialize, Serialize};

use crate::data::Kind;

/// A chart of a result. Columns go by their position among its [`leaves`](crate::data::leaves).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartSpec {
    /// Its shape.
    pub kind: ChartKind,
    /// The column on the X axis.
    pub x: usize,
    /// Groups the dates or times of `x` into periods.
    pub period: Option<Period>,
    /// The numbers to draw, each as a series. With none, rows are counted.
    pub y: Vec<usize>,
    /// How the rows that share an `x` become one point. With `None` that follows from the rows, and
    /// those that a query has grouped are never combined.
    pub aggregate: Option<Aggregate>,
    /// Makes a series of each value of this column.
    pub split: Option<usize>,
    /// What else bears on its points.
    pub options: ChartOptions,
    /// What bears only on their drawing.
    pub style: ChartStyle,
}

/// The settings of a chart that name no column, and change its points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChartOptions {
    /// Draws each row, where no aggregate is chosen and one would follow from the rows.
    pub each_row: bool,
    /// The values of the splitting column to draw, by their text. With none, the largest are.
    pub series: Vec<String>,
    /// The order of bars and categories. With `None` it follows from the rows.
    pub order: Option<BarOrder>,
    /// Puts the series on top of each other.
    pub stacking: Option<Stacking>,
    /// Whether heights are on a logarithmic scale.
    pub log_scale: bool,
}

/// The settings of a chart that leave its points as they are. `web/js/chart.ts` reads them as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChartStyle {
    /// Shown above it.
    pub title: String,
    /// The titles of the X and Y axes, in place of those that its columns give.
    pub axis_titles: [String; 2],
    /// Whether bars lie on their side. With `None` they do if their names need the room.
    pub horizontal: Option<bool>,
    /// Writes each point's value beside it.
    pub value_labels: bool,
}

/// An order of bars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BarOrder {
    /// As they first occur in the result.
    Result,
    /// The tallest first.
    Height,
    /// By their names, dates or numbers.
    Label,
}

/// A way to put series on top of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stacking {
    /// By their values.
    Values,
    /// By their shares of the stack.
    Percent,
}

/// What a chart must know besides its rows and its spec.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChartContext<'a> {
    /// The IANA zone in which instants are shown.
    pub zone: Option<&'a str>,
    /// The query is known to have grouped the rows.
    pub is_grouped: bool,
    /// The part to draw.
    pub zoom: Option<Zoom>,
    /// Columns that hold one measure side by side, as those of a pivot do.
    pub series: &'a [crate::data::ColumnPath],
    /// The name of that measure.
    pub measure: &'a str,
}

/// A part of a chart, by the least and the greatest of its [`Plot`](super::Plot)'s coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Zoom {
    pub x: [f64; 2],
    pub y: Option<[f64; 2]>,
}

/// The shape of a chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ChartKind {
    Line,
    Area,
    Bar,
    Scatter,
    Histogram,
}

/// A calendar period, in the view's time zone. Weeks begin on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Period {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// A way to make one number of many. NULLs are ignored, as in SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Aggregate {
    Sum,
    Average,
    Min,
    Max,
    Count,
}

impl ChartKind {
    /// Whether a column of this kind can be on the X axis.
    pub fn takes_x(self, kind: &Kind) -> bool {
        self.aggregates() || kind.is_number() || kind.is_date_or_timestamp()
    }

    /// Whether it can group rows by period and aggregate them.
    pub fn aggregates(self) -> bool {
        matches!(self, Self::Line | Self::Area | Self::Bar)
    }

    /// Whether it joins its points.
    pub fn is_joined(self) -> bool {
        matches!(self, Self::Line | Self::Area)
    }
}

impl ChartSpec {
    /// More colours than this cannot be told apart.
    pub const MAX_SERIES: usize = 8;

    /// Whether it has series that can lie on top of each other.
    pub fn can_stack(&self) -> bool {
        !matches!(self.kind, ChartKind::Line | ChartKind::Scatter)
            && (self.split.is_some() || self.y.len() > 1)
    }

    /// Whether its X axis is a row of named places, for an `x` of this kind.
    pub fn has_slots(&self, x: &Kind) -> bool {
        self.kind == ChartKind::Bar || !(x.is_number() || x.is_date_or_timestamp())
    }
}

/// Which chart is wanted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChartRequest {
    /// Whatever suits the columns.
    #[default]
    Any,
    /// One of this shape, of the columns that suit it.
    Kind(ChartKind),
    /// This one.
    Spec(ChartSpec),
}
