//! Reading and changing a connection's catalog. These are plain calls: no job runs, and nothing is
//! billed.

use super::{Client, client::refused_write, retry::RetryPolicy, submit::surely_not_started};
use crate::{
    Error, Result,
    catalog::{
        AccessList, Action, Answers, Description, EntryPage, Field, Form, Grant, Path, Plan,
    },
    engine::{CatalogAdmin, CatalogReader, unsupported},
    model::FilledForm,
    result::Results,
};

const PREVIEW_ROWS: u64 = 500;

impl Client {
    /// The container in which names are looked up when a job has no context.
    pub fn home(&self) -> Path {
        self.catalog().map(CatalogReader::home).unwrap_or_default()
    }

    /// A page of the children of the container at `path`. `page` is the `next` of the one before.
    pub async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        let catalog = self.catalog()?;
        self.retry(RetryPolicy::Brief, async || catalog.children(path, page).await).await
    }

    /// What the engine tells of the table, view or container at `path`.
    pub async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        let catalog = self.catalog()?;
        self.retry(RetryPolicy::Brief, async || catalog.describe_entry(path).await).await
    }

    /// The columns of the table or view at `path`.
    pub async fn fields(&self, path: &[String]) -> Result<Vec<Field>> {
        let catalog = self.catalog()?;
        self.retry(RetryPolicy::Brief, async || catalog.fields(path).await).await
    }

    /// A table's first rows, as a result that says what it leaves out.
    pub async fn preview(&self, path: &[String]) -> Result<Results> {
        let catalog = self.catalog()?;
        let fetch = async || catalog.preview(path, PREVIEW_ROWS).await;
        let page = self.retry(RetryPolicy::Brief, fetch).await?;
        let rows = page.rows.num_rows() as u64;
        let is_cut = page.total_rows.is_none_or(|total| total > rows);
        let truncation = format!("This preview holds only the first {rows} rows of the table.");
        Ok(Results::in_memory(page.columns, [page.rows], is_cut.then_some(truncation)))
    }

    /// What the connection offers to do with its entries, besides SQL.
    pub fn actions(&self) -> Vec<Action> {
        self.catalog_writer().map(CatalogAdmin::actions).unwrap_or_default()
    }

    /// The questions that an action asks when it starts from the entry at `path`.
    pub async fn form(&self, action: &str, path: &[String]) -> Result<Form> {
        let admin = self.catalog_writer()?;
        let form = async || admin.form(action, path, self.platform.clock.now()).await;
        self.retry(RetryPolicy::Brief, form).await
    }

    /// What a form would do, or why it is not yet filled in well. It sends nothing.
    pub fn plan(&self, action: &str, path: &[String], answers: &Answers) -> Result<Plan> {
        let mut plan = self.catalog_writer()?.plan(action, path, answers)?;
        if let Some(job) = &mut plan.job {
            let values = answers.values.clone();
            job.form =
                Some(Box::new(FilledForm { action: action.into(), path: path.into(), values }));
        }
        Ok(plan)
    }

    /// Carries out a form whose [`plan`](Self::plan) has no job. It is never repeated.
    pub async fn apply(&self, action: &str, path: &[String], answers: &Answers) -> Result<()> {
        self.plan(action, path, answers)?;
        self.catalog_writer()?.apply(action, path, answers).await.map_err(with_doubt)
    }

    /// A container's access list.
    pub async fn access(&self, path: &[String]) -> Result<AccessList> {
        let admin = self.catalog_admin()?;
        self.retry(RetryPolicy::Brief, async || admin.access(path).await).await
    }

    /// Replaces an access list, unless it has changed since `version`, and gives the new one.
    pub async fn set_access(
        &self,
        path: &[String],
        version: &str,
        grants: &[Grant],
    ) -> Result<AccessList> {
        self.catalog_writer()?.set_access(path, version, grants).await.map_err(with_doubt)
    }

    fn catalog(&self) -> Result<&dyn CatalogReader> {
        self.engine.parts().catalog.ok_or_else(|| unsupported("list its tables"))
    }

    fn catalog_writer(&self) -> Result<&dyn CatalogAdmin> {
        if self.refuses_writes {
            return Err(refused_write("this action"));
        }
        self.catalog_admin()
    }

    fn catalog_admin(&self) -> Result<&dyn CatalogAdmin> {
        let none = || Error::Invalid("This connection's catalog is changed with SQL only.".into());
        self.engine.parts().catalog_admin.ok_or_else(none)
    }
}

/// The error of a change, which says so if that may have been made all the same.
fn with_doubt(error: Error) -> Error {
    // Unlike a job's id, a name that is taken is not known to be ours.
    if surely_not_started(&error) || error.status() == Some(409) {
        return error;
    }
    Error::Stopped(format!(
        "The change may or may not have been made, so look in the catalog first. {error}"
    ))
}
