//! The answers to the storage view's calls.

use std::cmp::Reverse;

use jobdeck_core::{Error, Result};

use super::{
    StoredResults,
    budget::{BUDGET, default_budget},
    format::{ChosenBudget, Summary},
    index::Index,
};
use crate::protocol::*;

impl StoredResults {
    pub(crate) async fn list(&self, _: ListStoredResults) -> Result<StoredResultList> {
        let index = Index::of(&self.context)?;
        let (mut all, quota, chosen) = futures::try_join!(
            index.summaries(),
            index.files().quota(),
            index.get::<ChosenBudget>(BUDGET)
        )?;
        all.sort_by_key(|result| Reverse(result.used_at));
        let in_tabs = self.jobs_in_tabs().await;
        let listed = |result: Summary| StoredResult {
            is_in_tab: in_tabs.contains(&result.job.root()),
            job: result.job,
            connection: self.connections.name(&result.connection),
            title: result.title,
            produced_at: result.produced_at,
            bytes: result.bytes,
            rows: result.rows,
            is_whole: result.is_whole,
            is_pinned: result.is_pinned,
        };
        let chosen_budget = chosen.map(|chosen| chosen.bytes);
        Ok(StoredResultList {
            results: all.into_iter().map(listed).collect(),
            budget: chosen_budget.unwrap_or(default_budget(quota)),
            chosen_budget,
            default_budget: default_budget(quota),
        })
    }

    pub(crate) async fn pin(&self, PinResult { job, is_pinned }: PinResult) -> Result<()> {
        let index = Index::lock(&self.context).await?;
        let summary = index.summary(&job).await?;
        let summary = summary.ok_or_else(|| Error::Invalid("That result is not stored.".into()))?;
        let summary = Summary { is_pinned, ..summary };
        index.set(&job.0, Some(&summary)).await?;
        for rows in self.open_rows(|result| result.job == job) {
            rows.take_summary(Some(summary.clone()));
        }
        self.announce(vec![job]);
        Ok(())
    }

    pub(crate) async fn delete_stored(&self, call: DeleteStoredResults) -> Result<()> {
        self.delete(&call.jobs).await
    }

    pub(crate) async fn set_budget(&self, call: SetResultBudget) -> Result<()> {
        let index = Index::lock(&self.context).await?;
        index.set(BUDGET, call.bytes.map(|bytes| ChosenBudget { bytes }).as_ref()).await?;
        self.shrink_to(&index, index.budget().await?).await?;
        self.announce(Vec::new());
        Ok(())
    }
}
