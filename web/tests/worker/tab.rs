//! An editor tab on Local, as tests use one.

use std::time::Duration;

use futures::TryStreamExt;
use jobdeck_core::{
    connection::Connection,
    job::*,
    result::{Results, cell_text},
};
use jobdeck_web::worker::platform;

pub const LONG: Duration = Duration::from_secs(120);

pub struct Tab {
    pub client: Client,
    session: String,
}

impl Tab {
    /// Tests share one database, so they make only temporary tables.
    pub fn new() -> Self {
        let client = Client::new(&Connection::new("Local", "local"), &platform()).unwrap();
        Self { client, session: "first".into() }
    }

    pub fn neighbour(&self) -> Self {
        Self { client: self.client.clone(), session: "second".into() }
    }

    pub async fn submit(&self, sql: &str) -> JobHandle {
        let spec = JobSpec { session: Some(self.session.clone()), ..JobSpec::query(sql) };
        self.client.submit(&spec).await.unwrap()
    }

    /// Lets a job work for a moment, and gives its state.
    pub async fn nudge(&self, job: &JobHandle) -> Phase {
        _ = self.client.wait(job, Duration::from_millis(100)).await.unwrap();
        self.client.describe(job).await.unwrap().status.state.phase()
    }

    pub async fn finish(&self, job: &JobHandle) -> Success {
        match self.client.wait(job, LONG).await.unwrap() {
            Waited::Succeeded(success) => success,
            Waited::Failed(problem) => panic!("{problem:?}"),
            _ => panic!("the job did not complete"),
        }
    }

    pub async fn run(&self, sql: &str) -> Success {
        self.finish(&self.submit(sql).await).await
    }

    pub async fn results(&self, sql: &str) -> Results {
        self.run(sql).await.results().await.unwrap()
    }

    pub async fn rows(&self, sql: &str) -> Vec<Vec<String>> {
        texts(&self.results(sql).await).await
    }

    pub async fn value(&self, sql: &str) -> String {
        self.rows(sql).await.concat().join("|")
    }

    pub async fn problem(&self, sql: &str) -> Problem {
        match self.client.wait(&self.submit(sql).await, LONG).await.unwrap() {
            Waited::Failed(problem) => problem,
            _ => panic!("{sql} did not fail"),
        }
    }
}

/// Every cell, with `∅` for NULL.
pub async fn texts(results: &Results) -> Vec<Vec<String>> {
    let batches: Vec<_> = results.stream(0).try_collect().await.unwrap();
    let mut rows = Vec::new();
    for batch in batches {
        for row in 0..batch.num_rows() {
            let cells = results.columns().iter().zip(batch.columns());
            let cells = cells.map(|(column, array)| cell_text(column, array, row));
            rows.push(cells.map(|text| text.unwrap_or("∅".into())).collect());
        }
    }
    rows
}
