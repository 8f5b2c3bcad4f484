//! What a spreadsheet does to a value, and so what must be kept from it.

use crate::result::value::Value;

/// A spreadsheet rounds a number to this many digits.
pub(super) const DIGITS: usize = 15;

/// Whether a value's text may be words, as that of a finite number, a date or a boolean may not.
#[inline]
pub(super) fn is_free_text(value: &Value) -> bool {
    use Value::*;
    match value {
        Null | Boolean(_) | Integer(_) | Exact(_) | Time(_) => false,
        Float(_) | Single(_) | Date(_) | DateTime(_) | Instant(_) => !value.is_finite(),
        _ => true,
    }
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

/// Whether a spreadsheet holds an integer or decimal with this text without losing a digit.
pub(super) fn holds_exactly(text: &[u8]) -> bool {
    let end = match text.contains(&b'.') {
        true => text.iter().rposition(|byte| *byte != b'0').map_or(0, |last| last + 1),
        false => text.len(),
    };
    let digits = text[..end].iter().filter(|byte| byte.is_ascii_digit());
    digits.skip_while(|digit| **digit == b'0').count() <= DIGITS
}
