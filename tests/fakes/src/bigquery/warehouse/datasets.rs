//! The methods on datasets.

use serde_json::{Value, json};

use super::{Dataset, Datasets, find, merged, page};
use crate::Response;
use crate::bigquery::self_link;
use crate::fake::Context;
use crate::wire::{self, Call, Refusal};

pub(super) fn list(
    call: &Call,
    context: &Context,
    project: &str,
    all: &Datasets,
) -> Result<Value, Refusal> {
    let listed = page(call, context, "datasets", all.iter(), |(id, dataset)| {
        json!({
            "kind": "bigquery#dataset",
            "id": format!("{project}:{id}"),
            "type": "DEFAULT",
            "datasetReference": { "projectId": project, "datasetId": id },
            "location": dataset.members["location"],
        })
    })?;
    Ok(merged(json!({ "kind": "bigquery#datasetList", "etag": "fake" }), &listed))
}

pub(super) fn get(
    call: &Call,
    project: &str,
    id: &str,
    dataset: &Dataset,
) -> Result<Value, Refusal> {
    let head = json!({
        "kind": "bigquery#dataset",
        "etag": etag(dataset),
        "datasetReference": { "projectId": project, "datasetId": id },
        "id": format!("{project}:{id}"),
        "selfLink": self_link(&format!("{project}/datasets/{id}")),
        "creationTime": "1700000000000",
        "lastModifiedTime": "1710000000000",
        "type": "DEFAULT",
        "maxTimeTravelHours": "168",
    });
    let mut resource = merged(head, &dataset.members);
    if call.parsed("accessPolicyVersion")? != Some(3) {
        for entry in resource["access"].as_array_mut().into_iter().flatten() {
            if entry["condition"].take().is_object() {
                entry["role"] = "roles/bigquery.dataViewer_withcond_5f1c".into();
            }
        }
    }
    Ok(resource)
}

pub(super) fn insert(call: &Call, project: &str, all: &mut Datasets) -> Result<Value, Refusal> {
    let body = call.json()?;
    let id = body["datasetReference"]["datasetId"].as_str().unwrap_or_default();
    if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err(Refusal::invalid(format!("Invalid dataset ID \"{id}\".")));
    }
    if all.contains_key(id) {
        let message = format!("Already Exists: Dataset {project}:{id}");
        return Err(Refusal::new(409, "duplicate", message));
    }
    let access = json!([{ "role": "OWNER", "specialGroup": "projectOwners" }]);
    let members = merged(json!({ "location": "US", "access": access }), &body);
    get(
        call,
        project,
        id,
        all.entry(id.into()).or_insert(Dataset { members, ..Dataset::default() }),
    )
}

pub(super) fn patch(
    call: &Call,
    project: &str,
    id: &str,
    dataset: &mut Dataset,
) -> Result<Value, Refusal> {
    let mut body = call.json()?;
    if call.header("if-match").is_some_and(|expected| expected != etag(dataset)) {
        return Err(Refusal::new(412, "conditionNotMet", "Precondition check failed."));
    }
    let mode = call.param("updateMode");
    body.as_object_mut().expect("a body is an object").retain(|name, _| match mode {
        Some("UPDATE_ACL") => name == "access",
        Some("UPDATE_METADATA") => name != "access",
        _ => true,
    });
    if let Some(access) = body["access"].as_array() {
        if access.iter().all(|entry| entry["role"] != "OWNER") {
            return Err(Refusal::invalid("Cannot remove all owners from a dataset."));
        }
        let has_conditions = access.iter().any(|entry| entry["condition"].is_object());
        if has_conditions && call.parsed("accessPolicyVersion")? != Some(3) {
            return Err(Refusal::invalid("Conditional access takes accessPolicyVersion 3."));
        }
    }
    dataset.members = merged(dataset.members.take(), &body);
    dataset.version += 1;
    get(call, project, id, dataset)
}

pub(super) fn delete(
    call: &Call,
    project: &str,
    id: &str,
    all: &mut Datasets,
) -> Result<Response, Refusal> {
    if !find(all, project, id)?.tables.is_empty() && call.parsed("deleteContents")? != Some(true) {
        let message = format!("Dataset {project}:{id} is still in use");
        return Err(Refusal::new(400, "resourceInUse", message));
    }
    all.remove(id);
    Ok(wire::empty(204))
}

fn etag(dataset: &Dataset) -> String {
    format!("v+{}==", dataset.version)
}
