//! JSON, read one level at a time. It is never built into values, so numbers keep their digits.

use std::{fmt, ops::Range};

use serde::{
    Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

/// Its name, if it is in an object, and its JSON.
type Member<'a> = (Option<String>, &'a str);

/// The members at the `wanted` positions of an array or an object, and the count of all. `None`
/// for any other text.
pub(crate) fn json_members(text: &str, wanted: Range<usize>) -> Option<(Vec<Member<'_>>, usize)> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut json = serde_json::Deserializer::from_str(text);
    json.deserialize_any(ShallowVisitor(wanted)).ok().filter(|_| json.end().is_ok())
}

struct ShallowVisitor(Range<usize>);

impl<'a> Visitor<'a> for ShallowVisitor {
    type Value = (Vec<Member<'a>>, usize);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut kept = Vec::new();
        let mut count = 0;
        while let Some(item) = items.next_element::<&RawValue>()? {
            if self.0.contains(&count) {
                kept.push((None, item.get()));
            }
            count += 1;
        }
        Ok((kept, count))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut kept = Vec::new();
        let mut count = 0;
        while let Some((key, value)) = members.next_entry::<String, &RawValue>()? {
            if self.0.contains(&count) {
                kept.push((Some(key), value.get()));
            }
            count += 1;
        }
        Ok((kept, count))
    }
}
