//! Reads dates, and times that carry their own zone.

use jiff::tz::{self, AmbiguousOffset, Offset};

use super::clock_length;
use crate::time::{DAY, PICOS, days_of, nearby};

/// A time of day and its offset.
pub(crate) struct ZonedTime {
    /// From midnight in UTC, so it may lie in the day before or after.
    pub utc_picos: i128,
    /// The seconds by which its clock is ahead of UTC.
    pub offset: i64,
}

impl ZonedTime {
    /// What a clock in UTC shows at this time, in picoseconds.
    pub(crate) fn within_day(&self) -> i128 {
        self.utc_picos.rem_euclid(i128::from(DAY) * PICOS)
    }
}

/// The instant that a zoned timestamp names.
pub(crate) struct ZonedTimestamp {
    /// Since 1970.
    pub picos: i128,
    /// Whether the zone's clocks showed this time twice. If so, this is the first.
    pub is_ambiguous: bool,
}

/// Reads `12:00:00.5+05:30`.
pub(crate) fn zoned_time(text: &str) -> Option<ZonedTime> {
    let (clock, offset) = text.split_at(text.find(['+', '-'])?);
    let offset = offset_seconds(offset)?;
    Some(ZonedTime { utc_picos: clock_length(clock.trim())? - i128::from(offset) * PICOS, offset })
}

/// Reads `2025-01-01 12:00:00.5 Europe/Berlin`, or the same with an offset such as `+01:00`.
pub(crate) fn zoned_timestamp(text: &str) -> Option<ZonedTimestamp> {
    let (days, rest) = leading_date(text)?;
    let (clock, zone) = rest.split_once(' ')?;
    let wall = i128::from(days * DAY) * PICOS + clock_length(clock)?;
    let (offset, is_ambiguous) = match offset_seconds(zone) {
        Some(offset) => (offset, false),
        None => named_offset(zone, wall.div_euclid(PICOS).try_into().ok()?)?,
    };
    Some(ZonedTimestamp { picos: wall - i128::from(offset) * PICOS, is_ambiguous })
}

/// The days since 1970 of the date that starts `text`, and the rest of the text. A year before 1
/// has a minus, as in ISO 8601, or is followed by `(bc)`.
pub(crate) fn leading_date(text: &str) -> Option<(i64, &str)> {
    let digits = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    let (date, rest) = text.split_once([' ', 't']).unwrap_or((text, ""));
    let (year, month_and_day) = date.strip_prefix(['-', '+']).unwrap_or(date).split_once('-')?;
    let (month, day) = month_and_day.split_once('-')?;
    // Nobody who writes `31-12-25` means the year 31.
    let year = i64::from(digits(year).filter(|_| year.len() >= 4)?);
    let year = if date.starts_with('-') { -year } else { year };
    let (year, rest) = rest.strip_prefix("(bc)").map_or((year, rest), |rest| (1 - year, rest));
    let days = days_of(year, digits(month)?.try_into().ok()?, digits(day)?.try_into().ok()?)?;
    Some((days, rest.trim()))
}

fn offset_seconds(text: &str) -> Option<i64> {
    let seconds = i64::try_from(clock_length(text.strip_prefix(['+', '-'])?)? / PICOS).ok()?;
    (seconds < DAY).then_some(if text.starts_with('-') { -seconds } else { seconds })
}

/// A zone's offset when its clocks showed `wall`, and whether they did so twice or never.
fn named_offset(zone: &str, wall: i64) -> Option<(i64, bool)> {
    let wall = Offset::UTC.to_datetime(nearby(wall));
    Some(match tz::db().get(zone).ok()?.to_ambiguous_timestamp(wall).offset() {
        AmbiguousOffset::Unambiguous { offset } => (offset.seconds().into(), false),
        AmbiguousOffset::Fold { before, .. } | AmbiguousOffset::Gap { before, .. } => {
            (before.seconds().into(), true)
        }
    })
}
