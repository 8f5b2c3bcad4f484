//! Chooses a chart from the columns alone, and checks one that the user chose.

use super::roles::Roles;
use crate::{
    Error, Result,
    data::{Column, Kind, arrays::no_such_column, leaves},
    result::{ChartKind, ChartRequest, ChartSpec, Period},
};

impl ChartRequest {
    /// The chart that it comes to for these columns. [`Table::suggest_chart`] also heeds the rows.
    ///
    /// [`Table::suggest_chart`]: crate::result::Table::suggest_chart
    pub fn spec(&self, columns: &[Column]) -> Result<ChartSpec> {
        let columns = &leaves(columns).0;
        let spec = match self {
            Self::Any => suggest(best_kind(&Roles::of(columns)), columns)?,
            Self::Kind(kind) => suggest(*kind, columns)?,
            Self::Spec(spec) => spec.clone(),
        };
        normalized(spec, columns)
    }
}

impl ChartSpec {
    /// The same chart in another shape. Only the axes that do not suit it are chosen anew.
    pub fn reshaped(self, kind: ChartKind, columns: &[Column]) -> Self {
        let columns = &leaves(columns).0;
        let keeps_x = columns.get(self.x).is_some_and(|x| kind.takes_x(&x.kind));
        match (self.kind, kind, self.y.first().copied()) {
            (_, ChartKind::Histogram, Some(x)) => Self { kind, x, y: Vec::new(), ..self },
            (ChartKind::Histogram, ..) | (_, ChartKind::Scatter, None) => {
                self.with_suggested_axes(kind, columns)
            }
            _ if keeps_x => Self { kind, ..self },
            _ => self.with_suggested_axes(kind, columns),
        }
    }

    fn with_suggested_axes(self, kind: ChartKind, columns: &[Column]) -> Self {
        match suggest(kind, columns) {
            Ok(ChartSpec { x, period, y, .. }) => Self { kind, x, period, y, ..self },
            // Drawing it will tell what is missing.
            Err(_) => Self { kind, ..self },
        }
    }
}

fn best_kind(roles: &Roles) -> ChartKind {
    // In `species, strikes, latest` the date is one more fact about each species.
    let leads = |date: &usize| *date == 0 || roles.categories.first() != Some(&0);
    let precedes_measure = |at: &usize| roles.measures.last().is_some_and(|last| at < last);
    let is_narrow = !roles.dimensions.is_empty();
    match (roles.temporal.first(), roles.steps.first()) {
        (Some(date), _) if leads(date) || precedes_measure(date) => ChartKind::Line,
        (None, Some(step)) if is_narrow && precedes_measure(step) => ChartKind::Line,
        _ if !roles.categories.is_empty() => ChartKind::Bar,
        _ if roles.numbers.len() > 1 => ChartKind::Scatter,
        _ if !roles.numbers.is_empty() => ChartKind::Histogram,
        _ => ChartKind::Bar,
    }
}

fn suggest(kind: ChartKind, columns: &[Column]) -> Result<ChartSpec> {
    let Roles { temporal, steps, categories, measures, numbers, .. } = &Roles::of(columns);
    let pair = if measures.len() > 1 { measures } else { numbers };
    let candidates = match kind {
        ChartKind::Line | ChartKind::Area => [&temporal[..], steps, categories, numbers].concat(),
        ChartKind::Bar => [&categories[..], temporal, steps, &[0]].concat(),
        ChartKind::Scatter if numbers.len() > 1 => pair.clone(),
        ChartKind::Scatter => [&temporal[..], numbers].concat(),
        ChartKind::Histogram => [&measures[..], numbers, temporal].concat(),
    };
    let missing_column = "This chart needs a column of numbers, dates or timestamps.";
    let x = *candidates.first().ok_or(Error::Invalid(missing_column.into()))?;
    let spare = if kind == ChartKind::Scatter { &numbers[..] } else { &[] };
    let y = measures.iter().chain(spare).copied().find(|y| *y != x);
    let is_date = columns.get(x).is_some_and(|column| column.kind == Kind::Date);
    Ok(ChartSpec {
        kind,
        x,
        period: (y.is_none() && !is_date).then_some(Period::Day),
        y: Vec::from_iter(y),
        aggregate: None,
        split: None,
        options: Default::default(),
        style: Default::default(),
    })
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
    if spec.y.len().max(spec.options.series.len()) > ChartSpec::MAX_SERIES {
        return refuse(format!("A chart holds at most {} series.", ChartSpec::MAX_SERIES));
    }
    if spec.kind == ChartKind::Scatter && spec.y.is_empty() {
        return refuse("A scatter plot needs a second column of numbers.".into());
    }
    if spec.kind == ChartKind::Histogram {
        spec.y.clear();
    }
    spec.split = spec.split.filter(|_| spec.y.len() <= 1);
    spec.period = spec.period.filter(|_| spec.kind.aggregates() && x.kind.is_date_or_timestamp());
    spec.aggregate = spec.aggregate.filter(|_| spec.kind.aggregates());
    spec.options.stacking = spec.options.stacking.filter(|_| spec.can_stack());
    spec.options.log_scale &= spec.options.stacking.is_none();
    if spec.split.is_none() {
        spec.options.series.clear();
    }
    Ok(spec)
}
