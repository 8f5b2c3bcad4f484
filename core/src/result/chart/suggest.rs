//! Chooses a chart from the columns alone, and checks one that the user chose.

use super::MAX_SERIES;
use crate::{
    Error, Result,
    data::{Column, Kind, arrays::no_such_column, leaves},
    result::{Aggregate, ChartKind, ChartRequest, ChartSpec, Period},
};

impl ChartRequest {
    /// The chart that it comes to for these columns.
    pub fn spec(&self, columns: &[Column]) -> Result<ChartSpec> {
        let columns = &leaves(columns).0;
        let roles = Roles::of(columns);
        let spec = match self {
            Self::Any => roles.suggest(roles.best_kind())?,
            Self::Kind(kind) => roles.suggest(*kind)?,
            Self::Spec(spec) => spec.clone(),
        };
        normalized(spec, columns)
    }
}

/// The positions of the columns that suit each part of a chart, the best first.
struct Roles<'a> {
    columns: &'a [Column],
    temporal: Vec<usize>,
    categories: Vec<usize>,
    /// Numbers that are no IDs.
    measures: Vec<usize>,
    numbers: Vec<usize>,
}

impl<'a> Roles<'a> {
    fn of(columns: &'a [Column]) -> Self {
        let all = |test: fn(&Column) -> bool| -> Vec<usize> {
            (0..columns.len()).filter(|at| test(&columns[*at])).collect()
        };
        let mut categories = all(|column| matches!(column.kind, Kind::Text | Kind::Boolean));
        categories
            .sort_by_key(|at| (columns[*at].looks_like_id(), columns[*at].kind != Kind::Text));
        let measures = all(|column| column.kind.is_number() && !column.looks_like_id());
        let numbers = all(|column| column.kind.is_number());
        Self {
            columns,
            temporal: all(|column| column.kind.is_date_or_timestamp()),
            categories,
            measures,
            numbers,
        }
    }

    fn best_kind(&self) -> ChartKind {
        // In `species, strikes, latest` the date is one more fact about each species.
        let leads = |date: &usize| *date == 0 || self.categories.first() != Some(&0);
        let precedes_measure = |date: &usize| self.measures.last().is_some_and(|last| date < last);
        match self.temporal.first() {
            Some(date) if leads(date) || precedes_measure(date) => ChartKind::Line,
            _ if !self.categories.is_empty() => ChartKind::Bar,
            _ if self.numbers.len() > 1 => ChartKind::Scatter,
            _ if !self.numbers.is_empty() => ChartKind::Histogram,
            _ => ChartKind::Bar,
        }
    }

    fn suggest(&self, kind: ChartKind) -> Result<ChartSpec> {
        let Self { columns, temporal, categories, measures, numbers } = self;
        let pair = if measures.len() > 1 { measures } else { numbers };
        let candidates = match kind {
            ChartKind::Line => [&temporal[..], numbers].concat(),
            ChartKind::Bar => [&categories[..], temporal, &[0]].concat(),
            ChartKind::Scatter if numbers.len() > 1 => pair.clone(),
            ChartKind::Scatter => [&temporal[..], numbers].concat(),
            ChartKind::Histogram => [&measures[..], numbers, temporal].concat(),
        };
        let missing_column = "This chart needs a column of numbers, dates or timestamps.";
        let x = *candidates.first().ok_or(Error::Invalid(missing_column.into()))?;
        let spare = if kind == ChartKind::Scatter { &numbers[..] } else { &[] };
        let y = measures.iter().chain(spare).copied().find(|y| *y != x);
        let x_kind = columns.get(x).map(|column| &column.kind);
        // `month, region, total` asks for a line for each region.
        let is_long = kind == ChartKind::Line && columns.len() == 3 && y.is_some();
        let is_coarse = kind == ChartKind::Bar || x_kind == Some(&Kind::Date);
        Ok(ChartSpec {
            kind,
            x,
            period: (y.is_none() && x_kind != Some(&Kind::Date)).then_some(Period::Day),
            y: Vec::from_iter(y),
            aggregate: is_coarse.then_some(Aggregate::Sum),
            split: categories.first().copied().filter(|_| is_long),
        })
    }
}

/// Refuses what cannot be drawn, and drops or fills in what follows from the rest.
fn normalized(mut spec: ChartSpec, columns: &[Column]) -> Result<ChartSpec> {
    let refuse = |text: String| Err(Error::Invalid(text));
    if spec.y.iter().chain([&spec.x]).chain(&spec.split).any(|at| *at >= columns.len()) {
        return Err(no_such_column());
    }
    let x = &columns[spec.x];
    if !spec.kind.takes_x(&x.kind) {
        return refuse(format!("The column {} holds no numbers, dates or timestamps.", x.name));
    }
    if let Some(y) = spec.y.iter().map(|y| &columns[*y]).find(|y| !y.kind.is_number()) {
        return refuse(format!("The column {} holds no numbers.", y.name));
    }
    if spec.y.len() > MAX_SERIES {
        return refuse(format!("A chart holds at most {MAX_SERIES} series."));
    }
    if spec.kind == ChartKind::Scatter && spec.y.is_empty() {
        return refuse("A scatter plot needs a second column of numbers.".into());
    }
    if spec.kind == ChartKind::Histogram {
        spec.y.clear();
    }
    spec.split = spec.split.filter(|_| spec.y.len() <= 1);
    spec.period = spec.period.filter(|_| spec.kind.aggregates() && x.kind.is_date_or_timestamp());
    let must_aggregate = spec.kind == ChartKind::Bar || spec.period.is_some() || spec.y.is_empty();
    spec.aggregate = spec.aggregate.or(must_aggregate.then_some(Aggregate::Sum));
    spec.aggregate = spec.aggregate.filter(|_| spec.kind.aggregates());
    Ok(spec)
}
