//! What a spreadsheet does to a value, and so what must be kept from it.

use crate::data::value::Value;

/// A spreadsheet rounds a number to this many digits.
pub(super) const DIGITS: usize = 15;

/// Whether a value's text can hold arbitrary characters, unlike a finite number, a date or a
/// boolean.
#[inline]
pub(super) fn is_free_text(value: &Value) -> bool {
    use Value::*;
    match value {
        Null | Boolean(_) | Integer(_) | Exact(_) | Time(_) => false,
        Float(_) | Single(_) | Date(_) | DateTime(_) | Instant(_) => !value.is_finite(),
        _ => !value.is_exact(),
    }
}

pub(super) fn is_number(value: &Value) -> bool {
    value.is_exact() || value.float().is_some()
}

/// Whether a spreadsheet might evaluate this text. Some trim it first, and some take the signs of
/// East Asian keyboards for the plain ones.
#[inline]
pub(super) fn looks_like_formula(text: &[u8]) -> bool {
    let trimmed = text.trim_ascii_start();
    match trimmed.first() {
        _ if matches!(text.first(), Some(b'\t' | b'\r' | b'\n')) => true,
        Some(b'=' | b'+' | b'-' | b'@') => true,
        Some(0x80..) => {
            ["＝", "＋", "－", "＠"].iter().any(|sign| trimmed.starts_with(sign.as_bytes()))
        }
        _ => false,
    }
}

/// The number with this text, if a spreadsheet holds it without losing a digit.
pub(super) fn exact_number(text: &str) -> Option<f64> {
    let mantissa = text.split_once('e').map_or(text, |(mantissa, _)| mantissa);
    let mantissa =
        if mantissa.contains('.') { mantissa.trim_end_matches(['0', '.']) } else { mantissa };
    let digits = mantissa.bytes().filter(u8::is_ascii_digit).skip_while(|digit| *digit == b'0');
    // It has no infinities, and reads the least floats as zero.
    let is_representable = |number: &f64| number.is_normal() || *number == 0.0;
    if digits.count() > DIGITS { None } else { text.parse().ok().filter(is_representable) }
}
