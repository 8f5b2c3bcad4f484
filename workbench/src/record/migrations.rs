//! From the job records of earlier releases to today's.

use serde_json::{Map, Value, json};

/// The step from each version to the next, from version 1 on.
pub(crate) const MIGRATIONS: &[fn(&mut Map<String, Value>)] = &[from_version_1];

fn from_version_1(record: &mut Map<String, Value>) {
    let mut take = |name| record.remove(name).unwrap_or_default();
    let is_unsettled = take("unsettled") == true;
    let submission = match (take("handle"), take("sent") == true) {
        (Value::Null, _) if is_unsettled => json!("unconfirmed"),
        (Value::Null, true) => json!("sent"),
        (Value::Null, false) => json!("unsent"),
        (handle, _) if is_unsettled => json!({ "awaiting_stats": handle }),
        (handle, _) => json!({ "accepted": handle }),
    };
    let blocked_by = take("hold");
    record.insert("submission".into(), submission);
    record.insert("blocked_by".into(), blocked_by);
    record.values_mut().for_each(rename_passing);
    if let Some(load) = record.get_mut("spec").and_then(take_load) {
        record.insert("load".into(), load);
    }
}

/// Problems and refusals called it `passing`.
fn rename_passing(value: &mut Value) {
    match value {
        Value::Object(members) => {
            if let Some(passing) = members.remove("passing") {
                members.insert("transient".into(), passing);
            }
            members.values_mut().for_each(rename_passing);
        }
        Value::Array(items) => items.iter_mut().for_each(rename_passing),
        _ => {}
    }
}

/// A load into Local was JSON text in the job's settings. It named a result by its job's key, had
/// one file at most, and could not append.
fn take_load(spec: &mut Value) -> Option<Value> {
    let settings = spec["settings"].as_str().filter(|_| spec["kind"] == "load")?;
    let mut load: Value = serde_json::from_str(settings).ok()?;
    if let Some(result) = load.get_mut("source")?.get_mut("result") {
        *result = json!({ "job": result.take() });
    }
    let source = load.get_mut("source")?.as_object_mut()?;
    if let Some(mut file) = source.remove("file") {
        source.insert("files".into(), json!([[file.get_mut(0)?.take()], file.get_mut(1)?.take()]));
    }
    let fields = load.as_object_mut()?;
    if fields.remove("replace") == Some(json!(true)) {
        fields.insert("if_exists".into(), json!("replace"));
    }
    spec["settings"] = json!("");
    Some(load)
}
