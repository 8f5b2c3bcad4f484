//! Jobs as the source of results.

use std::rc::Rc;

use jobdeck_core::{
    Error, Result,
    job::{Client, JobHandle, Outcome, Phase},
    result::Results,
    sync::until,
};

use super::{Job, Jobs};
use crate::{
    id::{JobKey, ResultId},
    results::{Content, OpenResult},
};

pub(super) fn content(rows: Results, client: &Client, handle: &JobHandle) -> Content {
    // The rows of a job that writes may be all of the table that it wrote.
    Content { rows, dialect: client.capabilities().dialect, loads_ahead: !handle.writes }
}

impl Jobs {
    /// Any result. A job's is reopened from its engine if need be, never by running it again. That
    /// fails without a sign-in, while the pages of an open result wait for one.
    pub(crate) async fn open_result(self: &Rc<Self>, id: &ResultId) -> Result<Rc<OpenResult>> {
        let jobs = self.clone();
        self.results.open(id, async move |key| jobs.reopen_result(&key).await).await
    }

    async fn reopen_result(self: &Rc<Self>, key: &JobKey) -> Result<Content> {
        let record = self.record(key).await?;
        let client = self.connections.client_for(&record)?.waiting_for_sign_in();
        client.check_reopenable()?;
        let succeeded = record.state().phase() == Phase::Completed;
        let Some(handle) = record.handle().filter(|_| succeeded) else {
            return Err(Error::Invalid("Only a job that has succeeded has results.".into()));
        };
        let rows = until(client.keyring().signed_out(), client.reopen_results(handle)).await;
        let rows = rows.ok_or(Error::SignInNeeded)??;
        let stats = &record.status.stats;
        if stats.rows_returned.or(stats.rows_affected).is_none() && !rows.columns().is_empty() {
            self.record_end_of(key, &rows);
        }
        Ok(content(rows, &client, handle))
    }

    /// Writes the row count into the job's record once it is known, or the failure that the engine
    /// meets further on in rows that it produces as they are read.
    pub(super) fn record_end_of(self: &Rc<Self>, key: &JobKey, rows: &Results) {
        let jobs = self.clone();
        let key = key.clone();
        let end = rows.end();
        self.context.spawn(async move {
            let Some(end) = end.await else { return };
            let note = async |job: &Job| match end {
                Ok(rows) => job.update(|record| record.status.stats.rows_returned = Some(rows)),
                Err(Error::Failed(problem)) => job.conclude(Outcome::Failed(*problem)),
                Err(_) => {}
            };
            _ = jobs.amend(&key, note).await;
        });
    }
}
