//! `run`: its input, its output and its guards.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    net::TcpListener,
    os::unix::fs::{PermissionsExt, symlink},
};

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::json;

use crate::support::*;

#[test]
fn a_pipe_gets_exact_csv_and_nothing_else() {
    let setup = Setup::new();
    let rows: String = (0..1234).map(|n| format!("{n},row {n}\n")).collect();
    for engine in ENGINES {
        let ran = setup.run(engine, "SELECT n -- fake: rows=1234 page_rows=100");
        assert_eq!(ran.quiet_success(), format!("n,label\n{rows}"));
        setup.run(engine, "SELECT 1 -- fake: data=types").assert_ends(0, ",-9223372036854775808,");
        assert_eq!(setup.run(engine, "SELECT n -- fake: rows=0").quiet_success(), "n,label\n");
        assert_eq!(setup.run(engine, "INSERT INTO t VALUES (1)").code, 0);
    }
}

#[test]
fn a_file_gets_the_format_of_its_extension() {
    let setup = Setup::new();
    for name in ["a.csv", "a.JSONL", "a.xlsx"] {
        assert_eq!(setup.run(&format!("trino -o {name}"), TWO_ROWS).quiet_success(), "");
    }
    assert_eq!(setup.read("a.csv"), TWO_ROWS_CSV);
    assert!(setup.read("a.JSONL").starts_with("{\"n\": 0, \"label\": \"row 0\"}\n"));
    assert!(fs::read(setup.path("a.xlsx")).unwrap().starts_with(b"PK"));
    for rows in [0, 700] {
        setup
            .run("bigquery -o a.parquet", &format!("SELECT n -- fake: rows={rows}"))
            .quiet_success();
        let file =
            ParquetRecordBatchReaderBuilder::try_new(File::open(setup.path("a.parquet")).unwrap())
                .unwrap();
        assert_eq!(
            (file.metadata().file_metadata().num_rows(), file.schema().fields().len()),
            (rows, 2)
        );
    }
    assert_eq!(setup.files().len(), 4);
}

#[test]
fn a_file_is_replaced_only_by_a_whole_result() {
    let setup = Setup::new();
    setup.write("a.csv", "old");
    fs::set_permissions(setup.path("a.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    for (engine, sql, words) in [
        (
            "trino",
            "SELECT n -- fake: rows=4000 run_ms=400 stream_ms=400 fail=BOOM message=Late",
            "Late",
        ),
        ("trino", "SELECT 1;\nINSERT INTO t VALUES (1) -- fake: fail=BOOM", "statement 2 of 2"),
        ("dremio", "SELECT n -- fake: rows=2 limited", "--allow-truncated"),
    ] {
        setup.run(&format!("{engine} -o a.csv"), sql).assert_ends(1, words);
        assert_eq!((setup.read("a.csv"), setup.files()), ("old".into(), vec!["a.csv".into()]));
    }
    symlink("a.csv", setup.path("link.csv")).unwrap();
    let ran = setup.run("dremio -o link.csv --allow-truncated", "SELECT n -- fake: rows=2 limited");
    ran.assert_ends(0, "warning: Dremio says that it cut");
    assert_eq!(setup.read("a.csv"), TWO_ROWS_CSV);
    assert_eq!(fs::metadata(setup.path("a.csv")).unwrap().permissions().mode() & 0o777, 0o640);

    symlink("new.csv", setup.path("latest.csv")).unwrap();
    setup.run("dremio -o latest.csv", "SELECT n -- fake: rows=2").quiet_success();
    assert_eq!(setup.read("new.csv"), TWO_ROWS_CSV);
    symlink("loop.csv", setup.path("loop.csv")).unwrap();
    setup.run("dremio -o loop.csv", "SELECT 1").assert_ends(2, "loop.csv cannot be written");
}

#[test]
fn a_saved_query_runs_by_its_header() {
    let setup = Setup::new();
    let header = "\u{feff}-- connection: bigquery\r\n-- context: p1.sales\r\n\
                  -- param since: date = 2026-01-01\r\n-- param code: text\r\n";
    setup.write("q.sql", &format!("{header}SELECT @since, @code, @gone WHERE id IN (@ids)"));
    setup.jobdeck("run q.sql -p code=12 -p ids=1,2 --null gone", &[]).quiet_success();
    let query = &setup.jobs("bigquery")[0]["configuration"]["query"];
    assert_eq!(query["defaultDataset"]["datasetId"], "sales");
    let sent = query["queryParameters"].as_array().unwrap();
    let types: Vec<_> = sent.iter().map(|it| &it["parameterType"]["type"]).collect();
    assert_eq!(types, ["DATE", "STRING", "STRING", "ARRAY"]);
    let values: Vec<_> =
        sent[..3].iter().map(|it| it["parameterValue"]["value"].as_str()).collect();
    assert_eq!(values, [Some("2026-01-01"), Some("12"), None]);

    setup.jobdeck("run q.sql -c trino -p ids=1 --null gone -p", &["code=it's"]).quiet_success();
    assert!(setup.jobs("trino")[0]["sql"].as_str().unwrap().contains("DATE '2026-01-01', 'it''s'"));
}

#[test]
fn another_connection_than_the_headers_brings_its_own_context() {
    let setup = Setup::new().with("bigquery", "context", "p1.staging");
    for (named, dataset) in [("trino", "staging"), ("bigquery", "sales"), ("unknown", "staging")] {
        setup
            .run("bigquery", &format!("-- connection: {named}\n-- context: p1.sales\nSELECT 1"))
            .quiet_success();
        let job = setup.jobs("bigquery").pop().unwrap();
        assert_eq!(job["configuration"]["query"]["defaultDataset"]["datasetId"], dataset);
    }
}

#[test]
fn a_query_that_looks_like_a_write_gives_its_rows() {
    let sql =
        "WITH t AS (SELECT COUNTIF(op = 'U') update FROM log) SELECT * FROM t -- fake: rows=2";
    assert_eq!(Setup::new().run("bigquery", sql).quiet_success(), TWO_ROWS_CSV);
}

#[test]
fn a_log_that_the_shell_has_opened_is_appended_to() {
    let setup = Setup::new();
    for device in ["/dev/stderr", "/proc/self/fd/2"] {
        setup.write("log", "old\n");
        let log = File::options().append(true).open(setup.path("log")).unwrap();
        let mut run = setup.command("run -c trino -f csv -o", &[device, "-e", TWO_ROWS]);
        assert!(run.stderr(log).status().unwrap().success());
        assert_eq!(setup.read("log"), format!("old\n{TWO_ROWS_CSV}"));
    }
}

#[test]
fn wrong_usage_sends_nothing() {
    let setup = Setup::new().with("dremio", "url", "/dremio");
    setup.write("bad.json", "{ connections");
    setup.write(
        "odd.json",
        r#"{ "connections": [{ "name": "A", "engine": "trino", "auth": "magic" }] }"#,
    );
    for (words, sql, said) in [
        ("nope", "SELECT 1", "It has: bigquery, dremio, trino."),
        ("Local", "SELECT 1", "duckdb"),
        ("dremio", "SELECT 1", "\"/dremio\" is relative"),
        ("trino --config bad.json", "SELECT 1", "line 1 column 3"),
        ("trino --config none.json", "SELECT 1", "none.json cannot be read"),
        ("A --config odd.json", "SELECT 1", "Entry 1 is left out: \"auth\" must be"),
        ("trino", "-- only a comment", "no SQL"),
        ("trino", "SELECT @a", "--param a=VALUE"),
        ("trino -p b=1", "-- param a: integer = 1\nSELECT @a", "no parameter @b"),
        ("trino -p a=1 -p A=2", "SELECT @a", "given twice"),
        ("trino -p a=soon", "-- param a: date\nSELECT @a", "must be a date"),
        ("trino", "-- param a: colour\nSELECT @a", "Line 1"),
        ("trino -o a.txt", "SELECT 1", "--format"),
        ("trino -f csv -o daily.SQL", "SELECT 1", "daily.SQL names a query"),
        ("trino -o nowhere/a.csv", "SELECT 1", "nowhere/a.csv cannot be written"),
        ("trino -f csv -o folder/", "SELECT 1", "is a directory"),
        ("trino --timeout soon", "SELECT 1", "like 90s"),
        ("trino", "SELECT 1; DROP TABLE t", "--yes"),
    ] {
        setup.run(words, sql).assert_ends(2, said);
    }
    setup.jobdeck("run -e", &["SELECT 1"]).assert_ends(2, "Name a connection with -c");
    assert!(ENGINES.iter().all(|engine| setup.jobs(engine).is_empty()));
}

#[test]
fn the_default_connection_and_its_context_apply() {
    let setup =
        Setup::new().with("bigquery", "default", true).with("bigquery", "context", "p1.sales");
    fs::rename(setup.path(".config/jobdeck/config.json"), setup.path("team.json")).unwrap();
    setup.jobdeck("run -e", &[TWO_ROWS]).assert_ends(2, "JOBDECK_CONFIG");
    let setup = setup.env("JOBDECK_CONFIG", "team.json");
    assert_eq!(setup.jobdeck("run -e", &[TWO_ROWS]).quiet_success(), TWO_ROWS_CSV);
    assert_eq!(
        setup.jobs("bigquery")[0]["configuration"]["query"]["defaultDataset"]["datasetId"],
        "sales"
    );
}

#[test]
fn a_script_gives_its_last_query_and_stops_at_a_failure() {
    let setup = Setup::new();
    for engine in ENGINES {
        let script = format!("SELECT 1;\n{TWO_ROWS}\n;\nINSERT INTO t VALUES (1)");
        let ran = setup.run(engine, &script);
        ran.assert_ends(0, "The script has 2 queries");
        assert_eq!(ran.stdout, TWO_ROWS_CSV);
    }
    let script = "SELECT 1;\nSELECT nope -- fake: fail=BOOM line=1 column=8\n;\nSELECT 3";
    let ran = setup.run("trino", script);
    ran.assert_ends(
        1,
        "at -e:2:8\n  | SELECT nope -- fake: fail=BOOM line=1 column=8\n  |        ^^^^\n",
    );
    ran.assert_ends(1, "stopped at statement 2 of 3");
    assert_eq!(setup.jobs("trino").len(), 5);
}

#[test]
fn the_policy_for_writes_holds() {
    let setup = Setup::new().with("trino", "writes", "refuse").with("dremio", "writes", "confirm");
    setup.run("trino --yes", "SELECT 1; INSERT INTO t VALUES (1)").assert_ends(2, "refuse writes");
    setup.run("dremio", "INSERT INTO t VALUES (1)").assert_ends(2, "--yes");
    assert!(setup.jobs("trino").is_empty() && setup.jobs("dremio").is_empty());
    assert_eq!(setup.run("dremio --yes", "INSERT INTO t VALUES (1)").code, 0);
    assert_eq!(setup.jobs("dremio").len(), 1);
}

#[test]
fn the_byte_cap_names_the_flag_that_raises_it() {
    let (setup, big) = (Setup::new(), "SELECT n -- fake: rows=2 bytes=5e12");
    setup.run("bigquery --yes", big).assert_ends(1, "--max-gib-billed 4890");
    assert_eq!(setup.run("bigquery --max-gib-billed 4890", big).quiet_success(), TWO_ROWS_CSV);
    let estimate = setup.jobdeck("estimate -c bigquery -e", &[big]);
    estimate.assert_ends(0, "bytes,usd,accuracy,cap,over_cap\n5000000000000,28.42");
    setup.jobdeck("estimate -c trino -e", &[big]).assert_ends(2, "does not bill");
    let setup = setup.with("bigquery", "ceiling_gib_billed", 1000);
    setup.run("bigquery --max-gib-billed 4890", big).assert_ends(1, "ceiling of 1000 GiB");
}

#[test]
fn a_lost_submit_is_never_run_twice() {
    let (setup, write) = (Setup::new(), "INSERT INTO t VALUES (1)");
    for (engine, on, code) in
        [("bigquery", "POST /jobs", 0), ("dremio", "POST /sql", 0), ("trino", "POST /statement", 4)]
    {
        setup.fault(engine, json!({ "effect": "lose_reply", "on": on }));
        setup.run(engine, write).assert_ends(code, "");
        assert_eq!(setup.jobs(engine).len(), usize::from(code == 0), "{engine}");
    }
}

#[test]
fn a_job_that_is_lost_from_sight_has_an_unknown_outcome() {
    let setup = Setup::new();
    setup.fault("dremio", json!({ "effect": { "html": 403 }, "on": "GET /job/*", "rate": 1 }));
    setup.run("dremio", SLOW).assert_ends(4, "The outcome of dremio/");
}

#[test]
fn a_passing_fault_of_the_service_starts_the_job_anew() {
    let setup = Setup::new();
    let ran = setup.run("bigquery", "SELECT n -- fake: rows=2 fail=backendError fail_times=1");
    assert_eq!((ran.quiet_success(), setup.jobs("bigquery").len()), (TWO_ROWS_CSV, 2));
}

#[test]
fn a_server_that_is_down_is_a_plain_failure() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let setup = Setup::new().with("trino", "url", format!("http://{closed}"));
    setup.run("trino", "INSERT INTO t VALUES (1)").assert_ends(1, "Connection refused");
}

#[test]
fn a_proxy_is_used_for_its_own_scheme_and_hosts() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let setup = Setup::new().env("HTTPS_PROXY", &address);
    setup.run("trino", TWO_ROWS).quiet_success();

    let setup = setup.env("http_proxy", &address);
    let child = setup.start("run -c trino -e", &[TWO_ROWS]);
    let asked = BufReader::new(proxy.accept().unwrap().0).lines().next().unwrap().unwrap();
    assert!(asked.contains("127.0.0.1:"), "{asked}");
    assert_ne!(ended(child).code, 0);
    setup.env("NO_PROXY", "127.0.0.1").run("trino", TWO_ROWS).quiet_success();
}

#[test]
fn help_and_completions_need_no_config() {
    let setup = Setup::new().env("JOBDECK_CONFIG", "none.json");
    setup.jobdeck("--help", &[]).assert_ends(0, "Exit codes:");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        setup.jobdeck("completions", &[shell]).assert_ends(0, "max-gib-billed");
    }
}

#[test]
fn a_writes_receipt_replaces_no_file_and_its_loss_is_no_failure() {
    let setup = Setup::new();
    setup.write("old.csv", "old");
    for engine in ENGINES {
        let sql = "INSERT INTO t VALUES (1) -- fake: run_ms=1";
        setup.run(&format!("{engine} -o old.csv"), sql).assert_ends(0, "was not written");
        assert_eq!(setup.read("old.csv"), "old");
    }
    setup
        .run("dremio -f table -o old.csv", "INSERT INTO t VALUES (1)")
        .assert_ends(0, "was not written");
    let handle = setup.jobdeck("submit -c dremio -e", &["INSERT INTO t VALUES (1)"]).stdout;
    setup.fault("dremio", json!({ "effect": "lose_reply", "on": "GET /jobDetails" }));
    setup.jobdeck("fetch -o old.csv", &[&handle]).assert_ends(0, "was not written");
    setup
        .run("dremio -f table", "INSERT INTO t VALUES (1) -- fake: run_ms=1 expire_ms=1")
        .assert_ends(0, "");
}

#[test]
fn a_script_on_bigquery_tells_what_it_leaves_behind() {
    let setup = Setup::new();
    let failing = "INSERT INTO t VALUES (1); SELECT nope -- fake: fail=invalidQuery";
    setup.run("bigquery", failing).assert_ends(1, "keep their changes, unless");
    let handle = setup.jobdeck("submit -c bigquery -e", &[failing]).stdout;
    setup.jobdeck("wait", &[&handle]).assert_ends(1, "keep their changes, unless");
    let reading = setup.run("bigquery", "DECLARE n INT64; SELECT nope -- fake: fail=invalidQuery");
    assert!(reading.code == 1 && !reading.stderr.contains("changes"), "{reading:?}");
    setup
        .run("bigquery", "BEGIN; COMMIT; BEGIN; INSERT INTO t VALUES (1)")
        .assert_ends(1, "would roll back");
    let in_block = "IF true THEN BEGIN TRANSACTION; INSERT INTO t VALUES (1); END IF";
    setup.run("bigquery", in_block).assert_ends(1, "would roll back");
    let write = "BEGIN TRANSACTION; DELETE t WHERE n = 1;";
    let handled = format!("BEGIN {write} EXCEPTION WHEN ERROR THEN ROLLBACK; END;");
    setup.run("bigquery", &handled).assert_ends(1, "would roll back");
    let in_handler = format!("BEGIN SELECT 1; EXCEPTION WHEN ERROR THEN {write} COMMIT; END");
    for ended in [format!("{handled} COMMIT"), in_handler] {
        assert_eq!(setup.run("bigquery", &ended).code, 0, "{ended}");
    }
    let costly = "CREATE TEMP TABLE t (n INT64); SELECT n -- fake: rows=1 bytes=8e10 loops=3";
    setup.run("bigquery", costly).assert_ends(0, "more than the cost cap");
    let long = format!("SELECT 1;{}", "INSERT INTO t VALUES (1);".repeat(1001));
    setup.run("bigquery -o rows.csv", &long).assert_ends(1, "last query cannot be found");
}

#[test]
fn two_defaults_choose_neither() {
    let setup = Setup::new().with("dremio", "default", true).with("trino", "default", true);
    setup.jobdeck("run -e", &[TWO_ROWS]).assert_ends(2, "give just one");
}
