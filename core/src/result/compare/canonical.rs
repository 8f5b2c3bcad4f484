//! A canonical encoding: two values have the same bytes if, and only if, they are equal.
//!
//! A sort key orders the values of one column as they are stored. This encoding is the same across
//! types, scales and the order of fields, at a cost that sorting should not pay.

use serde_json::value::RawValue;

use crate::{
    data::{
        Subtype,
        text::Printer,
        value::{
            Ticks, Value, clock_length, interval_length, json_members,
            key::{push_bytes, push_integer},
            zoned_time, zoned_timestamp,
        },
    },
    time::DAY,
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
    Timestamp,
    /// An infinite date or timestamp.
    Infinity,
    Time,
    ZonedTime,
    Interval,
    Text,
    Bytes,
    Json,
    List,
    Entries,
    End,
}

pub(super) fn write(value: &Value, printer: &mut Printer, out: &mut Vec<u8>) {
    match *value {
        Value::Null => out.push(Tag::Null as u8),
        Value::Boolean(value) => out.extend([Tag::Boolean as u8, value.into()]),
        Value::Integer(value) => write_integer(Tag::Whole, value.to_be_bytes(), out),
        // A float means the decimal that it is shown as.
        Value::Exact(_) | Value::Float(_) | Value::Single(_) if value.is_finite() => {
            write_number(printer.text(value), out);
        }
        Value::Exact(_) | Value::Float(_) | Value::Single(_) => {
            write_bytes(Tag::Number, printer.text(value), out);
        }
        Value::Date(_) | Value::DateTime(_) | Value::Instant(_) if !value.is_finite() => {
            write_bytes(Tag::Infinity, printer.text(value), out);
        }
        Value::Date(days) => {
            write_ticks(
                Tag::Timestamp,
                Ticks { count: (i64::from(days) * DAY).into(), digits: 0 },
                out,
            );
        }
        Value::DateTime(ticks) | Value::Instant(ticks) => write_ticks(Tag::Timestamp, ticks, out),
        Value::Time(ticks) => write_ticks(Tag::Time, ticks, out),
        Value::Interval(text) => match interval_length(text) {
            Some(length) => write_integer(Tag::Interval, length.to_be_bytes(), out),
            None => write_bytes(Tag::Text, text.as_bytes(), out),
        },
        Value::Text(text) => write_bytes(Tag::Text, text.as_bytes(), out),
        Value::Typed(text, Subtype::BigInteger) => write_number(text.as_bytes(), out),
        Value::Typed(text, Subtype::BigDecimal) if text.ends_with(|c: char| c.is_ascii_digit()) => {
            write_number(text.as_bytes(), out);
        }
        Value::Typed(text, subtype) => match picoseconds(text, subtype) {
            Some((tag, picos)) => write_integer(tag, picos.to_be_bytes(), out),
            None => write_bytes(Tag::Text, text.as_bytes(), out),
        },
        Value::TextOf(..) => write_bytes(Tag::Text, printer.text(value), out),
        Value::Union(_, member, row) => write(&member.get(row), printer, out),
        Value::Bytes(bytes) => write_bytes(Tag::Bytes, bytes, out),
        Value::Json(text) => {
            out.push(Tag::Json as u8);
            match serde_json::from_str::<&RawValue>(text) {
                Ok(json) => write_json(json.get(), 0, out),
                Err(_) => write_bytes(Tag::Bytes, text.as_bytes(), out),
            }
        }
        // An engine without ranges holds them as such structs.
        Value::Range(bounds, row) => {
            write_entries(["start", "end"].iter().zip(bounds), out, |(name, bound), out| {
                write_bytes(Tag::Text, name.as_bytes(), out);
                write(&bound.get(row), printer, out);
            });
        }
        Value::List(items, ref rows) => {
            out.push(Tag::List as u8);
            for row in rows.clone() {
                write(&items.get(row), printer, out);
            }
            out.push(Tag::End as u8);
        }
        Value::Struct(fields, row) => write_entries(fields.iter(), out, |(name, field), out| {
            write_bytes(Tag::Text, name.to_lowercase().as_bytes(), out);
            write(&field.get(row), printer, out);
        }),
        Value::Map(parts, ref rows) => write_entries(rows.clone(), out, |row, out| {
            for part in parts.iter() {
                write(&part.get(row), printer, out);
            }
        }),
    }
}

/// The time that a text stands for. In the hour that a zone repeats, the text does not tell.
fn picoseconds(text: &str, subtype: &Subtype) -> Option<(Tag, i128)> {
    match subtype {
        Subtype::Time => Some((Tag::Time, clock_length(text)?)),
        Subtype::ZonedTime { .. } => Some((Tag::ZonedTime, zoned_time(text)?.within_day())),
        Subtype::ZonedTimestamp => {
            let instant = zoned_timestamp(text).filter(|instant| !instant.is_ambiguous)?;
            Some((Tag::Timestamp, instant.picos))
        }
        _ => None,
    }
}

#[inline]
fn write_integer<const N: usize>(tag: Tag, bytes: [u8; N], out: &mut Vec<u8>) {
    out.push(tag as u8);
    push_integer(bytes, out);
}

fn write_bytes(tag: Tag, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(tag as u8);
    push_bytes(bytes, out);
}

fn write_ticks(tag: Tag, Ticks { count, digits }: Ticks, out: &mut Vec<u8>) {
    let finest = count.wrapping_mul(10_i64.pow((Ticks::MAX_DIGITS - digits).into()).into());
    write_integer(tag, finest.to_be_bytes(), out);
}

/// Entries whose order means nothing.
fn write_entries<T>(
    entries: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    mut write_entry: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(Tag::Entries as u8);
    let start = out.len();
    let written = |entry| {
        let start = out.len();
        write_entry(entry, out);
        start..out.len()
    };
    let mut places: Vec<_> = entries.map(written).collect();
    places.sort_unstable_by_key(|place| &out[place.clone()]);
    let unsorted = start..out.len();
    for place in places {
        out.extend_from_within(place);
    }
    out.drain(unsorted);
    out.push(Tag::End as u8);
}

/// A number such as `-1.50` or `15e-1`, as its significant digits and their power of ten.
fn write_number(text: &[u8], out: &mut Vec<u8>) {
    let marker = text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e'));
    let exponent = marker.map(|at| str::from_utf8(&text[at + 1..]).ok()?.parse::<i32>().ok());
    let Some(exponent) = exponent.unwrap_or(Some(0)) else {
        return write_bytes(Tag::Number, text, out);
    };
    let number = &text[..marker.unwrap_or(text.len())];
    let is_significant = |byte: &u8| matches!(byte, b'1'..=b'9');
    let ends = number.iter().position(is_significant).zip(number.iter().rposition(is_significant));
    let Some((first, last)) = ends else { return write_integer(Tag::Whole, [0], out) };
    let point = number.iter().position(|byte| *byte == b'.').unwrap_or(number.len());
    let power = i64::from(exponent) + point as i64 - last as i64 - i64::from(last < point);
    let digits = number[first..=last].iter().filter(|byte| **byte != b'.');
    let sign: i64 = if number[0] == b'-' { -1 } else { 1 };

    let scale = u32::try_from(power).ok().and_then(|power| 10_i64.checked_pow(power));
    let append =
        |sum: i64, digit: &u8| sum.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'));
    match scale.and_then(|scale| digits.clone().try_fold(0, append)?.checked_mul(scale)) {
        Some(whole) => write_integer(Tag::Whole, whole.to_be_bytes(), out),
        None => {
            write_integer(Tag::Digits, power.to_be_bytes(), out);
            out.extend([sign as u8].iter().chain(digits).chain(&[0]));
        }
    }
}

/// Spacing, escapes, the order of members and the spelling of numbers mean nothing.
fn write_json(json: &str, depth: usize, out: &mut Vec<u8>) {
    match json.as_bytes().first() {
        Some(opening @ (b'{' | b'['))
            if depth < MAX_JSON_DEPTH
                && let Some((mut members, _)) = json_members(json, 0..usize::MAX) =>
        {
            // Members of one name all count, and keep their order.
            members.sort_by(|(a, _), (b, _)| a.cmp(b));
            out.push(if *opening == b'{' { Tag::Entries } else { Tag::List } as u8);
            for (name, member) in members {
                if let Some(name) = name {
                    write_bytes(Tag::Text, name.as_bytes(), out);
                }
                write_json(member, depth + 1, out);
            }
            out.push(Tag::End as u8);
        }
        Some(b'"') if let Ok(text) = serde_json::from_str::<String>(json) => {
            write_bytes(Tag::Text, text.as_bytes(), out);
        }
        Some(b'-' | b'0'..=b'9') => write_number(json.as_bytes(), out),
        _ => write_bytes(Tag::Json, json.as_bytes(), out),
    }
}
