//! A dataset's access list. A patch replaces all of it, so every entry is sent back.

use http::Method;
use serde_json::{Value, json};
use std::collections::BTreeSet;

use super::{
    api::Api,
    catalog::{Resource, address, with_permission_hint},
    wire::Object,
};
use crate::{
    Error, Result,
    catalog::{AccessList, Grant, labelled},
    data::decode::parse,
    json::to_json,
};

const CONFLICT: &str = "Nothing was saved: the access list has changed since it was read. Reload it \
    and make your change again.";
const ROLES: &[(&str, &str)] = &[("READER", "Reader"), ("WRITER", "Writer"), ("OWNER", "Owner")];
const KINDS: &[(&str, &str)] = &[
    ("userByEmail", "User"),
    ("groupByEmail", "Group"),
    ("domain", "Domain"),
    ("specialGroup", "Special group"),
    ("iamMember", "IAM member"),
];

/// How often a save is tried while only other parts of the dataset change.
const ATTEMPTS: u32 = 3;

impl Api {
    pub(super) async fn read_access(&self, path: &[String]) -> Result<AccessList> {
        list(self.dataset_with_access(path).await?)
    }

    /// The dataset's etag changes with its description too, and a save can arrive without its
    /// reply. So the list itself decides whether there is a conflict, and whether a save is done.
    pub(super) async fn write_access(
        &self,
        path: &[String],
        version: &str,
        grants: &[Grant],
    ) -> Result<AccessList> {
        let access = grants.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let wanted = meaning(&access.iter().map(grant).collect::<Vec<_>>());
        let address = format!("{}&updateMode=UPDATE_ACL", with_conditions(path));
        let mut failure: Option<Error> = None;
        let mut attempts = 0;
        loop {
            let dataset = match (self.dataset_with_access(path).await, &failure) {
                (Err(_), Some(cause)) => return Err(unconfirmed(cause)),
                (dataset, _) => dataset?,
            };
            let etag =
                dataset.etag.clone().ok_or_else(|| Error::malformed("the dataset has no etag"))?;
            let present = list(dataset)?;
            if meaning(&present.grants) == wanted {
                return Ok(present);
            }
            if present.version != version {
                return Err(failure.map_or(Error::Invalid(CONFLICT.into()), |it| unconfirmed(&it)));
            }
            if let Some(cause) = failure.filter(|_| attempts == ATTEMPTS) {
                return Err(unconfirmed(&cause));
            }
            attempts += 1;
            let call = self.transport.call(Method::PATCH, &address).header("if-match", &etag);
            match call.json(&json!({"access": access})).send().await {
                Ok(reply) => return list(parse(reply.body())?),
                Err(error) if error.status() == Some(412) || error.is_transient() => {
                    failure = Some(error)
                }
                Err(error) => {
                    return Err(with_permission_hint("bigquery.datasets.setIamPolicy")(error));
                }
            }
        }
    }

    async fn dataset_with_access(&self, path: &[String]) -> Result<Resource> {
        let dataset = self.resource(&with_conditions(path)).await;
        dataset.map_err(with_permission_hint("bigquery.datasets.getIamPolicy"))
    }
}

fn unconfirmed(cause: &Error) -> Error {
    Error::Invalid(format!(
        "BigQuery has not confirmed the save. Reload the list to see whether it holds. {cause}"
    ))
}

/// Who may do what. BigQuery reorders entries, and lowers the case of addresses.
fn meaning(grants: &[Grant]) -> BTreeSet<(String, String, String, Option<String>)> {
    let parts = |grant: &Grant| {
        let Grant { role, kind, grantee, condition, .. } = grant.clone();
        let is_address = kind.ends_with("ByEmail") || kind == "domain";
        (role, kind, if is_address { grantee.to_lowercase() } else { grantee }, condition)
    };
    grants.iter().map(parts).collect()
}

/// Under an earlier policy version, conditional entries come back with mangled roles.
fn with_conditions(path: &[String]) -> String {
    format!("{}&accessPolicyVersion=3", address(path, ""))
}

fn list(dataset: Resource) -> Result<AccessList> {
    // Saving a list that was hidden from us would wipe the real one.
    let hidden =
        "BigQuery left out the access list. Seeing it takes bigquery.datasets.getIamPolicy.";
    let access = dataset.access.ok_or_else(|| Error::Invalid(hidden.into()))?;
    Ok(AccessList {
        version: to_json(&access.iter().map(to_json).collect::<BTreeSet<_>>()),
        grants: access.iter().map(grant).collect(),
        roles: labelled(ROLES),
        kinds: labelled(KINDS),
    })
}

fn grant(entry: &Object) -> Grant {
    let mut members = entry.iter().filter(|(key, _)| !matches!(key.as_str(), "role" | "condition"));
    let known = members.clone().find(|(key, _)| KINDS.iter().any(|(kind, _)| kind == key));
    let (kind, grantee) = known.or(members.next()).unzip();
    let condition = entry.get("condition");
    Grant {
        role: entry.get("role").and_then(Value::as_str).unwrap_or_default().into(),
        kind: kind.cloned().unwrap_or_default(),
        grantee: grantee.map(name).unwrap_or_default(),
        condition: condition.map(|it| name(it.get("expression").unwrap_or(it))),
        original: Some(to_json(entry)),
    }
}

/// Text as it is, a view, routine or dataset by its dotted name, and anything else as JSON.
fn name(value: &Value) -> String {
    let reference = value.get("dataset").unwrap_or(value);
    let parts = ["projectId", "datasetId", "tableId", "routineId"];
    let parts: Vec<_> = parts.iter().filter_map(|part| reference.get(part)?.as_str()).collect();
    match value {
        Value::String(text) => text.clone(),
        _ if parts.is_empty() => value.to_string(),
        _ => parts.join("."),
    }
}

fn entry(grant: &Grant) -> Result<Object> {
    let grantee = grant.grantee.trim();
    let mut entry = match &grant.original {
        Some(original) => parse(original.as_bytes())?,
        None if grantee.is_empty() => return Err(Error::Invalid("Enter who gets access.".into())),
        None => Object::from_iter([(grant.kind.clone(), grantee.into())]),
    };
    if !grant.role.is_empty() {
        entry.insert("role".into(), grant.role.as_str().into());
    }
    Ok(entry)
}
