//! Jobs whose rows are produced as they are read. Such a job runs until its rows end.

use std::time::Duration;

use super::Job;
use crate::{Error, Result, engine::Update, job::*, race::until, result::Results};

/// How often the figures of a job are renewed while its rows come.
const REFRESH: Duration = Duration::from_millis(500);

impl Job {
    /// Shows the rows from the first on, and ends the job by how they end.
    pub(crate) async fn stream(&self, client: &Client, begun: Update) {
        let Update { handle, mut status, first_page, .. } = begun;
        let read = async {
            let results =
                Results::open(client.waiting_for_sign_in(), handle.clone(), first_page).await?;
            let shown = self.bench.keep_results(&self.key(), results.clone());
            if results.progress().total_rows.is_none() {
                let load = async {
                    shown.load_ahead(&self.bench).await?;
                    self.pause(client, &handle, &results).await
                };
                until(self.show_progress(client, &handle, &results), load)
                    .await
                    .unwrap_or(Ok(()))?;
                status = client.engine.describe(&handle).await?.status;
            }
            let has_rows = !results.columns().is_empty() && status.stats.rows_affected.is_none();
            Ok(results.progress().total_rows.filter(|_| has_rows))
        };
        match read.await {
            Ok(rows) => self.update(|record| {
                (status.state, status.stats.ended_at) =
                    (JobState::Ended(Outcome::Succeeded), Some(self.bench.now()));
                record.set_status(status, self.bench.now());
                record.status.stats.rows_returned = rows;
            }),
            Err(_) if self.look(|record| record.cancel_requested) => {
                self.conclude(Outcome::Canceled(None))
            }
            Err(Error::Canceled) => self.conclude(Outcome::Canceled(None)),
            Err(gone @ Error::ResultsGone(_)) => {
                self.conclude(Outcome::Canceled(Some(gone.to_string())))
            }
            Err(error) => self.conclude(Outcome::Failed(error.into())),
        }
    }

    /// Keeps the record's figures current. It never ends.
    async fn show_progress(&self, client: &Client, handle: &JobHandle, results: &Results) {
        loop {
            // Such an engine answers from memory.
            if let Ok(JobDetails { status, .. }) = client.engine.describe(handle).await {
                let rows_returned = Some(results.progress().known_rows);
                self.update(|record| {
                    record.status.stats = JobStats { rows_returned, ended_at: None, ..status.stats }
                });
                if self.look(|record| record.state().phase() != Phase::Running) {
                    self.progressed(JobStatus { state: JobState::Running, ..self.record().status });
                }
            }
            client.platform.clock.sleep(REFRESH).await;
        }
    }

    /// As many rows are in memory as are loaded unasked, and the rest come on demand. An engine
    /// that keeps them ready for ever has completed. On one that does not, the job runs on.
    async fn pause(&self, client: &Client, handle: &JobHandle, results: &Results) -> Result<()> {
        if results.progress().total_rows.is_some() {
            return Ok(());
        }
        let Some(patience) = client.traits.paging.abandoned_after else {
            self.bench.record_end_of(&self.key(), results);
            return Ok(());
        };
        let minutes = patience.as_secs() / 60;
        let paused = Problem::new(format!(
            "The query waits for you to read on. Scroll to the end, load all rows or export within {minutes} minutes, or the server stops it."
        ));
        self.update(|record| record.status.warnings.push(paused.clone()));
        let idle = async {
            let mut rows = None;
            while rows.replace(results.progress().known_rows) != rows {
                client.platform.clock.sleep(patience).await;
            }
        };
        let canceled =
            self.changed.when(|| self.look(|record| record.cancel_requested).then_some(()));
        let end = until(until(idle, canceled), results.end()).await.flatten();
        self.update(|record| record.status.warnings.retain(|warning| *warning != paused));
        if end.is_none() {
            client.cancel(handle).await?;
        }
        let unread =
            || Error::ResultsGone(format!("the rest was not read within {minutes} minutes"));
        end.ok_or_else(unread)?.map(drop)
    }
}
