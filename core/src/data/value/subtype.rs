//! The order of values that are stored as text but do not sort as text.

use std::net::IpAddr;

use arrow_buffer::i256;

use super::{
    clock_length,
    key::{push_bytes, push_integer},
    zoned::{zoned_time, zoned_timestamp},
};
use crate::data::{Subtype, parse::DecimalText};

/// More than the count of offsets, in seconds, that a time can have.
const OFFSETS: i128 = 1 << 18;

impl Subtype {
    /// A number that orders the value with this text, if there is one.
    pub(crate) fn ordinal(&self, text: &str) -> Option<i256> {
        Some(i256::from_i128(match self {
            Self::Enum(positions) => (*positions.get(text)?).into(),
            Self::BigInteger => return i256::from_string(text),
            Self::Time => clock_length(text)?,
            Self::ZonedTime { wraps: true } => zoned_time(text)?.within_day(),
            Self::ZonedTime { wraps: false } => {
                let time = zoned_time(text)?;
                time.utc_picos * OFFSETS - i128::from(time.offset)
            }
            Self::ZonedTimestamp => zoned_timestamp(text)?.picos,
            Self::IpAddress => {
                let address = match text.parse().ok()? {
                    IpAddr::V4(address) => address.to_ipv6_mapped(),
                    IpAddr::V6(address) => address,
                };
                return Some(i256::from_parts(address.to_bits(), 0));
            }
            Self::BigDecimal | Self::Bits | Self::Uuid | Self::Union(_) | Self::TextOf(_) => {
                return None;
            }
        }))
    }

    /// Appends bytes that order as the value with this text does, and are no prefix of another's.
    pub(crate) fn push_key(&self, text: &str, out: &mut Vec<u8>) {
        match self {
            Self::BigInteger => {
                let digits = text.trim_start_matches('-');
                let is_negative = digits.len() < text.len();
                let length = digits.len() as i64;
                push_integer(if is_negative { -length } else { length }.to_be_bytes(), out);
                out.extend(digits.bytes().map(|digit| if is_negative { !digit } else { digit }));
            }
            Self::BigDecimal => push_decimal(text, out),
            // DuckDB compares what it stores, which starts with the count of padding bits.
            Self::Bits => {
                out.push((text.len().next_multiple_of(8) - text.len()) as u8);
                push_bytes(text.as_bytes(), out);
            }
            _ => {
                let ordinal = self.ordinal(text);
                // What cannot be read follows the rest.
                out.push(ordinal.is_none().into());
                match ordinal {
                    Some(ordinal) => push_integer(ordinal.to_be_bytes(), out),
                    None => push_bytes(text.as_bytes(), out),
                }
            }
        }
    }
}

/// From the least: -Infinity, negative numbers, zero, positive numbers, Infinity, and NaN.
fn push_decimal(text: &str, out: &mut Vec<u8>) {
    let Some(number) = DecimalText::parse(text.as_bytes()) else {
        return out.push(match text.trim_start_matches('+') {
            "-Infinity" => 0,
            "Infinity" => 4,
            _ => 5,
        });
    };
    let (power, digits) = number.significant_digits();
    if digits.is_empty() {
        return out.push(2);
    }
    out.push(if number.is_negative { 1 } else { 3 });
    let start = out.len();
    push_integer(power.to_be_bytes(), out);
    push_bytes(&digits, out);
    if number.is_negative {
        for byte in &mut out[start..] {
            *byte = !*byte;
        }
    }
}
