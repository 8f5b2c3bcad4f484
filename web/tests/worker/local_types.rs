//! Every DuckDB type arrives exactly. DuckDB's own text is the reference.

use jobdeck_core::result::{Column, Kind};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{cases::texts, tab::Tab};

/// Values beyond the least, the greatest and NULL of `test_all_types()`.
const ODD_VALUES: &[&str] = &[
    "-1::HUGEINT",
    "-255::BIGNUM",
    "0::BIGNUM",
    "'1'::BIT",
    "'100000001'::BIT",
    "'12:00:00.5+05:30'::TIMETZ",
    "'00:00:01-03'::TIMETZ",
    "INTERVAL '-1 year -1 month 1 day -00:00:01.5'",
    "to_hours(-3000000)",
    "'0198c9a1-7b2e-7000-8000-00000000002a'::UUID",
    "'infinity'::DATE",
    "'-infinity'::TIMESTAMP",
    "'infinity'::TIMESTAMPTZ",
    "'-infinity'::TIMESTAMP_NS",
    "TIMESTAMP_NS '2021-02-22 10:11:12.123456789'",
    "TIMESTAMPTZ '2025-01-01 09:00:00+09'",
    "-0.001::DECIMAL(9,3)",
    "1.50",
];

/// SQL for the text that we should show of a value that is not nested.
fn reference(column: &Column, value: &str) -> String {
    match column.kind {
        Kind::Bytes => format!("base64({value})"),
        _ => format!("{value}::VARCHAR"),
    }
}

fn assert_same(column: &Column, shown: &str, expected: &str) {
    match (&column.kind, shown.parse::<f64>(), expected.parse::<f64>()) {
        (Kind::Float, Ok(shown), Ok(expected)) => assert_eq!(shown.to_bits(), expected.to_bits()),
        _ => assert_eq!(shown, expected, "{}", column.type_name),
    }
}

fn is_nested(column: &Column) -> bool {
    matches!(column.kind, Kind::List(_) | Kind::Struct(_) | Kind::Map(..))
}

#[wasm_bindgen_test]
async fn plain_values_read_as_duckdb_spells_them() {
    let tab = Tab::new();
    let odd = ODD_VALUES.join(", ");
    tab.run(&format!("CREATE TEMP TABLE t AS SELECT *, {odd} FROM test_all_types()")).await;
    // A query is streamed and a write's rows come as a file, so each has a way of its own.
    for sql in ["FROM t", "CREATE TEMP TABLE u AS FROM t LIMIT 0; INSERT INTO u FROM t RETURNING *"]
    {
        let results = tab.results(sql).await;
        let rows = texts(&results).await;
        assert!(results.columns().len() > 60);
        for (at, column) in results.columns().iter().enumerate().filter(|(_, c)| !is_nested(c)) {
            let reference = reference(column, &format!("#{}", at + 1));
            let expected = tab.rows(&format!("SELECT {reference} FROM t")).await;
            assert_eq!(rows.len(), expected.len());
            for (row, expected) in rows.iter().zip(expected) {
                assert_same(column, &row[at], &expected[0]);
            }
        }
    }
}

#[wasm_bindgen_test]
async fn every_type_reads_the_same_inside_every_container() {
    let tab = Tab::new();
    tab.run("CREATE TEMP TABLE t AS FROM test_all_types()").await;
    let alone = tab.rows("FROM t").await;
    let listed = tab.rows("SELECT [COLUMNS(*)] FROM t").await;
    for (alone, listed) in alone.concat().iter().zip(listed.concat()) {
        let quoted = serde_json::to_string(alone).unwrap();
        let forms = [alone.replace('∅', "null"), quoted].map(|item| format!("[{item}]"));
        assert!(forms.contains(&listed), "{listed} is not a list of {alone}");
    }
    for (container, before, after) in [
        ("array_value(COLUMNS(*))", "[", "]"),
        ("{'a': COLUMNS(*)}", r#"{"a": "#, "}"),
        ("[MAP {'k': {'a': COLUMNS(*)}}, NULL]", r#"[{"k": {"a": "#, "}}, null]"),
    ] {
        let expected = listed.concat().into_iter();
        let expected = expected.map(|list| format!("{before}{}{after}", &list[1..list.len() - 1]));
        let held = tab.rows(&format!("SELECT {container} FROM t")).await;
        assert_eq!(held.concat(), expected.collect::<Vec<_>>(), "{container}");
    }
}

#[wasm_bindgen_test]
async fn columns_have_duckdbs_names_and_types() {
    let tab = Tab::new();
    let sql = "SELECT *, 'left' AS name, 'right'::ENUM('right') AS name FROM test_all_types()";
    let described = tab.rows(&format!("DESCRIBE {sql}")).await;
    let results = tab.results(sql).await;
    let ours: Vec<_> = results.columns().iter().map(|c| [&*c.name, &*c.type_name]).collect();
    assert_eq!(ours, described.iter().map(|row| [&*row[0], &*row[1]]).collect::<Vec<_>>());
    assert_eq!(texts(&results).await[0][ours.len() - 2..], ["left", "right"]);

    let interval = results.columns().iter().find(|column| column.name == "interval").unwrap();
    assert_eq!(interval.kind, Kind::Interval);
}

#[wasm_bindgen_test]
async fn an_enum_keeps_its_order() {
    let sql = "SELECT e FROM unnest(['a', 'c', 'b']::ENUM('c', 'b', 'a')[]) t(e) ORDER BY e -- end";
    assert_eq!(Tab::new().value(sql).await, "c|b|a");
}

#[wasm_bindgen_test]
async fn an_enum_without_its_values_is_refused() {
    let problem = Tab::new().problem("PREPARE p AS SELECT 'a'::ENUM('a'); EXECUTE p").await;
    assert!(problem.message.contains("Cast them to VARCHAR"), "{problem:?}");
}

#[wasm_bindgen_test]
async fn booleans_are_right_in_every_row() {
    let sql = "SELECT nullif(range % 3, 2) = 0 AS b, b::VARCHAR, [NULL, b], [NULL, b]::VARCHAR FROM range(5000)";
    for row in Tab::new().rows(sql).await {
        assert_eq!([&row[0], &row[2]], [&row[1], &row[3].to_lowercase()]);
    }
}

#[wasm_bindgen_test]
async fn a_map_has_its_types_however_its_rows_come() {
    let tab = Tab::new();
    let maps = "MAP {'a': true, 'b': false} AS m, MAP {-1::HUGEINT: -3::TINYINT} AS n";
    tab.run(&format!("CREATE TEMP TABLE t AS SELECT {maps}; PREPARE \"P 1\" AS FROM t")).await;
    for sql in ["FROM t", "EXECUTE \"p 1\"", "DELETE FROM t RETURNING *"] {
        assert_eq!(tab.value(sql).await, r#"{"a": true, "b": false}|{"-1": -3}"#, "{sql}");
    }
    let histogram = tab.value("SELECT histogram(i % 2 = 0) FROM range(5) t(i)").await;
    assert_eq!(histogram, r#"{"false": 2, "true": 3}"#);

    let unknown = tab.problem("CALL query('SELECT MAP {1: true}')").await;
    assert!(unknown.message.contains("cannot hand over its MAP values"), "{unknown:?}");
}

#[wasm_bindgen_test]
async fn a_write_that_cannot_be_bound_says_why() {
    let tab = Tab::new();
    tab.run("CREATE TEMP TABLE t (a INT); BEGIN").await;
    let problem = tab.problem("INSERT INTO t VALUES (1) RETURNING nope").await;
    assert!(problem.message.contains("nope"), "{problem:?}");
    assert_eq!(tab.value("INSERT INTO t VALUES (2) RETURNING a").await, "2");
    assert_eq!(tab.value("SELECT count(*) FROM duckdb_prepared_statements()").await, "0");
}

#[wasm_bindgen_test]
async fn a_row_without_names_keeps_its_fields() {
    let sql = "SELECT (MAP {true: 1}, 'a'::ENUM('a'), [INTERVAL 1 DAY]), (1, false)";
    assert_eq!(
        Tab::new().value(sql).await,
        r#"{"column_1": {"true": 1}, "column_2": "a", "column_3": ["1 day"]}|{"column_1": 1, "column_2": false}"#
    );
}

#[wasm_bindgen_test]
async fn a_union_whose_member_is_null_counts_as_null() {
    let (tab, union) = (Tab::new(), "union_value(a := NULL::INT)");
    assert_eq!(tab.value(&format!("SELECT {union}, [{union}]")).await, "∅|[null]");
    // Arrow allows no such key.
    let problem = tab.problem(&format!("SELECT MAP {{{union}: 1}}")).await;
    assert!(problem.message.contains("cannot be read"), "{problem:?}");
}
