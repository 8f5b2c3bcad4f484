//! Groups dates and timestamps into hours, days, weeks, months and years.

use super::cadence::MONTH;
use crate::{
    data::{
        text::Printer,
        value::{Ticks, Value},
    },
    result::Period,
    time::{DAY, HOUR, date_of, days_of},
};

impl Period {
    /// The start of the period that holds a wall-clock time. Both are in seconds since 1970.
    pub(super) fn start(self, time: i64) -> Option<i64> {
        let days = time.div_euclid(DAY);
        let first_day = match self {
            Self::Hour => return Some(time - time.rem_euclid(HOUR)),
            Self::Day => days,
            // 1970 began on a Thursday.
            Self::Week => days - (days + 3).rem_euclid(7),
            Self::Month => days - i64::from(date_of(days).2 - 1),
            Self::Year => days_of(date_of(days).0, 1, 1)?,
        };
        Some(first_day * DAY)
    }

    /// What the period that begins at `start` is called, such as `2024-03`.
    pub(super) fn label(self, start: f64, printer: &mut Printer) -> String {
        let text = timestamp_text(start, printer);
        let suffix = match self {
            _ if text.contains("BC") => "",
            Self::Hour => ":00",
            Self::Day | Self::Week => " 00:00:00",
            Self::Month => "-01 00:00:00",
            Self::Year => "-01-01 00:00:00",
        };
        text.strip_suffix(suffix).unwrap_or(&text).into()
    }

    /// Its mean length in seconds.
    pub(super) fn length(self) -> f64 {
        match self {
            Self::Hour => HOUR as f64,
            Self::Day => DAY as f64,
            Self::Week => 7.0 * DAY as f64,
            Self::Month => MONTH,
            Self::Year => 12.0 * MONTH,
        }
    }

    /// The longest of year, month, day and hour at whose start all these wall-clock times lie.
    pub(super) fn shared_by(times: &[f64]) -> Option<Self> {
        [Self::Year, Self::Month, Self::Day, Self::Hour].into_iter().find(|period| {
            times.iter().all(|time| period.start(*time as i64).map(|it| it as f64) == Some(*time))
        })
    }

    pub(super) fn name(self) -> &'static str {
        ["hour", "day", "week", "month", "year"][self as usize]
    }
}

pub(super) fn timestamp_text(seconds: f64, printer: &mut Printer) -> String {
    printer.string(&Value::DateTime(Ticks { count: (seconds as i64).into(), digits: 0 }))
}

/// A wall-clock time as the text of a timestamp, or if `is_date`, of a date.
pub(super) fn exact_text(seconds: f64, is_date: bool, printer: &mut Printer) -> String {
    if is_date { Period::Day.label(seconds, printer) } else { timestamp_text(seconds, printer) }
}
