//! Dates and times as text, in any year and any time zone.

use jiff::tz::{self, Offset, TimeZone};

use crate::{
    Error, Result,
    data::value::Ticks,
    time::{DAY, HOUR, date_of, nearby},
};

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
    pub(crate) fn instant_of(&self, wall: i64) -> i64 {
        let near = nearby(wall);
        let found = |zone: &TimeZone| zone.to_timestamp(Offset::UTC.to_datetime(near)).ok();
        let instant = self.0.as_ref().and_then(found).unwrap_or(near);
        wall + instant.as_second() - near.as_second()
    }
}

/// Years before 1 are written as DuckDB, the only engine that has them, reads them back.
pub(super) fn write_date(out: &mut Vec<u8>, days: i64) {
    let (year, month, day) = date_of(days);
    write_padded(out, if year > 0 { year } else { 1 - year } as u64, 4);
    write_pair(out, b'-', month as u32);
    write_pair(out, b'-', day as u32);
    if year <= 0 {
        out.extend_from_slice(b" (BC)");
    }
}

/// `count` ÷ 10^`digits` seconds as `HH:MM:SS.fraction`, with as many hours as it takes.
pub fn clock_text(count: u64, digits: u8) -> String {
    let mut out = Vec::new();
    let second = 10_u64.pow(digits.into());
    write_clock(&mut out, count / second, count % second, digits);
    String::from_utf8_lossy(&out).into_owned()
}

pub(super) fn write_time(out: &mut Vec<u8>, ticks: Ticks) {
    let (seconds, fraction) = ticks.split();
    write_clock(out, seconds as u64, fraction, ticks.digits);
}

/// With a zone, the time is that zone's and ends in its offset.
pub(super) fn write_timestamp(out: &mut Vec<u8>, ticks: Ticks, zone: Option<&Zone>) {
    let (seconds, fraction) = ticks.split();
    let offset = zone.map(|zone| zone.offset_at(seconds));
    let wall = seconds.saturating_add(offset.unwrap_or(0));
    write_date(out, wall.div_euclid(DAY));
    out.push(b' ');
    write_clock(out, wall.rem_euclid(DAY) as u64, fraction, ticks.digits);
    if let Some(offset) = offset {
        let (hours, minutes, seconds) = clock_parts(offset.unsigned_abs());
        write_pair(out, if offset < 0 { b'-' } else { b'+' }, hours as u32);
        if minutes > 0 || seconds > 0 {
            write_pair(out, b':', minutes);
        }
        if seconds > 0 {
            write_pair(out, b':', seconds);
        }
    }
}

#[inline]
fn clock_parts(seconds: u64) -> (u64, u32, u32) {
    let in_hour = (seconds % HOUR as u64) as u32;
    (seconds / HOUR as u64, in_hour / 60, in_hour % 60)
}

fn write_clock(out: &mut Vec<u8>, seconds: u64, fraction: u64, digits: u8) {
    let (hours, minutes, seconds) = clock_parts(seconds);
    write_padded(out, hours, 2);
    write_pair(out, b':', minutes);
    write_pair(out, b':', seconds);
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
