//! The X axis: where each row lies on it, and what each position is called.

use std::borrow::Cow;

use arrow_buffer::i256;
use foldhash::HashSet;

use super::{
    bins::Bins,
    cadence::{Cadence, Scale},
    groups::{Groups, NO_GROUP},
    reduce::{MAX_UNREDUCED_POINTS, extent},
    roles::{is_calendar_number, is_identifier},
    rows::Rows,
    shape::is_coarse,
    ticks::time_ticks,
};
use crate::{
    Result,
    data::{Column, Kind, Zone},
    result::{Axis, ChartContext, ChartKind, ChartSpec, Period, WorkStage},
    time::DAY,
};

pub(super) struct XAxis {
    /// The position of each row, or if there are groups, of each group.
    pub positions: Vec<f64>,
    pub groups: Option<Groups>,
    pub title: String,
    /// Whether its positions have an order of their own, as categories do not.
    pub is_ordered: bool,
    /// Whether points go by the number of their group, until they are arranged in slots.
    pub has_slots: bool,
    pub scale: Scale,
    /// How many rows lie outside the zoom.
    pub zoomed_out: usize,
    /// On whose clocks its positions are read.
    zone: Zone,
    column: usize,
    kind: Kind,
    period: Option<Period>,
    bins: Option<Bins>,
}

impl XAxis {
    pub(super) async fn of(
        rows: &mut Rows<'_, '_>,
        spec: &ChartSpec,
        column: &Column,
        context: &ChartContext<'_>,
        aggregates: bool,
    ) -> Result<Self> {
        let kind = &column.kind;
        let is_ordered = kind.is_number() || kind.is_date_or_timestamp();
        let has_slots = spec.has_slots(kind);
        let mut positions = if is_ordered { rows.positions(spec.x).await? } else { Vec::new() };
        let is_instant = matches!(kind, Kind::Instant { .. });
        let mut zone = Zone::named(context.zone.filter(|_| is_instant))?;
        // Periods and bins follow the clocks of the zone, so their positions are those clocks'
        // times.
        let is_binned = spec.kind == ChartKind::Histogram;
        if kind.is_date_or_timestamp() && (spec.period.is_some() || is_binned) {
            for chunk in positions.chunks_mut(1 << 14) {
                for coordinate in chunk.iter_mut() {
                    *coordinate = clock_time(*coordinate, &zone, spec.period)
                }
                rows.work.step(4 * chunk.len(), WorkStage::Reading, 0, 1).await;
            }
            zone = Zone::UTC;
        }
        let mut zoomed_out = 0;
        if let Some([min, max]) = context.zoom.filter(|_| !has_slots).map(|zoom| zoom.x) {
            for coordinate in positions.iter_mut().filter(|it| **it < min || **it > max) {
                *coordinate = f64::NAN;
                zoomed_out += 1;
            }
        }
        let bins = is_binned.then(|| Bins::of(&positions, kind));
        if let Some(bins) = &bins {
            for coordinate in &mut positions {
                *coordinate = bins.middle(*coordinate);
            }
        }

        let may_share =
            || spec.kind.is_joined() && (is_coarse(spec, column) || are_few(&positions));
        let groups = if spec.period.is_some() || is_binned {
            Some(Groups::by_position(&positions)?)
        } else if has_slots {
            // Values tell apart what their positions cannot, such as two long IDs.
            Some(rows.categories(spec.x).await?)
        } else if aggregates || may_share() {
            Some(rows.categories(spec.x).await?.only_plottable(&positions))
        } else {
            None
        };
        if let Some(groups) = &groups {
            let coordinate = |row: &u32| positions.get(*row as usize).copied().unwrap_or(f64::NAN);
            positions = groups.first_rows.iter().map(coordinate).collect();
        }
        let by = spec.period.map(|period| format!(" by {}", period.name()));
        let zone_name = is_instant.then(|| format!(" ({})", context.zone.unwrap_or("UTC")));
        let scale = match kind {
            _ if kind.is_date_or_timestamp() => Scale::Time(spec.period),
            _ if is_calendar_number(column) => Scale::Calendar,
            Kind::Integer if !is_identifier(column) => Scale::Integers,
            _ => Scale::Other,
        };
        Ok(Self {
            positions,
            groups,
            title: [Some(column.name.clone()), by, zone_name].into_iter().flatten().collect(),
            is_ordered,
            has_slots,
            scale,
            zoomed_out,
            zone,
            column: spec.x,
            kind: kind.clone(),
            period: spec.period,
            bins,
        })
    }

    /// Whether a row has a position.
    #[inline]
    pub(super) fn has(&self, row: usize) -> bool {
        self.groups
            .as_ref()
            .map_or_else(|| !self.positions[row].is_nan(), |g| g.of_row[row] != NO_GROUP)
    }

    /// Where the point of a group goes.
    pub(super) fn of_group(&self, group: u32) -> f64 {
        if self.has_slots { group.into() } else { self.positions[group as usize] }
    }

    /// Where the point of each row goes, or NaN.
    pub(super) fn of_rows(&self) -> Cow<'_, [f64]> {
        let of = |group: &u32| if *group == NO_GROUP { f64::NAN } else { self.of_group(*group) };
        match &self.groups {
            Some(groups) => groups.of_row.iter().map(of).collect(),
            None => Cow::Borrowed(&self.positions),
        }
    }

    /// A group's number, or its time on the zone's clocks. NaN if it has neither.
    pub(super) fn group_value(&self, group: u32) -> f64 {
        match self.positions[group as usize] {
            time if matches!(self.scale, Scale::Time(_)) => {
                time + self.zone.offset_at(time as i64) as f64
            }
            number => number,
        }
    }

    /// Orders the groups by their values, with NULL last.
    pub(super) fn rank(&self, group: u32, rows: &Rows) -> Result<(bool, Option<i256>)> {
        let ordinal = rows.ordinal(self.first_row(group), self.column)?;
        Ok((ordinal.is_none(), ordinal))
    }

    pub(super) fn step(&self) -> f64 {
        self.bins.as_ref().map_or(1.0, Bins::width)
    }

    /// The axis for points at these distinct, rising positions, if it has no slots.
    pub(super) fn continuous(&self, positions: &[f64], rows: &mut Rows) -> Axis {
        if self.kind.is_number() {
            return Axis::Number { is_whole: self.kind == Kind::Integer };
        }
        let (min, max) = extent(positions.iter().copied());
        let margin = self.bins.as_ref().map_or(0.0, |bins| bins.width() / 2.0);
        let step = Cadence::of(self.scale, positions).filter(|_| self.bins.is_none());
        let least = if self.kind == Kind::Date { DAY as f64 } else { 0.0 };
        let finest = step.map_or(least, |cadence| cadence.step.max(least));
        let (from, to) = (min - margin, max + margin);
        if from >= to {
            return Axis::Time { ticks: Vec::new() };
        }
        Axis::Time { ticks: time_ticks((from, to), finest, &self.zone, &mut rows.printer) }
    }

    fn first_row(&self, group: u32) -> u32 {
        self.groups.as_ref().map_or(group, |groups| groups.first_rows[group as usize])
    }

    pub(super) fn group_label(&self, group: u32, rows: &mut Rows) -> Result<String> {
        let coordinate = self.positions[group as usize];
        match (&self.bins, self.period) {
            (Some(bins), _) => Ok(bins.label(coordinate, &mut rows.printer)),
            (_, Some(period)) => Ok(period.label(coordinate, &mut rows.printer)),
            _ => rows.text(self.first_row(group), self.column),
        }
    }

    pub(super) fn row_label(&self, row: u32, rows: &mut Rows) -> Result<String> {
        let group = self.groups.as_ref().map_or(row, |groups| groups.of_row[row as usize]);
        self.group_label(group, rows)
    }
}

/// Whether there are so few different positions that each can be seen.
fn are_few(positions: &[f64]) -> bool {
    let mut seen = HashSet::default();
    positions.iter().all(|position| {
        seen.insert(position.to_bits());
        seen.len() <= MAX_UNREDUCED_POINTS
    })
}

/// What the zone's clocks show at an instant, or showed when its period began.
fn clock_time(instant: f64, zone: &Zone, period: Option<Period>) -> f64 {
    let second = instant.floor() as i64;
    let time = second + zone.offset_at(second);
    let start = period.map_or(Some(time), |period| period.start(time));
    start.filter(|_| !instant.is_nan()).map_or(f64::NAN, |start| start as f64)
}
