//! DuckDB's text for the values that it hands over in a binary form of its own.

use arrow_buffer::IntervalMonthDayNano;
use num_bigint::{BigInt, Sign};

use crate::{data::text::clock_text, time::HOUR};

pub(super) fn uuid(bytes: &[u8]) -> Option<String> {
    let hex = format!("{:032x}", u128::from_be_bytes(bytes.try_into().ok()?));
    Some([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}

/// The first byte counts the bits that pad the second.
pub(super) fn bits(bytes: &[u8]) -> Option<String> {
    let (padding, bytes) = bytes.split_first()?;
    let digits = |byte: &u8| [7, 6, 5, 4, 3, 2, 1, 0].map(|at| char::from(b'0' + (byte >> at & 1)));
    Some(bytes.iter().flat_map(digits).skip((*padding).into()).collect())
}

/// Three bytes of sign and length, then the magnitude. A negative number has every bit inverted.
pub(super) fn big_number(bytes: &[u8]) -> Option<String> {
    let ([head, ..], magnitude) = bytes.split_first_chunk::<3>()?;
    let (sign, mask) = if head & 0x80 == 0 { (Sign::Minus, 0xff) } else { (Sign::Plus, 0) };
    let magnitude: Vec<u8> = magnitude.iter().map(|byte| byte ^ mask).collect();
    Some(BigInt::from_bytes_be(sign, &magnitude).to_string())
}

/// 40 bits of microseconds, then 24 that count the offset's seconds down from +15:59:59.
pub(super) fn time_with_zone(bytes: &[u8]) -> Option<String> {
    let bits = u64::from_le_bytes(bytes.try_into().ok()?);
    let offset = 16 * HOUR - 1 - (bits & 0xff_ffff) as i64;
    let zone = clock_text(offset.unsigned_abs(), 0);
    let zone = zone.strip_suffix(":00:00").or(zone.strip_suffix(":00")).unwrap_or(&zone);
    Some(format!("{}{}{zone}", clock_text(bits >> 24, 6), if offset < 0 { '-' } else { '+' }))
}

pub(super) fn interval(value: IntervalMonthDayNano) -> String {
    let IntervalMonthDayNano { months, days, nanoseconds } = value;
    let mut parts: Vec<_> = [(months / 12, "year"), (months % 12, "month"), (days, "day")]
        .into_iter()
        .filter(|(count, _)| *count != 0)
        .map(|(count, unit)| {
            format!("{count} {unit}{}", if matches!(count, 1 | -1) { "" } else { "s" })
        })
        .collect();
    let micros = microseconds(nanoseconds);
    if micros != 0 || parts.is_empty() {
        parts.push(format!(
            "{}{}",
            if micros < 0 { "-" } else { "" },
            clock_text(micros.unsigned_abs(), 6)
        ));
    }
    parts.join(" ")
}

/// DuckDB multiplies microseconds by 1000 and lets that wrap at 292 years. Dividing by 125 modulo
/// 2^64 undoes all of it but the loss of three bits, which is exact up to 36,000 years.
fn microseconds(nanoseconds: i64) -> i64 {
    const INVERSE_OF_125: i64 = 0x1cac_0831_26e9_78d5;
    nanoseconds.wrapping_mul(INVERSE_OF_125) >> 3
}
