//! Which bars are shown, and in what order.

use std::collections::BTreeMap;

use super::{rows::Rows, series::SeriesBuilder, x_axis::XAxis};
use crate::Result;

const MAX_CATEGORIES: usize = 50;
/// Dates and numbers keep their order, and need not each be named.
const MAX_ORDERED_BARS: usize = 400;

/// Moves the bars to the positions 0, 1, 2 and so on. Gives a note if only the tallest are shown.
pub(super) fn arrange(
    builders: &mut [SeriesBuilder],
    x_axis: &XAxis,
    is_aggregated: bool,
    rows: &Rows,
) -> Result<Option<String>> {
    let mut heights = BTreeMap::<u32, f64>::new();
    for point in builders.iter().flat_map(|builder| &builder.points) {
        *heights.entry(point.source).or_default() += point.y.abs();
    }
    let max_bars = if x_axis.is_ordered { MAX_ORDERED_BARS } else { MAX_CATEGORIES };
    let all = heights.len();
    let mut tallest = Vec::from_iter(heights);
    tallest.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let ranked = |(group, _): &(u32, f64)| Ok((x_axis.rank(*group, rows)?, *group));
    let mut bars = tallest.iter().take(max_bars).map(ranked).collect::<Result<Vec<_>>>()?;
    // A query that has a row for each category has put them in the order that it wants.
    if x_axis.is_ordered || !is_aggregated {
        bars.sort();
    }
    let positions: BTreeMap<u32, u32> = bars.iter().map(|(_, group)| *group).zip(0..).collect();
    for builder in builders {
        builder.points.retain_mut(|point| {
            let Some(coordinate) = positions.get(&point.source) else { return false };
            point.x = f64::from(*coordinate);
            true
        });
    }
    Ok((all > max_bars).then(|| format!("Only the {max_bars} tallest of {all} bars are shown.")))
}
