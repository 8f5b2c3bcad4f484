//! Dremio's rows, objects keyed by column name, streamed into column builders.

use std::{borrow::Cow, fmt};

use arrow_array::RecordBatch;
use serde::{
    Deserialize,
    de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::{
    Result,
    result::{
        Column, Kind,
        decode::{Builder, Member, finish_rows, parse_seeded, seed},
    },
};

/// The `rows` of a whole reply, in one pass.
pub(super) fn from_reply(reply: &[u8], columns: &[Column]) -> Result<RecordBatch> {
    let mut builders: Vec<_> = columns.iter().map(Builder::new).collect();
    parse_seeded(reply, Member("rows", Rows(&mut builders)))?;
    finish_rows(builders)
}

struct Rows<'b, 'c>(&'b mut [Builder<'c>]);
seed!(Rows, deserialize_seq);

impl<'de> Visitor<'de> for Rows<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while rows.next_element_seed(Fields(self.0))?.is_some() {}
        Ok(())
    }
}

/// Text that is borrowed from the reply unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A row or a struct. Members that are left out are NULL.
struct Fields<'b, 'c>(&'b mut [Builder<'c>]);
seed!(Fields, deserialize_map);

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a row")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let builders = self.0;
        let row = builders.first().map_or(0, Builder::len);
        let (mut next, mut filled) = (0, 0);
        while let Some(Text(name)) = members.next_key()? {
            // Members come in the schema's order as a rule, so the search ends at once.
            let is_it = |&i: &usize| builders[i].column.name == name && builders[i].len() == row;
            match (next..builders.len()).chain(0..next).find(is_it) {
                Some(index) => {
                    members.next_value_seed(Value(&mut builders[index]))?;
                    (next, filled) = (index + 1, filled + 1);
                }
                None => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        if filled < builders.len() {
            builders.iter_mut().filter(|builder| builder.len() == row).for_each(Builder::push_null);
        }
        Ok(())
    }
}

struct Value<'b, 'c>(&'b mut Builder<'c>);

impl<'de> DeserializeSeed<'de> for Value<'_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let kind = &self.0.column.kind;
        if !kind.is_number() && *kind != Kind::Json {
            return json.deserialize_any(self);
        }
        // Numbers are taken as text: as JSON numbers they would pass through a double.
        match <&RawValue>::deserialize(json)?.get() {
            "null" => self.visit_unit(),
            raw if kind.is_number() => self.visit_str(raw.trim_matches('"')),
            raw => self.0.push_text(raw),
        }
    }
}

impl<'de> Visitor<'de> for Value<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a value of column {:?}", self.0.column.name)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.0.push_null();
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.0.push_text(if value { "true" } else { "false" })
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        // Some replies spell NULL as "" in columns where it can mean nothing else.
        if text.is_empty() && !matches!(self.0.column.kind, Kind::Text | Kind::Bytes) {
            return self.visit_unit();
        }
        self.0.push_text(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let list = self.0.nested(|kind| matches!(kind, Kind::List(_)), "a list")?;
        while items.next_element_seed(Value(&mut list.parts[0]))?.is_some() {}
        list.end();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let is_map = matches!(self.0.column.kind, Kind::Map(..));
        let object =
            self.0.nested(|kind| matches!(kind, Kind::Struct(_) | Kind::Map(..)), "an object")?;
        if is_map {
            while let Some(Text(key)) = members.next_key()? {
                object.parts[0].push_text(&key)?;
                members.next_value_seed(Value(&mut object.parts[1]))?;
            }
        } else {
            Fields(&mut object.parts).visit_map(members)?;
        }
        object.end();
        Ok(())
    }
}
