//! The X axis: where each row lies on it, and what each position is called.

use arrow_buffer::i256;

use super::{
    bins::Bins,
    groups::{Groups, NO_GROUP},
    rows::Rows,
};
use crate::{
    Result,
    data::{Column, Kind, Zone},
    result::{Axis, ChartKind, ChartSpec, Period, WorkStage},
};

pub(super) struct XAxis {
    /// The position of each row, or if there are groups, of each group.
    pub positions: Vec<f64>,
    pub groups: Option<Groups>,
    pub axis: Axis,
    pub title: String,
    /// Whether its positions have an order of their own, as categories do not.
    pub is_ordered: bool,
    column: usize,
    period: Option<Period>,
    bins: Option<Bins>,
}

impl XAxis {
    pub(super) async fn of(
        rows: &mut Rows<'_, '_>,
        spec: &ChartSpec,
        Column { name, kind, .. }: &Column,
        zone_name: Option<&str>,
    ) -> Result<Self> {
        let is_ordered = kind.is_number() || kind.is_date_or_timestamp();
        let mut positions = if is_ordered { rows.positions(spec.x).await? } else { Vec::new() };
        let zone_name = zone_name.filter(|_| matches!(kind, Kind::Instant { .. }));
        // Periods and bins follow the clocks of the zone, so their positions are those clocks'
        // times.
        let by_clock = kind.is_date_or_timestamp()
            && (spec.period.is_some() || spec.kind == ChartKind::Histogram);
        if by_clock {
            let zone = Zone::named(zone_name)?;
            for chunk in positions.chunks_mut(1 << 14) {
                for coordinate in chunk.iter_mut() {
                    *coordinate = clock_time(*coordinate, &zone, spec.period)
                }
                rows.work.step(4 * chunk.len(), WorkStage::Reading, 0, 1).await;
            }
        }
        let bins = (spec.kind == ChartKind::Histogram).then(|| Bins::of(&positions, kind));
        if let Some(bins) = &bins {
            for coordinate in &mut positions {
                *coordinate = bins.middle(*coordinate);
            }
        }

        let groups = match spec.kind {
            _ if spec.period.is_some() || bins.is_some() => Some(Groups::by_position(&positions)?),
            // Values tell apart what their positions cannot, such as two long IDs.
            ChartKind::Bar => Some(rows.categories(spec.x).await?),
            _ if spec.aggregate.is_some() => {
                Some(rows.categories(spec.x).await?.only_plottable(&positions))
            }
            _ => None,
        };
        if let Some(groups) = &groups {
            let coordinate = |row: &u32| positions.get(*row as usize).copied().unwrap_or_default();
            positions = groups.first_rows.iter().map(coordinate).collect();
        }
        let axis = match spec.kind {
            ChartKind::Bar => Axis::Category,
            _ if kind.is_number() => Axis::Number,
            _ => Axis::Time { zone: zone_name.filter(|_| !by_clock).unwrap_or("UTC").into() },
        };
        let by = spec.period.map(|period| format!(" by {}", period.name()));
        let zone = matches!(kind, Kind::Instant { .. })
            .then(|| format!(" ({})", zone_name.unwrap_or("UTC")));
        let title = [Some(name.clone()), by, zone].into_iter().flatten().collect();
        Ok(Self {
            positions,
            groups,
            axis,
            title,
            is_ordered,
            column: spec.x,
            period: spec.period,
            bins,
        })
    }

    /// Whether a row has a position.
    pub(super) fn has(&self, row: usize) -> bool {
        self.groups
            .as_ref()
            .map_or_else(|| !self.positions[row].is_nan(), |g| g.of_row[row] != NO_GROUP)
    }

    /// Orders the groups: by their values with NULL last, or categories as they first occur.
    pub(super) fn rank(&self, group: u32, rows: &Rows) -> Result<(bool, Option<i256>)> {
        let ordinal = match self.groups.as_ref().filter(|_| self.is_ordered) {
            Some(groups) => rows.ordinal(groups.first_rows[group as usize], self.column)?,
            None => Some(i64::from(group).into()),
        };
        Ok((ordinal.is_none(), ordinal))
    }

    pub(super) fn step(&self) -> f64 {
        self.bins.as_ref().map_or(1.0, Bins::width)
    }

    /// What the position of a row, or of a group, is called.
    pub(super) fn label(&self, source: u32, rows: &mut Rows) -> Result<String> {
        let coordinate = self.positions[source as usize];
        match (&self.bins, self.period, &self.groups) {
            (Some(bins), ..) => Ok(bins.label(coordinate, &mut rows.printer)),
            (_, Some(period), _) => Ok(period.label(coordinate, &mut rows.printer)),
            (.., Some(groups)) => rows.text(groups.first_rows[source as usize], self.column),
            (.., None) => rows.text(source, self.column),
        }
    }
}

/// What the zone's clocks show at an instant, or showed when its period began.
fn clock_time(instant: f64, zone: &Zone, period: Option<Period>) -> f64 {
    let second = instant.floor() as i64;
    let time = second + zone.offset_at(second);
    let start = period.map_or(Some(time), |period| period.start(time));
    start.filter(|_| !instant.is_nan()).map_or(f64::NAN, |start| start as f64)
}
