//! Creating, describing and deleting datasets.

use std::collections::HashSet;

use http::Method;
use serde_json::json;

use super::{
    api::Api,
    catalog::{address, with_permission_hint},
};
use crate::{
    Error, Result,
    catalog::{Answers, Control, EntryKind, EntryPage, Form, Input, Plan},
};

const CONFIRMATION: &str = "confirmation";

pub(super) fn create_form(project: &str, location: Option<&str>) -> Form {
    let inputs = vec![
        Input::line("name", "Dataset name", "").hint("Letters, digits and underscores."),
        Input::line("location", "Location", location.unwrap_or("US"))
            .hint("Such as US, EU or europe-west3. It cannot be changed later."),
        Input::new("description", "Description", Control::Lines),
    ];
    Form { title: format!("Create a dataset in {project}"), verb: "Create".into(), inputs }
}

pub(super) fn new_name(answers: &Answers) -> Result<&str> {
    answers.required("location", "a location")?;
    checked_name(answers.required("name", "a name for the dataset")?)
}

pub(super) fn checked_name(name: &str) -> Result<&str> {
    let is_valid = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_valid && (1..=1024).contains(&name.len())).then_some(name).ok_or_else(|| {
        Error::Invalid("A dataset's name is up to 1,024 letters, digits and underscores.".into())
    })
}

pub(super) fn delete_plan(dataset: &str, answers: &Answers) -> Result<Plan> {
    let warning = match answers.values.contains_key(CONFIRMATION) {
        false => format!("This deletes the empty dataset {dataset} and its access list."),
        true if answers.get(CONFIRMATION) == dataset => {
            format!("This deletes {dataset} with every table, view, routine and model in it.")
        }
        true => return Err(Error::Invalid(format!("Type {dataset} to confirm."))),
    };
    Ok(Plan { job: None, warning: Some(warning) })
}

/// What a dataset holds, in words, unless it is surely empty.
fn contents(page: EntryPage) -> Option<String> {
    if page.next.is_some() {
        return Some("many tables, routines or models".into());
    }
    let noun = |kind: EntryKind| if kind.has_rows() { "table" } else { kind.noun() };
    let count = |wanted: &str| {
        // A model can be among the tables too.
        let entries = page.entries.iter().filter(|entry| noun(entry.kind) == wanted);
        match entries.map(|entry| &entry.name).collect::<HashSet<_>>().len() {
            0 => None,
            1 => Some(format!("1 {wanted}")),
            count => Some(format!("{count} {wanted}s")),
        }
    };
    let mut parts: Vec<_> = ["table", "routine", "model"].into_iter().filter_map(count).collect();
    parts.extend(page.warning.as_ref().map(|_| "whatever could not be listed".into()));
    let last = parts.pop()?;
    Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
}

impl Api {
    pub(super) async fn description_form(&self, path: &[String], dataset: &str) -> Result<Form> {
        let initial = self.describe_entry(path).await?.comment.unwrap_or_default();
        let input = Input { initial, ..Input::new("description", "Description", Control::Lines) };
        Ok(Form { title: format!("Describe {dataset}"), verb: "Save".into(), inputs: vec![input] })
    }

    /// It asks for the dataset's name unless the dataset is surely empty.
    pub(super) async fn delete_form(&self, path: &[String], dataset: &str) -> Result<Form> {
        let holds = contents(self.children(path, None).await?);
        let confirmation = |holds| {
            Input::line(CONFIRMATION, "Type the dataset's name", "")
                .hint(&format!("{dataset} holds {holds}, which would be deleted with it."))
        };
        let inputs = holds.map(confirmation).into_iter().collect();
        Ok(Form { title: format!("Delete {dataset}"), verb: "Delete".into(), inputs })
    }

    pub(super) async fn create_dataset(&self, path: &[String], answers: &Answers) -> Result<()> {
        let dataset = json!({
            "datasetReference": {"projectId": path.first(), "datasetId": new_name(answers)?},
            "location": answers.get("location"),
            "description": answers.get("description"),
        });
        let created = self.transport.post(&address(path, "/datasets"), &dataset).await;
        created.map(drop).map_err(with_permission_hint("bigquery.datasets.create"))
    }

    pub(super) async fn set_description(&self, path: &[String], answers: &Answers) -> Result<()> {
        let address = format!("{}&updateMode=UPDATE_METADATA", address(path, ""));
        let change = json!({"description": answers.get("description")});
        let patched = self.transport.call(Method::PATCH, &address).json(&change).send().await;
        patched.map(drop).map_err(with_permission_hint("bigquery.datasets.update"))
    }

    /// Unconfirmed, it fails if a table has appeared since the form found none.
    pub(super) async fn delete_dataset(
        &self,
        path: &[String],
        name: &str,
        answers: &Answers,
    ) -> Result<()> {
        let is_confirmed = answers.get(CONFIRMATION) == name;
        let address = format!("{}&deleteContents={is_confirmed}", address(path, ""));
        let deleted = self.transport.call(Method::DELETE, &address).send().await;
        deleted.map(drop).map_err(with_permission_hint("bigquery.datasets.delete"))
    }
}
