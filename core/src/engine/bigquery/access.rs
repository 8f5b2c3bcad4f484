//! A dataset's access list. A patch replaces all of it, so every entry is sent back.

use http::Method;
use serde_json::{Value, json};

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

const ROLES: &[(&str, &str)] = &[("READER", "Reader"), ("WRITER", "Writer"), ("OWNER", "Owner")];
const KINDS: &[(&str, &str)] = &[
    ("userByEmail", "User"),
    ("groupByEmail", "Group"),
    ("domain", "Domain"),
    ("specialGroup", "Special group"),
    ("iamMember", "IAM member"),
];

impl Api {
    pub(super) async fn read_access(&self, path: &[String]) -> Result<AccessList> {
        let dataset = self.resource(&with_conditions(path)).await;
        list(dataset.map_err(with_permission_hint("bigquery.datasets.getIamPolicy"))?)
    }

    pub(super) async fn write_access(
        &self,
        path: &[String],
        etag: &str,
        grants: &[Grant],
    ) -> Result<AccessList> {
        let access = grants.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let address = format!("{}&updateMode=UPDATE_ACL", with_conditions(path));
        let call = self.transport.call(Method::PATCH, &address).header("if-match", etag);
        match call.json(&json!({"access": access})).send().await {
            Ok(reply) => list(parse(reply.body())?),
            Err(Error::Refused(mut refusal)) if refusal.status == 412 => {
                refusal.message = "Nothing was saved: the dataset has changed since this list was \
                                   read. Reload the list and make your change again."
                    .into();
                Err(Error::Refused(refusal))
            }
            Err(error) => Err(with_permission_hint("bigquery.datasets.setIamPolicy")(error)),
        }
    }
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
        version: dataset.etag.ok_or_else(|| Error::malformed("the dataset has no etag"))?,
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
