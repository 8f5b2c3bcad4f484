//! JSON Lines, an array of rows, or an object around one such array.
//!
//! Numbers keep their spelling. Nested objects become columns with dotted names, and arrays stay
//! JSON text.

use std::{borrow::Cow, fmt};

use foldhash::HashMap;
use jobdeck_core::{Error, Result};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{MAX_COLUMNS, Text, line_breaks};
use crate::import::{
    Flow,
    cells::{Cell, CellKind, Chunk},
    invalid,
    typing::excerpt,
};

/// Objects below this depth stay JSON text.
const MAX_DEPTH: usize = 3;
/// One value must be in memory whole.
const MAX_VALUE_BYTES: usize = 256 << 20;

/// In a file that `is_lines`, a lone object is a row, whatever it holds.
pub(super) async fn read(
    mut source: Text<'_>,
    is_lines: bool,
    chunk: Chunk,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let mut text = String::new();
    let mut at = 0;
    let mut line = 1;
    let mut table = Table { chunk, ..Table::default() };
    let mut is_first = true;
    let mut in_array = false;
    loop {
        let gap = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
        let skipped = text.as_bytes()[at..].iter().take_while(|byte| gap(byte)).count();
        line += line_breaks(&text.as_bytes()[at..at + skipped]);
        at += skipped;
        let rest = &text[at..];
        let opens = is_first && !in_array && rest.starts_with('[') && !is_lines_of_arrays(rest);
        if opens || (in_array && rest.starts_with(']')) {
            at += 1;
            in_array = !in_array;
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let value = values.next();
        let after = &rest[values.byte_offset()..];
        let length = match value {
            Some(Ok(value)) => value.get().len(),
            Some(Err(ref error)) if is_cut(error, rest) => rest.len(),
            _ => 0,
        };
        if length > MAX_VALUE_BYTES {
            return Err(invalid(format!("The value at line {line} is over the limit of 256 MiB.")));
        }
        match value {
            // A number or a file may go on in the next piece.
            Some(Ok(value)) if source.has_ended() || !after.trim_start().is_empty() => {
                let is_whole_file = is_first && !in_array && after.trim_start().is_empty();
                if is_whole_file
                    && !is_lines
                    && let Some(rows) = wrapped_rows(value)
                {
                    let start = rows.as_ptr() as usize - text.as_ptr() as usize;
                    line += line_breaks(&text.as_bytes()[at..start]);
                    text.truncate(start + rows.len());
                    at = start;
                    table.chunk.is_unwrapped = true;
                    continue;
                }
                table.add(value, line)?;
                line += line_breaks(value.get().as_bytes());
                at = text.len() - after.len();
                is_first = false;
            }
            Some(Err(error)) if source.has_ended() || !is_cut(&error, rest) => {
                return Err(not_json(rest, line, &error));
            }
            None if source.has_ended() && in_array => {
                return Err(invalid(format!("The JSON is cut short at line {line}.")));
            }
            None if source.has_ended() => break,
            _ => {
                text.drain(..std::mem::take(&mut at));
                source.more(&mut text, line).await?;
            }
        }
        if table.chunk.is_full() {
            if take(table.finish(source.done())).await?.is_break() {
                return Ok(());
            }
            table.chunk.clear();
        }
    }
    take(table.finish(1.0)).await.map(drop)
}

fn is_lines_of_arrays(text: &str) -> bool {
    let (first, rest) = text.split_once('\n').unwrap_or_default();
    first.trim_end().ends_with(']') && rest.trim_start().starts_with('[')
}

/// Whether more text could mend `error`. A number that stops at its point is not reported as cut.
fn is_cut(error: &serde_json::Error, text: &str) -> bool {
    let last_line = || text.rsplit('\n').next().unwrap_or_default();
    error.is_eof()
        || error.line() as u64 > line_breaks(text.as_bytes()) && error.column() >= last_line().len()
}

fn not_json(text: &str, first_line: u64, error: &serde_json::Error) -> Error {
    let lines = error.line().saturating_sub(1);
    let message = error.to_string();
    let cause = message.split(" at line").next().unwrap_or_default();
    let found = text.lines().nth(lines).and_then(|line| line.get(error.column().checked_sub(1)?..));
    let found = found.map(|found| format!(" at “{}”", excerpt(found))).unwrap_or_default();
    invalid(format!("Line {} is not valid JSON: {cause}{found}.", first_line + lines as u64))
}

/// The array of objects in an object that has exactly one.
fn wrapped_rows(value: &RawValue) -> Option<&str> {
    let Members(members) = serde_json::from_str(value.get()).ok()?;
    let is_rows =
        |text: &&str| text.strip_prefix('[').is_some_and(|t| t.trim_start().starts_with('{'));
    let mut arrays = members.iter().map(|(_, value)| value.get()).filter(is_rows);
    arrays.next().filter(|_| arrays.next().is_none())
}

type Slot<'a> = Option<(Cow<'a, str>, CellKind)>;

#[derive(Default)]
struct Table {
    chunk: Chunk,
    names: Vec<String>,
    /// A name that occurs twice in one row has two columns.
    columns: HashMap<String, Vec<usize>>,
}

impl Table {
    fn add(&mut self, row: &RawValue, line: u64) -> Result<()> {
        let mut slots = Vec::new();
        let placed = match row.get().as_bytes() {
            [b'{', ..] => self.place_members("", row, 1, &mut slots),
            [b'[', ..] => serde_json::from_str(row.get()).and_then(|items: Vec<&RawValue>| {
                items.into_iter().try_for_each(|item| self.place("", item, MAX_DEPTH, &mut slots))
            }),
            _ => self.place("value", row, MAX_DEPTH, &mut slots),
        };
        placed.map_err(|error| not_json(row.get(), line, &error))?;
        if self.names.len() > MAX_COLUMNS {
            return Err(invalid(format!(
                "By line {line} there are over {MAX_COLUMNS} different keys."
            )));
        }
        for slot in &slots {
            self.chunk
                .push(slot.as_ref().map_or(Cell::NULL, |(text, kind)| Cell { text, kind: *kind }));
        }
        self.chunk.end_row(line);
        Ok(())
    }

    fn place_members<'a>(
        &mut self,
        prefix: &str,
        object: &'a RawValue,
        depth: usize,
        slots: &mut Vec<Slot<'a>>,
    ) -> serde_json::Result<()> {
        let Members(members) = serde_json::from_str(object.get())?;
        members.into_iter().try_for_each(|(Key(key), value)| match prefix {
            "" => self.place(&key, value, depth, slots),
            _ => self.place(&format!("{prefix}.{key}"), value, depth, slots),
        })
    }

    fn place<'a>(
        &mut self,
        name: &str,
        value: &'a RawValue,
        depth: usize,
        slots: &mut Vec<Slot<'a>>,
    ) -> serde_json::Result<()> {
        let text = value.get();
        let cell = match text.as_bytes() {
            [b'{', ..] if depth < MAX_DEPTH && text.contains('"') => {
                return self.place_members(name, value, depth + 1, slots);
            }
            [b'{' | b'[', ..] => (text.into(), CellKind::Quoted),
            [b'"', ..] => (serde_json::from_str::<Key>(text)?.0, CellKind::Quoted),
            [b'n', ..] => ("".into(), CellKind::Plain),
            [b't' | b'f', ..] => (text.into(), CellKind::Plain),
            _ => (text.into(), CellKind::Number),
        };
        let is_taken = |column: &usize| slots.get(*column).is_some_and(Option::is_some);
        let same_name = self.columns.get(name).map_or(&[][..], Vec::as_slice);
        let column = match same_name.get(same_name.partition_point(is_taken)) {
            Some(column) => *column,
            None if self.names.len() > MAX_COLUMNS => return Ok(()),
            None => {
                self.columns.entry(name.into()).or_default().push(self.names.len());
                self.names.push(name.into());
                self.names.len() - 1
            }
        };
        slots.resize(slots.len().max(column + 1), None);
        slots[column] = Some(cell);
        Ok(())
    }

    fn finish(&mut self, done: f32) -> &Chunk {
        self.chunk.names = Some(self.names.clone());
        self.chunk.done = done;
        &self.chunk
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in order, with any that repeat.
struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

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
