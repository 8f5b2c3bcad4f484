//! An axis of named places, for bars and categories: which are shown, and in what order.

use super::{
    cadence::{Cadence, Scale},
    names::shorten,
    period::exact_text,
    rows::Rows,
    series::SeriesBuilder,
    text_dates::{calendar_name, date},
    x_axis::XAxis,
};
use crate::{
    Result,
    data::text::Printer,
    result::{Axis, BarOrder, ChartKind, ChartSpec, Period, Tick, Zoom},
};

const MAX_CATEGORIES: usize = 50;
/// Dates and numbers keep their order, and need not each be named.
const MAX_STEPS: usize = 1500;
/// The lengths in which names are offered.
const NAME_LENGTHS: [usize; 5] = [80, 48, 32, 20, 14];

#[derive(Clone)]
struct Slot {
    /// `None` where a date or number has no rows.
    group: Option<u32>,
    text: String,
    /// Its date or number, or else NaN.
    value: f64,
}

pub(super) struct Arrangement<'a> {
    pub spec: &'a ChartSpec,
    pub x_axis: &'a XAxis,
    /// Whether bars are made of raw rows, whose order may mean nothing.
    pub combines_raw_rows: bool,
    pub zoom: Option<Zoom>,
}

impl Arrangement<'_> {
    /// Moves the points from the numbers of their groups to those of their slots.
    pub(super) fn apply(
        &self,
        builders: &mut [SeriesBuilder],
        rows: &mut Rows,
        notes: &mut Vec<String>,
    ) -> Result<Axis> {
        let tallest = self.by_height(builders);
        let mut slots = Vec::new();
        for group in tallest.iter().take(MAX_STEPS).copied() {
            let text = self.x_axis.group_label(group, rows)?;
            slots.push(Slot { group: Some(group), text, value: self.x_axis.group_value(group) });
        }
        let holds_dates = !self.x_axis.is_ordered && read_values(&mut slots, date);
        let is_ordered = self.x_axis.is_ordered || holds_dates;
        if !is_ordered && self.spec.kind == ChartKind::Bar {
            slots.truncate(MAX_CATEGORIES);
        }
        let (shown, all) = (slots.len(), tallest.len());
        if shown < all {
            let noun = if self.spec.kind == ChartKind::Bar { "bars" } else { "points" };
            notes.push(format!("Only the {shown} tallest of {all} {noun} are shown."));
        }
        self.sort(&mut slots, holds_dates, rows)?;

        let scale = if holds_dates { Scale::Time(None) } else { self.x_axis.scale };
        let values: Vec<_> =
            slots.iter().map(|slot| slot.value).filter(|it| !it.is_nan()).collect();
        let is_in_order = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
        let period = match scale {
            Scale::Time(period) => period.or_else(|| Period::shared_by(&values)),
            _ => None,
        };
        if is_ordered && is_in_order && shown == all {
            let cadence = Cadence::of(scale, &values);
            match cadence.and_then(|it| with_gaps(&slots, it, scale, period, &mut rows.printer)) {
                Some(spaced) => slots = spaced,
                None if matches!(scale, Scale::Time(_)) && values.len() > 2 => {
                    notes.push("Dates stand side by side, whatever the time between them.".into());
                }
                None => {}
            }
        }

        let [first, last] =
            self.zoom.map_or([0, usize::MAX], |zoom| zoom.x.map(|x| x.round() as usize));
        slots.truncate(last.saturating_add(1));
        let first = first.min(slots.len());
        slots.drain(..first);
        self.move_points(builders, &slots, first);
        let first = first as u32;
        if is_ordered {
            let period = period.filter(|_| !holds_dates);
            let tick = |(slot, x): (Slot, u32)| slot.tick(x, period, &mut rows.printer);
            return Ok(Axis::Steps {
                first,
                ticks: slots.into_iter().zip(first..).map(tick).collect(),
            });
        }
        let names: Vec<_> = slots.into_iter().map(|slot| slot.text).collect();
        let mut names = NAME_LENGTHS.map(|length| shorten(&names, length)).to_vec();
        names.dedup();
        Ok(Axis::Category { first, names })
    }

    /// The groups that have points, the tallest first.
    fn by_height(&self, builders: &[SeriesBuilder]) -> Vec<u32> {
        let mut heights = vec![None; self.x_axis.positions.len()];
        for point in builders.iter().flat_map(|builder| &builder.points) {
            *heights[point.x as usize].get_or_insert(0.0) += point.y.abs();
        }
        let present = (0..).zip(heights).filter_map(|(group, height)| Some((group, height?)));
        let mut groups: Vec<(u32, f64)> = present.collect();
        groups.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        groups.into_iter().map(|(group, _)| group).collect()
    }

    /// Sorts slots that are in the order of their heights.
    fn sort(&self, slots: &mut Vec<Slot>, holds_dates: bool, rows: &Rows) -> Result<()> {
        let is_bar = self.spec.kind == ChartKind::Bar;
        let is_ordered = self.x_axis.is_ordered;
        let holds_names = !is_ordered && !holds_dates && read_values(slots, calendar_name);
        // Where each category's rows come together, the query has put them in the order it wants.
        let is_in_runs =
            || self.x_axis.groups.as_ref().is_some_and(|groups| groups.of_row.is_sorted());
        let order = match self.spec.options.order {
            Some(order) => order,
            None if is_ordered || holds_dates && !(is_bar && is_in_runs()) => BarOrder::Label,
            None if !self.combines_raw_rows || is_in_runs() => BarOrder::Result,
            None if holds_names => BarOrder::Label,
            None if is_bar => BarOrder::Height,
            None => BarOrder::Result,
        };
        match order {
            BarOrder::Height => {}
            BarOrder::Result => slots.sort_by_key(|slot| slot.group),
            BarOrder::Label if is_ordered => {
                let mut ranked = Vec::new();
                for slot in slots.drain(..) {
                    ranked.push((self.x_axis.rank(slot.group.unwrap_or_default(), rows)?, slot));
                }
                ranked.sort_by_key(|(rank, _)| *rank);
                slots.extend(ranked.into_iter().map(|(_, slot)| slot));
            }
            BarOrder::Label if holds_dates || holds_names => {
                slots.sort_by(|a, b| a.value.total_cmp(&b.value));
            }
            BarOrder::Label => slots.sort_by_cached_key(|slot| slot.text.to_lowercase()),
        }
        Ok(())
    }

    fn move_points(&self, builders: &mut [SeriesBuilder], slots: &[Slot], first: usize) {
        let mut places = vec![f64::NAN; self.x_axis.positions.len()];
        for (place, slot) in (first..).zip(slots) {
            if let Some(group) = slot.group {
                places[group as usize] = place as f64;
            }
        }
        for builder in builders {
            builder.points.retain_mut(|point| {
                point.x = places[point.x as usize];
                !point.x.is_nan()
            });
        }
    }
}

impl Slot {
    /// A date is called by the `period` that all are the start of.
    fn tick(self, x: u32, period: Option<Period>, printer: &mut Printer) -> Tick {
        match period.filter(|_| !self.value.is_nan() && !self.text.is_empty()) {
            Some(period) => Tick {
                x: x.into(),
                text: period.label(self.value, printer),
                value: exact_text(self.value, period != Period::Hour, printer),
            },
            None => Tick { x: x.into(), value: self.text.clone(), text: self.text },
        }
    }
}

/// Gives each slot the value that its text stands for, if all but NULL stand for one.
fn read_values(slots: &mut [Slot], read: fn(&str) -> Option<f64>) -> bool {
    let values: Vec<_> = slots.iter().map(|slot| read(&slot.text)).collect();
    let is_read = |(slot, value): (&Slot, &Option<f64>)| value.is_some() || slot.text == "NULL";
    if !slots.iter().zip(&values).all(is_read) || values.iter().all(Option::is_none) {
        return false;
    }
    for (slot, value) in slots.iter_mut().zip(values) {
        slot.value = value.unwrap_or(f64::NAN);
    }
    true
}

/// The slots with an empty one for each missing step, unless that makes too many.
fn with_gaps(
    slots: &[Slot],
    cadence: Cadence,
    scale: Scale,
    period: Option<Period>,
    printer: &mut Printer,
) -> Option<Vec<Slot>> {
    let mut spaced = Vec::from_iter(slots.first().cloned());
    for pair in slots.windows(2) {
        let (from, to) = (pair[0].value, pair[1].value);
        // Beside NULL there are none, since NaN becomes 0.
        let steps = cadence.steps(from, to) as usize;
        if spaced.len().saturating_add(steps) > MAX_STEPS {
            return None;
        }
        for step in 1..steps {
            let near = from + (step as f64 * cadence.step).copysign(to - from);
            let (value, text) = match (scale, period) {
                (_, Some(period)) if cadence.tolerance < period.length() => {
                    let start = period.start((near + cadence.tolerance) as i64)? as f64;
                    (start, period.label(start, printer))
                }
                (Scale::Time(_), _) => (near, String::new()),
                _ => (near, near.to_string()),
            };
            spaced.push(Slot { group: None, text, value });
        }
        spaced.push(pair[1].clone());
    }
    Some(spaced)
}
