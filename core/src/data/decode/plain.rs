//! Rows as plain JSON, as Dremio and Trino send them, streamed into column builders.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use arrow_array::RecordBatch;
use serde::{
    Deserialize,
    de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, value::RawValue};

use super::{Builder, finish_rows, json::is_same, parse_seeded, seed};
use crate::{
    Result,
    data::{Column, Kind},
};

/// How a value of a JSON column is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JsonValues {
    AsTheyAre,
    InsideStrings,
}

/// The rows in the reply's member `key`, and its other members, in one pass. A row or a struct is
/// a list in the order of its columns, or an object in which members that are left out are NULL.
pub(crate) fn plain_rows(
    reply: &[u8],
    key: &str,
    columns: &[Column],
    json: JsonValues,
) -> Result<(RecordBatch, Map<String, serde_json::Value>)> {
    let mut builders: Vec<_> = columns.iter().map(Builder::new).collect();
    let others = parse_seeded(reply, Reply(&mut builders, json, key))?;
    Ok((finish_rows(builders)?, others))
}

/// The rows in the member `key` of a JSON object, with every digit kept. A row or a struct is a
/// list in the order of its columns, or an object by their names. Numbers may be in strings, dates
/// and times are ISO 8601, and bytes are Base64. A value that does not fit its column is an error.
pub fn rows_from_json(reply: &[u8], key: &str, columns: &[Column]) -> Result<RecordBatch> {
    let (rows, _) = plain_rows(reply, key, columns, JsonValues::AsTheyAre)?;
    Ok(rows)
}

struct Reply<'b, 'c>(&'b mut [Builder<'c>], JsonValues, &'b str);
seed!(Reply, deserialize_map);

impl<'de> Visitor<'de> for Reply<'_, '_> {
    type Value = Map<String, serde_json::Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut others = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            match key.as_str() {
                rows if rows == self.2 => members.next_value_seed(Rows(self.0, self.1))?,
                // Each page repeats the schema, which can be larger than its rows.
                "schema" | "columns" => _ = members.next_value::<IgnoredAny>()?,
                _ => _ = others.insert(key, readable_part(members.next_value()?)),
            }
        }
        Ok(others)
    }
}

/// `json`, with null for each member that nests deeper than the parser follows, as the stages of a
/// large plan do.
fn readable_part(json: &RawValue) -> serde_json::Value {
    let read = |json: &RawValue| serde_json::from_str::<serde_json::Value>(json.get());
    read(json).unwrap_or_else(|_| {
        let members: BTreeMap<String, &RawValue> =
            serde_json::from_str(json.get()).unwrap_or_default();
        members.into_iter().map(|(key, value)| (key, read(value).unwrap_or_default())).collect()
    })
}

struct Rows<'b, 'c>(&'b mut [Builder<'c>], JsonValues);
seed!(Rows, deserialize_seq);

impl<'de> Visitor<'de> for Rows<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while rows.next_element_seed(Fields(self.0, self.1))?.is_some() {}
        Ok(())
    }
}

/// Text that is borrowed from the reply unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A row or a struct.
struct Fields<'b, 'c>(&'b mut [Builder<'c>], JsonValues);
seed!(Fields, deserialize_any);

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a row of {} values", self.0.len())
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        for index in 0..self.0.len() {
            if values.next_element_seed(Value(&mut self.0[index], self.1))?.is_none() {
                return Err(de::Error::invalid_length(index, &self));
            }
        }
        match values.next_element::<IgnoredAny>()? {
            Some(_) => Err(de::Error::invalid_length(self.0.len() + 1, &self)),
            None => Ok(()),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let Self(builders, json) = self;
        let row = builders.first().map_or(0, Builder::len);
        let mut next = 0;
        let mut filled = 0;
        while let Some(index) = members.next_key_seed(ColumnFinder { builders, row, next })? {
            match index {
                Some(index) => {
                    members.next_value_seed(Value(&mut builders[index], json))?;
                    next = index + 1;
                    filled += 1;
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

/// Finds the column that a member's name stands for, among those that `row` still lacks.
struct ColumnFinder<'b, 'c> {
    builders: &'b [Builder<'c>],
    row: usize,
    /// Members come in the schema's order as a rule, so a search from here ends at once.
    next: usize,
}
seed!(ColumnFinder, deserialize_str);

impl<'de> Visitor<'de> for ColumnFinder<'_, '_> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a column's name")
    }

    #[inline]
    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        let Self { builders, row, next } = self;
        let is_it =
            |&at: &usize| is_same(&builders[at].column.name, name) && builders[at].len() == row;
        Ok((next..builders.len()).chain(0..next).find(is_it))
    }
}

struct Value<'b, 'c>(&'b mut Builder<'c>, JsonValues);

impl<'de> DeserializeSeed<'de> for Value<'_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let kind = &self.0.column.kind;
        // These are taken as text: as JSON numbers they would pass through a double.
        if !matches!(kind, Kind::Float | Kind::Decimal { .. } | Kind::Json | Kind::Other) {
            return json.deserialize_any(self);
        }
        let keeps_quotes = matches!(kind, Kind::Json) && self.1 == JsonValues::AsTheyAre;
        match <&RawValue>::deserialize(json)?.get() {
            "null" => self.visit_unit(),
            raw if keeps_quotes || !raw.starts_with('"') => self.0.push_text(raw),
            raw if kind.is_number() => self.visit_str(&raw[1..raw.len() - 1]),
            raw => {
                self.0.push_text(&serde_json::from_str::<Text>(raw).map_err(de::Error::custom)?.0)
            }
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
    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.0.push_integer(value)
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        let too_large = |_| self.0.mismatch(&value.to_string());
        self.0.push_integer(value.try_into().map_err(too_large)?)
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
        let is_list = matches!(self.0.column.kind, Kind::List(_));
        let list =
            self.0.nested(|kind| matches!(kind, Kind::List(_) | Kind::Struct(_)), "a list")?;
        if is_list {
            while items.next_element_seed(Value(&mut list.parts[0], self.1))?.is_some() {}
        } else {
            Fields(&mut list.parts, self.1).visit_seq(items)?;
        }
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
                members.next_value_seed(Value(&mut object.parts[1], self.1))?;
            }
        } else {
            Fields(&mut object.parts, self.1).visit_map(members)?;
        }
        object.end();
        Ok(())
    }
}
