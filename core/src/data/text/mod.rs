//! The one way from a value to its text, for the grid, the clipboard and text exports.
//!
//! Nested values are written as JSON, with a space after each comma and colon.

mod calendar;
mod value_parser;

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, StringArray};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::de::IgnoredAny;

pub use self::calendar::{Zone, clock_text};
pub(crate) use self::value_parser::{Span, ValueParser};
use super::{
    Column,
    value::{Exact, Reader, Value},
};
use crate::Result;

/// The text of one cell, with instants in UTC. `None` is NULL, or a row past the array's end.
///
/// An array whose type the column's [`Kind`](super::Kind) does not allow gives a sentence that
/// says so.
pub fn cell_text(column: &Column, array: &dyn Array, row: usize) -> Option<String> {
    let reader = match Reader::new(column, array) {
        Ok(reader) => reader,
        Err(error) => return Some(error.to_string()),
    };
    match (row < array.len()).then(|| reader.get(row))? {
        Value::Null => None,
        value => Some(Printer::new(&Zone::UTC).string(&value)),
    }
}

/// The text of each cell, with instants in UTC.
pub(crate) fn text_array(column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
    let reader = Reader::new(column, array)?;
    let mut printer = Printer::new(&Zone::UTC);
    if reader.texts().is_some() {
        return Ok(array.clone());
    }
    let text = |row| match reader.get(row) {
        Value::Null => None,
        value => Some(printer.string(&value)),
    };
    Ok(Arc::new((0..array.len()).map(text).collect::<StringArray>()))
}

/// Writes values as UTF-8 at the end of `out`.
pub struct Printer {
    pub(crate) out: Vec<u8>,
    zone: Zone,
    /// Long values stop once `out` is longer than this, perhaps within a character.
    limit: usize,
}

impl Printer {
    /// Hands `each` the start of every value's text and whether that was cut, or `None` for NULL.
    pub fn for_each_preview(
        &mut self,
        column: &Column,
        array: &ArrayRef,
        max_chars: usize,
        mut each: impl FnMut(Option<(&str, bool)>),
    ) -> Result<()> {
        let reader = Reader::new(column, array)?;
        for row in 0..array.len() {
            match reader.get(row) {
                Value::Null => each(None),
                value => {
                    let (text, is_cut) = self.preview(&value, max_chars);
                    each(Some((&text, is_cut)));
                }
            }
        }
        Ok(())
    }

    /// A printer that writes instants in `zone`.
    pub fn new(zone: &Zone) -> Self {
        Self { out: Vec::new(), zone: zone.clone(), limit: usize::MAX }
    }

    /// A value's whole text. It replaces what `out` held.
    pub(crate) fn text<'a>(&'a mut self, value: &Value<'a>) -> &'a [u8] {
        if let Value::Text(text)
        | Value::Typed(text, _)
        | Value::Interval(text)
        | Value::Json(text) = value
        {
            return text.as_bytes();
        }
        self.out.clear();
        self.write(value);
        &self.out
    }

    /// A value's whole text. It replaces what `out` held.
    pub(crate) fn string(&mut self, value: &Value) -> String {
        String::from_utf8_lossy(self.text(value)).into_owned()
    }

    /// The first `max_chars` of a value's text, and whether there is more. It takes no longer for
    /// a huge value than for a small one.
    pub(crate) fn preview(&mut self, value: &Value, max_chars: usize) -> (String, bool) {
        self.out.clear();
        self.limit = max_chars.saturating_add(1).saturating_mul(char::MAX_LEN_UTF8);
        self.write(value);
        self.limit = usize::MAX;
        let text = String::from_utf8_lossy(&self.out);
        let cut = text.char_indices().nth(max_chars).map(|(at, _)| at);
        (text[..cut.unwrap_or(text.len())].to_owned(), cut.is_some())
    }

    #[inline]
    pub(crate) fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Appends a value's text. NULL has none.
    #[inline]
    pub(crate) fn write(&mut self, value: &Value) {
        match *value {
            Value::Null => {}
            Value::Boolean(value) => self.push(if value { "true" } else { "false" }),
            Value::Integer(value) => self.push(itoa::Buffer::new().format(value)),
            Value::Exact(exact) => self.exact(exact),
            Value::Float(value) => self.float(value, value),
            Value::Single(value) => self.float(value, value.into()),
            Value::Date(days) if !value.is_finite() => self.infinity(days < 0),
            Value::DateTime(ticks) | Value::Instant(ticks) if ticks.is_infinite() => {
                self.infinity(ticks.count < 0);
            }
            Value::Date(days) => calendar::write_date(&mut self.out, days.into()),
            Value::Time(ticks) => calendar::write_time(&mut self.out, ticks),
            Value::DateTime(ticks) => calendar::write_timestamp(&mut self.out, ticks, None),
            Value::Instant(ticks) => {
                calendar::write_timestamp(&mut self.out, ticks, Some(&self.zone))
            }
            Value::Text(text)
            | Value::Typed(text, _)
            | Value::Interval(text)
            | Value::Json(text) => {
                self.push(self.within_limit(text));
            }
            Value::Bytes(bytes) => {
                let needed = bytes.len().min(self.room().saturating_add(3));
                self.push(&BASE64_STANDARD.encode(&bytes[..needed]));
            }
            Value::Range(bounds, row) => self.range(bounds, row),
            Value::List(..) | Value::Struct(..) | Value::Map(..) => self.write_json(value),
            Value::Union(_, inner, row) | Value::TextOf(inner, row) => self.write(&inner.get(row)),
        }
    }

    /// Appends a value as JSON on one line. Numbers keep all their digits.
    pub(crate) fn write_json(&mut self, value: &Value) {
        match value {
            Value::Null => self.push("null"),
            Value::Boolean(_) => self.write(value),
            _ if value.is_exact() => self.write(value),
            Value::Union(_, inner, row) | Value::TextOf(inner, row) => {
                self.write_json(&inner.get(*row));
            }
            Value::Float(_) | Value::Single(_) if value.is_finite() => self.write(value),
            // What is cut short need not be valid, so a preview does not read all of it.
            Value::Json(text) if text.len() > self.room() || is_json(text) => {
                // Valid JSON has line breaks only between its tokens.
                let unbroken = |byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte };
                self.out.extend(self.within_limit(text).bytes().map(unbroken));
            }
            Value::Text(text)
            | Value::Typed(text, _)
            | Value::Interval(text)
            | Value::Json(text) => self.json_string(text),
            Value::List(items, rows) => {
                self.joined(["[", "]"], rows.clone(), |this, row| this.write_json(&items.get(row)));
            }
            Value::Struct(fields, row) => {
                self.joined(["{", "}"], fields.iter(), |this, (name, field)| {
                    this.json_member(name, &field.get(*row));
                });
            }
            Value::Map([keys, values], rows) => {
                self.joined(["{", "}"], rows.clone(), |this, row| {
                    let mut key = Self { limit: this.room(), ..Self::new(&this.zone) };
                    this.json_member(&key.string(&keys.get(row)), &values.get(row));
                });
            }
            // The text of the rest holds nothing that JSON must escape.
            _ => {
                self.push("\"");
                self.write(value);
                self.push("\"");
            }
        }
    }

    pub(crate) fn json_string(&mut self, text: &str) {
        let text = self.within_limit(text);
        serde_json::to_writer(&mut self.out, text).expect("writing text to memory cannot fail");
    }

    fn json_member(&mut self, name: &str, value: &Value) {
        self.json_string(name);
        self.push(": ");
        self.write_json(value);
    }

    fn joined<T>(
        &mut self,
        [open, close]: [&str; 2],
        parts: impl Iterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.push(open);
        for (position, part) in parts.enumerate() {
            if self.room() == 0 {
                return;
            }
            self.push(if position > 0 { ", " } else { "" });
            write(self, part);
        }
        self.push(close);
    }

    fn range(&mut self, bounds: &[Reader; 2], row: usize) {
        self.joined(["[", ")"], bounds.iter(), |this, bound| match bound.get(row) {
            Value::Null => this.push("UNBOUNDED"),
            value => this.write(&value),
        });
    }

    fn exact(&mut self, Exact { units, scale, padded }: Exact) {
        match units.to_i128() {
            Some(units) => match i64::try_from(units) {
                Ok(units) => self.decimal(itoa::Buffer::new().format(units), scale, padded),
                Err(_) => self.decimal(itoa::Buffer::new().format(units), scale, padded),
            },
            None => self.decimal(&units.to_string(), scale, padded),
        }
    }

    /// Appends the integer `units` with a point before its last `scale` digits.
    pub(crate) fn decimal(&mut self, units: &str, scale: u8, padded: bool) {
        let digits = units.trim_start_matches('-');
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale.into()));
        let zeros = usize::from(scale) - fraction.len();
        let fraction = if padded { fraction } else { fraction.trim_end_matches('0') };
        self.push(&units[..units.len() - digits.len()]);
        self.push(if whole.is_empty() { "0" } else { whole });
        if !fraction.is_empty() {
            self.push(".");
            self.out.extend(std::iter::repeat_n(b'0', zeros));
            self.push(fraction);
        }
    }

    fn float(&mut self, value: impl zmij::Float, widened: f64) {
        match widened {
            f64::INFINITY => self.push("Infinity"),
            f64::NEG_INFINITY => self.push("-Infinity"),
            _ => self.push(zmij::Buffer::new().format(value)),
        }
    }

    fn infinity(&mut self, negative: bool) {
        self.push(if negative { "-infinity" } else { "infinity" });
    }

    fn room(&self) -> usize {
        self.limit.saturating_sub(self.out.len())
    }

    #[inline]
    fn within_limit<'a>(&self, text: &'a str) -> &'a str {
        &text[..text.ceil_char_boundary(self.room())]
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
