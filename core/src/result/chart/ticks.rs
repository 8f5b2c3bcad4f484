//! The ticks of a time axis, at round times on a zone's clocks.

use super::{cadence::MONTH, period::exact_text, text_dates::MONTHS};
use crate::{
    data::{Zone, text::Printer},
    result::Tick,
    time::{self, date_of, days_of},
};

const MAX_TICKS: i64 = 40;

// Times are in milliseconds here.
const SECOND: i64 = 1000;
const MINUTE: i64 = time::MINUTE * SECOND;
const HOUR: i64 = time::HOUR * SECOND;
const DAY: i64 = time::DAY * SECOND;
/// 1970 began on a Thursday.
const FIRST_MONDAY: i64 = 4 * DAY;

#[derive(Clone, Copy)]
enum Spacing {
    Fixed(i64),
    Months(i64),
}

/// Sets of ticks from `min` to `max` seconds, the densest first, at least `finest` seconds apart.
pub(super) fn time_ticks(
    (min, max): (f64, f64),
    finest: f64,
    zone: &Zone,
    printer: &mut Printer,
) -> Vec<Vec<Tick>> {
    let on_clock = |time: f64| (time + zone.offset_at(time as i64) as f64) * SECOND as f64;
    let (from, to) = (on_clock(min).ceil() as i64, on_clock(max).floor() as i64);
    let is_usable = |spacing: &Spacing| {
        spacing.length() as f64 >= 0.99 * finest * SECOND as f64
            && (to - from) / spacing.length() <= MAX_TICKS
    };
    let mut sets = Vec::new();
    for spacing in Spacing::all().filter(is_usable) {
        let mut ticks: Vec<Tick> = Vec::new();
        let mut last_context = String::new();
        for time in spacing.times(from, to) {
            let (text, context) = spacing.label(time);
            let is_new = context != last_context;
            let text = if is_new { format!("{text}\n{context}") } else { text };
            last_context = context;
            let (second, rest) = (time.div_euclid(SECOND), time.rem_euclid(SECOND));
            let x = zone.instant_of(second) as f64 + rest as f64 / SECOND as f64;
            let value = exact_text(second as f64, spacing.length() >= DAY, printer);
            // The hour that clocks skip falls on the one after it.
            ticks.pop_if(|last| last.x >= x);
            ticks.push(Tick { x, text, value });
        }
        let count = ticks.len();
        if count > 0 {
            sets.push(ticks);
        }
        if count <= 1 && !sets.is_empty() {
            break;
        }
    }
    sets
}

impl Spacing {
    /// The shortest first.
    fn all() -> impl Iterator<Item = Self> {
        let fixed: [(i64, &[i64]); 5] = [
            (1, &[1, 5, 10, 50, 100, 500]),
            (SECOND, &[1, 5, 15, 30]),
            (MINUTE, &[1, 5, 15, 30]),
            (HOUR, &[1, 3, 6, 12]),
            (DAY, &[1, 2, 7, 14]),
        ];
        let fixed =
            fixed.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |n| n * unit));
        let years = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
        let months = [1, 2, 3, 6].into_iter().chain(years.map(|count| 12 * count));
        fixed.map(Self::Fixed).chain(months.map(Self::Months))
    }

    fn length(self) -> i64 {
        match self {
            Self::Fixed(length) => length,
            Self::Months(count) => count * MONTH as i64 * SECOND,
        }
    }

    fn times(self, from: i64, to: i64) -> Vec<i64> {
        let times: Vec<_> = match self {
            Self::Fixed(length) => {
                let [first, last] = [from, to].map(|time| (time - FIRST_MONDAY).div_euclid(length));
                (first..=last).map(|step| step * length + FIRST_MONDAY).collect()
            }
            Self::Months(count) => {
                let [first, last] = [from, to].map(|time| {
                    let (year, month, _) = date_of(time.div_euclid(DAY));
                    (year * 12 + i64::from(month) - 1).div_euclid(count)
                });
                let start =
                    |month: i64| days_of(month.div_euclid(12), month.rem_euclid(12) as i8 + 1, 1);
                (first..=last).filter_map(|step| Some(start(step * count)? * DAY)).collect()
            }
        };
        times.into_iter().filter(|time| *time >= from).collect()
    }

    /// A tick's text, and the line below it, which is written only where it changes.
    fn label(self, time: i64) -> (String, String) {
        let (year, month, day) = date_of(time.div_euclid(DAY));
        let year = if year > 0 { year.to_string() } else { format!("{} BC", 1 - year) };
        let month = &MONTHS[month as usize - 1][..3];
        let clock = time.rem_euclid(DAY);
        let minutes = format!("{:02}:{:02}", clock / HOUR, clock % HOUR / MINUTE);
        let seconds = format!("{minutes}:{:02}", clock % MINUTE / SECOND);
        let date = format!("{month} {day}, {year}");
        match self {
            Self::Months(12..) => (year, String::new()),
            Self::Months(_) => (month.into(), year),
            Self::Fixed(DAY..) => (format!("{month} {day}"), year),
            Self::Fixed(MINUTE..) => (minutes, date),
            Self::Fixed(SECOND..) => (seconds, date),
            Self::Fixed(_) => (format!("{seconds}.{:03}", clock % SECOND), date),
        }
    }
}
