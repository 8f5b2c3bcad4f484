//! The entities below the catalog's root, by path.

use serde_json::{Value, json};

use crate::fake::Context;
use crate::wire::{Call, Refusal};

/// Each entity's path, with `/` between its parts, and its kind. `Samples` is a file system.
const ENTITIES: [(&str, &str); 10] = [
    ("Sales", "SPACE"),
    ("Sales/orders", "PROMOTED"),
    ("Sales/top customers", "VIRTUAL"),
    ("Sales/2024", "FOLDER"),
    ("Sales/2024/returns", "VIRTUAL"),
    ("Sales/tax", "FUNCTION"),
    ("Samples", "SOURCE"),
    ("Samples/raw.data", "FOLDER"),
    ("Samples/raw.data/trips.parquet", "PROMOTED"),
    ("Samples/raw.data/notes 100%.csv", "FILE"),
];

pub(super) fn by_path(call: &Call, context: &Context, path: &[&str]) -> Result<Value, Refusal> {
    let name = path.join("/");
    let home = (name == format!("@{}", context.settings.user)).then_some("HOME");
    let kind = ENTITIES.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind).or(home);
    let missing = || Refusal::not_found(format!("Could not find entity with path [{path:?}]"));
    Ok(match kind.ok_or_else(missing)? {
        "FILE" => json!({ "entityType": "file", "id": name, "path": path }),
        kind @ ("PROMOTED" | "VIRTUAL") => dataset(path, kind == "VIRTUAL"),
        kind => {
            let is_child = |(other, _): &&(&str, &str)| {
                other.rsplit_once('/').is_some_and(|(parent, _)| parent == name)
            };
            let all: Vec<_> = ENTITIES.iter().filter(is_child).map(child).collect();
            let start = match call.param("pageToken") {
                Some(token) => token.strip_prefix("at+").and_then(|at| at.parse().ok()),
                None => Some(0),
            };
            let start = start.ok_or_else(|| Refusal::invalid("Invalid page token"))?;
            // File systems do not page, and nothing does without `maxChildren`.
            let size = call.parsed::<usize>("maxChildren")?.filter(|_| path[0] != "Samples");
            let size = size.map_or(all.len(), |size| size.min(context.settings.list_page));
            json!({
                "entityType": kind.to_lowercase(),
                "path": path,
                "children": all.iter().skip(start).take(size).collect::<Vec<_>>(),
                "nextPageToken": (start + size < all.len()).then(|| format!("at+{}", start + size)),
            })
        }
    })
}

fn child(&(name, kind): &(&str, &str)) -> Value {
    let mut path: Vec<_> = name.split('/').map(String::from).collect();
    if let ["Samples", .., last] = name.split('/').collect::<Vec<_>>()[..] {
        path.pop();
        path.push(format!("\"{last}\""));
    }
    let id = format!("dremio:/{}", path.join("/"));
    match kind {
        "FILE" => json!({ "id": id, "path": path, "type": kind }),
        "PROMOTED" | "VIRTUAL" => {
            json!({ "id": id, "path": path, "type": "DATASET", "datasetType": kind })
        }
        _ => json!({ "id": id, "path": path, "type": "CONTAINER", "containerType": kind }),
    }
}

fn dataset(path: &[&str], is_view: bool) -> Value {
    let line = json!({ "name": "STRUCT", "subSchema": [{ "name": "sku", "type": { "name": "VARCHAR" } }] });
    json!({
        "entityType": "dataset",
        "type": if is_view { "VIRTUAL_DATASET" } else { "PHYSICAL_DATASET" },
        "path": path,
        "createdAt": "2024-03-01T12:00:00.000Z",
        "sql": is_view.then_some("SELECT * FROM orders"),
        "sqlContext": is_view.then_some(["Sales"]),
        "fields": [
            { "name": "id", "type": { "name": "BIGINT" } },
            { "name": "lines", "type": { "name": "LIST", "subSchema": [{ "type": line }] } },
        ],
    })
}
