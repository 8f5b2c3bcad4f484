//! Which values of a column get a series of their own.

use std::rc::Rc;

use super::{groups::Groups, rows::Rows};
use crate::{
    Result,
    result::{Aggregate, ChartKind, ChartSpec},
};

/// The user can choose among this many of the largest values.
const MAX_CHOICES: usize = 500;
/// The series of a row that is in none.
pub(super) const HIDDEN: u8 = u8::MAX;

pub(super) struct Split {
    pub names: Vec<String>,
    /// The series of each row.
    pub of_row: Rc<[u8]>,
    /// The largest values, and whether each has a series.
    pub choices: Vec<(String, bool)>,
    /// Says that some values are not drawn.
    pub note: Option<String>,
}

impl Split {
    pub(super) async fn by(
        column: usize,
        spec: &ChartSpec,
        aggregate: Option<Aggregate>,
        rows: &mut Rows<'_, '_>,
    ) -> Result<Self> {
        let groups = rows.categories(column).await?;
        let all = groups.first_rows.len();
        let heights = rows.heights(spec.y.first().copied()).await?;
        let mut largest = Vec::new();
        for group in by_size(&groups, &heights, aggregate).into_iter().take(MAX_CHOICES) {
            largest.push((group, rows.text(groups.first_rows[group], column)?));
        }

        let chosen = largest.iter().filter(|(_, name)| spec.options.series.contains(name));
        let mut named: Vec<_> = chosen.take(ChartSpec::MAX_SERIES).collect();
        let is_chosen = !named.is_empty();
        // Only an aggregate can make one line of the rest. Dots need none.
        let has_others = !is_chosen
            && all > ChartSpec::MAX_SERIES
            && (aggregate.is_some() || spec.kind == ChartKind::Scatter);
        if !is_chosen {
            named.extend(largest.iter().take(ChartSpec::MAX_SERIES - usize::from(has_others)));
        }
        if named.len() == all {
            named.sort();
        }

        let mut of_group = vec![if has_others { named.len() as u8 } else { HIDDEN }; all];
        for (series, (group, _)) in (0..).zip(&named) {
            of_group[*group] = series;
        }
        let count = named.len();
        let mut names: Vec<_> = named.iter().map(|(_, name)| name.clone()).collect();
        if has_others {
            names.push(format!("{} others", all - count));
        }
        let note = (count < all && !has_others).then(|| match (is_chosen, count) {
            (true, 1) => format!("Only 1 of {all} series is shown."),
            (true, _) => format!("Only {count} of {all} series are shown."),
            (false, _) => format!("Only the {count} largest of {all} series are shown."),
        });
        let choice = |(group, name): (usize, String)| (name, usize::from(of_group[group]) < count);
        Ok(Self {
            names,
            of_row: groups.of_row.iter().map(|group| of_group[*group as usize]).collect(),
            choices: largest.into_iter().map(choice).collect(),
            note,
        })
    }
}

/// The groups, the one that would stand tallest in the chart first.
fn by_size(groups: &Groups, heights: &[f64], aggregate: Option<Aggregate>) -> Vec<usize> {
    let mut totals = vec![(0.0, 0.0); groups.first_rows.len()];
    for (group, height) in groups.of_row.iter().zip(heights).filter(|(_, it)| !it.is_nan()) {
        let (sum, count) = &mut totals[*group as usize];
        *sum += height.abs();
        *count += 1.0;
    }
    let size = |group: &usize| {
        let (sum, count) = totals[*group];
        match aggregate {
            Some(Aggregate::Count) => count,
            Some(Aggregate::Sum) | None => sum,
            Some(_) => sum / f64::max(count, 1.0),
        }
    };
    let mut order: Vec<_> = (0..totals.len()).collect();
    order.sort_by(|a, b| size(b).total_cmp(&size(a)));
    order
}
