//! Rows as plain JSON, as Dremio and Trino send them, streamed into column builders.

use std::collections::BTreeMap;

use arrow_array::RecordBatch;
use serde_json::{Map, value::RawValue};

use super::{Builder, Cursor, Decoded, builder::Values, finish_rows, read_reply};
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
    json_values: JsonValues,
) -> Result<(RecordBatch, Map<String, serde_json::Value>)> {
    let mut builders = Builder::for_reply(columns, reply.len());
    let mut others = Map::new();
    let member = |json: &mut Cursor| {
        match json.key()? {
            name if name == key => {
                json.list("a list of rows", |json| fields(json, &mut builders, json_values))?
            }
            // Each page repeats the schema, which can be larger than its rows.
            "schema" | "columns" => _ = json.raw()?,
            name => _ = others.insert(name.into(), readable_part(json.raw()?)),
        }
        Ok(())
    };
    read_reply(reply, |json| json.members(false, member))?;
    Ok((finish_rows(builders)?, others))
}

/// The rows in the member `key` of a JSON object, with every digit kept. A row or a struct is a
/// list in the order of its columns, or an object by their names. Numbers may be in strings, dates
/// and times are ISO 8601, and bytes are Base64. A value that does not fit its column is an error.
pub fn rows_from_json(reply: &[u8], key: &str, columns: &[Column]) -> Result<RecordBatch> {
    let (rows, _) = plain_rows(reply, key, columns, JsonValues::AsTheyAre)?;
    Ok(rows)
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

/// Reads a row or a struct.
fn fields(json: &mut Cursor, builders: &mut [Builder], json_values: JsonValues) -> Decoded {
    if json.peek() == b'{' {
        fields_by_name(json, builders, json_values)
    } else {
        fields_in_order(json, builders, json_values)
    }
}

fn fields_in_order(
    json: &mut Cursor,
    builders: &mut [Builder],
    json_values: JsonValues,
) -> Decoded {
    let count = builders.len();
    let wrong_count = |json: &Cursor| json.lacks(&format!("a row of {count} values"));
    let mut unfilled = builders.iter_mut();
    json.list("a row", |json| {
        let builder = unfilled.next().ok_or_else(|| wrong_count(json))?;
        value(json, builder, json_values)
    })?;
    if unfilled.len() > 0 { Err(wrong_count(json)) } else { Ok(()) }
}

/// A member fills the first column of its name that the row still lacks, counting on from the
/// column before it. Members that fill none are skipped.
fn fields_by_name(json: &mut Cursor, builders: &mut [Builder], json_values: JsonValues) -> Decoded {
    let mut next = 0;
    let mut filled = 0;
    // Members come in the schema's order as a rule, and then this loop reads them all.
    for (index, builder) in builders.iter_mut().enumerate() {
        if json.take_key(&builder.key, filled > 0) {
            value(json, builder, json_values)?;
            next = index + 1;
            filled += 1;
        }
    }
    if filled > 0 && filled == builders.len() {
        return json.members(true, |json| {
            json.key()?;
            json.raw().map(drop)
        });
    }
    other_fields_by_name(json, builders, json_values, next)
}

/// Reads what is left of an object, of which the last member so far filled column `next - 1`.
#[inline(never)]
fn other_fields_by_name(
    json: &mut Cursor,
    builders: &mut [Builder],
    json_values: JsonValues,
    mut next: usize,
) -> Decoded {
    let row = builders.iter().map(Builder::len).min().unwrap_or(0);
    json.members(next > 0, |json| {
        let Some(index) = find_column(builders, json.key()?, row, next) else {
            return json.raw().map(drop);
        };
        next = index + 1;
        value(json, &mut builders[index], json_values)
    })?;
    builders.iter_mut().filter(|builder| builder.len() == row).for_each(Builder::push_null);
    Ok(())
}

fn find_column(builders: &[Builder], name: &str, row: usize, from: usize) -> Option<usize> {
    let is_it = |&at: &usize| builders[at].column.name == name && builders[at].len() == row;
    (from..builders.len()).chain(0..from).find(is_it)
}

/// Reads one value. The commonest go straight into their arrays.
#[inline(always)]
fn value(json: &mut Cursor, builder: &mut Builder, json_values: JsonValues) -> Decoded {
    let first = json.peek();
    match &mut builder.values {
        Values::Integer(values) if let Some(it) = json.take_integer() => values.append_value(it),
        Values::Float(values) if let Some(it) = json.take_float() => values.append_value(it),
        Values::Boolean(values) if let Some(it) = json.take_boolean() => values.append_value(it),
        Values::Text(values) if matches!(builder.column.kind, Kind::Text) && first == b'"' => {
            values.append_value(json.string()?)
        }
        _ => return other_value(json, first, builder, json_values),
    }
    Ok(())
}

#[inline(never)]
fn other_value(
    json: &mut Cursor,
    first: u8,
    builder: &mut Builder,
    json_values: JsonValues,
) -> Decoded {
    match (first, &builder.column.kind) {
        (b'n', _) if json.take_null() => {
            builder.push_null();
            Ok(())
        }
        (b'"', Kind::Json) if json_values == JsonValues::AsTheyAre => {
            builder.push_text(json.raw()?.get())
        }
        (b'"', kind) => match json.string()? {
            // Some replies spell NULL as "" in columns where it can mean nothing else.
            "" if !matches!(kind, Kind::Text | Kind::Bytes | Kind::Json | Kind::Other) => {
                builder.push_null();
                Ok(())
            }
            text => builder.push_text(text),
        },
        (b't' | b'f', _) | (_, Kind::Float | Kind::Decimal { .. } | Kind::Json | Kind::Other) => {
            builder.push_text(json.raw()?.get())
        }
        (b'[' | b'{', _) => nested_value(json, builder, json_values),
        (_, Kind::Integer) => Err(builder.mismatch(&format!("{:.60}", json.raw()?.get()))),
        _ => Err(builder.mismatch("a number")),
    }
}

#[inline(never)]
fn nested_value(json: &mut Cursor, builder: &mut Builder, json_values: JsonValues) -> Decoded {
    let kind = &builder.column.kind;
    let nested = if json.peek() == b'[' {
        builder.nested(|kind| matches!(kind, Kind::List(_) | Kind::Struct(_)), "a list")?
    } else {
        builder.nested(|kind| matches!(kind, Kind::Struct(_) | Kind::Map(..)), "an object")?
    };
    let parts = &mut nested.parts;
    match kind {
        Kind::List(_) => json.list("a list", |json| value(json, &mut parts[0], json_values))?,
        Kind::Map(..) => json.members(false, |json| {
            parts[0].push_text(json.key()?)?;
            value(json, &mut parts[1], json_values)
        })?,
        _ => fields(json, parts, json_values)?,
    }
    nested.end();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{
        super::oracle::{Cell, Writer, check_random_replies, items, members},
        *,
    };

    fn write_fields(writer: &mut Writer, columns: &[Column]) -> String {
        let values: Vec<_> = columns.iter().map(|it| write_value(writer, &it.kind)).collect();
        if writer.one_in(3) {
            return writer.list(values);
        }
        writer.object(columns.iter().map(|it| it.name.as_str()).zip(values).collect())
    }

    fn write_value(writer: &mut Writer, kind: &Kind) -> String {
        let count = 0..writer.rng.u8(..3);
        match kind {
            _ if writer.one_in(10) => "null".into(),
            _ if writer.one_in(60) => writer.any_value(),
            Kind::Json if writer.one_in(2) => writer.any_value(),
            Kind::Struct(fields) => write_fields(writer, fields),
            Kind::List(item) => {
                let items = count.map(|_| write_value(writer, &item.kind)).collect();
                writer.list(items)
            }
            Kind::Map(_, value) => {
                let entries = count.map(|_| ("kéy", write_value(writer, &value.kind))).collect();
                writer.object(entries)
            }
            Kind::Boolean | Kind::Integer | Kind::Float if !writer.one_in(8) => writer.scalar(kind),
            _ => {
                let text = writer.scalar(kind);
                writer.string(&text)
            }
        }
    }

    struct Oracle(JsonValues);

    impl Oracle {
        fn rows(&self, reply: &str, columns: &[Column]) -> Option<Vec<Cell>> {
            let mut rows = Vec::new();
            for (_, list) in members(reply)?.iter().filter(|(name, _)| name == "rows") {
                rows.extend(items(list)?);
            }
            rows.into_iter().map(|row| self.fields(row, columns)).collect()
        }

        fn fields(&self, json: &str, columns: &[Column]) -> Option<Cell> {
            let count = columns.len();
            let values = match members(json) {
                None => items(json).filter(|items| items.len() == count)?,
                Some(members) => {
                    let mut values = vec![None; count];
                    let mut next = 0;
                    for (name, value) in members {
                        let mut places = (next..next + count).map(|at| at % count);
                        let is_it = |at: &usize| columns[*at].name == name && values[*at].is_none();
                        if let Some(at) = places.find(is_it) {
                            values[at] = Some(value);
                            next = at + 1;
                        }
                    }
                    values.into_iter().map(|value| value.unwrap_or("null")).collect()
                }
            };
            let cells = values.iter().zip(columns).map(|(json, it)| self.value(json, &it.kind));
            cells.collect::<Option<_>>().map(Cell::Parts)
        }

        fn value(&self, json: &str, kind: &Kind) -> Option<Cell> {
            match kind {
                _ if json == "null" => Some(Cell::Null),
                Kind::Json if self.0 == JsonValues::AsTheyAre => Cell::parse(json, kind),
                _ if json == r#""""# && !matches!(kind, Kind::Text | Kind::Json) => {
                    Some(Cell::Null)
                }
                _ if json.starts_with('"') => {
                    Cell::parse(&serde_json::from_str::<String>(json).ok()?, kind)
                }
                Kind::Struct(fields) => self.fields(json, fields),
                Kind::List(item) => {
                    let cells = items(json)?.into_iter().map(|json| self.value(json, &item.kind));
                    cells.collect::<Option<_>>().map(Cell::Parts)
                }
                Kind::Map(_, value) => {
                    let entries = members(json)?.into_iter().map(|(key, json)| {
                        Some(Cell::Parts(vec![Cell::Text(key), self.value(json, &value.kind)?]))
                    });
                    entries.collect::<Option<_>>().map(Cell::Parts)
                }
                Kind::Integer => serde_json::from_str(json).ok().map(Cell::Integer),
                Kind::Text if !matches!(json, "true" | "false") => None,
                _ => Cell::parse(json, kind),
            }
        }
    }

    #[test]
    fn random_replies_are_read_as_serde_json_reads_them() {
        for json_values in [JsonValues::AsTheyAre, JsonValues::InsideStrings] {
            check_random_replies(
                write_fields,
                |reply, columns| Ok(plain_rows(reply, "rows", columns, json_values)?.0),
                |reply, columns| Oracle(json_values).rows(reply, columns),
            );
        }
    }

    #[test]
    fn a_reply_that_ends_anywhere_too_early_says_so() {
        let columns = [Kind::Float, Kind::Text, Kind::Boolean].map(|it| Column::new("a", "", it));
        let reply = br#"{"id":[1],"rows":[{"a":15,"a":"\u00e9\n"},[25,null,false]]}"#;
        for end in 0..reply.len() {
            let error = rows_from_json(&reply[..end], "rows", &columns).unwrap_err().to_string();
            assert!(error.contains(&format!("cut off after {end} bytes")), "{error}");
        }
    }
}
