//! A small fixed catalog, and the reflections on its one dataset.

use serde_json::{Value, json};

use crate::wire::Refusal;

/// An id that only survives a URL if it is percent-encoded whole.
const DATASET_ID: &str = "dremio:/Sales/\"orders\"";

/// The id, name, type and relationship of each reflection. The caller may not see the nameless one.
const REFLECTIONS: [(&str, Option<&str>, &str, &str); 4] = [
    ("r-chosen", Some("Orders by day"), "AGGREGATION", "CHOSEN"),
    ("r-matched", Some("Orders raw"), "RAW", "MATCHED"),
    ("r-considered", Some("Orders by city"), "AGGREGATION", "CONSIDERED"),
    ("r-private", None, "RAW", "CONSIDERED"),
];

pub(super) fn root(user: &str) -> Value {
    let container = |(name, kind): (&str, &str)| json!({ "id": name, "path": [name], "tag": "0", "type": "CONTAINER", "containerType": kind });
    let home = format!("@{user}");
    json!({ "data": ([(home.as_str(), "HOME"), ("Sales", "SPACE"), ("Samples", "SOURCE")].map(container)) })
}

pub(super) fn dataset(id: &str) -> Result<Value, Refusal> {
    if id != DATASET_ID {
        return Err(Refusal::not_found(format!("Could not find entity with id [{id}]")));
    }
    Ok(json!({
        "entityType": "dataset",
        "id": id,
        "type": "PHYSICAL_DATASET",
        "path": ["Sales", "orders"],
        "fields": [{ "name": "id", "type": { "name": "BIGINT" } }],
    }))
}

pub(super) fn reflection(id: &str) -> Result<Value, Refusal> {
    match REFLECTIONS.iter().find(|reflection| reflection.0 == id) {
        Some((_, Some(name), kind, _)) => Ok(json!({
            "entityType": "reflection",
            "id": id,
            "type": kind,
            "name": name,
            "datasetId": DATASET_ID,
            "enabled": true,
            "status": { "config": "OK", "refresh": "SCHEDULED", "availability": "AVAILABLE" },
        })),
        Some(_) => Err(Refusal::new(403, "", "User is not authorized to view this reflection")),
        None => Err(Refusal::not_found(format!("Reflection [{id}] was not found"))),
    }
}

pub(super) fn relationships() -> Value {
    let describe = |(id, _, _, relationship)| json!({ "datasetId": DATASET_ID, "reflectionId": id, "relationship": relationship });
    REFLECTIONS.into_iter().map(describe).collect()
}

pub(super) fn reflections_used() -> Value {
    let (id, name, kind, _) = REFLECTIONS[0];
    json!([{ "reflectionID": id, "reflectionName": name, "reflectionType": kind }])
}
