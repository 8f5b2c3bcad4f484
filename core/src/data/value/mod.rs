//! Values by their column's kind, whichever Arrow type holds them.

mod interval;
mod json;
pub(crate) mod key;
mod reader;
mod subtype;
mod zoned;

use std::ops::Range;

use arrow_buffer::i256;

pub(crate) use self::{
    interval::{clock_length, interval_length, interval_parts},
    json::json_members,
    reader::Reader,
    zoned::{leading_date, zoned_time, zoned_timestamp},
};
use super::Subtype;

/// One value, borrowed from a [`Reader`].
#[derive(Clone)]
pub(crate) enum Value<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    /// A decimal, or an integer too wide for `Integer`.
    Exact(Exact),
    Float(f64),
    /// Kept apart because its shortest text is not that of the same number as an `f64`.
    Single(f32),
    /// Days since 1970.
    Date(i32),
    Time(Ticks),
    DateTime(Ticks),
    Instant(Ticks),
    Text(&'a str),
    /// Text that stands for a value with an order of its own.
    Typed(&'a str, &'a Subtype),
    Interval(&'a str),
    Json(&'a str),
    Bytes(&'a [u8]),
    /// The start and the end, and the row in them.
    Range(&'a [Reader; 2], usize),
    /// The items, and which of them.
    List(&'a Reader, Range<usize>),
    /// The fields under unique names, and the row in them.
    Struct(&'a [(String, Reader)], usize),
    /// The keys and the values, and which of them.
    Map(&'a [Reader; 2], Range<usize>),
    /// The member's position, its values, and the row in them.
    Union(usize, &'a Reader, usize),
    /// The text of the value in this row, whatever its type.
    TextOf(&'a Reader, usize),
}

/// The number `units` ÷ 10^`scale`.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    pub units: i256,
    pub scale: u8,
    pub padded: bool,
}

/// `count` ÷ 10^`digits` seconds since midnight, or since 1970.
#[derive(Clone, Copy)]
pub(crate) struct Ticks {
    pub count: i128,
    pub digits: u8,
}

impl Ticks {
    /// The most digits of a second that any engine has.
    pub(crate) const MAX_DIGITS: u8 = 12;

    pub(crate) fn is_infinite(self) -> bool {
        self.digits < Self::MAX_DIGITS && self.count.unsigned_abs() == i64::MAX as u128
    }

    /// The whole seconds, rounded down, and the ticks that remain.
    #[inline]
    pub(crate) fn split(self) -> (i64, u64) {
        let second = 10_i64.pow(self.digits.into());
        match i64::try_from(self.count) {
            // Dividing 128 bits is slow, most of all in wasm.
            Ok(count) => (count.div_euclid(second), count.rem_euclid(second) as u64),
            Err(_) => {
                let whole = self.count.div_euclid(second.into());
                let whole = whole.clamp((i64::MIN / 2).into(), (i64::MAX / 2).into());
                (whole as i64, self.count.rem_euclid(second.into()) as u64)
            }
        }
    }
}

impl Value<'_> {
    /// A number that orders the values of one column, unless they are NULL, text, bytes or nested.
    #[inline(always)]
    pub(crate) fn ordinal(&self) -> Option<i256> {
        Some(i256::from_i128(match *self {
            Self::Boolean(value) => value.into(),
            Self::Integer(value) => value.into(),
            Self::Exact(exact) => return Some(exact.units),
            Self::Float(value) => float_ordinal(value).into(),
            Self::Single(value) => float_ordinal(value.into()).into(),
            Self::Date(days) => days.into(),
            Self::Time(ticks) | Self::DateTime(ticks) | Self::Instant(ticks) => ticks.count,
            Self::Interval(text) => interval_length(text).unwrap_or(i128::MAX),
            Self::Typed(text, subtype) => return subtype.ordinal(text),
            _ => return None,
        }))
    }

    /// Whether it is an integer or a decimal, of any size.
    pub(crate) fn is_exact(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Exact(_) | Self::Typed(_, Subtype::BigInteger))
    }

    /// Its value, if it is a float of either width.
    pub(crate) fn float(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value),
            Self::Single(value) => Some(value.into()),
            _ => None,
        }
    }

    /// Its value, if it is an integer or a decimal.
    #[inline]
    pub(crate) fn exact(&self) -> Option<Exact> {
        match *self {
            Self::Integer(value) => Some(Exact { units: value.into(), scale: 0, padded: false }),
            Self::Exact(exact) => Some(exact),
            _ => None,
        }
    }

    /// Its value as a float, perhaps rounded, if it is a number.
    #[inline]
    pub(crate) fn approximate(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Exact(Exact { units, scale, .. }) => match units.to_i128() {
                // No higher power of ten is a float, and dividing by a rounded one misses 0.3.
                Some(units) if scale <= 22 => Some(units as f64 / 10_f64.powi(scale.into())),
                _ => format!("{units}e-{scale}").parse().ok(),
            },
            _ => self.float(),
        }
    }

    /// False for NaN, and for the infinities of floats, dates and timestamps.
    pub(crate) fn is_finite(&self) -> bool {
        match *self {
            Self::Date(days) => days.unsigned_abs() != i32::MAX as u32,
            Self::DateTime(ticks) | Self::Instant(ticks) => !ticks.is_infinite(),
            _ => self.float().is_none_or(f64::is_finite),
        }
    }
}

/// Orders floats with both zeros equal, and every NaN equal and above infinity.
#[inline]
pub(crate) fn float_ordinal(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    match value {
        _ if value.is_nan() => i64::MAX,
        _ if value < 0.0 => -magnitude,
        _ => magnitude,
    }
}

/// The float with this [`float_ordinal`].
pub(crate) fn float_of_ordinal(ordinal: i64) -> f64 {
    let magnitude = f64::from_bits(ordinal.unsigned_abs());
    if ordinal < 0 { -magnitude } else { magnitude }
}
