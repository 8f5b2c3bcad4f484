//! The fakes are as strict as the services that they stand for.

mod bigquery;
mod dremio;

use jobdeck_fakes::{Fake, Millis, Reply, Response};
use serde_json::Value;

struct Client {
    fake: Fake,
    now: Millis,
    root: &'static str,
    authorization: Option<String>,
}

impl Client {
    fn new(fake: Fake, root: &'static str) -> Self {
        Self { fake, now: 1_800_000_000_000, root, authorization: None }
    }

    fn begin(&mut self, method: &str, path: &str, body: &Value) -> Reply {
        let root = if path.starts_with('/') { "" } else { self.root };
        let mut request = http::Request::builder().method(method).uri(format!("{root}{path}"));
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        let request = request.header("content-type", "application/json");
        self.fake.handle(request.body(body.to_string().into()).unwrap(), self.now)
    }

    fn finish(&mut self, reply: Reply) -> Option<Response> {
        match reply {
            Reply::Respond(response) => Some(response),
            Reply::Drop => None,
            Reply::Hold(held) => {
                self.now = self.now.max(held.until);
                let reply = self.fake.resume(held, self.now);
                self.finish(reply)
            }
        }
    }

    fn send(&mut self, method: &str, path: &str, body: &Value) -> Option<Response> {
        let reply = self.begin(method, path, body);
        self.finish(reply)
    }

    fn get(&mut self, path: &str) -> (u16, Value) {
        read(self.send("GET", path, &Value::Null))
    }

    fn post(&mut self, path: &str, body: Value) -> (u16, Value) {
        read(self.send("POST", path, &body))
    }
}

fn read(response: Option<Response>) -> (u16, Value) {
    let (head, body) = response.expect("the connection holds").into_parts();
    let body = if body.is_empty() { Value::Null } else { serde_json::from_slice(&body).unwrap() };
    (head.status.as_u16(), body)
}
