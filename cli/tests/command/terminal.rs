//! On a terminal.

use serde_json::json;

use crate::support::*;

const HOSTILE: &str = "a\u{1b}]0;x\u{7}\u{9b}2J\rb";

fn with_texts(texts: &[Option<&str>]) -> Setup {
    let setup = Setup::new();
    let schema = json!([
        { "name": "n", "type": { "name": "BIGINT" } },
        { "name": "text", "type": { "name": "VARCHAR" } },
    ]);
    let rows: Vec<_> = (9..).zip(texts).map(|(n, text)| json!({ "n": n, "text": text })).collect();
    let scenario = json!({ "data": { "literal": { "schema": schema, "rows": rows } } });
    setup.control("dremio", "scripts", json!({ "sql": "SELECT texts", "scenario": scenario }));
    setup
}

fn screen(setup: &Setup, words: &str) -> String {
    setup.on_terminal(&format!("run -c dremio {words} -e"), &["SELECT texts"], "").stdout
}

#[test]
fn rows_are_aligned_and_no_value_is_cut() {
    let setup = with_texts(&[Some("東京都"), None, Some("NULL"), Some("")]);
    assert!(screen(&setup, "").contains("\u{1b}[1mtext"));
    assert!(screen(&setup, "").contains("4 rows · "));
    let table = " n  text\n──  ──────\n 9  東京都\n10  NULL\n11  \"NULL\"\n12  \"\"\n";
    assert_eq!(screen(&setup.env("NO_COLOR", "1"), "--quiet"), table);

    let schema = json!([{ "name": "plan", "type": { "name": "VARCHAR" } }]);
    let literal = json!({ "schema": schema, "rows": [{ "plan": "Sort\n  Scan" }] });
    let setup = Setup::new().env("NO_COLOR", "1");
    let script = json!({ "sql": "SELECT texts", "scenario": { "data": { "literal": literal } } });
    setup.control("dremio", "scripts", script);
    assert_eq!(screen(&setup, "--quiet"), "plan\n──────\nSort\n  Scan\n");

    let long = "x".repeat(70);
    let setup = with_texts(&[Some(&long)]).env("NO_COLOR", "1");
    assert_eq!(screen(&setup, "--quiet"), format!("── Row 1 ──\nn     9\ntext  {long}\n"));
}

#[test]
fn neither_a_value_nor_a_message_can_drive_it() {
    let setup = with_texts(&[Some(HOSTILE)]).env("NO_COLOR", "1");
    let failing = format!("SELECT 1 -- fake: fail=BOOM message={}", json!(HOSTILE));
    let error = setup.on_terminal("run -q -c trino -e", &[&failing], "").stdout;
    let formats = ["table", "csv", "spreadsheet-csv", "jsonl"]
        .map(|it| screen(&setup, &format!("-q -f {it}")));
    for shown in formats.iter().chain([&error]) {
        assert!(
            shown.contains("]0;x") && !shown.contains(|c: char| c.is_control() && c != '\n'),
            "{shown:?}"
        );
    }
    assert!(screen(&setup, "-f parquet").contains("cannot be shown"));
    assert!(setup.run("dremio", "SELECT texts").stdout.contains(HOSTILE));
}

#[test]
fn it_asks_before_a_destructive_write_and_above_the_cap() {
    let setup = Setup::new();
    let drop = |keys| setup.on_terminal("run -c trino -e", &["DROP TABLE t"], keys);
    drop("\n").assert_ends(2, "DROP TABLE t\nChange data on trino? [y/N]");
    assert!(setup.jobs("trino").is_empty());
    assert_eq!((drop("y\n").code, setup.jobs("trino").len()), (0, 1));

    let scan = |keys| {
        setup.on_terminal("run -c bigquery -e", &["SELECT n -- fake: rows=2 bytes=5e12"], keys)
    };
    scan("n\n").assert_ends(1, "4.5 TiB ($28.42).\nRun anyway?");
    scan("y\n").assert_ends(0, "row 1");
}
