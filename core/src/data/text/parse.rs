//! Reads back what a user types into a filter, exactly.

use std::ops::RangeInclusive;

use arrow_buffer::i256;

use super::Zone;
use crate::{
    data::{
        Column, Kind, Subtype,
        value::{Reader, Ticks, clock_length, float_ordinal, interval_length, leading_date},
    },
    time::{DAY, PICOS},
};

/// The ordinals that a text stands for. A day on a timestamp column is many. A text that lies
/// between two values of the column is none: it starts at the one above and ends at the one below.
pub(crate) type Span = RangeInclusive<i256>;

/// How the values of a column that has ordinals are written.
pub(crate) struct Notation<'a> {
    kind: &'a Kind,
    subtype: Option<&'a Subtype>,
    scale: u8,
    single: bool,
    zone: &'a Zone,
    /// What to write instead of a text that cannot be read.
    pub hint: &'static str,
}

impl<'a> Notation<'a> {
    /// `None` if the column's values have no ordinals.
    pub(crate) fn of(column: &'a Column, reader: &Reader, zone: &'a Zone) -> Option<Self> {
        let (kind, subtype) = (&column.kind, column.subtype.as_ref());
        let hint = match kind {
            Kind::Boolean => "true or false",
            _ if kind.is_number() => "a number such as -1234.5",
            Kind::Date => "a date such as 2025-12-31",
            Kind::Time => "a time such as 23:59:30",
            Kind::DateTime { .. } | Kind::Instant { .. } => "a time such as 2025-12-31 23:59:30",
            Kind::Interval => "an interval such as 2 days 03:00:00",
            _ => match subtype? {
                Subtype::Enum(_) => "one of its labels",
                Subtype::IpAddress => "an address such as 10.0.0.1",
                Subtype::Time => "a time such as 23:59:30",
                Subtype::ZonedTime { .. } => "a time such as 23:59:30+01",
                Subtype::ZonedTimestamp => "a time such as 2025-12-31 23:59:30",
                _ => return None,
            },
        };
        let scale = if subtype.is_some() { Ticks::MAX_DIGITS } else { reader.scale() };
        Some(Self { kind, subtype, scale, single: reader.is_single(), zone, hint })
    }

    pub(crate) fn parse(&self, text: &str) -> Option<Span> {
        match (self.subtype.and_then(|subtype| subtype.ordinal(text)), self.subtype) {
            (Some(ordinal), _) => return Some(ordinal..=ordinal),
            (None, None | Some(Subtype::ZonedTimestamp)) => {}
            (None, Some(_)) => return None,
        }
        let text = text.trim().to_ascii_lowercase();
        let only = |ordinal: i128| Some(i256::from_i128(ordinal)..=i256::from_i128(ordinal));
        let infinity = ["-infinity", "infinity"].iter().position(|word| *word == text);
        match (self.kind, infinity.map(|position| position as i128 * 2 - 1)) {
            (Kind::Boolean, _) => only(text.parse::<bool>().ok()?.into()),
            (Kind::Float, _) if self.single => {
                only(float_ordinal(text.parse::<f32>().ok()?.into()).into())
            }
            (Kind::Float, _) => only(float_ordinal(text.parse().ok()?).into()),
            (Kind::Integer | Kind::Decimal { .. }, _) => number(&text, self.scale),
            (Kind::Interval, _) => only(interval_length(&text)?),
            (Kind::Time, _) => clock(&text).map(|picos| self.ticks(picos, picos)),
            (Kind::Date, Some(sign)) => only(sign * i128::from(i32::MAX)),
            (Kind::Date, None) => {
                only(leading_date(&text).filter(|(_, rest)| rest.is_empty())?.0.into())
            }
            // Picoseconds have no infinities, and go far beyond those of other units.
            (_, Some(sign)) if self.scale == Ticks::MAX_DIGITS => only(sign * i128::MAX),
            (_, Some(sign)) => only(sign * i128::from(i64::MAX)),
            (_, None) => self.moment(&text),
        }
    }

    fn moment(&self, text: &str) -> Option<Span> {
        let zoned = !matches!(self.kind, Kind::DateTime { .. });
        let place =
            |wall| i128::from(if zoned { self.zone.instant_of(wall) } else { wall }) * PICOS;
        let (days, time) = leading_date(text)?;
        let midnight = days * DAY;
        if time.is_empty() {
            return Some(self.ticks(place(midnight), place(midnight + DAY) - 1));
        }
        let (time, offset) = time.split_at(time.find(['+', '-', 'z', 'u']).unwrap_or(time.len()));
        let time = clock(time.trim())?;
        let wall = i128::from(midnight) * PICOS + time;
        let picos = match offset.split_at_checked(1) {
            None => place(midnight + (time / PICOS) as i64) + time % PICOS,
            _ if !zoned => return None,
            Some(("z", "") | ("u", "tc")) => wall,
            Some(("+", offset)) => wall - clock(offset)?,
            Some(("-", offset)) => wall + clock(offset)?,
            Some(_) => return None,
        };
        Some(self.ticks(picos, picos))
    }

    fn ticks(&self, first_picos: i128, last_picos: i128) -> Span {
        let tick = 10_i128.pow((Ticks::MAX_DIGITS - self.scale).into());
        let first = (first_picos + tick - 1).div_euclid(tick);
        i256::from_i128(first)..=i256::from_i128(last_picos.div_euclid(tick))
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(text: &str, scale: u8) -> Option<Span> {
    /// No `i256` has more digits.
    const TOO_WIDE: i64 = 78;
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let magnitude = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !is_digits(&digits) {
        return None;
    }
    let shift = i64::from(exponent.parse::<i32>().ok()?) + i64::from(scale) - fraction.len() as i64;
    let (kept, dropped) = digits.split_at((digits.len() as i64 + shift.min(0)).max(0) as usize);
    let zeros = "0".repeat(shift.clamp(0, TOO_WIDE) as usize);
    let negative = mantissa.starts_with('-');
    let (sign, beyond, away) = if negative { ("-", i256::MIN, -1) } else { ("", i256::MAX, 1) };
    let inner = i256::from_string(&format!("{sign}0{kept}{zeros}")).unwrap_or(beyond);
    let step = if dropped.bytes().all(|digit| digit == b'0') { 0 } else { away };
    let outer = inner.checked_add(i256::from_i128(step)).unwrap_or(inner);
    Some(inner.max(outer)..=inner.min(outer))
}

/// The picoseconds in a time of day.
fn clock(text: &str) -> Option<i128> {
    clock_length(text).filter(|picos| *picos <= i128::from(DAY) * PICOS)
}
