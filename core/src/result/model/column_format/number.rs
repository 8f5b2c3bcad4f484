//! Numbers, rounded in decimal.

use serde::{Deserialize, Serialize};

use super::Formatted;

/// A number that would take more digits than this to write out keeps its exponent.
const MAX_DIGITS: i64 = 80;
const SUFFIXES: [&str; 5] = ["", "K", "M", "B", "T"];

/// How to display numbers. Halves are rounded away from zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NumberFormat {
    /// What they count.
    pub unit: Unit,
    /// The marks between their digits.
    pub separators: Separators,
    /// How many digits follow the point. `None` is all of them, or one of a compact number.
    pub decimals: Option<u8>,
    /// Writes 1,234,567 as `1.2M`.
    pub is_compact: bool,
}

/// What a number counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// Nothing in particular.
    #[default]
    None,
    /// A share of a whole: 0.25 is `25%`.
    Percent,
    /// Money, with its symbol or code.
    Currency(String),
}

/// The marks between thousands and before the decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Separators {
    /// `1234.5`
    #[default]
    None,
    /// `1,234.5`
    Comma,
    /// `1.234,5`
    Point,
    /// `1 234,5`
    Space,
}

impl Separators {
    /// The mark before the decimals.
    pub fn decimal_mark(self) -> char {
        if matches!(self, Self::Point | Self::Space) { ',' } else { '.' }
    }

    fn thousands_mark(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Comma => ",",
            Self::Point => ".",
            Self::Space => " ",
        }
    }
}

/// The digits that a format keeps of a number.
pub(crate) struct Digits {
    is_negative: bool,
    whole: String,
    pub fraction: String,
    /// How many times it was divided by 1,000.
    pub thousands: usize,
    is_rounded: bool,
}

impl NumberFormat {
    /// The most decimals that it shows.
    pub const MAX_DECIMALS: u8 = 30;

    pub(super) fn apply(&self, text: &str) -> Option<Formatted> {
        let digits = self.digits(text)?;
        let [before, after] = self.affixes(&digits);
        let mut text = String::from(if digits.is_negative { "-" } else { "" }) + &before;
        for (position, digit) in digits.whole.chars().enumerate() {
            if position > 0 && (digits.whole.len() - position).is_multiple_of(3) {
                text += self.separators.thousands_mark();
            }
            text.push(digit);
        }
        if !digits.fraction.is_empty() {
            text.push(self.separators.decimal_mark());
            text += &digits.fraction;
        }
        Some(Formatted { text: text + &after, is_rounded: digits.is_rounded })
    }

    /// What stands before and after the digits.
    pub(crate) fn affixes(&self, digits: &Digits) -> [String; 2] {
        let suffix = SUFFIXES[digits.thousands];
        match &self.unit {
            Unit::Percent => [String::new(), format!("{suffix}%")],
            Unit::Currency(symbol) if !symbol.is_empty() => {
                if self.separators.decimal_mark() == ',' {
                    [String::new(), format!("{suffix} {symbol}")]
                } else if symbol.ends_with(char::is_alphabetic) {
                    [format!("{symbol} "), suffix.into()]
                } else {
                    [symbol.clone(), suffix.into()]
                }
            }
            _ => [String::new(), suffix.into()],
        }
    }

    pub(crate) fn digits(&self, text: &str) -> Option<Digits> {
        let mut number = Decimal::parse(text)?;
        if self.unit == Unit::Percent {
            number.point += 2;
        }
        if number.point > MAX_DIGITS {
            return None;
        }
        let decimals = self.decimals.map(|decimals| i64::from(decimals.min(Self::MAX_DECIMALS)));
        if !self.is_compact {
            return number.round(0, decimals.unwrap_or(number.digits.len() as i64 - number.point));
        }
        let last = SUFFIXES.len() - 1;
        let thousands = ((number.magnitude() - 1).max(0) as usize / 3).min(last);
        // Below 1,000 two digits survive, so that 0.004 does not read as 0.
        let automatic = if thousands > 0 { 1 } else { (2 - number.magnitude()).max(1) };
        let mut digits = number.round(thousands, decimals.unwrap_or(automatic))?;
        if digits.whole.len() > 3 && thousands < last {
            digits = number.round(thousands + 1, decimals.unwrap_or(1))?;
        }
        if decimals.is_none() {
            digits.fraction.truncate(digits.fraction.trim_end_matches('0').len());
        }
        Some(digits)
    }
}

/// A number as it was written.
struct Decimal {
    is_negative: bool,
    /// In ASCII.
    digits: Vec<u8>,
    /// How many of them stand before the point. It may lie outside them.
    point: i64,
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat().into_bytes();
        let point = whole.len() as i64 + i64::from(exponent.parse::<i16>().ok()?);
        let is_number = !whole.is_empty() && digits.iter().all(u8::is_ascii_digit);
        is_number.then_some(Self { is_negative: unsigned.len() < text.len(), digits, point })
    }

    /// The least power of ten that is greater than it, or 0 for zero.
    fn magnitude(&self) -> i64 {
        let first = self.digits.iter().position(|digit| *digit != b'0');
        first.map_or(0, |first| self.point - first as i64)
    }

    /// Divides it by 1,000 `thousands` times, and rounds it to `decimals` places.
    fn round(&self, thousands: usize, decimals: i64) -> Option<Digits> {
        let decimals = Some(decimals.max(0)).filter(|decimals| *decimals <= MAX_DIGITS)?;
        let point = self.point - 3 * thousands as i64;
        let end = point + decimals;
        let digit = |at: i64| {
            usize::try_from(at).ok().and_then(|at| self.digits.get(at).copied()).unwrap_or(b'0')
        };
        // The zero in front takes the last carry.
        let mut kept: Vec<u8> = (point.min(0) - 1..end).map(digit).collect();
        if digit(end) >= b'5' {
            let last = kept.iter().rposition(|digit| *digit != b'9')?;
            kept[last] += 1;
            kept[last + 1..].fill(b'0');
        }
        let mut dropped = self.digits.iter().skip(end.max(0) as usize);
        let kept = String::from_utf8(kept).ok()?;
        let (whole, fraction) = kept.split_at(kept.len() - decimals as usize);
        let whole = whole.trim_start_matches('0');
        Some(Digits {
            is_negative: self.is_negative && kept.contains(|digit| digit != '0'),
            whole: if whole.is_empty() { "0" } else { whole }.into(),
            fraction: fraction.into(),
            thousands,
            is_rounded: dropped.any(|digit| *digit != b'0'),
        })
    }
}
