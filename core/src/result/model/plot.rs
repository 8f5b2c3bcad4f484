//! The points of a chart.

use serde::Serialize;

use super::{ChartKind, Stacking};

/// The points of a chart, few enough to draw at once. `web/js/chart.ts` reads it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plot {
    /// How to draw it. Rows that were not to be combined are dots, whatever was asked for.
    pub kind: ChartKind,
    /// How its series lie on each other. With [`Stacking::Percent`] heights are shares of 1.
    pub stacking: Option<Stacking>,
    /// Whether heights are on a logarithmic scale. They are then all positive.
    pub log_scale: bool,
    /// What `x` holds.
    pub axis: Axis,
    /// The column whose format the X axis takes.
    pub x_column: usize,
    /// The titles of the two axes.
    pub titles: [String; 2],
    /// The positions on the X axis, in rising order. Several may be equal.
    pub x: Vec<f64>,
    /// The exact text of each position.
    pub labels: Vec<String>,
    /// The width of a histogram's bins, in the units of `x`.
    pub step: f64,
    /// What is drawn at those positions.
    pub series: Vec<Series>,
    /// Whether the titles alone do not tell what the series are.
    pub has_legend: bool,
    /// Whether all heights are whole numbers, so that ticks should be.
    pub is_whole: bool,
    /// Sentences about what was left out, which belong on any picture of it.
    pub notes: Vec<String>,
}

/// What the X axis shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type")]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Axis {
    /// Numbers, which may all be whole.
    Number { is_whole: bool },
    /// Seconds since 1970, with sets of `ticks` to choose from, the densest first.
    Time { ticks: Vec<Vec<Tick>> },
    /// Slots numbered from `first`, for dates or numbers. Not each needs its tick, and some may be
    /// empty.
    Steps { first: u32, ticks: Vec<Tick> },
    /// Slots numbered from `first`, with sets of their `names` to choose from, the longest first.
    Category { first: u32, names: Vec<Vec<String>> },
}

/// A named position on the X axis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tick {
    /// Where it is.
    pub x: f64,
    /// What it is called.
    pub text: String,
    /// Its exact text, for the column's format to rewrite.
    pub value: String,
}

/// One line, or one colour of bars or dots.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    /// Its name in a tooltip.
    pub name: String,
    /// Its name in the legend.
    pub short_name: String,
    /// The column whose format its heights take. Counts have none.
    pub column: Option<usize>,
    /// Its height at each position where it has a point.
    pub y: Vec<Option<f64>>,
    /// The exact text of each point's value.
    pub texts: Vec<Option<String>>,
    /// The indices of the positions after which values are missing, so that its line stops.
    pub gaps: Vec<usize>,
}
