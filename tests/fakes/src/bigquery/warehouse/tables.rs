//! The methods on tables. A table without a schema of its own holds numbered rows.

use serde_json::{Value, json};

use super::{Dataset, Table, merged, page, stock};
use crate::bigquery::{
    TimestampFormat,
    results::{page_token, start_of},
    self_link,
};
use crate::data::{self, Generated};
use crate::fake::Context;
use crate::wire::{self, Call, Refusal};
use crate::{Response, Scenario};

const MOST_ROWS: u64 = 100_000;

pub(super) fn list(
    call: &Call,
    context: &Context,
    [project, id]: [&str; 2],
    dataset: &Dataset,
) -> Result<Value, Refusal> {
    let describe = |(name, table): (&String, _)| head([project, id, name], table);
    let listed = page(call, context, "tables", dataset.tables.iter(), describe)?;
    let head =
        json!({ "kind": "bigquery#tableList", "etag": "fake", "totalItems": dataset.tables.len() });
    Ok(merged(head, &listed))
}

pub(super) fn get(path: [&str; 3], dataset: &Dataset) -> Result<Value, Refusal> {
    let table = find(path, dataset)?;
    let [project, id, name] = path;
    let bytes = (table.rows * 18).to_string();
    let plain = json!({
        "etag": "fake",
        "selfLink": self_link(&format!("{project}/datasets/{id}/tables/{name}")),
        "schema": { "fields": numbered(table).fields(&TimestampFormat::Seconds) },
        "numRows": table.rows.to_string(),
        "numBytes": bytes,
        "numTotalLogicalBytes": bytes,
        "numActiveLogicalBytes": bytes,
        "numLongTermBytes": "0",
        "numLongTermLogicalBytes": "0",
        "location": dataset.members["location"],
        "lastModifiedTime": "1710000000000",
    });
    Ok(merged(merged(head(path, table), &plain), &table.members))
}

/// tabledata.list, whose reply has no schema.
pub(super) fn data(
    call: &Call,
    context: &Context,
    path: [&str; 3],
    dataset: &Dataset,
) -> Result<Response, Refusal> {
    let table = find(path, dataset)?;
    if table.members["type"] == "VIEW" {
        return Err(Refusal::invalid("Cannot list a table of type VIEW."));
    }
    let format = TimestampFormat::choose(
        call.parsed("formatOptions.useInt64Timestamp")?.unwrap_or(false),
        call.param("formatOptions.timestampOutputFormat"),
    )?;
    if call.param("selectedFields").is_some() {
        return Err(Refusal::invalid("The fake does not have selectedFields."));
    }
    let start = start_of(call)?.min(table.rows);
    let end =
        table.rows.min(start + call.parsed("maxResults")?.unwrap_or(MOST_ROWS).min(MOST_ROWS));
    let rows = if table.members["schema"].is_object() {
        let timestamp = format.text(1_709_294_400_123_456);
        data::Table::Literal(Value::Null, (0..end).map(|n| stock::event(n, &timestamp)).collect())
    } else {
        numbered(table)
    };
    let bytes = context.settings.page_bytes / 2;
    let page = rows.served_page(&format, start..end, bytes, &Scenario::default(), context.effect);
    let head = json!({
        "kind": "bigquery#tableDataList",
        "etag": "fake",
        "totalRows": table.rows.to_string(),
        "pageToken": (page.end < table.rows).then(|| page_token(page.end)),
        "rows": (!page.rows.is_empty()).then_some(0),
    });
    Ok(wire::json_bytes(200, wire::with_rows(head, "rows", &page.rows)))
}

fn numbered(table: &Table) -> data::Table {
    data::Table::Generated(Generated::Numbered { first: 0 }, table.rows)
}

fn head([project, dataset, name]: [&str; 3], table: &Table) -> Value {
    json!({
        "kind": "bigquery#table",
        "id": format!("{project}:{dataset}.{name}"),
        "tableReference": { "projectId": project, "datasetId": dataset, "tableId": name },
        "type": table.members["type"].as_str().unwrap_or("TABLE"),
        "creationTime": "1700000000000",
    })
}

fn find<'a>([project, id, name]: [&str; 3], dataset: &'a Dataset) -> Result<&'a Table, Refusal> {
    let missing = || Refusal::not_found(format!("Not found: Table {project}:{id}.{name}"));
    dataset.tables.get(name).ok_or_else(missing)
}
