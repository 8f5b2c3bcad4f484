//! BigQuery's rows, `{"f":[{"v":…},…]}`, streamed into column builders.

use arrow_array::RecordBatch;

use crate::{
    Result,
    data::{
        Column, Kind,
        decode::{Builder, Cursor, Decoded, Key, finish_rows, read_reply, unexpected},
    },
};

/// The `rows` of a whole reply, in one pass. A reply without rows leaves that member out.
pub(super) fn from_reply(reply: &[u8], columns: &[Column]) -> Result<RecordBatch> {
    let mut builders = Builder::for_reply(columns, reply.len());
    let reader = RowReader { cells: Member::new("f"), value: Member::new("v") };
    let rows = |json: &mut Cursor| {
        if json.peek() == b'n' && json.take_null() {
            return Ok(());
        }
        json.list("a list of rows", |json| reader.record(json, &mut builders))
    };
    read_reply(reply, |json| Member::new("rows").read(json, rows))?;
    finish_rows(builders)
}

/// The one member of an object that matters.
struct Member {
    name: &'static str,
    key: Key,
}

impl Member {
    fn new(name: &'static str) -> Self {
        Self { name, key: Key::new(name) }
    }

    /// Reads an object, and tells whether it had this member, whose value goes to `read_value`.
    #[inline(always)]
    fn read(
        &self,
        json: &mut Cursor,
        mut read_value: impl FnMut(&mut Cursor) -> Decoded,
    ) -> Decoded<bool> {
        let mut is_found = json.take_key(&self.key, false);
        if is_found {
            read_value(json)?;
        }
        json.members(is_found, |json| {
            let is_it = json.key()? == self.name;
            if is_found || !is_it {
                return json.raw().map(drop);
            }
            is_found = true;
            read_value(json)
        })?;
        Ok(is_found)
    }
}

struct RowReader {
    cells: Member,
    value: Member,
}

impl RowReader {
    /// Reads a row or record, whose cells are matched to its columns by position.
    fn record(&self, json: &mut Cursor, builders: &mut [Builder]) -> Decoded {
        let wrong_count = |than| unexpected(format!("a row has {than} cells than its schema"));
        let mut unfilled = builders.iter_mut();
        let has_cells = self.cells.read(json, |json| {
            json.list("a list of cells", |json| {
                self.cell(json, unfilled.next().ok_or_else(|| wrong_count("more"))?)
            })
        })?;
        if !has_cells {
            return Err(unexpected("missing field `f`"));
        }
        if unfilled.len() > 0 { Err(wrong_count("fewer")) } else { Ok(()) }
    }

    /// Reads one `{"v":…}`.
    fn cell(&self, json: &mut Cursor, builder: &mut Builder) -> Decoded {
        if !self.value.read(json, |json| self.value(json, builder))? {
            builder.push_null();
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&self, json: &mut Cursor, builder: &mut Builder) -> Decoded {
        match json.peek() {
            b'"' => {
                let text = json.string()?;
                return match builder.column.kind {
                    Kind::Range(_) => push_range(builder, text),
                    _ => builder.push_text(text),
                };
            }
            b'[' => {
                let list = builder.nested(|kind| matches!(kind, Kind::List(_)), "a list")?;
                json.list("a list", |json| self.cell(json, &mut list.parts[0]))?;
                list.end();
            }
            b'{' => {
                let record = builder.nested(|kind| matches!(kind, Kind::Struct(_)), "a record")?;
                self.record(json, &mut record.parts)?;
                record.end();
            }
            _ if json.take_null() => builder.push_null(),
            _ => return Err(builder.mismatch("a value without quotes")),
        }
        Ok(())
    }
}

/// Reads `[start, end)`.
fn push_range(builder: &mut Builder, text: &str) -> Decoded {
    let ends = text.strip_prefix('[').and_then(|text| text.strip_suffix(')')?.split_once(','));
    let (start, end) = ends.ok_or_else(|| builder.mismatch("text that is no range"))?;
    let range = builder.nested(|_| true, "a range")?;
    for (part, text) in range.parts.iter_mut().zip([start, end]) {
        match text.trim() {
            "UNBOUNDED" | "NULL" => part.push_null(),
            text => part.push_text(text)?,
        }
    }
    range.end();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::decode::oracle::{Cell, Writer, check_random_replies, items, members};

    fn write_record(writer: &mut Writer, columns: &[Column]) -> String {
        let cells = columns.iter().map(|column| write_cell(writer, &column.kind)).collect();
        let cells = writer.list(cells);
        writer.object(vec![("f", cells)])
    }

    fn write_cell(writer: &mut Writer, kind: &Kind) -> String {
        let value = match kind {
            _ if writer.one_in(60) => writer.any_value(),
            _ if writer.one_in(10) || matches!(kind, Kind::Map(..)) => "null".into(),
            Kind::Struct(fields) => write_record(writer, fields),
            Kind::List(item) => {
                let cells = (0..writer.rng.u8(..3)).map(|_| write_cell(writer, &item.kind));
                let cells = cells.collect();
                writer.list(cells)
            }
            _ => {
                let text = writer.scalar(kind);
                writer.string(&text)
            }
        };
        writer.object(vec![("v", value)])
    }

    /// The first member of that name, or else null.
    fn member<'a>(json: &'a str, name: &str) -> Option<&'a str> {
        Some(members(json)?.into_iter().find(|it| it.0 == name).map_or("null", |it| it.1))
    }

    fn rows(reply: &str, columns: &[Column]) -> Option<Vec<Cell>> {
        match member(reply, "rows")? {
            "null" => Some(Vec::new()),
            rows => items(rows)?.into_iter().map(|row| record(row, columns)).collect(),
        }
    }

    fn record(json: &str, columns: &[Column]) -> Option<Cell> {
        let cells = items(member(json, "f")?).filter(|cells| cells.len() == columns.len())?;
        let cells = cells.iter().zip(columns).map(|(json, column)| cell(json, &column.kind));
        cells.collect::<Option<_>>().map(Cell::Parts)
    }

    fn cell(json: &str, kind: &Kind) -> Option<Cell> {
        match (member(json, "v")?, kind) {
            ("null", _) => Some(Cell::Null),
            (json, Kind::Struct(fields)) => record(json, fields),
            (json, Kind::List(item)) => {
                let cells = items(json)?.into_iter().map(|json| cell(json, &item.kind));
                cells.collect::<Option<_>>().map(Cell::Parts)
            }
            (json, _) => Cell::parse(&serde_json::from_str::<String>(json).ok()?, kind),
        }
    }

    #[test]
    fn random_replies_are_read_as_serde_json_reads_them() {
        check_random_replies(write_record, from_reply, rows);
    }
}
