//! The servers under test, and how to say each case to them.

use std::{
    env,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use jobdeck_core::connection::Connection;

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
    let extremes = ["-9223372036854775808", "9223372036854775807", "∅"];
    Server {
        platform: jobdeck_native::platform(),
        connection: connection.with("url", &url),
        values: extremes.map(|text| ("SELECT 1 -- fake: data=types".into(), text)).into(),
        count_to: |end| format!("SELECT n -- fake: rows={end} page_rows=333"),
        unknown_column: r#"SELECT nope -- fake: fail=invalidQuery message="Unknown: nope""#,
        slow: "SELECT 1 -- fake: run_ms=600000",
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
    let mut server = emulator("BIGQUERY_EMULATOR");
    server.values.push(("SELECT ST_GEOGPOINT(1, 2) AS v".into(), "POINT(1 2)"));
    server
}

/// It sends a geography as bytes.
pub fn bqemulator() -> Server {
    emulator("BQEMULATOR")
}

fn emulator(variable: &str) -> Server {
    let url = env::var(variable).expect("./dev test-engines sets it");
    let values = [
        ("9007199254740993", "9007199254740993"),
        ("NUMERIC '12345678901234567890.123456789'", "12345678901234567890.123456789"),
        ("BIGNUMERIC '-0.000000000001'", "-0.000000000001"),
        ("CAST(0.1 AS FLOAT64)", "0.1"),
        ("TRUE", "true"),
        ("'é<b>\"'", "é<b>\""),
        ("''", ""),
        ("CAST(NULL AS STRING)", "∅"),
        ("FROM_BASE64('//4=')", "//4="),
        ("DATE '0001-01-01'", "0001-01-01"),
        ("TIME '23:59:59.999999'", "23:59:59.999999"),
        ("DATETIME '2025-03-09 02:30:00'", "2025-03-09 02:30:00"),
        ("TIMESTAMP '9999-12-31 23:59:59.999999+00'", "9999-12-31 23:59:59.999999+00"),
        ("JSON '[1,null]'", "[1,null]"),
        ("INTERVAL 3 DAY", "0-0 3 0:0:0"),
        ("[STRUCT('Bob' AS name, [1, 2] AS ids)]", r#"[{"name": "Bob", "ids": [1, 2]}]"#),
    ];
    Server {
        platform: jobdeck_native::platform(),
        connection: Connection::new("Emulator", "bigquery").with("url", &url).with("project", "p1"),
        values: values.map(|(value, text)| (format!("SELECT {value} AS v"), text)).into(),
        count_to: |end| {
            format!("SELECT n FROM UNNEST(GENERATE_ARRAY(0, {end})) n WHERE n < {end} ORDER BY n")
        },
        unknown_column: "SELECT nope",
        slow: "WITH t AS (SELECT n FROM UNNEST(GENERATE_ARRAY(1, 10000)) n)
            SELECT SUM(MOD(a.n * b.n + c.n, 7)) FROM t a, t b, t c",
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
    let wide = "-12345678901234567890123456789.123456780";
    let values = [
        ("BIGINT '9007199254740993'", "9007199254740993"),
        (&format!("DECIMAL '{wide}'"), wide),
        ("REAL '0.1'", "0.1"),
        ("-infinity()", "-Infinity"),
        ("TRUE", "true"),
        ("'é<b>\"😀'", "é<b>\"😀"),
        ("''", ""),
        ("NULL", "∅"),
        ("X'fffe'", "//4="),
        ("JSON '[18446744073709551615,\"a\"]'", "[18446744073709551615,\"a\"]"),
        ("DATE '12345-01-01'", "12345-01-01"),
        ("TIME '23:59:59.999999999999'", "23:59:59.999999999999"),
        ("TIME '01:02:03+05:30'", "01:02:03+05:30"),
        ("TIMESTAMP '1969-12-31 23:59:59.123456789012'", "1969-12-31 23:59:59.123456789012"),
        ("TIMESTAMP '2020-01-01 00:00:00.000000000001 UTC'", "2020-01-01 00:00:00.000000000001+00"),
        ("TIMESTAMP '2020-10-25 02:30:00 Europe/Berlin'", "2020-10-25 02:30:00 Europe/Berlin"),
        ("INTERVAL '-1-2' YEAR TO MONTH", "-1-2"),
        ("INTERVAL '-3 04:05:06.789' DAY TO SECOND", "-3 04:05:06.789"),
        ("IPADDRESS '::1'", "::1"),
        ("ROW(1, 'a')", r#"{"field0": 1, "field1": "a"}"#),
        (
            "ARRAY[CAST(ROW(ARRAY[1.50, NULL]) AS ROW(a ARRAY(DECIMAL(3, 2)))), NULL]",
            r#"[{"a": [1.50, null]}, null]"#,
        ),
        ("MAP(ARRAY['k'], ARRAY[BIGINT '9007199254740993'])", r#"{"k": 9007199254740993}"#),
        ("MAP(ARRAY[ARRAY[1]], ARRAY[TRUE])", r#"{"[1]": true}"#),
    ];
    Server {
        platform: jobdeck_native::platform(),
        connection: Connection::new("Cluster", "trino").with("url", &url),
        values: values.map(|(value, text)| (format!("SELECT {value} AS v"), text)).into(),
        count_to: |end| {
            format!(
                "SELECT c_custkey - 1 AS n FROM tpch.sf1.customer WHERE c_custkey <= {end} ORDER BY n"
            )
        },
        unknown_column: "SELECT nope",
        slow: "SELECT max(l_comment) FROM tpch.sf1000.lineitem",
        write_three_rows: &[
            "DROP TABLE IF EXISTS memory.default.conformance",
            "CREATE TABLE memory.default.conformance (n BIGINT)",
            "INSERT INTO memory.default.conformance VALUES 1, 2, 3",
        ],
        _running: None,
    }
}
