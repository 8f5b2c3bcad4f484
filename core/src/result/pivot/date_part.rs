//! Dates and timestamps as the periods that hold them.

use std::sync::Arc;

use arrow_array::{ArrayRef, Date32Array, Int64Array, TimestampSecondArray};
use arrow_buffer::NullBufferBuilder;

use crate::{
    data::{
        Column, Kind, Zone,
        value::{Reader, Value, leading_date},
    },
    result::DatePart,
    time::{DAY, HOUR, date_of, days_of},
};

/// How many days' answers are remembered: over ten years'.
const CACHED_DAYS: usize = 4096;

/// Takes one part of each value of a column.
pub(super) struct PartReader {
    part: DatePart,
    /// Absent unless the values are instants.
    zone: Option<Zone>,
    /// Days since 1970 with their parts, each at its remainder.
    cache: Vec<(i64, i64)>,
}

impl PartReader {
    pub(super) fn new(part: DatePart, column: &Column, zone: &Zone) -> Self {
        let zone = matches!(column.kind, Kind::Instant { .. }).then(|| zone.clone());
        Self { part, zone, cache: vec![(i64::MIN, 0); CACHED_DAYS] }
    }

    /// The column that the parts of `source` make.
    pub(super) fn column(&self, source: &Column) -> Column {
        let name = format!("{} ({})", source.name, self.part.name());
        match self.part {
            DatePart::Hour => Column::new(name, "TIMESTAMP", Kind::DateTime { digits: 0 }),
            _ if self.is_date() => Column::new(name, "DATE", Kind::Date),
            _ => Column::new(name, "BIGINT", Kind::Integer),
        }
    }

    fn is_date(&self) -> bool {
        matches!(self.part, DatePart::Quarter | DatePart::Month | DatePart::Week | DatePart::Day)
    }

    /// An infinite date is a period of its own, and has no year or other number.
    pub(super) fn read(&mut self, source: &Column, reader: &Reader, rows: usize) -> ArrayRef {
        let ticks = reader.small_ordinals().filter(|_| source.kind != Kind::Date);
        let second = 10_i64.pow(reader.scale().into());
        let has_infinities = self.is_date() || self.part == DatePart::Hour;
        let mut parts = Vec::with_capacity(rows);
        let mut nulls = NullBufferBuilder::new(rows);
        for row in 0..rows {
            let seconds = match &ticks {
                _ if reader.is_null(row) => None,
                Some(ticks) if is_infinite(ticks[row]) => Some(ticks[row]),
                Some(ticks) => Some(ticks[row].div_euclid(second)),
                None => seconds_of(&reader.get(row)),
            };
            let part = match seconds {
                Some(seconds) if !is_infinite(seconds) => Some(self.part_of(seconds)),
                _ => seconds.filter(|_| has_infinities),
            };
            nulls.append(part.is_some());
            parts.push(part.unwrap_or_default());
        }
        let nulls = nulls.finish();
        if self.is_date() {
            let limit = i64::from(i32::MAX);
            let days = parts.into_iter().map(|day| day.clamp(-limit, limit) as i32);
            Arc::new(Date32Array::new(days.collect(), nulls))
        } else if self.part == DatePart::Hour {
            Arc::new(TimestampSecondArray::new(parts.into(), nulls))
        } else {
            Arc::new(Int64Array::new(parts.into(), nulls))
        }
    }

    #[inline]
    fn part_of(&mut self, seconds: i64) -> i64 {
        let wall = seconds.saturating_add(self.zone.as_ref().map_or(0, |it| it.offset_at(seconds)));
        match self.part {
            DatePart::Hour => wall.saturating_sub(wall.rem_euclid(HOUR)),
            DatePart::HourOfDay => wall.rem_euclid(DAY) / HOUR,
            part => {
                let days = wall.div_euclid(DAY);
                let cached = &mut self.cache[days as usize % CACHED_DAYS];
                if cached.0 != days {
                    *cached = (days, part_of_day(part, days));
                }
                cached.1
            }
        }
    }
}

#[inline]
fn is_infinite(count: i64) -> bool {
    count.unsigned_abs() == i64::MAX as u64
}

/// Seconds since 1970. A timestamp with its own zone goes by that zone's clock, as it is shown.
fn seconds_of(value: &Value) -> Option<i64> {
    match *value {
        Value::Date(days) if !value.is_finite() => Some(i64::MAX * i64::from(days.signum())),
        Value::Date(days) => Some(i64::from(days) * DAY),
        Value::DateTime(ticks) | Value::Instant(ticks) => Some(ticks.split().0),
        Value::Typed(text, _) => {
            let (days, clock) = leading_date(text)?;
            Some(days * DAY + clock.split_once(':')?.0.parse::<u8>().map(i64::from).ok()? * HOUR)
        }
        _ => None,
    }
}

fn part_of_day(part: DatePart, days: i64) -> i64 {
    let (year, month, _) = date_of(days);
    let first_of = |month| days_of(year, month, 1).unwrap_or(days);
    // 1970 began on a Thursday.
    let since_monday = (days + 3).rem_euclid(7);
    match part {
        DatePart::Year => year,
        DatePart::Quarter => first_of(month - (month - 1) % 3),
        DatePart::Month => first_of(month),
        DatePart::Week => days - since_monday,
        DatePart::MonthOfYear => month.into(),
        DatePart::DayOfWeek => since_monday + 1,
        DatePart::Day | DatePart::Hour | DatePart::HourOfDay => days,
    }
}
