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
    protocol::{DrawChart, DrawnChart, UseStoredRows},
    record::JobRecord,
    results::{Content, OpenResult},
    stored::incomplete,
};

impl Jobs {
    /// Opens a job's result with rows that have come from its engine.
    pub(super) fn take_rows(
        &self,
        record: &JobRecord,
        rows: Results,
        client: &Client,
        handle: &JobHandle,
    ) -> Rc<OpenResult> {
        self.results.insert(record.key.clone().into(), self.content(record, rows, client, handle))
    }

    /// Rows from a job's engine, which are stored from now on if its connection allows.
    fn content(
        &self,
        record: &JobRecord,
        rows: Results,
        client: &Client,
        handle: &JobHandle,
    ) -> Content {
        let dialect = client.capabilities().dialect;
        let stored = self.stored.begin(record, &rows, dialect);
        // The rows of a job that writes may be all of the table that it wrote.
        Content { rows, dialect, loads_ahead: !handle.writes, stored }
    }

    /// A chart must know whether the job's query has grouped its rows.
    pub(crate) async fn draw_chart(self: &Rc<Self>, call: DrawChart) -> Result<DrawnChart> {
        let job = call.result.job().cloned();
        let query = async { Some(self.record(&job?).await.ok()?.spec.sql) };
        self.results.draw_chart(call, query).await
    }

    /// Any result. A job's is reopened from storage or else its engine, never by running it again.
    /// The engine fails without a sign-in, while the pages of an open result wait for one.
    pub(crate) async fn open_result(self: &Rc<Self>, id: &ResultId) -> Result<Rc<OpenResult>> {
        let jobs = self.clone();
        self.results.open(id, async move |key| jobs.reopen_result(&key).await).await
    }

    /// Fetches and stores the rows of a job that has just succeeded, or of its statements, in the
    /// background. The server drops them after a while, whether or not anyone has looked.
    pub(super) fn store_results_of(self: &Rc<Self>, record: &JobRecord) {
        if !self.stored.is_allowed_for(&record.connection) {
            return;
        }
        let keys = match record.script.as_ref().map_or(0, |script| script.statements) {
            0 => vec![record.key.clone()],
            statements => (0..statements).map(|index| record.key.statement(index)).collect(),
        };
        let jobs = self.clone();
        self.context.spawn(async move {
            for key in keys {
                _ = jobs.store_result(key).await;
            }
        });
    }

    async fn store_result(self: &Rc<Self>, key: JobKey) -> Result<()> {
        let record = self.record(&key).await?;
        if !self.connections.client_for(&record)?.writes(&record.spec) {
            // An open result loads ahead by itself.
            self.open_result(&key.into()).await?;
        }
        Ok(())
    }

    pub(crate) async fn use_stored_rows(self: &Rc<Self>, call: UseStoredRows) -> Result<()> {
        let stored = self.stored.open(&call.job, None).await;
        let stored = stored.ok_or_else(|| Error::ResultsGone("none are stored".into()))?;
        let id = call.job.into();
        self.results.release(&id);
        self.results.insert(id, stored.into());
        Ok(())
    }

    async fn reopen_result(self: &Rc<Self>, key: &JobKey) -> Result<Content> {
        let record = self.record(key).await?;
        let client = self.connections.client_for(&record).map(|it| it.waiting_for_sign_in());
        let source = client.as_ref().ok().zip(record.handle());
        let source = source.and_then(|(client, handle)| client.row_source(handle).ok());
        if let Some(stored) = self.stored.open(key, source).await {
            return Ok(stored.into());
        }
        let client = client?;
        match self.fetch_result(&record, &client).await {
            Err(Error::ResultsGone(_)) if gave_no_rows(&record, &client) => {
                let rows = Results::in_memory(Rc::new([]), [], None);
                Ok(Content::new(rows, client.capabilities().dialect))
            }
            content => content,
        }
    }

    async fn fetch_result(self: &Rc<Self>, record: &JobRecord, client: &Client) -> Result<Content> {
        if client.check_reopenable().is_err() {
            return Err(self.why_gone(record));
        }
        let succeeded = record.state().phase() == Phase::Completed;
        let Some(handle) = record.handle().filter(|_| succeeded) else {
            return Err(Error::Invalid("Only a job that has succeeded has results.".into()));
        };
        let rows = until(client.keyring().signed_out(), client.reopen_results(handle)).await;
        let rows = rows.ok_or(Error::SignInNeeded)??;
        let stats = &record.status.stats;
        if stats.rows_returned.or(stats.rows_affected).is_none() && !rows.columns().is_empty() {
            self.record_end_of(&record.key, &rows);
        }
        Ok(self.content(record, rows, client, handle))
    }

    /// Why rows that came only once are neither in memory nor in storage.
    fn why_gone(&self, record: &JobRecord) -> Error {
        let memory = match self.results.was_evicted(&record.key.clone().into()) {
            true => "they made room in memory for newer ones",
            false => "the engine gives them only once, to the page that ran the job",
        };
        let storage = match self.connections.connection(&record.connection) {
            Ok(connection) if !connection.stores_results() => "this connection stores no results",
            _ => "this browser has no stored copy: a sign-out or the budget may have deleted it",
        };
        Error::ResultsGone(format!("{memory}, and {storage}"))
    }

    /// Writes the row count into the job's record once it is known, or the failure that the engine
    /// meets further on in rows that it produces as they are read.
    pub(super) fn record_end_of(self: &Rc<Self>, key: &JobKey, rows: &Results) {
        let jobs = self.clone();
        let key = key.clone();
        let end = rows.end();
        self.context.spawn(async move {
            let Some(end) = end.await else { return };
            // The engine was told to stop, as by a newer query in its session.
            if let Err(Error::ResultsGone(why)) = &end
                && let Ok(result) = jobs.results.get(&key.clone().into())
            {
                result.rows.end_early(&incomplete(why));
            }
            let note = async |job: &Job| match end {
                Ok(rows) => job.update(|record| record.status.stats.rows_returned = Some(rows)),
                Err(Error::Failed(problem)) => job.conclude(Outcome::Failed(*problem)),
                Err(_) => {}
            };
            _ = jobs.amend(&key, note).await;
        });
    }
}

/// Whether a job completed with nothing to show but what its record says.
fn gave_no_rows(record: &JobRecord, client: &Client) -> bool {
    let stats = &record.status.stats;
    let was_read_to_its_end = client.check_reopenable().is_err() && !record.streams_rows;
    record.state().phase() == Phase::Completed
        && stats.rows_returned.unwrap_or(0) == 0
        && (stats.rows_affected.is_some()
            || client.writes(&record.spec)
            || was_read_to_its_end && stats.rows_returned.is_none())
}
