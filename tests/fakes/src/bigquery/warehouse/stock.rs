//! What every project holds at first.

use serde_json::{Value, json};

use super::{Dataset, Datasets, Table};

/// The dataset that is listed, but that the caller may not look into.
pub(super) const RESTRICTED: &str = "payroll";

pub(super) fn datasets(project: &str, archived_tables: u32) -> Datasets {
    let plain = |rows| Table { members: Value::Null, rows };
    let view = json!({
        "type": "VIEW",
        "view": { "query": "SELECT n, label\nFROM sales.orders\nWHERE n > 1000", "useLegacySql": false },
    });
    let sales = [
        ("orders", plain(1200)),
        ("order lines-2024", plain(3)),
        ("large_orders", Table { members: view, rows: 0 }),
    ];
    let named = |tables: &[(&str, Table)]| {
        tables.iter().map(|(name, table)| (name.to_string(), table.clone())).collect()
    };
    let archive = (0..archived_tables).map(|n| (format!("snapshot_{n:05}"), plain(1))).collect();
    let dataset = |(name, description, tables): (&str, Option<&str>, _)| {
        let members =
            json!({ "location": "US", "description": description, "access": access(project) });
        (name.to_string(), Dataset { members, tables, ..Dataset::default() })
    };
    [
        ("analytics", None, named(&[("events", events())])),
        ("archive", None, archive),
        (RESTRICTED, None, named(&[])),
        ("sales", Some("Orders, as the shop reports them."), named(&sales)),
    ]
    .map(dataset)
    .into()
}

/// Plain entries, a conditional one, an authorised view, and one of a kind that no client knows.
fn access(project: &str) -> Value {
    json!([
        { "role": "OWNER", "specialGroup": "projectOwners" },
        { "role": "READER", "userByEmail": "auditor@example.com" },
        {
            "role": "READER",
            "groupByEmail": "interns@example.com",
            "condition": { "title": "Summer", "expression": "request.time < timestamp('2030-09-01T00:00:00Z')" },
        },
        { "view": { "projectId": project, "datasetId": "reports", "tableId": "totals" } },
        { "role": "roles/novel.reader", "workforcePool": { "id": "pool-7" }, "since": "2031" },
    ])
}

fn events() -> Table {
    let field = |name, kind, description: &str| {
        let description = Some(description).filter(|text| !text.is_empty());
        json!({ "name": name, "type": kind, "description": description })
    };
    let fields = json!([
        { "name": "event_id", "type": "INTEGER", "mode": "REQUIRED" },
        field("event_date", "DATE", "The day in UTC."),
        field("occurred_at", "TIMESTAMP", ""),
        field("name", "STRING", "Such as page_view or purchase."),
        {
            "name": "items", "type": "RECORD", "mode": "REPEATED", "description": "What was in the basket.",
            "fields": [field("sku", "STRING", "The stock number."), field("price", "NUMERIC", "")],
        },
    ]);
    let members = json!({
        "description": "Everything that visitors did on the site.",
        "schema": { "fields": fields },
        "numBytes": "4617948836659",
        "numPartitions": "1096",
        "timePartitioning": { "type": "DAY", "field": "event_date" },
        "clustering": { "fields": ["name"] },
    });
    Table { members, rows: 18_400_000_000 }
}

/// Row `n` of `events`, whose timestamp is already in the format asked for.
pub(super) fn event(n: u64, timestamp: &str) -> String {
    let item = json!({ "v": { "f": [{ "v": format!("sku-{n}") }, { "v": "19.99" }] } });
    let id = (9_007_199_254_740_993 + n).to_string();
    let cells =
        [json!(id), json!("2024-03-01"), json!(timestamp), json!("purchase"), json!([item])];
    json!({ "f": cells.map(|cell| json!({ "v": cell })) }).to_string()
}
