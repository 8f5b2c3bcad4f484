//! What to chart, and the points to draw.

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
    /// How the rows that share an `x` become one point. `None` draws each row.
    pub aggregate: Option<Aggregate>,
    /// Makes a series of each value of this column.
    pub split: Option<usize>,
}

/// The shape of a chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ChartKind {
    Line,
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
        self == Self::Bar || kind.is_number() || kind.is_date_or_timestamp()
    }

    /// Whether it can group rows by period and aggregate them.
    pub fn aggregates(self) -> bool {
        matches!(self, Self::Line | Self::Bar)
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

/// The points of a chart, few enough to draw at once. `web/js/chart.ts` reads it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    /// How to draw it.
    pub kind: ChartKind,
    /// What `x` holds.
    pub axis: Axis,
    /// The titles of the two axes.
    pub titles: [String; 2],
    /// The positions on the X axis, in rising order. Several may be equal.
    pub x: Vec<f64>,
    /// The exact text of each position.
    pub labels: Vec<String>,
    /// The width available to the bars of one position, in the units of `x`.
    pub step: f64,
    /// What is drawn at those positions.
    pub series: Vec<Series>,
}

/// What the X axis shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Axis {
    /// Numbers.
    Number,
    /// Seconds since 1970, to be shown in the IANA `zone`.
    #[allow(missing_docs)]
    Time { zone: String },
    /// 0, 1, 2 and so on, which their labels name.
    Category,
}

/// One line, or one colour of bars or dots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its height at each position where it has a point.
    pub y: Vec<Option<f64>>,
    /// The exact text of each height.
    pub texts: Vec<Option<String>>,
}
