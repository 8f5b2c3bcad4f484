//! What BigQuery can do with datasets and tables.

use async_trait::async_trait;

use super::{api::Api, datasets, transfers};
use crate::{
    Millis, Result,
    catalog::{AccessList, Action, Answers, EntryKind::*, Form, Grant, Plan, Purpose},
    engine::CatalogAdmin,
};

#[async_trait(?Send)]
impl CatalogAdmin for Api {
    fn actions(&self) -> Vec<Action> {
        vec![
            Action::new("load", "Load data", Purpose::Load, &[Dataset, Table]),
            Action::new("extract", "Extract to Cloud Storage", Purpose::Export, &[Table]),
            Action::new("copy", "Copy to another table", Purpose::Copy, &[Table]),
            Action::new("query", "Save a query as a table", Purpose::SaveQuery, &[Dataset]),
            Action::new("create", "Create a dataset", Purpose::Create, &[Project]),
            Action::new("describe", "Edit the description", Purpose::Edit, &[Dataset]),
            Action::new("delete", "Delete the dataset", Purpose::Delete, &[Dataset]),
        ]
    }

    async fn form(&self, action: &str, path: &[String], now: Millis) -> Result<Form> {
        match (action, path) {
            ("load", _) => Ok(transfers::load_form(path)),
            ("extract", [_, _, table]) => Ok(transfers::extract_form(table, now)),
            ("copy", [_, _, table]) => Ok(transfers::copy_form(path, table)),
            ("query", _) => Ok(transfers::query_form(path)),
            ("create", [project]) => Ok(datasets::create_form(project, self.location.as_deref())),
            ("describe", [_, dataset]) => self.description_form(path, dataset).await,
            ("delete", [_, dataset]) => self.delete_form(path, dataset).await,
            _ => Err(Action::unknown(action)),
        }
    }

    fn plan(&self, action: &str, path: &[String], answers: &Answers) -> Result<Plan> {
        match (action, path) {
            ("load", _) => transfers::load(&self.project, answers),
            ("extract", [_, _, _]) => transfers::extract(path, answers),
            ("copy", [_, _, _]) => transfers::copy(path, answers),
            ("query", _) => transfers::query(&self.project, answers),
            ("create", [_]) => datasets::new_name(answers).map(|_| Plan::default()),
            ("describe", [_, _]) => Ok(Plan::default()),
            ("delete", [_, dataset]) => datasets::delete_plan(dataset, answers),
            _ => Err(Action::unknown(action)),
        }
    }

    async fn apply(&self, action: &str, path: &[String], answers: &Answers) -> Result<()> {
        match (action, path) {
            ("create", [_]) => self.create_dataset(path, answers).await,
            ("describe", [_, _]) => self.set_description(path, answers).await,
            ("delete", [_, dataset]) => self.delete_dataset(path, dataset, answers).await,
            _ => Err(Action::unknown(action)),
        }
    }

    async fn access(&self, path: &[String]) -> Result<AccessList> {
        self.read_access(path).await
    }

    async fn set_access(
        &self,
        path: &[String],
        version: &str,
        grants: &[Grant],
    ) -> Result<AccessList> {
        self.write_access(path, version, grants).await
    }
}
