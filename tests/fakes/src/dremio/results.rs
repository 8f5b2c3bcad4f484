//! Pages of results, and Dremio's rows.

use std::ops::Range;

use serde_json::{Value, json};

use super::{status, system};
use crate::data::{Cell, Encoding, Generated, Kind, Page, Table, put, put_json};
use crate::fake::Context;
use crate::job::Job;
use crate::wire::{self, Call, Refusal};
use crate::{Outcome, Response};

const MAX_LIMIT: u32 = 500;

pub(super) fn page(call: &Call, job: &Job, context: &Context) -> Result<Response, Refusal> {
    let offset = u64::from(call.parsed::<u32>("offset")?.unwrap_or(0));
    let limit = call.parsed("limit")?.unwrap_or(100);
    if limit > MAX_LIMIT {
        return Err(Refusal::invalid("limit can not exceed 500 rows"));
    }
    if job.outcome(context.now) != Outcome::Succeeded {
        let state = status::state(job, context);
        let message = format!("Can not fetch details for a job that is in [{state}] state.");
        return Err(Refusal::invalid(message));
    }
    if job.results_expired(context.now) {
        return Err(Refusal::invalid(format!("Job '{}' output doesn't exist", job.id)));
    }
    let system = system::table(job, context);
    let count = system.as_ref().map_or_else(|| row_count(job), Table::len);
    let table = system.unwrap_or_else(|| table(job));
    let range = offset..offset + u64::from(limit);
    let page = table.served_page(&Rows, range, usize::MAX, &job.scenario, context.effect);
    Ok(wire::json_bytes(200, write(count, &table, &page)))
}

/// The body of a results reply that holds `rows` of workload W, out of `total` rows.
pub fn dremio_workload_page(rows: Range<u64>, total: u64) -> Vec<u8> {
    let table = Table::Generated(Generated::Workload, total);
    write(total, &table, &table.page(&Rows, rows, usize::MAX))
}

fn write(row_count: u64, table: &Table, page: &Page) -> Vec<u8> {
    let head = json!({ "rowCount": row_count, "schema": table.fields(&Rows), "rows": 0 });
    wire::with_rows(head, "rows", &page.rows)
}

/// Executors count rows: for a write those written, not the one row of its summary. What the
/// coordinator answers by itself is not counted.
pub(super) fn row_count(job: &Job) -> u64 {
    match job.statement() {
        "SELECT" | "SCRIPT" => table(job).len(),
        _ if job.writes_rows() => job.scenario.affected,
        _ => 0,
    }
}

fn table(job: &Job) -> Table {
    let (columns, row) = if job.returns_rows() {
        return Table::of(&job.scenario, &Rows);
    } else if job.writes_rows() {
        let row = json!({ "Fragment": "0_0", "Records": job.scenario.affected });
        ([("Fragment", Kind::Text), ("Records", Kind::Int)], row)
    } else {
        ([("ok", Kind::Bool), ("summary", Kind::Text)], json!({ "ok": true, "summary": "Done" }))
    };
    let fields = columns.into_iter().map(|(name, kind)| Rows.field(name, kind));
    Table::Literal(fields.collect(), [row.to_string()].into())
}

struct Rows;

impl Encoding for Rows {
    fn field(&self, name: &str, kind: Kind) -> Value {
        let kind = match kind {
            Kind::Int => "BIGINT",
            Kind::Float => "DOUBLE",
            Kind::Bool => "BOOLEAN",
            Kind::Text => "VARCHAR",
            Kind::Timestamp => "TIMESTAMP",
        };
        json!({ "name": name, "type": { "name": kind } })
    }

    fn write_row(&self, columns: &[(&str, Kind)], cells: &[Cell], out: &mut Vec<u8>) {
        for (column, ((name, _), cell)) in columns.iter().zip(cells).enumerate() {
            put(out, if column == 0 { "{\"" } else { ",\"" });
            put(out, name);
            put(out, "\":");
            put_json(out, cell);
        }
        out.push(b'}');
    }

    fn all_types(&self) -> Table {
        super::all_types::table()
    }
}
