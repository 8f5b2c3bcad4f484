//! Turns any number of rows into a chart's few points.

mod bins;
mod bottom;
mod period;
mod reduce;
mod rows;
mod suggest;
mod tracks;

use std::collections::BTreeMap;

use self::{bottom::Bottom, rows::Rows, tracks::Track};
use super::{Aggregate, ChartKind, ChartSpec, ChartWish, Plot, Series, Table, Work, Zone};
use crate::{Error, Result, protocol::Stage};

/// More colours than this cannot be told apart.
const MAX_SERIES: usize = 8;
const MAX_CATEGORIES: usize = 50;
/// Dates and numbers keep their order, and need not each be named.
const MAX_ORDERED_BARS: usize = 400;
/// A chart takes about 50 bytes a row while it is made, so this keeps it under 1 GB.
const MAX_ROWS: u64 = 20_000_000;

/// A chart, and what a reader of it should know.
pub struct Chart {
    /// What to draw.
    pub plot: Plot,
    /// How many rows it stands for.
    pub rows: u64,
    /// Sentences about what was left out.
    pub notes: Vec<String>,
}

/// Refuses a chart that might not fit in memory while it is made.
pub(crate) fn check_chartable(rows: u64) -> Result<()> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "At most {} million rows can be charted. Filter them first, or group them in SQL.",
        MAX_ROWS / 1_000_000
    )))
}

impl Table {
    /// Charts every row that passes the table's filters, with instants in the IANA `zone`.
    pub async fn chart(
        &self,
        spec: &ChartSpec,
        zone: Option<&str>,
        work: &mut Work<'_>,
    ) -> Result<Chart> {
        let spec = &ChartWish::Spec(spec.clone()).spec(self.columns())?;
        check_chartable(self.row_count() as u64)?;
        let rows = &mut Rows::new(self, &Zone::named(zone)?, work);
        let bottom = Bottom::of(rows, spec, &self.columns()[spec.x], zone).await?;
        let mut tracks = Track::all(rows, spec, self.columns()).await?;
        let how = spec.aggregate.filter(|_| !spec.y.is_empty()).unwrap_or(Aggregate::Count);

        let (mut is_drawn, mut is_gathered) = (vec![false; rows.count()], false);
        let (series, mut heights) = (tracks.len(), Vec::new());
        for (at, track) in tracks.iter_mut().enumerate() {
            if at == 0 || spec.split.is_none() {
                heights = match track.column {
                    Some(column) => rows.places(column).await?,
                    None => vec![1.0; rows.count()],
                };
                for (row, (is_drawn, height)) in is_drawn.iter_mut().zip(&heights).enumerate() {
                    *is_drawn |= !height.is_nan() && bottom.has(row);
                }
            }
            match &bottom.groups {
                Some(groups) => {
                    is_gathered |= track.take_groups(groups, &bottom.places, &heights, how)
                }
                None => track.take_rows(&bottom.places, &heights),
            }
            track.points = match (spec.kind, std::mem::take(&mut track.points)) {
                (ChartKind::Line, points) => reduce::line(points),
                (ChartKind::Scatter, points) => reduce::scatter(points, series),
                (_, points) => points,
            };
            rows.work.step(heights.len(), Stage::Reading, at, series).await;
        }

        let drawn = is_drawn.iter().filter(|is_drawn| **is_drawn).count();
        let mut notes = Vec::new();
        if drawn < rows.count() {
            notes.push("Rows with a NULL, NaN, infinite or far-out value are left out.".into());
        }
        if spec.kind == ChartKind::Bar {
            notes.extend(line_up_bars(&mut tracks, bottom.is_ordered, is_gathered));
        }
        let names: Vec<_> = spec.y.iter().map(|y| &*self.columns()[*y].name).collect();
        let title = match names.join(", ") {
            names if names.is_empty() => "Rows".into(),
            names if is_gathered || how == Aggregate::Count && bottom.groups.is_some() => {
                format!("{how:?} of {names}")
            }
            names => names,
        };
        let mut plot = Plot {
            kind: spec.kind,
            axis: bottom.axis.clone(),
            titles: [bottom.title.clone(), title],
            x: Vec::new(),
            labels: Vec::new(),
            step: bottom.step(),
            series: Vec::new(),
        };
        fill(&mut plot, tracks, &bottom, how, rows).await?;
        Ok(Chart { plot, rows: drawn as u64, notes })
    }
}

/// Moves the bars to the places 0, 1, 2 and so on. Says so if only the tallest found room.
fn line_up_bars(tracks: &mut [Track], is_ordered: bool, is_gathered: bool) -> Option<String> {
    let mut bars = BTreeMap::<u32, (f64, f64)>::new();
    for point in tracks.iter().flat_map(|track| &track.points) {
        bars.entry(point.source).or_insert((point.x, 0.0)).1 += point.y.abs();
    }
    let (mut bars, most) =
        (Vec::from_iter(bars), if is_ordered { MAX_ORDERED_BARS } else { MAX_CATEGORIES });
    let all = bars.len();
    bars.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
    bars.truncate(most);
    // A query that has a row for each category has put them in the order that it wants.
    if is_ordered || !is_gathered {
        bars.sort_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b));
    }
    let places: BTreeMap<u32, u32> = bars.iter().map(|(source, _)| *source).zip(0..).collect();
    for track in tracks {
        track.points.retain_mut(|point| {
            places.get(&point.source).inspect(|place| point.x = f64::from(**place)).is_some()
        });
    }
    (all > most).then(|| format!("Only the {most} tallest of {all} bars are shown."))
}

/// Puts the points of all series on one list of places.
async fn fill(
    plot: &mut Plot,
    tracks: Vec<Track>,
    bottom: &Bottom,
    how: Aggregate,
    rows: &mut Rows<'_, '_>,
) -> Result<()> {
    let order =
        |(a, first): &(f64, u32), (b, second): &(f64, u32)| a.total_cmp(b).then(first.cmp(second));
    let points = tracks.iter().flat_map(|track| &track.points);
    let mut places: Vec<_> = points.map(|point| (point.x, point.source)).collect();
    places.sort_by(order);
    places.dedup();
    for (x, source) in &places {
        plot.x.push(*x);
        plot.labels.push(bottom.label(*source, rows)?);
    }
    for track in tracks {
        let exact = track.texts(rows, bottom.groups.as_ref().map(|groups| (groups, how))).await?;
        let (mut y, mut texts) = (vec![None; places.len()], vec![None; places.len()]);
        for (point, text) in track.points.iter().zip(exact) {
            let at = places.partition_point(|place| order(place, &(point.x, point.source)).is_lt());
            (y[at], texts[at]) = (Some(point.y), Some(text));
        }
        plot.series.push(Series { name: track.name, y, texts });
    }
    Ok(())
}
