//! Downsamples points to what a screen can show, without losing those that stand out.

use std::collections::BTreeMap;

use foldhash::HashSet;

/// Fewer points than this are all drawn.
pub(super) const MAX_UNREDUCED_POINTS: usize = 4000;
/// A line keeps the extremes of this many buckets, which are about a pixel wide each.
pub(super) const BUCKETS: usize = 2000;
/// A scatter plot keeps a dot in each cell of a grid of about this many.
const CELLS: usize = 30_000;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    /// The row, or the group of rows, that it stands for.
    pub source: u32,
}

/// The least and the greatest of some numbers, NaN aside.
pub(super) fn extent(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    let widen = |(min, max), n| (if n < min { n } else { min }, if n > max { n } else { max });
    numbers.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// Tells which of `count` equal buckets of an extent a number lies in.
fn bucketing((min, max): (f64, f64), count: usize) -> impl Fn(f64) -> usize {
    let scale = count as f64 / (max - min);
    move |number| (((number - min) * scale) as usize).min(count - 1)
}

/// The lowest and the highest point of each bucket, so that every spike survives, and both ends.
pub(super) fn line(points: Vec<Point>) -> Vec<Point> {
    if points.len() <= MAX_UNREDUCED_POINTS {
        return points;
    }
    let (min, max) = extent(points.iter().map(|point| point.x));
    let bucket = bucketing((min, max), BUCKETS);
    let mut extremes = vec![None::<[Point; 2]>; BUCKETS];
    for point in &points {
        let [low, high] = extremes[bucket(point.x)].get_or_insert([*point; 2]);
        if point.y < low.y {
            *low = *point;
        } else if point.y > high.y {
            *high = *point;
        }
    }
    let ends = [min, max].map(|end| points.iter().find(|point| point.x == end).copied());
    let mut kept: Vec<_> = extremes.into_iter().flatten().flatten().collect();
    kept.extend(ends.into_iter().flatten());
    kept.sort_by_key(|point| point.source);
    kept.dedup_by_key(|point| point.source);
    kept
}

/// Keeps the same groups in every series of a stack: those that the line along its top needs.
pub(super) fn stack(series: &mut [&mut Vec<Point>]) {
    let mut tops = BTreeMap::<u32, Point>::new();
    for point in series.iter().flat_map(|points| points.iter()) {
        tops.entry(point.source).and_modify(|top| top.y += point.y).or_insert(*point);
    }
    let kept: HashSet<_> =
        line(tops.into_values().collect()).iter().map(|top| top.source).collect();
    for points in series {
        points.retain(|point| kept.contains(&point.source));
    }
}

/// One point of those that would hide each other, so that every outlier survives.
pub(super) fn scatter(mut points: Vec<Point>, series: usize, is_log: bool) -> Vec<Point> {
    if points.len() > MAX_UNREDUCED_POINTS {
        let down = (CELLS / series / 3).isqrt();
        let column = bucketing(extent(points.iter().map(|point| point.x)), 3 * down);
        let height = |point: &Point| if is_log { point.y.ln() } else { point.y };
        let row = bucketing(extent(points.iter().map(height)), down);
        let mut taken = HashSet::default();
        points.retain(|point| taken.insert((column(point.x), row(height(point)))));
    }
    points
}
