//! When two values are the same, whatever their types.
//!
//! Sorting has keys too, but those order the values of one column. These say only whether two
//! values are equal, and hold across columns of different types.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::result::{
    Tolerance, Zone,
    text::Printer,
    value::{Ticks, Value, float_ordinal, interval_length},
};

/// JSON that is nested deeper than this is compared as text from there on.
const MAX_JSON_DEPTH: usize = 64;

/// Starts a value's bytes. Values with different tags are never the same.
enum Tag {
    Null,
    Boolean,
    /// A number that fits an `i64`.
    Whole,
    Digits,
    /// A number that can only be spelt out, such as NaN.
    Number,
    Moment,
    Time,
    Interval,
    Text,
    Bytes,
    Json,
    Range,
    List,
    Entries,
    End,
}

/// Tells values apart. It keeps its buffers, so that it need not allocate for each.
pub(super) struct Meaning {
    printer: Printer,
    buffers: [Vec<u8>; 2],
}

impl Meaning {
    pub fn new() -> Self {
        Self { printer: Printer::new(&Zone::UTC), buffers: Default::default() }
    }

    /// Bytes that two values share if, and only if, they are exactly the same.
    #[inline]
    pub fn bytes(&mut self, value: &Value) -> &[u8] {
        self.buffers[0].clear();
        write(value, &mut self.printer, &mut self.buffers[0]);
        &self.buffers[0]
    }

    #[inline(always)]
    pub fn is_same(&mut self, a: &Value, b: &Value, tolerance: Tolerance) -> bool {
        match (a, b) {
            (Value::Integer(a), Value::Integer(b)) => a == b,
            (Value::Boolean(a), Value::Boolean(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => is_same_text(a.as_bytes(), b.as_bytes()),
            (Value::Date(a), Value::Date(b)) => a == b,
            (Value::Exact(a), Value::Exact(b)) if a.scale == b.scale => a.units == b.units,
            (Value::Instant(a), Value::Instant(b)) | (Value::DateTime(a), Value::DateTime(b))
                if a.digits == b.digits =>
            {
                a.count == b.count
            }
            (Value::Float(x), Value::Float(y)) => {
                float_ordinal(*x) == float_ordinal(*y) || is_near(a, b, tolerance)
            }
            _ => self.have_same_bytes(a, b) || is_near(a, b, tolerance),
        }
    }

    fn have_same_bytes(&mut self, a: &Value, b: &Value) -> bool {
        for (value, out) in [a, b].into_iter().zip(&mut self.buffers) {
            out.clear();
            write(value, &mut self.printer, out);
        }
        is_same_text(&self.buffers[0], &self.buffers[1])
    }
}

/// Eight bytes at a time: in wasm, comparing slices goes byte by byte.
#[inline]
fn is_same_text(a: &[u8], b: &[u8]) -> bool {
    let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    match (a.last_chunk(), b.last_chunk()) {
        _ if a.len() != b.len() => false,
        (Some(a_end), Some(b_end)) => {
            let mut words = a.as_chunks().0.iter().zip(b.as_chunks().0);
            word(a_end) == word(b_end) && words.all(|(a, b)| word(a) == word(b))
        }
        _ => a == b,
    }
}

fn is_near(a: &Value, b: &Value, tolerance: Tolerance) -> bool {
    let has_float = a.float().or(b.float()).is_some();
    let numbers = a.approximate().zip(b.approximate());
    let Some((a, b)) = numbers.filter(|(a, b)| has_float && a.is_finite() && b.is_finite()) else {
        return false;
    };
    match tolerance {
        Tolerance::None => false,
        Tolerance::Absolute(most) => (a - b).abs() <= most,
        Tolerance::Relative(share) => (a - b).abs() <= share * a.abs().max(b.abs()),
    }
}

fn write(value: &Value, printer: &mut Printer, out: &mut Vec<u8>) {
    match *value {
        Value::Null => out.push(Tag::Null as u8),
        Value::Boolean(value) => out.extend([Tag::Boolean as u8, value.into()]),
        Value::Integer(value) => write_fixed(Tag::Whole, &value.to_le_bytes(), out),
        // A float means the decimal that it is shown as.
        Value::Exact(_) | Value::Float(_) | Value::Single(_) if value.is_finite() => {
            write_number(printer.text(value), out);
        }
        Value::Exact(_) | Value::Float(_) | Value::Single(_) => {
            write_sized(Tag::Number, printer.text(value), out);
        }
        Value::Date(_) | Value::DateTime(_) | Value::Instant(_) if !value.is_finite() => {
            let sign = value.ordinal().unwrap_or_default().signum().as_i128();
            write_fixed(Tag::Moment, &(sign * i128::MAX).to_le_bytes(), out);
        }
        Value::Date(days) => {
            write_ticks(Tag::Moment, Ticks { count: i128::from(days) * 86_400, digits: 0 }, out);
        }
        Value::DateTime(ticks) | Value::Instant(ticks) => write_ticks(Tag::Moment, ticks, out),
        Value::Time(ticks) => write_ticks(Tag::Time, ticks, out),
        Value::Interval(text) => match interval_length(text) {
            Some(length) => write_fixed(Tag::Interval, &length.to_le_bytes(), out),
            None => write_sized(Tag::Text, text.as_bytes(), out),
        },
        Value::Text(text) => write_sized(Tag::Text, text.as_bytes(), out),
        Value::Bytes(bytes) => write_sized(Tag::Bytes, bytes, out),
        Value::Json(text) => {
            out.push(Tag::Json as u8);
            match serde_json::from_str(text) {
                Ok(json) => write_json(json, 0, out),
                Err(_) => write_sized(Tag::Bytes, text.as_bytes(), out),
            }
        }
        Value::Range(bounds, row) => {
            out.push(Tag::Range as u8);
            bounds.iter().for_each(|bound| write(&bound.get(row), printer, out));
        }
        Value::List(items, ref rows) => {
            out.push(Tag::List as u8);
            rows.clone().for_each(|row| write(&items.get(row), printer, out));
            out.push(Tag::End as u8);
        }
        Value::Struct(fields, row) => write_entries(fields.iter(), out, |(name, field), out| {
            write_sized(Tag::Text, name.to_lowercase().as_bytes(), out);
            write(&field.get(row), printer, out);
        }),
        Value::Map(parts, ref rows) => write_entries(rows.clone(), out, |row, out| {
            parts.iter().for_each(|part| write(&part.get(row), printer, out));
        }),
    }
}

#[inline]
fn write_fixed(tag: Tag, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(tag as u8);
    out.extend_from_slice(bytes);
}

fn write_sized(tag: Tag, bytes: &[u8], out: &mut Vec<u8>) {
    write_fixed(tag, &(bytes.len() as u32).to_le_bytes(), out);
    out.extend_from_slice(bytes);
}

fn write_ticks(tag: Tag, Ticks { count, digits }: Ticks, out: &mut Vec<u8>) {
    let finest = count.wrapping_mul(10_i64.pow((Ticks::MAX_DIGITS - digits).into()).into());
    write_fixed(tag, &finest.to_le_bytes(), out);
}

/// Entries whose order means nothing.
fn write_entries<T>(
    entries: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    mut write_entry: impl FnMut(T, &mut Vec<u8>),
) {
    let written = |entry| {
        let mut bytes = Vec::new();
        write_entry(entry, &mut bytes);
        bytes
    };
    let mut entries: Vec<_> = entries.map(written).collect();
    entries.sort_unstable();
    write_fixed(Tag::Entries, &entries.concat(), out);
    out.push(Tag::End as u8);
}

/// A number such as `-1.50` or `15e-1`, as its significant digits and their power of ten.
fn write_number(text: &[u8], out: &mut Vec<u8>) {
    let marker = text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e'));
    let exponent = marker.map(|at| str::from_utf8(&text[at + 1..]).ok()?.parse::<i32>().ok());
    let Some(exponent) = exponent.unwrap_or(Some(0)) else {
        return write_sized(Tag::Number, text, out);
    };
    let number = &text[..marker.unwrap_or(text.len())];
    let is_significant = |byte: &u8| matches!(byte, b'1'..=b'9');
    let ends = number.iter().position(is_significant).zip(number.iter().rposition(is_significant));
    let Some((first, last)) = ends else { return write_fixed(Tag::Whole, &[0; 8], out) };
    let point = number.iter().position(|byte| *byte == b'.').unwrap_or(number.len());
    let power = i64::from(exponent) + point as i64 - last as i64 - i64::from(last < point);
    let digits = number[first..=last].iter().filter(|byte| **byte != b'.');
    let sign: i64 = if number[0] == b'-' { -1 } else { 1 };

    let scale = u32::try_from(power).ok().and_then(|power| 10_i64.checked_pow(power));
    let append =
        |sum: i64, digit: &u8| sum.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'));
    match scale.and_then(|scale| digits.clone().try_fold(0, append)?.checked_mul(scale)) {
        Some(whole) => write_fixed(Tag::Whole, &whole.to_le_bytes(), out),
        None => {
            out.extend([Tag::Digits as u8, sign as u8]);
            out.extend(power.to_le_bytes().iter().chain(digits).chain(&[0]));
        }
    }
}

/// Spacing, escapes, the order of members and the spelling of numbers mean nothing.
fn write_json(json: &RawValue, depth: usize, out: &mut Vec<u8>) {
    let text = json.get();
    let written = match text.as_bytes().first().filter(|_| depth < MAX_JSON_DEPTH) {
        Some(b'{') => {
            serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok().map(|members| {
                write_entries(members.into_iter(), out, |(name, member), out| {
                    write_sized(Tag::Text, name.as_bytes(), out);
                    write_json(member, depth + 1, out);
                });
            })
        }
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(text).ok().map(|items| {
            out.push(Tag::List as u8);
            items.into_iter().for_each(|item| write_json(item, depth + 1, out));
            out.push(Tag::End as u8);
        }),
        Some(b'"') => serde_json::from_str::<String>(text)
            .ok()
            .map(|text| write_sized(Tag::Text, text.as_bytes(), out)),
        Some(b'-' | b'0'..=b'9') => return write_number(text.as_bytes(), out),
        _ => None,
    };
    if written.is_none() {
        write_sized(Tag::Json, text.as_bytes(), out);
    }
}
