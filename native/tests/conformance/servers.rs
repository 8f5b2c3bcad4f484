//! The servers under test, and how to say each case to them.

use std::{
    env,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use jobdeck_core::{
    check::{Probes, Sample},
    connection::Connection,
    sql::Dialect,
};

use crate::cases::Server;

/// The binary of the fake servers, which ends when this is dropped.
struct Fakes(Child);

impl Drop for Fakes {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn fake(connection: Connection) -> Server {
    let binary = env::current_exe().unwrap().ancestors().nth(2).unwrap().join("jobdeck-fakes");
    let process = Command::new(binary).stdout(Stdio::piped()).spawn();
    let mut process = process.expect("`cargo build -p jobdeck-fakes` builds the fake servers");
    let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = format!("{address}/{}/conformance", connection.engine);
    let greatest = "0 -- fake: rows=1 first=9223372036854775807 bytes=0\n";
    let probes = Probes {
        samples: vec![Sample { sql: greatest, text: Some("9223372036854775807") }],
        count_to: |end| format!("SELECT n -- fake: rows={end} page_rows=333 bytes=0"),
        unknown_column: r#"SELECT nope -- fake: fail=invalidQuery message="Unknown: nope" bytes=0"#
            .into(),
        slow: "SELECT 1 -- fake: run_ms=600000 bytes=0".into(),
    };
    Server {
        platform: jobdeck_native::platform(),
        connection: connection.with("url", &url),
        probes,
        write_three_rows: &["INSERT INTO t VALUES (1), (2), (3) -- fake: affected=3"],
        _running: Some(Box::new(Fakes(process))),
    }
}

pub fn fake_bigquery() -> Server {
    fake(Connection::new("Fake", "bigquery").with("project", "p1"))
}

pub fn fake_dremio() -> Server {
    fake(Connection::new("Fake", "dremio"))
}

pub fn fake_trino() -> Server {
    fake(Connection::new("Fake", "trino"))
}

pub fn bigquery_emulator() -> Server {
    emulator("BIGQUERY_EMULATOR")
}

/// It sends a geography as bytes.
pub fn bqemulator() -> Server {
    let mut server = emulator("BQEMULATOR");
    server.probes.samples.retain(|sample| !sample.sql.starts_with("ST_GEOGPOINT"));
    server
}

fn emulator(variable: &str) -> Server {
    let url = env::var(variable).expect("./dev test-engines sets it");
    Server {
        platform: jobdeck_native::platform(),
        connection: Connection::new("Emulator", "bigquery").with("url", &url).with("project", "p1"),
        probes: Probes::of(Dialect::GoogleSql),
        write_three_rows: &[
            "CREATE SCHEMA IF NOT EXISTS conformance",
            "CREATE OR REPLACE TABLE conformance.t (n INT64)",
            "INSERT INTO conformance.t VALUES (1), (2), (3)",
        ],
        _running: None,
    }
}

pub fn trino() -> Server {
    let url = env::var("TRINO_URL").expect("./dev test-engines sets it");
    Server {
        platform: jobdeck_native::platform(),
        connection: Connection::new("Cluster", "trino").with("url", &url),
        probes: Probes::of(Dialect::Trino),
        write_three_rows: &[
            "DROP TABLE IF EXISTS memory.default.conformance",
            "CREATE TABLE memory.default.conformance (n BIGINT)",
            "INSERT INTO memory.default.conformance VALUES 1, 2, 3",
        ],
        _running: None,
    }
}
