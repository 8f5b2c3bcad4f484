//! The example of an engine outside the core, against a fake of its server.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../examples/custom_engine.rs"]
mod example;

use std::{cell::Cell, rc::Rc};

use async_trait::async_trait;
use http::{Request, Response};
use jobdeck_core::port::{Http, NoReply, Platform};
use serde_json::{Value, json};

/// No double holds it, nor the numbers after it.
const FIRST: u64 = (1 << 53) + 1;
const ROWS: u64 = 2500;

/// Has one job, which ends as `ending` says. Its first poll meets an outage, and it cuts pages
/// short.
struct Server {
    ending: Value,
    submits: Cell<u32>,
    polls: Cell<u32>,
}

#[async_trait(?Send)]
impl Http for Server {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>, NoReply> {
        let running = json!({"id": "a/1", "state": "running"});
        let reply = match (request.method().as_str(), request.uri().path()) {
            ("POST", "/jobs") => {
                assert_eq!(request.body(), br#"{"sql":"SELECT n"}"#);
                self.submits.update(|count| count + 1);
                running
            }
            ("GET", "/jobs/a%2F1") => match self.polls.replace(self.polls.get() + 1) {
                0 => return Err(NoReply::Unreachable),
                1 => running,
                _ => self.ending.clone(),
            },
            ("GET", "/jobs/a%2F1/rows") => rows(request.uri().query().unwrap()),
            call => panic!("the protocol has no {call:?}"),
        };
        Ok(Response::new(reply.to_string().into()))
    }
}

fn rows(query: &str) -> Value {
    let (offset, limit) = query.strip_prefix("offset=").unwrap().split_once("&limit=").unwrap();
    let offset: u64 = offset.parse().unwrap();
    let limit: usize = limit.parse().unwrap();
    let row = |index| json!([FIRST + index, "2026-01-31", null]);
    let rows: Vec<_> = (offset..ROWS).take(limit.min(333)).map(row).collect();
    let columns = [["n", "integer"], ["day", "date"], ["note", "text"]];
    json!({"columns": columns, "total": ROWS, "rows": rows})
}

/// What the example prints, or its error.
fn run(ending: Value) -> Result<String, String> {
    let server = Rc::new(Server { ending, submits: Cell::new(0), polls: Cell::new(0) });
    let platform = Platform { http: server.clone(), ..jobdeck_native::platform() };
    let mut out = Vec::new();
    let running = example::run(&platform, "http://localhost", "SELECT n", &mut out);
    let outcome = futures::executor::block_on(running);
    assert_eq!(server.submits.get(), 1);
    outcome.map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn it_gets_polling_retries_paging_and_exact_values_from_the_core() {
    let expected = (0..ROWS).map(|index| format!("{}\t2026-01-31\tNULL\n", FIRST + index));
    assert_eq!(run(json!({"id": "a/1", "state": "done"})), Ok(expected.collect()));
}

#[test]
fn a_failed_job_gives_its_message_and_no_rows() {
    let failed = json!({"id": "a/1", "state": "failed", "error": "Unknown column: n"});
    assert_eq!(run(failed), Err("Unknown column: n".into()));
}
