//! Opening a result from storage.

use std::rc::Rc;

use jobdeck_core::{
    Error, Result,
    result::{Archive, MissingRows, Page, Results, RowSource},
    sql::Dialect,
};

use super::{StoredResults, StoredRows, format::Manifest, incomplete, index::Index};
use crate::id::JobKey;

/// A result that was opened from storage.
pub(crate) struct Reopened {
    pub rows: Results,
    pub dialect: Dialect,
    /// Some of its rows are not stored, and have to be fetched.
    pub needs_engine: bool,
    pub stored: Rc<StoredRows>,
}

impl StoredResults {
    /// The stored result of a job, if there is one that can be read. Rows that it lacks come from
    /// `source`. Without that it ends before the first of them, and is marked as incomplete.
    pub(crate) async fn open(
        self: &Rc<Self>,
        job: &JobKey,
        source: Option<Box<dyn RowSource>>,
    ) -> Option<Reopened> {
        for earlier in self.open_rows(|summary| summary.job == *job) {
            earlier.flushed().await;
        }
        let index = Index::of(&self.context).ok()?;
        // In this order, a write between the two leaves the summary's revision out of date.
        let (summary, manifest) = futures::join!(index.summary(job), index.get::<Manifest>(&job.0));
        let summary = summary.ok()??;
        let Some(manifest) = manifest.ok()? else { return self.discard(job).await };
        let revision = summary.revision;
        let stored = StoredRows::new(self, summary, manifest.clone());
        let first = match stored.read(0).await {
            Ok(first) => first,
            Err(Error::ResultsGone(_)) => return self.discard(job).await,
            Err(_) => return None,
        };

        let is_whole = manifest.is_whole();
        let missing = source.zip(manifest.window_rows).filter(|_| manifest.total_rows.is_some());
        let missing = missing.map(|(source, window_rows)| MissingRows { source, window_rows });
        let is_cut = !is_whole && missing.is_none();
        let first = Page {
            columns: manifest.columns.clone().into(),
            rows: first,
            total_rows: if is_cut { Some(manifest.leading_rows()) } else { manifest.total_rows },
            wire_bytes: 0,
            truncation: manifest.truncation.clone(),
        };
        let rows = Results::from_archive(stored.clone(), first, missing);
        if is_cut {
            stored.opened_in_part.set(Some(revision));
            let only_part = || incomplete("only a part of it is stored");
            rows.end_early(&manifest.early_end.unwrap_or_else(only_part));
        }
        let results = self.clone();
        let job = job.clone();
        self.context.spawn(async move { _ = results.note_use(&job).await });
        let needs_engine = !is_whole && !is_cut;
        Some(Reopened { rows, dialect: manifest.dialect, needs_engine, stored })
    }

    /// Deletes a result that cannot be opened, so that it can be stored anew.
    async fn discard(&self, job: &JobKey) -> Option<Reopened> {
        _ = self.delete(std::slice::from_ref(job)).await;
        None
    }

    async fn note_use(&self, job: &JobKey) -> Result<()> {
        let index = Index::lock(&self.context).await?;
        let Some(mut summary) = index.summary(job).await? else { return Ok(()) };
        summary.used_at = self.context.now();
        index.set(&job.0, Some(&summary)).await
    }
}
