//! The life of a job whose rows are produced as they are read. It runs until its rows end, and only
//! the workbench that submitted it can follow it.

use std::time::Duration;

use jobdeck_core::{Error, Result, job::*, result::Results, sync::until};

use super::{Job, drive::FOLLOW_FOR};
use crate::{results::OpenResult, stored::incomplete};

/// How often the figures of a job are renewed while its rows come.
const REFRESH: Duration = Duration::from_millis(500);
/// How long a query's end waits for its last rows to be stored.
const STORE_WITHIN: Duration = Duration::from_secs(2);
/// How long heartbeats keep a query whose rows nobody reads. It holds the cluster's memory meanwhile.
const LONGEST_PAUSE: Duration = Duration::from_secs(30 * 60);
const HEARTBEAT: Duration = Duration::from_secs(60);

impl Job {
    /// Submits, and follows the job to the end of its rows.
    pub(super) async fn follow_stream(
        &self,
        client: &Client,
        idle_timeout: Option<Duration>,
    ) -> Result<()> {
        let record = self.record();
        let writes = client.writes(&record.spec);
        if !record.submission.is_unsent() {
            self.conclude_as_lost(client, interrupted(writes));
            // Nobody can read its rows any more, so it need not go on using the cluster.
            if !writes && let Some(handle) = record.handle() {
                _ = client.cancel(handle).await;
            }
            return Ok(());
        }
        let Some(submitted) = self.submit(client).await? else { return Ok(()) };
        // Only this call can follow the job, so it must outlast an expired token.
        let client = &client.waiting_for_sign_in();
        let wait = async {
            let last = client.wait_from(submitted, FOLLOW_FOR).await?;
            self.note_state(client, &last.handle, &last.status).await?;
            Ok::<_, Error>(last)
        };
        let last = match wait.await {
            Ok(last) => last,
            Err(error) => {
                self.conclude_as_lost(client, error.into());
                return Ok(());
            }
        };
        let status = last.status.clone();
        match client.waited(last) {
            Waited::Succeeded(begun) => self.stream(client, begun, idle_timeout).await,
            Waited::Failed(_) | Waited::Canceled(_) => self.fail(client, status).await,
            Waited::Pending(_) => self.give_up(&status),
        }
        Ok(())
    }

    /// Ends a job that we can no longer follow. Its rows are lost, but a write may be done.
    fn conclude_as_lost(&self, client: &Client, problem: Problem) {
        self.update(|record| {
            let mut state = record.final_state().clone();
            // A transaction that the job itself is known to have begun is unharmed.
            if record.spec.state.transaction.is_some() {
                state.apply_failure(&record.spec.sql, client.capabilities().dialect);
            }
            record.set_final_state(state);
        });
        self.conclude(match self.read(|record| client.writes(&record.spec)) {
            true => Outcome::Unknown(problem),
            false => Outcome::Failed(problem),
        });
    }

    /// Shows the rows from the first on, and ends the job by how they end.
    async fn stream(&self, client: &Client, begun: Success, idle_timeout: Option<Duration>) {
        let handle = begun.handle.clone();
        let outcome = match self.read_rows(client, begun, idle_timeout).await {
            Ok(mut status) => {
                let now = self.owner.context.now();
                let rows = status.stats.rows_returned;
                status.state = JobState::Ended(Outcome::Succeeded);
                status.stats.ended_at = Some(now);
                return self.update(|record| {
                    record.set_status(status, now);
                    // The count so far must not pass for the total.
                    record.status.stats.rows_returned = rows;
                });
            }
            Err(error) if self.is_cancel(&error) => Outcome::Canceled(None),
            Err(gone @ Error::ResultsGone(_)) => Outcome::Canceled(Some(gone.to_string())),
            Err(error) => Outcome::Failed(error.into()),
        };
        // Rows that fail can take their transaction with them.
        let status = JobStatus { state: JobState::Ended(outcome.clone()), ..JobStatus::default() };
        _ = self.note_state(client, &handle, &status).await;
        self.conclude(outcome);
    }

    /// Whether a cancel is why its rows have stopped. A failure that the engine tells came first.
    fn is_cancel(&self, error: &Error) -> bool {
        match error {
            Error::Canceled => true,
            Error::Failed(_) => false,
            _ => self.read(|record| record.cancel_requested),
        }
    }

    /// Reads as many rows as are loaded unasked, and gives the job's status after that.
    async fn read_rows(
        &self,
        client: &Client,
        begun: Success,
        idle_timeout: Option<Duration>,
    ) -> Result<JobStatus> {
        let handle = begun.handle.clone();
        let mut status = begun.status.clone();
        let rows = begun.results().await?;
        let result = self.owner.take_rows(&self.record(), rows.clone(), client, &handle);
        if rows.progress().total_rows.is_none() {
            self.update(|record| record.streams_rows = true);
            let load = async {
                result.load_ahead(&self.owner.results).await?;
                // A server that gives up on a query that is not read is not left waiting.
                if idle_timeout.is_some() {
                    rows.read_on(u64::MAX, || true).await?;
                }
                self.wait_for_reader(client, &handle, &rows, idle_timeout).await
            };
            if let Some(Err(error)) = until(self.show_progress(client, &handle, &rows), load).await
            {
                self.keep_rows_at_hand(&result, &error).await;
                return Err(error);
            }
            status = client.describe_once(&handle).await?.status;
        }
        let has_rows = !rows.columns().is_empty() && status.stats.rows_affected.is_none();
        status.stats.rows_returned = rows.progress().total_rows.filter(|_| has_rows);
        if has_rows && !client.writes(&self.record().spec) {
            self.until_stored(&result).await;
        }
        Ok(status)
    }

    /// Makes the rows that came before `error` a result that says so.
    async fn keep_rows_at_hand(&self, result: &OpenResult, error: &Error) {
        let why = match error {
            _ if self.is_cancel(error) => "the query was canceled",
            Error::ResultsGone(why) => why,
            _ => "the query failed before its end",
        };
        result.rows.end_early(&incomplete(why));
        let rows_returned = result.rows.progress().total_rows;
        self.update(|record| record.status.stats.rows_returned = rows_returned);
        self.until_stored(result).await;
    }

    /// Shows the rows, and holds back the job's end until a reload would find them.
    async fn until_stored(&self, result: &OpenResult) {
        let Some(stored) = &result.stored else { return };
        let rows_returned = Some(result.rows.progress().known_rows);
        self.update(|record| {
            record.streams_rows = true;
            record.status.stats.rows_returned = rows_returned;
        });
        until(self.owner.context.sleep(STORE_WITHIN), stored.flushed()).await;
    }

    /// Keeps the record's figures current. It never ends.
    async fn show_progress(&self, client: &Client, handle: &JobHandle, rows: &Results) {
        loop {
            if let Ok(JobDetails { status, .. }) = client.describe_once(handle).await {
                let rows_returned = Some(rows.progress().known_rows);
                self.update(|record| {
                    record.streams_rows = true;
                    record.status.stats =
                        JobStats { rows_returned, ended_at: None, ..status.stats };
                });
                if self.read(|record| record.state().phase() != Phase::Running) {
                    self.on_status(JobStatus { state: JobState::Running, ..self.record().status });
                }
            }
            self.owner.context.sleep(REFRESH).await;
        }
    }

    /// The rest of the rows come on demand. An engine that keeps them ready for ever has completed.
    /// On one with an `idle_timeout`, the job runs on until they end or nobody reads them.
    async fn wait_for_reader(
        &self,
        client: &Client,
        handle: &JobHandle,
        rows: &Results,
        idle_timeout: Option<Duration>,
    ) -> Result<()> {
        if rows.progress().total_rows.is_some() {
            return Ok(());
        }
        let Some(idle_timeout) = idle_timeout else {
            self.owner.record_end_of(&self.key(), rows);
            return Ok(());
        };
        let takes_heartbeats = client.keep_alive(handle).await;
        let idle_timeout = if takes_heartbeats { LONGEST_PAUSE } else { idle_timeout };
        let heartbeats = async {
            loop {
                self.owner.context.sleep(HEARTBEAT).await;
                if takes_heartbeats {
                    client.keep_alive(handle).await;
                }
            }
        };
        let minutes = idle_timeout.as_secs() / 60;
        let paused = Problem::new(format!(
            "The query waits for you to read on. Scroll to the end, load all rows or export within {minutes} minutes, or it is stopped."
        ));
        self.update(|record| record.status.warnings.push(paused.clone()));
        let idle = until(heartbeats, self.until_idle(rows, idle_timeout));
        let canceled_or_idle = until(idle, self.until_cancel_requested());
        let end = until(canceled_or_idle, rows.end()).await;
        self.update(|record| record.status.warnings.retain(|warning| *warning != paused));
        if let Some(Some(end)) = end {
            return end.map(drop);
        }
        client.cancel(handle).await?;
        Err(Error::ResultsGone(format!("the rest was not read within {minutes} minutes")))
    }

    /// Ends once no row has come for `timeout`.
    async fn until_idle(&self, rows: &Results, timeout: Duration) {
        loop {
            let before = rows.progress().known_rows;
            self.owner.context.sleep(timeout).await;
            if rows.progress().known_rows == before {
                return;
            }
        }
    }
}

fn interrupted(writes: bool) -> Problem {
    let advice = match writes {
        true => "It may have made its changes. Look at the data before you submit it again.",
        false => "Re-run it to start again.",
    };
    Problem {
        advice: Some(advice.into()),
        ..Problem::new(
            "The page closed while the job was running, and this connection cannot resume a job.",
        )
    }
}
