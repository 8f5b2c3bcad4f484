//! Dates and times as text, in any year.
//!
//! jiff knows only the years up to 9999, but the calendar repeats every 400 years, so a far date is
//! moved by whole cycles to one that it knows.

use jiff::{
    Timestamp, civil,
    tz::{self, Offset, TimeZone},
};

use crate::{Error, Result, result::value::Ticks};

pub(super) const DAY: i64 = 86_400;
const CYCLE_YEARS: i64 = 400;
const CYCLE_DAYS: i64 = 146_097;
const CYCLE: i64 = CYCLE_DAYS * DAY;

/// The time zone in which instants are shown.
#[derive(Clone, Debug, Default)]
pub struct Zone(Option<TimeZone>);

impl Zone {
    /// Coordinated Universal Time.
    pub const UTC: Self = Self(None);

    /// The zone with this IANA name, or UTC for none.
    pub fn named(name: Option<&str>) -> Result<Self> {
        let find = |name| {
            let unknown = |_| Error::Invalid(format!("There is no time zone called \"{name}\"."));
            tz::db().get(name).map_err(unknown)
        };
        name.map(find).transpose().map(Self)
    }

    /// The name of every zone, in order.
    pub fn names() -> Vec<String> {
        let mut names: Vec<String> = tz::db().available().map(|name| name.to_string()).collect();
        names.sort();
        names
    }

    /// How many seconds its clocks are ahead of UTC at an instant.
    pub(crate) fn offset_at(&self, seconds: i64) -> i64 {
        self.0.as_ref().map_or(0, |zone| zone.to_offset(nearby(seconds)).seconds().into())
    }

    /// The instant at which its clocks show a time. Of two such instants it is the earlier.
    pub(super) fn instant_of(&self, wall: i64) -> i64 {
        let near = nearby(wall);
        let found = |zone: &TimeZone| zone.to_timestamp(Offset::UTC.to_datetime(near)).ok();
        let instant = self.0.as_ref().and_then(found).unwrap_or(near);
        wall + instant.as_second() - near.as_second()
    }
}

/// A time that jiff can hold, and at which every zone has the same offset as at `seconds`.
fn nearby(seconds: i64) -> Timestamp {
    let near = match seconds {
        ..0 => seconds.max(-2 * CYCLE),
        0..CYCLE => seconds,
        _ => CYCLE + seconds % CYCLE,
    };
    Timestamp::from_second(near).expect("800 years from 1970 are within jiff's range")
}

/// The days since 1970 of a date, if there is such a date. The year 0 is 1 BC.
pub(super) fn days_of(year: i64, month: i8, day: i8) -> Option<i64> {
    let date = civil::Date::new(year.rem_euclid(CYCLE_YEARS) as i16, month, day).ok()?;
    let days = date.duration_since(civil::date(1970, 1, 1)).as_secs() / DAY;
    Some(days + year.div_euclid(CYCLE_YEARS) * CYCLE_DAYS)
}

/// Years before 1 are written as DuckDB, the only engine that has them, reads them back.
pub(super) fn write_date(out: &mut Vec<u8>, days: i64) {
    let date = Offset::UTC.to_datetime(nearby(days.rem_euclid(CYCLE_DAYS) * DAY));
    let year = i64::from(date.year()) + days.div_euclid(CYCLE_DAYS) * CYCLE_YEARS;
    write_padded(out, if year > 0 { year } else { 1 - year } as u64, 4);
    write_pair(out, b'-', date.month() as u32);
    write_pair(out, b'-', date.day() as u32);
    if year <= 0 {
        out.extend_from_slice(b" (BC)");
    }
}

pub(super) fn write_time(out: &mut Vec<u8>, ticks: Ticks) {
    let (seconds, fraction) = ticks.split();
    write_clock(out, seconds as u32, fraction, ticks.digits);
}

/// With a zone, the time is that zone's and ends in its offset.
pub(super) fn write_moment(out: &mut Vec<u8>, ticks: Ticks, zone: Option<&Zone>) {
    let (seconds, fraction) = ticks.split();
    let offset = zone.map(|zone| zone.offset_at(seconds));
    let wall = seconds.saturating_add(offset.unwrap_or(0));
    write_date(out, wall.div_euclid(DAY));
    out.push(b' ');
    write_clock(out, wall.rem_euclid(DAY) as u32, fraction, ticks.digits);
    if let Some(offset) = offset {
        let size = offset.unsigned_abs() as u32;
        write_pair(out, if offset < 0 { b'-' } else { b'+' }, size / 3600);
        if !size.is_multiple_of(3600) {
            write_pair(out, b':', size / 60 % 60);
        }
        if !size.is_multiple_of(60) {
            write_pair(out, b':', size % 60);
        }
    }
}

fn write_clock(out: &mut Vec<u8>, seconds: u32, fraction: u64, digits: u8) {
    write_padded(out, (seconds / 3600).into(), 2);
    write_pair(out, b':', seconds / 60 % 60);
    write_pair(out, b':', seconds % 60);
    if fraction > 0 {
        out.push(b'.');
        write_padded(out, fraction, digits.into());
        while out.pop_if(|digit| *digit == b'0').is_some() {}
    }
}

#[inline]
fn write_pair(out: &mut Vec<u8>, before: u8, number: u32) {
    out.extend_from_slice(&[before, b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]);
}

#[inline]
fn write_padded(out: &mut Vec<u8>, number: u64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number).as_bytes();
    for _ in digits.len()..width {
        out.push(b'0');
    }
    out.extend_from_slice(digits);
}
