//! What BigQuery makes of each kind of statement, and what we then show.

use jobdeck_core::sql::{self, Dialect::GoogleSql};

use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn each_kind_has_its_name_and_only_a_query_has_a_table() {
    for (sql, kind, has_table, affected) in [
        ("(SELECT 'create view')", "SELECT", true, None),
        ("INSERT INTO d.t VALUES (1)", "INSERT", false, Some(3)),
        ("TRUNCATE TABLE d.t", "TRUNCATE_TABLE", false, Some(3)),
        ("EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT 1", "EXPORT_DATA", false, None),
        ("CREATE OR REPLACE TABLE d.t (view INT64)", "CREATE_TABLE", false, None),
        ("CREATE TABLE d.t AS (SELECT 1 n)", "CREATE_TABLE_AS_SELECT", false, None),
        ("CREATE TABLE FUNCTION d.f() AS SELECT 1 n", "CREATE_TABLE_FUNCTION", false, None),
        (
            "CREATE FUNCTION d.f() RETURNS INT64 LANGUAGE js AS 'return 1;'",
            "CREATE_FUNCTION",
            false,
            None,
        ),
        ("CREATE SCHEMA d", "CREATE_SCHEMA", false, None),
        ("DROP VIEW d.v", "DROP_VIEW", false, None),
        ("DROP TABLE d.t; SELECT 1", "SCRIPT", true, None),
        ("SELECT 1; DROP TABLE d.t", "SCRIPT", false, None),
        ("CREATE PROCEDURE d.p() BEGIN SELECT 1; END", "SCRIPT", false, None),
    ] {
        let world = World::new();
        let client = world.client(BigQuery);
        let success = succeeded(world.run(client.query(sql, HOUR)).unwrap());
        let stats = world.run(client.describe(&success.handle)).unwrap().status.stats;
        let columns = world.run(success.results()).unwrap().columns().len();
        assert_eq!(
            (stats.query_type.as_deref(), columns > 0, stats.rows_affected),
            (Some(kind), has_table, affected),
            "{sql}"
        );
        assert_eq!(sql::is_script(sql, GoogleSql), kind == "SCRIPT", "{sql}");
        assert_eq!(sql::writes(sql, GoogleSql).is_empty(), kind == "SELECT", "{sql}");
    }
}

fn failure(sql: &str, reason: &str, message: &str) -> Problem {
    let world = World::new();
    let (fail, message) = (Some(reason.into()), Some(message.into()));
    world.fake(BigQuery).script(sql, Scenario { fail, message, ..Scenario::default() });
    let page = world.page();
    problem(&page.ended(&page.run(BigQuery, sql))).clone()
}

#[wasm_bindgen_test(unsupported = test)]
fn an_error_is_placed_only_where_its_message_names_a_place_in_the_sql() {
    let sql = "SELECT 1,\n  LEFT('a'), f(2)";
    for (message, expected) in [
        (
            "No matching signature for function LEFT\n  Signature: LEFT(STRING, [INT64]) at [2:3]",
            Some("LEFT"),
        ),
        ("Function not found: f at [2:14]", Some("f(")),
        ("Error: thrown at f(INT64) line 1, column 1", None),
        ("Integer Overflow", None),
    ] {
        let byte = failure(sql, "invalidQuery", message).position.and_then(|at| at.byte_in(sql));
        assert_eq!(byte, expected.and_then(|text| sql.find(text)), "{message}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_table_over_a_sheet_names_the_setting_that_it_needs() {
    let denied =
        "Access Denied: BigQuery BigQuery: Permission denied while getting Drive credentials.";
    let message = failure("SELECT * FROM d.sheet", "accessDenied", denied).message;
    assert!(
        message.starts_with(denied) && message.matches("drive_scope").count() == 1,
        "{message}"
    );
    assert_eq!(failure("SELECT 1", "accessDenied", "Access Denied").message, "Access Denied");
}
