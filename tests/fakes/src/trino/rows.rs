//! What a statement gives, and Trino's columns and rows.

use serde_json::{Value, json};

use crate::data::{Cell, Encoding, Kind, Table, put_json};
use crate::job::Job;

/// The length of a `varchar` that has none.
const UNBOUNDED: u64 = i32::MAX as u64;

pub(super) fn table(job: &Job) -> Table {
    if job.returns_rows() {
        Table::of(&job.scenario, &Rows)
    } else if job.writes_rows() {
        let count = format!("[{}]", job.scenario.affected);
        Table::Literal(json!([Rows.field("rows", Kind::Int)]), [count].into())
    } else {
        Table::Literal(json!([]), [].into())
    }
}

/// A column of a type that has only numbers for arguments, such as `decimal(38, 2)`.
pub(super) fn column(name: &str, type_name: &str) -> Value {
    let (raw, list) = type_name.trim_end_matches(')').split_once('(').unwrap_or((type_name, ""));
    let numbers = list.split(", ").filter_map(|number| number.parse().ok());
    let numbers = numbers.chain((type_name == "varchar").then_some(UNBOUNDED));
    let arguments: Value = numbers.map(|value| json!({ "kind": "LONG", "value": value })).collect();
    json!({
        "name": name,
        "type": type_name,
        "typeSignature": { "rawType": raw, "arguments": arguments },
    })
}

pub(super) struct Rows;

impl Encoding for Rows {
    fn field(&self, name: &str, kind: Kind) -> Value {
        let type_name = match kind {
            Kind::Int => "bigint",
            Kind::Float => "double",
            Kind::Bool => "boolean",
            Kind::Text => "varchar",
            Kind::Timestamp => "timestamp(3)",
        };
        column(name, type_name)
    }

    fn write_row(&self, _columns: &[(&str, Kind)], cells: &[Cell], out: &mut Vec<u8>) {
        for (column, cell) in cells.iter().enumerate() {
            out.push(if column == 0 { b'[' } else { b',' });
            put_json(out, cell);
        }
        out.push(b']');
    }

    fn all_types(&self) -> Table {
        super::all_types::table()
    }
}
