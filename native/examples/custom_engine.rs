//! Adds an engine from outside the core, and runs one query on it. Polling, retries, sign-in and
//! paging come from the core.
//!
//! ```sh
//! cargo run --example custom_engine -- http://localhost:8000 "SELECT 1 AS one"
//! ```
//!
//! The engine's protocol is made up, and as small as one can be:
//!
//! | Call | Reply |
//! |---|---|
//! | `POST /jobs` with `{"sql": …}` | `{"id": …, "state": "running"}` |
//! | `GET /jobs/ID` | The same. The state ends as `done`, `canceled`, or `failed` with an `error` |
//! | `POST /jobs/ID/cancel`, `GET /health` | Anything |
//! | `GET /jobs/ID/rows?offset=N&limit=N` | `{"columns": [[NAME, TYPE], …], "total": N, "rows": [[…], …]}` |

use std::{env, error, io::Write, rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::TryStreamExt;
use jobdeck_core::{
    Error, Refusal, Result,
    connection::{Auth, Connection},
    data::{Column, Kind, cell_text, rows_from_json},
    engine::{
        Capabilities, Driver, Engine, EngineConfig, EngineInfo, JobUpdate, PollSchedule,
        RowDelivery, Setting, Setup, Transport, escaped,
    },
    job::{Client, JobHandle, JobSpec, JobState, JobStatus, Outcome, Problem, Waited},
    port::Platform,
    result::{Page, PageRequest, Paging},
    sql::Dialect,
};
use serde::Deserialize;
use serde_json::json;

const DRIVER: Driver = Driver { info, open };

fn info() -> EngineInfo {
    EngineInfo {
        id: "tiny".into(),
        title: "Tiny".into(),
        auth: vec![Auth::None, Auth::Token],
        settings: vec![Setting::new("url", "URL", "The server's root.").required()],
    }
}

fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    Ok(Rc::new(Tiny { transport: Transport::new(&setup, None, explain)? }))
}

/// The body of an error reply is its message.
fn explain(refusal: &mut Refusal, body: &[u8]) {
    if !body.is_empty() {
        refusal.message = String::from_utf8_lossy(body).into();
    }
}

struct Tiny {
    transport: Transport,
}

#[async_trait(?Send)]
impl Engine for Tiny {
    fn config(&self) -> EngineConfig {
        let poll_schedule = PollSchedule {
            shortest: Duration::from_millis(20),
            at_one_second: Duration::from_millis(200),
            longest: Duration::from_secs(5),
        };
        let rows = RowDelivery::ByRange(Paging { first_rows: 100, max_rows: 1000, parallel: 4 });
        EngineConfig {
            server: Some(self.transport.root.clone()),
            ..EngineConfig::new(Capabilities::new(Dialect::Trino), poll_schedule, rows)
        }
    }

    async fn submit(&self, _id: &str, spec: &JobSpec) -> Result<JobUpdate> {
        job_update(&self.transport.post("/jobs", &json!({"sql": spec.sql})).await?)
    }

    async fn poll(&self, handle: &JobHandle, _long_poll: Duration) -> Result<JobUpdate> {
        job_update(&self.transport.get(&job_path(handle)).await?)
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        self.transport.post(&format!("{}/cancel", job_path(handle)), &json!({})).await?;
        Ok(())
    }

    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        let PageRequest { offset, limit, .. } = request;
        let path = format!("{}/rows?offset={offset}&limit={limit}", job_path(handle));
        let reply = self.transport.get(&path).await?;
        let head: RowsHead = serde_json::from_slice(&reply).map_err(Error::malformed)?;
        let columns: Rc<[Column]> = head.columns.into_iter().map(column).collect();
        Ok(Page {
            rows: rows_from_json(&reply, "rows", &columns)?,
            columns,
            total_rows: Some(head.total),
            wire_bytes: reply.len(),
            truncation: None,
        })
    }

    async fn check(&self) -> Result<()> {
        self.transport.get("/health").await?;
        Ok(())
    }
}

#[derive(Deserialize)]
struct Job {
    id: String,
    state: String,
    #[serde(default)]
    error: String,
}

#[derive(Deserialize)]
struct RowsHead {
    columns: Vec<(String, String)>,
    total: u64,
}

fn job_path(handle: &JobHandle) -> String {
    format!("/jobs/{}", escaped(&handle.id))
}

fn job_update(reply: &[u8]) -> Result<JobUpdate> {
    let job: Job = serde_json::from_slice(reply).map_err(Error::malformed)?;
    let state = match job.state.as_str() {
        "done" => JobState::Ended(Outcome::Succeeded),
        "failed" => JobState::Ended(Outcome::Failed(Problem::new(job.error))),
        "canceled" => JobState::Ended(Outcome::Canceled(None)),
        _ => JobState::Running,
    };
    Ok(JobUpdate {
        handle: JobHandle { id: job.id, ..JobHandle::default() },
        status: JobStatus { state, engine_state: job.state, ..JobStatus::default() },
        ..JobUpdate::default()
    })
}

fn column((name, type_name): (String, String)) -> Column {
    let kind = match type_name.as_str() {
        "integer" => Kind::Integer,
        "date" => Kind::Date,
        "text" => Kind::Text,
        _ => Kind::Other,
    };
    Column::new(name, type_name, kind)
}

/// Runs `sql` on the server at `url`, and writes its rows with tabs between the cells.
pub async fn run(
    platform: &Platform,
    url: &str,
    sql: &str,
    out: &mut impl Write,
) -> Result<(), Box<dyn error::Error>> {
    let connection = Connection::new("example", "tiny").with("url", url);
    let client = Client::with_driver(DRIVER, Setup::new(&connection, platform))?;
    let results = match client.query(sql, Duration::from_secs(600)).await? {
        Waited::Succeeded(success) => success.results().await?,
        Waited::Failed(problem) => return Err(problem.message.into()),
        Waited::Canceled(_) => return Err("The job was canceled.".into()),
        Waited::Pending(handle) => {
            client.cancel(&handle).await?;
            return Err("The job took more than ten minutes.".into());
        }
    };

    let mut batches = results.stream(0);
    while let Some(batch) = batches.try_next().await? {
        for row in 0..batch.num_rows() {
            let mut cells = Vec::new();
            for (column, array) in results.columns().iter().zip(batch.columns()) {
                cells.push(cell_text(column, array, row).unwrap_or("NULL".into()));
            }
            writeln!(out, "{}", cells.join("\t"))?;
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn error::Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [url, sql] = &arguments[..] else { return Err("usage: custom_engine URL SQL".into()) };
    let platform = jobdeck_native::platform();
    futures::executor::block_on(run(&platform, url, sql, &mut std::io::stdout().lock()))
}
