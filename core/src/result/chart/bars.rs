//! Which bars find room, and in what order.

use std::collections::BTreeMap;

use super::{rows::Rows, tracks::Track, x_axis::XAxis};
use crate::Result;

const MAX_CATEGORIES: usize = 50;
/// Dates and numbers keep their order, and need not each be named.
const MAX_ORDERED_BARS: usize = 400;

/// Moves the bars to the places 0, 1, 2 and so on. Says so if only the tallest found room.
pub(super) fn line_up(
    tracks: &mut [Track],
    x_axis: &XAxis,
    is_gathered: bool,
    rows: &Rows,
) -> Result<Option<String>> {
    let mut heights = BTreeMap::<u32, f64>::new();
    for point in tracks.iter().flat_map(|track| &track.points) {
        *heights.entry(point.source).or_default() += point.y.abs();
    }
    let most = if x_axis.is_ordered { MAX_ORDERED_BARS } else { MAX_CATEGORIES };
    let (all, mut tallest) = (heights.len(), Vec::from_iter(heights));
    tallest.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let ranked = |(group, _): &(u32, f64)| Ok((x_axis.rank(*group, rows)?, *group));
    let mut bars = tallest.iter().take(most).map(ranked).collect::<Result<Vec<_>>>()?;
    // A query that has a row for each category has put them in the order that it wants.
    if x_axis.is_ordered || !is_gathered {
        bars.sort();
    }
    let places: BTreeMap<u32, u32> = bars.iter().map(|(_, group)| *group).zip(0..).collect();
    for track in tracks {
        track.points.retain_mut(|point| {
            places.get(&point.source).inspect(|place| point.x = f64::from(**place)).is_some()
        });
    }
    Ok((all > most).then(|| format!("Only the {most} tallest of {all} bars are shown.")))
}
