//! Between a job's `configuration` and our [`JobSpec`].

use serde_json::{Value, json};

use super::{parameters, wire::Object};
use crate::{
    Error, Result,
    model::{JobKind, JobSpec, ServerSession, SessionState},
};

/// The connection property that gives the project of a name such as `dataset.table`.
const DATASET_PROJECT: &str = "dataset_project_id";
const TIME_ZONE: &str = "time_zone";
const SESSION_ID: &str = "session_id";
const KINDS: [(&str, JobKind); 4] = [
    ("query", JobKind::Query),
    ("load", JobKind::Load),
    ("extract", JobKind::Extract),
    ("copy", JobKind::Copy),
];

pub(super) fn kind(configuration: &Object) -> JobKind {
    KINDS
        .iter()
        .find(|(key, _)| configuration.contains_key(*key))
        .map_or(JobKind::Other, |(_, kind)| *kind)
}

/// What to send for `spec`. A query carries `byte_cap`, whatever its settings say.
pub(super) fn from_spec(spec: &JobSpec, byte_cap: Option<u64>) -> Result<Object> {
    let mut configuration = spec.settings_object()?;
    configuration.shift_remove("dryRun");
    if spec.kind == JobKind::Query || configuration.contains_key("query") {
        let Value::Object(query) = configuration.entry("query").or_insert(json!({})) else {
            return Err(Error::Invalid(
                "In the job's settings, \"query\" must be an object.".into(),
            ));
        };
        query.insert("query".into(), spec.sql.as_str().into());
        query.entry("useLegacySql").or_insert(false.into());
        put_state(query, &spec.state);
        if !spec.parameters.is_empty() {
            // The settings keep those of types that we do not have.
            let kept = query.get("queryParameters").and_then(Value::as_array).into_iter().flatten();
            let is_ours = |entry: &Value| {
                spec.parameters
                    .iter()
                    .any(|ours| ours.is_named(entry["name"].as_str().unwrap_or_default()))
            };
            let ours = spec.parameters.iter().map(parameters::to_wire);
            let all = kept.filter(|entry| !is_ours(entry)).cloned().chain(ours).collect();
            query.insert("queryParameters".into(), all);
            query.insert("parameterMode".into(), "NAMED".into());
        }
        match byte_cap {
            Some(byte_cap) => {
                query.insert("maximumBytesBilled".into(), byte_cap.to_string().into())
            }
            None => query.shift_remove("maximumBytesBilled"),
        };
    }
    Ok(configuration)
}

fn put_state(query: &mut Object, state: &SessionState) {
    if let [project, dataset, ..] = &state.context[..] {
        let default = match project.as_str() {
            "" => json!({ "datasetId": dataset }),
            _ => json!({ "projectId": project, "datasetId": dataset }),
        };
        query.insert("defaultDataset".into(), default);
    }
    // `defaultDataset` holds only for bare table names. Without this, `dataset.table` would be in the
    // billing project.
    if let Some(project) = state.context.first().filter(|project| !project.is_empty()) {
        put_property(query, DATASET_PROJECT, project);
    }
    if let Some(zone) = &state.time_zone {
        put_property(query, TIME_ZONE, zone);
    }
    match &state.server_session {
        Some(ServerSession::Requested) => _ = query.insert("createSession".into(), true.into()),
        Some(ServerSession::Open { id, .. }) => put_property(query, SESSION_ID, id),
        None => {}
    }
}

/// Undoes [`put_state`].
fn take_state(query: &mut Object, billing_project: Option<&str>) -> SessionState {
    let is_requested = query.shift_remove("createSession").is_some_and(|value| value == true);
    let open =
        take_property(query, SESSION_ID).map(|id| ServerSession::Open { id, location: None });
    SessionState {
        context: take_context(query, billing_project),
        time_zone: take_property(query, TIME_ZONE),
        server_session: open.or(is_requested.then_some(ServerSession::Requested)),
        ..SessionState::default()
    }
}

fn put_property(query: &mut Object, key: &str, value: &str) {
    take_property(query, key);
    let all = properties(query).cloned().chain([json!({ "key": key, "value": value })]).collect();
    query.insert("connectionProperties".into(), all);
}

fn take_property(query: &mut Object, key: &str) -> Option<String> {
    let (taken, others): (Vec<_>, Vec<_>) =
        properties(query).cloned().partition(|it| it["key"] == key);
    if others.is_empty() {
        query.shift_remove("connectionProperties");
    } else {
        query.insert("connectionProperties".into(), others.into());
    }
    taken.first()?["value"].as_str().map(String::from)
}

/// Settings that no context stands for stay, so that a re-run means the same.
fn take_context(query: &mut Object, billing_project: Option<&str>) -> Vec<String> {
    let property = properties(query).find(|property| property["key"] == DATASET_PROJECT);
    let chosen = property.and_then(|property| property["value"].as_str());
    let context = match query.get("defaultDataset") {
        Some(default) => match (default["projectId"].as_str(), default["datasetId"].as_str()) {
            (Some(project), Some(dataset)) if chosen.or(billing_project) == Some(project) => {
                vec![project.to_owned(), dataset.to_owned()]
            }
            _ => return Vec::new(),
        },
        None => chosen.into_iter().map(String::from).collect(),
    };
    query.shift_remove("defaultDataset");
    take_property(query, DATASET_PROJECT);
    context
}

fn properties(query: &Object) -> impl Iterator<Item = &Value> {
    query.get("connectionProperties").and_then(Value::as_array).into_iter().flatten()
}

/// What the job's author asked for: the stored configuration less what the server filled in.
pub(super) fn to_spec(
    mut configuration: Object,
    statement_type: Option<&str>,
    billing_project: Option<&str>,
) -> JobSpec {
    let mut spec = JobSpec { kind: kind(&configuration), ..JobSpec::default() };
    configuration.retain(|key, _| !matches!(key.as_str(), "jobType" | "dryRun"));
    if let Some(Value::Object(query)) = configuration.get_mut("query") {
        spec.sql = query.get("query").and_then(Value::as_str).unwrap_or_default().into();
        spec.state = take_state(query, billing_project);
        let bound = query.get("queryParameters").and_then(Value::as_array).into_iter().flatten();
        spec.parameters =
            bound.map(parameters::from_wire).collect::<Option<_>>().unwrap_or_default();
        // DML, DDL and scripts cannot be given a destination: theirs was filled in.
        let own_destination = statement_type.is_none_or(|statement| statement == "SELECT")
            && query.get("destinationTable").is_some_and(|table| !is_temporary(table));
        query.retain(|key, value| match key.as_str() {
            "query" | "maximumBytesBilled" => false,
            "destinationTable" | "writeDisposition" | "createDisposition" => own_destination,
            "queryParameters" | "parameterMode" => spec.parameters.is_empty(),
            "useLegacySql" => value == true,
            "priority" => value != "INTERACTIVE",
            _ => true,
        });
        if query.is_empty() {
            configuration.shift_remove("query");
        }
    }
    // The server mirrors the single form into the list, and refuses to be sent both.
    for (job, single, list) in
        [("copy", "sourceTable", "sourceTables"), ("extract", "destinationUri", "destinationUris")]
    {
        if let Some(Value::Object(job)) = configuration.get_mut(job)
            && job.contains_key(list)
        {
            job.shift_remove(single);
        }
    }
    spec.title = title(&configuration).unwrap_or_default();
    if !configuration.is_empty() {
        spec.settings = format!("{:#}", Value::Object(configuration));
    }
    spec
}

/// What a load, an extract or a copy does, in a few words.
fn title(configuration: &Object) -> Option<String> {
    let (key, kind) = KINDS.iter().find(|(key, _)| configuration.contains_key(*key))?;
    let text = |pointer| configuration.get(*key)?.pointer(pointer)?.as_str();
    let (into, table) = (text("/destinationTable/tableId"), text("/sourceTable/tableId"));
    Some(match kind {
        JobKind::Load => {
            format!("Load {} into {}", text("/sourceUris/0").unwrap_or("a file"), into?)
        }
        JobKind::Extract => format!("Extract {} to {}", table?, text("/destinationUris/0")?),
        JobKind::Copy => {
            format!("Copy {} to {}", text("/sourceTables/0/tableId").or(table)?, into?)
        }
        _ => return None,
    })
}

/// Results that have no destination go to a hidden dataset, in a table named `anon…`.
fn is_temporary(table: &Value) -> bool {
    let starts = |key: &str, start| table[key].as_str().is_some_and(|id| id.starts_with(start));
    starts("datasetId", "_") && (starts("tableId", "anon") || starts("datasetId", "_script"))
}

/// Whether the settings alone make the job write, as a destination table does.
pub(super) fn writes(spec: &JobSpec) -> bool {
    spec.settings_object().map_or(true, |settings| {
        settings.iter().any(|(key, value)| match key.as_str() {
            "query" => value.get("destinationTable").is_some(),
            key => KINDS.iter().any(|(kind, _)| *kind == key),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(stored: Value, statement_type: Option<&str>) -> Value {
        let spec = to_spec(serde_json::from_value(stored).unwrap(), statement_type, None);
        Value::Object(spec.settings_object().unwrap())
    }

    #[test]
    fn a_rerun_drops_only_what_the_server_filled_in() {
        let query = |dataset, table| {
            json!({"jobType": "QUERY", "query": {
                "query": "q", "useLegacySql": false, "priority": "INTERACTIVE", "maximumBytesBilled": "9",
                "destinationTable": {"datasetId": dataset, "tableId": table}, "writeDisposition": "WRITE_TRUNCATE"}})
        };
        assert_eq!(settings(query("_5e1f", "anon9c"), Some("SELECT")), json!({}));
        assert_eq!(settings(query("shop", "orders"), Some("UPDATE")), json!({}));
        assert_eq!(
            settings(query("_mine", "totals"), Some("SELECT")),
            json!({"query": {"destinationTable": {"datasetId": "_mine", "tableId": "totals"}, "writeDisposition": "WRITE_TRUNCATE"}})
        );
        let load = json!({"labels": {"a": "b"}, "load": {"sourceUris": ["gs://b/f"], "novel": 1}});
        assert_eq!(settings(load.clone(), None), load);
    }

    #[test]
    fn settings_cannot_lift_the_cap() {
        let settings = r#"{"query": {"maximumBytesBilled": "999"}}"#.into();
        let sent = from_spec(&JobSpec { settings, ..JobSpec::query("q") }, Some(5)).unwrap();
        assert_eq!(
            sent["query"],
            json!({"maximumBytesBilled": "5", "query": "q", "useLegacySql": false})
        );
    }
}
