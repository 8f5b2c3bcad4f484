//! An editor tab on Local, as tests use one.

use std::{cell::RefCell, time::Duration};

use jobdeck_core::{connection::Connection, job::*, result::Results};
use jobdeck_web::worker::platform;

use crate::cases::{LONG, success, texts};

pub struct Tab {
    pub client: Client,
    session: String,
    /// What its latest job has left.
    pub state: RefCell<SessionState>,
}

impl Tab {
    /// Tests share one database, so they make only temporary tables.
    pub fn new() -> Self {
        let client = Client::new(&Connection::new("Local", "local"), &platform()).unwrap();
        Self { client, session: "first".into(), state: RefCell::default() }
    }

    pub fn neighbour(&self) -> Self {
        Self { client: self.client.clone(), session: "second".into(), state: RefCell::default() }
    }

    pub async fn submit(&self, sql: &str) -> JobHandle {
        self.client.submit(&self.spec(sql)).await.unwrap()
    }

    fn spec(&self, sql: &str) -> JobSpec {
        JobSpec {
            session: Some(self.session.clone()),
            state: self.state.borrow().clone(),
            ..JobSpec::query(sql)
        }
    }

    /// Waits for a job, and takes over its state.
    async fn wait(&self, job: &JobHandle) -> jobdeck_core::Result<Waited> {
        let waited = self.client.wait(job, LONG).await;
        let status = self.client.describe(job).await?.status;
        let state = self.client.state_after(&self.spec(""), job, &status).await?;
        self.state.replace(state);
        waited
    }

    /// Lets a job work for a moment, and gives its state.
    pub async fn nudge(&self, job: &JobHandle) -> Phase {
        _ = self.client.wait(job, Duration::from_millis(100)).await.unwrap();
        self.client.describe(job).await.unwrap().status.state.phase()
    }

    pub async fn finish(&self, job: &JobHandle) -> Success {
        success(self.wait(job).await)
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
        match self.wait(&self.submit(sql).await).await.unwrap() {
            Waited::Failed(problem) => problem,
            _ => panic!("{sql} did not fail"),
        }
    }
}
