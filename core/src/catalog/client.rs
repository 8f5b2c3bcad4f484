//! Reading a connection's catalog. These are plain calls: no job runs, and nothing is billed.

use super::{Description, EntryPage};
use crate::{
    Result,
    engine::Page,
    job::{Client, Patience},
};

const PREVIEW_ROWS: u64 = 500;

impl Client {
    /// A page of the children of the container at `path`. `page` is the `next` of the one before.
    pub async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        self.retry(Patience::Brief, async || self.engine.children(path, page).await).await
    }

    /// What the engine tells of the table, view or container at `path`.
    pub async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.retry(Patience::Brief, async || self.engine.describe_entry(path).await).await
    }

    /// A table's first rows, as a whole result that says what it leaves out.
    pub(crate) async fn preview(&self, path: &[String]) -> Result<Page> {
        let fetch = async || self.engine.preview(path, PREVIEW_ROWS).await;
        let page = self.retry(Patience::Brief, fetch).await?;
        let rows = page.rows.num_rows() as u64;
        let is_cut = page.total_rows.is_none_or(|total| total > rows);
        let cap = format!("This preview holds only the first {rows} rows of the table.");
        Ok(Page { total_rows: Some(rows), cap: is_cut.then_some(cap), ..page })
    }
}
