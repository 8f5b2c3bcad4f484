//! JSON values as cells. Numbers keep their spelling.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::cells::CellKind;

/// Python and DuckDB write these words, which JSON does not have. On their way through the parser,
/// numbers that no program would write stand in for them.
const NON_FINITE: [(&str, &str); 2] = [("NaN", "0E+0709001"), ("Infinity", "1E+0709002")];
const STAND_IN_EXPONENT: &str = "E+070900";

/// `text` with a stand-in for each `NaN` and `Infinity`, if it has any. It starts outside a string.
pub(super) fn with_stand_ins(text: &str) -> Option<String> {
    let mut changed = String::new();
    let mut copied = 0;
    let mut in_string = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'N' | b'I' if !in_string && text[..at].ends_with(is_before_value) => {
                let found = NON_FINITE.iter().find(|(word, _)| text[at..].starts_with(word));
                if let Some((word, stand_in)) = found {
                    changed.extend([&text[copied..at], stand_in]);
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    (copied > 0).then(|| changed + &text[copied..])
}

fn is_before_value(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, ':' | ',' | '[' | '-')
}

/// JSON text as the file had it.
pub(super) fn without_stand_ins(text: &str) -> Cow<'_, str> {
    if !text.contains(STAND_IN_EXPONENT) {
        return text.into();
    }
    let restore = |text: String, (word, stand_in): &(&str, &str)| text.replace(stand_in, word);
    NON_FINITE.iter().fold(text.into(), restore).into()
}

/// The text and the kind of a cell.
pub(super) type JsonCell<'a> = (Cow<'a, str>, CellKind);

pub(super) fn cell_of(value: &RawValue) -> serde_json::Result<JsonCell<'_>> {
    let text = value.get();
    Ok(match text.as_bytes() {
        [b'{' | b'[', ..] => (text.into(), CellKind::Json),
        [b'"', ..] => (serde_json::from_str::<Key>(text)?.0, CellKind::Quoted),
        [b'n', ..] => ("".into(), CellKind::Plain),
        [b't' | b'f', ..] => (text.into(), CellKind::Plain),
        [_, b'E', ..] | [_, _, b'E', ..] => (without_stand_ins(text), CellKind::Number),
        _ => (text.into(), CellKind::Number),
    })
}

/// The items of `text`, if it is an array.
pub(super) fn items(text: &str) -> Option<Vec<&RawValue>> {
    text.starts_with('[').then(|| serde_json::from_str(text).ok())?
}

/// The members of `text`, if it is an object.
pub(super) fn members(text: &str) -> Option<Vec<(Key<'_>, &RawValue)>> {
    text.starts_with('{').then(|| serde_json::from_str(text).ok().map(|Members(all)| all))?
}

#[derive(Deserialize, PartialEq)]
pub(super) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// An object's members in order, with any that repeat.
pub(super) struct Members<'a>(pub Vec<(Key<'a>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
