//! Reads back what a user types into a filter, exactly.

use std::ops::RangeInclusive;

use arrow_buffer::i256;

use super::Zone;
use crate::{
    data::{
        Column, Kind, Subtype,
        parse::DecimalText,
        value::{Reader, Ticks, clock_length, float_ordinal, interval_length, leading_date},
    },
    time::{DAY, PICOS},
};

/// The ordinals that a text stands for. A date on a timestamp column spans the whole day. A text
/// between two values of the column gives an empty range, from the value above to the one below.
pub(crate) type Span = RangeInclusive<i256>;

/// Reads values for a column that has ordinals.
pub(crate) struct ValueParser<'a> {
    kind: &'a Kind,
    subtype: Option<&'a Subtype>,
    scale: u8,
    single: bool,
    zone: &'a Zone,
    /// What to write instead of a text that cannot be read.
    pub hint: &'static str,
}

impl<'a> ValueParser<'a> {
    /// `None` if the column's values have no ordinals.
    pub(crate) fn of(column: &'a Column, reader: &Reader, zone: &'a Zone) -> Option<Self> {
        let kind = &column.kind;
        let subtype = column.subtype.as_ref();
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
        let exactly = |ordinal: i128| Some(i256::from_i128(ordinal)..=i256::from_i128(ordinal));
        let sign_of_infinity: Option<i128> = match text.as_str() {
            "infinity" => Some(1),
            "-infinity" => Some(-1),
            _ => None,
        };
        match (self.kind, sign_of_infinity) {
            (Kind::Boolean, _) => exactly(text.parse::<bool>().ok()?.into()),
            (Kind::Float, _) if self.single => {
                exactly(float_ordinal(text.parse::<f32>().ok()?.into()).into())
            }
            (Kind::Float, _) => exactly(float_ordinal(text.parse().ok()?).into()),
            (Kind::Integer | Kind::Decimal { .. }, _) => number(&text, self.scale),
            (Kind::Interval, _) => exactly(interval_length(&text)?),
            (Kind::Time, _) => clock(&text).map(|picos| self.ticks(picos, picos)),
            (Kind::Date, Some(sign)) => exactly(sign * i128::from(i32::MAX)),
            (Kind::Date, None) => {
                exactly(leading_date(&text).filter(|(_, rest)| rest.is_empty())?.0.into())
            }
            // Picoseconds have no infinities, and go far beyond those of other units.
            (_, Some(sign)) if self.scale == Ticks::MAX_DIGITS => exactly(sign * i128::MAX),
            (_, Some(sign)) => exactly(sign * i128::from(i64::MAX)),
            (_, None) => self.timestamp(&text),
        }
    }

    fn timestamp(&self, text: &str) -> Option<Span> {
        let zoned = !matches!(self.kind, Kind::DateTime { .. });
        let instant_picos =
            |wall| i128::from(if zoned { self.zone.instant_of(wall) } else { wall }) * PICOS;
        let (days, time) = leading_date(text)?;
        let midnight = days * DAY;
        if time.is_empty() {
            return Some(self.ticks(instant_picos(midnight), instant_picos(midnight + DAY) - 1));
        }
        let (time, offset) = time.split_at(time.find(['+', '-', 'z', 'u']).unwrap_or(time.len()));
        let time = clock(time.trim())?;
        let wall = i128::from(midnight) * PICOS + time;
        let picos = match offset.split_at_checked(1) {
            None => instant_picos(midnight + (time / PICOS) as i64) + time % PICOS,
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

fn number(text: &str, scale: u8) -> Option<Span> {
    let number = DecimalText::parse(text.as_bytes())?;
    let (limit, away_from_zero) =
        if number.is_negative { (i256::MIN, i256::MINUS_ONE) } else { (i256::MAX, i256::ONE) };
    let (inner, is_exact) = number.scaled::<i256>(scale).unwrap_or((limit, true));
    let outer = if is_exact { inner } else { inner.checked_add(away_from_zero).unwrap_or(inner) };
    Some(inner.max(outer)..=inner.min(outer))
}

/// The picoseconds in a time of day.
fn clock(text: &str) -> Option<i128> {
    clock_length(text).filter(|picos| *picos <= i128::from(DAY) * PICOS)
}
