//! The rows that jobs return, before an engine encodes them.

mod generated;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

pub(crate) use generated::Generated;

use crate::{Effect, Scenario};

/// Which result a job has.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Data {
    /// Five rows of `city`, `orders`, `revenue` and `updated`.
    Sample,
    /// Rows of `n` and `label`: 0 and `row 0`, 1 and `row 1`, and so on.
    Numbered,
    /// Workload W: ten columns of values that depend on the row number alone.
    Workload,
    /// Every type of the engine: a typical row, the least values, the greatest, odd ones, NULLs.
    Types,
    /// The engine's own wire format, sent as it is.
    Literal {
        /// The array of fields.
        schema: Value,
        #[serde(deserialize_with = "json_texts")]
        rows: Arc<[String]>,
    },
}

impl Data {
    /// A literal result from two JSON arrays, of fields and of rows. Panics if they are not JSON.
    pub fn literal(schema: &str, rows: &str) -> Self {
        Self::Literal {
            schema: serde_json::from_str(schema).expect("the schema is JSON"),
            rows: json_texts(&mut serde_json::Deserializer::from_str(rows))
                .expect("the rows are a JSON array"),
        }
    }
}

fn json_texts<'de, D: Deserializer<'de>>(array: D) -> Result<Arc<[String]>, D::Error> {
    Ok(Vec::<Box<RawValue>>::deserialize(array)?.iter().map(|row| row.get().into()).collect())
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Int,
    Float,
    Bool,
    Text,
    Timestamp,
}

pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    Float(f64),
    Bool(bool),
    /// Pieces to join, none of which needs escaping in JSON.
    Text(&'a [&'a str]),
    /// Microseconds since the epoch.
    Timestamp(i64),
}

/// How an engine writes schemas and rows.
pub(crate) trait Encoding {
    fn field(&self, name: &str, kind: Kind) -> Value;
    fn write_row(&self, columns: &[(&str, Kind)], cells: &[Cell], out: &mut Vec<u8>);
    fn all_types(&self) -> Table;
}

pub(crate) enum Table {
    Generated(Generated, u64),
    Literal(Value, Arc<[String]>),
}

/// Rows as JSON text, joined by commas.
pub(crate) struct Page {
    pub rows: Vec<u8>,
    /// The row after the last.
    pub end: u64,
}

impl Table {
    pub fn of(scenario: &Scenario, encoding: &impl Encoding) -> Self {
        let numbered = Generated::Numbered { first: scenario.first };
        match (&scenario.data, scenario.rows) {
            (Some(Data::Sample), _) | (None, None) => Self::Generated(Generated::Sample, 5),
            (Some(Data::Numbered) | None, rows) => Self::Generated(numbered, rows.unwrap_or(10)),
            (Some(Data::Workload), rows) => {
                Self::Generated(Generated::Workload, rows.unwrap_or(1_000_000))
            }
            (Some(Data::Types), _) => encoding.all_types(),
            (Some(Data::Literal { schema, rows }), _) => {
                Self::Literal(schema.clone(), rows.clone())
            }
        }
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Generated(_, rows) => *rows,
            Self::Literal(_, rows) => rows.len() as u64,
        }
    }

    pub fn fields(&self, encoding: &impl Encoding) -> Value {
        match self {
            Self::Generated(source, _) => {
                source.columns().iter().map(|&(name, kind)| encoding.field(name, kind)).collect()
            }
            Self::Literal(fields, _) => fields.clone(),
        }
    }

    /// Writes the rows in `range`, and stops early once there are `max_bytes`.
    pub fn page(&self, encoding: &impl Encoding, range: Range<u64>, max_bytes: usize) -> Page {
        let mut page = Page { rows: Vec::new(), end: range.start };
        while page.end < range.end.min(self.len()) && page.rows.len() < max_bytes {
            let out = &mut page.rows;
            if !out.is_empty() {
                out.push(b',');
            }
            match self {
                Self::Generated(source, _) => {
                    source.row(page.end, |cells| encoding.write_row(source.columns(), cells, out));
                }
                Self::Literal(_, rows) => put(out, &rows[page.end as usize]),
            }
            page.end += 1;
        }
        page
    }

    /// The page that a server sends, after the scenario and any fault have had their say.
    pub fn served_page(
        &self,
        encoding: &impl Encoding,
        range: Range<u64>,
        max_bytes: usize,
        scenario: &Scenario,
        effect: Option<&Effect>,
    ) -> Page {
        let short = if let Some(Effect::ShortPage(rows)) = effect { Some(*rows) } else { None };
        let ends = [scenario.page_rows, short].into_iter().flatten().map(|n| range.start + n);
        let mut page = self.page(encoding, range.start..ends.fold(range.end, u64::min), max_bytes);
        if effect == Some(&Effect::MalformedPage) && page.end > range.start {
            page.rows = self.page(encoding, range.start..page.end - 1, usize::MAX).rows;
            let comma = if page.rows.is_empty() { "" } else { "," };
            put(&mut page.rows, &format!(r#"{comma}"not a row""#));
        }
        page
    }
}

pub(crate) fn put(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(text.as_bytes());
}

/// Writes the text of a cell as every engine does, but for quotes and timestamps.
pub(crate) fn put_plain(out: &mut Vec<u8>, cell: &Cell) {
    match cell {
        Cell::Null => put(out, "null"),
        Cell::Int(n) | Cell::Timestamp(n) => put(out, itoa::Buffer::new().format(*n)),
        Cell::Float(n) => put(out, ryu::Buffer::new().format(*n)),
        Cell::Bool(b) => put(out, if *b { "true" } else { "false" }),
        Cell::Text(pieces) => pieces.iter().for_each(|piece| put(out, piece)),
    }
}

/// Writes a cell as a JSON value, with a timestamp as text to the millisecond.
pub(crate) fn put_json(out: &mut Vec<u8>, cell: &Cell) {
    match cell {
        Cell::Timestamp(micros) => {
            let time = civil(*micros);
            put(out, &format!("\"{} {:.3}\"", time.date(), time.time()));
        }
        Cell::Text(_) => {
            out.push(b'"');
            put_plain(out, cell);
            out.push(b'"');
        }
        _ => put_plain(out, cell),
    }
}

/// The time in UTC. `jiff::Timestamp` stops short of the last day of 9999, so this avoids it.
pub(crate) fn civil(micros: i64) -> jiff::civil::DateTime {
    jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0) + jiff::SignedDuration::from_micros(micros)
}
