//! Units of time, and the calendar in any year.
//!
//! jiff knows only the years up to 9999, but the calendar repeats every 400 years, so a far date is
//! moved by whole cycles to one that it knows.

use jiff::{Timestamp, tz::Offset};

/// A point in time, in milliseconds since 1970-01-01 00:00 UTC.
pub type Millis = i64;

/// In seconds, as are the other lengths.
pub(crate) const MINUTE: i64 = 60;
pub(crate) const HOUR: i64 = 60 * MINUTE;
/// The seconds in a day.
pub const DAY: i64 = 24 * HOUR;
/// The picoseconds in a second.
pub(crate) const PICOS: i128 = 1_000_000_000_000;

const CYCLE_YEARS: i64 = 400;
const CYCLE_DAYS: i64 = 146_097;
const CYCLE: i64 = CYCLE_DAYS * DAY;

/// The days since 1970 of a date, if there is such a date. The year 0 is 1 BC.
#[inline]
pub fn days_of(year: i64, month: i8, day: i8) -> Option<i64> {
    const DAYS_BEFORE_MONTH: [u32; 13] =
        [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    const DAYS_BEFORE_1970: i64 = 719_528;
    // Every date in a reply comes through here, and jiff takes several times as long.
    let (cycles, year) = (year.div_euclid(CYCLE_YEARS), year.rem_euclid(CYCLE_YEARS) as u32);
    let is_leap = year.is_multiple_of(4) & (!year.is_multiple_of(100) | (year == 0));
    let days_before = |month: usize| {
        let days = DAYS_BEFORE_MONTH.get(month.checked_sub(1)?)?;
        Some(days + u32::from(is_leap & (month > 2)))
    };
    let month = usize::try_from(month).ok()?;
    let day = days_before(month)? + u32::try_from(day).ok()?.checked_sub(1)?;
    let leap_days = year.div_ceil(4) - year.div_ceil(100) + year.div_ceil(400);
    let days = i64::from(year * 365 + leap_days + day) + cycles * CYCLE_DAYS - DAYS_BEFORE_1970;
    (day < days_before(month + 1)?).then_some(days)
}

/// The year, month and day that lie `days` after the start of 1970.
#[inline]
pub(crate) fn date_of(days: i64) -> (i64, i8, i8) {
    let date = Offset::UTC.to_datetime(nearby(days.rem_euclid(CYCLE_DAYS) * DAY));
    (i64::from(date.year()) + days.div_euclid(CYCLE_DAYS) * CYCLE_YEARS, date.month(), date.day())
}

/// A time that jiff can hold, and at which every zone has the same offset as at `seconds`.
#[inline]
pub(crate) fn nearby(seconds: i64) -> Timestamp {
    let near = match seconds {
        ..0 => seconds.max(-2 * CYCLE),
        0..CYCLE => seconds,
        _ => CYCLE + seconds % CYCLE,
    };
    Timestamp::from_second(near).expect("800 years from 1970 are within jiff's range")
}
