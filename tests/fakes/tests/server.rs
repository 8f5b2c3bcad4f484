//! The binary, over real sockets.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

const QUERIES: &str = "bigquery/v2/projects/p/queries";
const QUERY: &str = r#"{"query": "SELECT 1", "useLegacySql": false}"#;

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jobdeck-fakes"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.strip_prefix("http://").unwrap().into() }
    }

    /// Everything that comes back, head included.
    fn call(&self, line: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let headers = "Origin: http://page\r\nContent-Type: application/json\r\nConnection: close";
        let length = body.len();
        write!(stream, "{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn named_servers_are_independent() {
    let server = Server::start();
    server.call("POST /bigquery/a/control/settings", r#"{"bytes_per_second": 20000}"#);
    let reply = server.call(&format!("POST /bigquery/a/{QUERIES}"), QUERY);
    assert!(reply.contains("Tokyo") && reply.ends_with('}'), "{reply}");
    assert!(server.call("GET /bigquery/a/control/jobs", "").contains(r#""outcome":"succeeded""#));
    assert!(server.call("GET /bigquery/b/control/jobs", "").ends_with("[]"));
}

#[test]
fn a_lost_reply_breaks_off_and_the_job_still_runs() {
    let server = Server::start();
    server.call("POST /bigquery/a/control/faults", r#"{"effect": "lose_reply", "on": "POST"}"#);
    let reply = server.call(&format!("POST /bigquery/a/{QUERIES}"), QUERY);
    assert!(reply.contains("chunked") && !reply.ends_with("\r\n0\r\n\r\n"), "{reply}");
    assert!(server.call("GET /bigquery/a/control/jobs", "").contains("SELECT 1"));
}

#[test]
fn only_bigquery_allows_other_origins() {
    let server = Server::start();
    let allowed = |line: &str| server.call(line, "").contains("allow-origin: http://page");
    assert!(allowed(&format!("OPTIONS /bigquery/a/{QUERIES}")));
    assert!(allowed("GET /bigquery/a/bigquery/v2/projects/p/jobs/missing"));
    assert!(!allowed("OPTIONS /dremio/a/api/v3/sql"));
}

#[test]
fn a_misspelt_setting_is_refused() {
    let reply = Server::start().call("POST /dremio/a/control/settings", r#"{"latency": 5}"#);
    assert!(reply.starts_with("HTTP/1.1 400") && reply.contains("unknown field `latency`"));
}
