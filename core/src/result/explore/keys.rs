//! Turns a column into keys that order its rows: 64-bit numbers where they fit, else bytes.

use crate::{
    Error, Result,
    data::value::{
        Value,
        key::{push_bytes, push_integer},
    },
    result::{Work, WorkStage, table::Part},
};

/// The most that the keys of nested or very wide values may take.
const MAX_ENCODED_BYTES: usize = 512 << 20;

/// A key for each matching row. The key of a NULL is arbitrary.
pub(super) enum Keys<'a> {
    Numbers(Vec<i64>),
    Bytes(Vec<&'a [u8]>),
}

/// The keys of one part that had to be written out, and where each ends.
pub(super) type Encoded = (Vec<u8>, Vec<u32>);

impl<'a> Keys<'a> {
    /// The keys of `count` rows, and which of the rows are NULL. `store` holds what they borrow.
    pub(super) async fn of(
        parts: &'a [Part<'_>],
        count: usize,
        store: &'a mut Vec<Encoded>,
        work: &mut Work<'_>,
    ) -> Result<(Self, Vec<bool>)> {
        let number = |value: Value| value.ordinal()?.to_i128()?.try_into().ok();
        if let Some((numbers, nulls)) = read(parts, count, work, number).await {
            return Ok((Self::Numbers(numbers), nulls));
        }
        let bytes = |value| match value {
            Value::Text(text) | Value::Json(text) => Some(text.as_bytes()),
            Value::Bytes(bytes) => Some(bytes),
            _ => None,
        };
        if let Some((bytes, nulls)) = read(parts, count, work, bytes).await {
            return Ok((Self::Bytes(bytes), nulls));
        }
        let mut size = 0;
        for part in parts {
            let mut out = Vec::new();
            let end = |row| {
                encode(&part.reader.get(row), &mut out);
                out.len() as u32
            };
            let ends = part.rows().map(end).collect();
            out.shrink_to_fit();
            size += out.len();
            if size > MAX_ENCODED_BYTES {
                let advice = "Filter the rows first, or use ORDER BY";
                return Err(Error::Invalid(format!("The column is too large to sort. {advice}.")));
            }
            store.push((out, ends));
            work.step(4 * part.effort, WorkStage::Sorting, 0, count).await;
        }
        let mut keys = Vec::with_capacity(count);
        for (out, ends) in store {
            let starts = [0].iter().chain(&*ends);
            keys.extend(
                starts.zip(&*ends).map(|(start, end)| &out[*start as usize..*end as usize]),
            );
        }
        let nulls = keys.iter().map(|key| *key == [NULL]).collect();
        Ok((Self::Bytes(keys), nulls))
    }
}

/// The key of each row and whether it is NULL, unless some value has no such key.
async fn read<'a, K: Default>(
    parts: &'a [Part<'_>],
    count: usize,
    work: &mut Work<'_>,
    key: impl Fn(Value<'a>) -> Option<K>,
) -> Option<(Vec<K>, Vec<bool>)> {
    let mut keys = Vec::with_capacity(count);
    let mut nulls = vec![false; count];
    // A plain function keeps its variables in registers, which a suspended one cannot.
    let mut read_part = |part: &'a Part| {
        for row in part.rows() {
            match part.reader.get(row) {
                Value::Null => {
                    nulls[keys.len()] = true;
                    keys.push(K::default());
                }
                value => keys.push(key(value)?),
            }
        }
        Some(())
    };
    for part in parts {
        read_part(part)?;
        work.step(part.rows().len(), WorkStage::Sorting, 0, count).await;
    }
    Some((keys, nulls))
}

const END: u8 = 0;
const PRESENT: u8 = 1;
const NULL: u8 = 2;

/// Appends bytes that order as the value does, and that are no prefix of another value's. Lists go
/// item by item, structs field by field and unions member by member, with NULL after all else.
pub(crate) fn encode(value: &Value, out: &mut Vec<u8>) {
    out.push(if matches!(value, Value::Null) { NULL } else { PRESENT });
    match value {
        Value::Text(text) | Value::Json(text) => push_bytes(text.as_bytes(), out),
        Value::Bytes(bytes) => push_bytes(bytes, out),
        Value::Typed(text, subtype) => subtype.push_key(text, out),
        Value::Union(tag, member, row) => {
            out.push(*tag as u8);
            encode(&member.get(*row), out);
        }
        Value::Range([start, end], row) => {
            match start.get(*row) {
                Value::Null => out.push(END),
                start => encode(&start, out),
            }
            encode(&end.get(*row), out);
        }
        Value::List(items, rows) => {
            for row in rows.clone() {
                encode(&items.get(row), out);
            }
            out.push(END);
        }
        Value::Struct(fields, row) => {
            for (_, field) in *fields {
                encode(&field.get(*row), out);
            }
        }
        Value::Map(entries, rows) => {
            for row in rows.clone() {
                for part in *entries {
                    encode(&part.get(row), out);
                }
            }
            out.push(END);
        }
        _ => {
            if let Some(ordinal) = value.ordinal() {
                push_integer(ordinal.to_be_bytes(), out);
            }
        }
    }
}
