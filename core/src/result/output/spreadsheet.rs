//! What a spreadsheet does to a value, and so what must be kept from it.

use crate::result::value::Value;

/// A spreadsheet rounds a number to this many digits.
pub(super) const DIGITS: usize = 15;

/// Whether a value's text may be any text, as that of a number, a date or a boolean may not.
#[inline]
pub(super) fn is_free_text(value: &Value) -> bool {
    use Value::*;
    matches!(
        value,
        Text(_) | Interval(_) | Json(_) | Bytes(_) | Range(..) | List(..) | Struct(..) | Map(..)
    )
}

/// Whether a spreadsheet might evaluate this text.
#[inline]
pub(super) fn looks_like_formula(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r' | b'\n'))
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
