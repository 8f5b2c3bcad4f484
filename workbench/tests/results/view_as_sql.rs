//! A view as a query in each dialect. Local's and Trino's are also run on the engines themselves.

use arrow_array::RecordBatch;
use jobdeck_core::{
    Result,
    result::*,
    sql::Dialect::{self, *},
};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{descending, first};
use crate::support::tables::*;

fn written(dialect: Dialect, query: &str, data: &[Data], view: &View) -> Result<String> {
    let columns: Vec<_> = data.iter().map(|data| data.0.clone()).collect();
    let sample = RecordBatch::try_from_iter(data.iter().map(|data| ("", data.1.clone()))).unwrap();
    view_as_sql(query, &columns, &sample, view, &HiddenFields::default(), dialect)
}

fn filtered(test: Test, negated: bool) -> View {
    View { filters: vec![Filter { column: first(), test, negated }], ..View::default() }
}

fn equals(text: &str) -> Test {
    Test::Equals(text.into())
}

fn from(min: &str) -> Test {
    Test::Range { min: Some(min.into()), max: None }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_query_stays_as_written_inside_the_new_one() {
    let view = View { sort: descending().sort, ..filtered(equals("5"), true) };
    let sql = written(
        Trino,
        "-- why\nSELECT 'a\n b' -- end\n;\n",
        &[integers([1]).named("order")],
        &view,
    );
    assert_eq!(
        sql.unwrap(),
        "SELECT *\nFROM (\n-- why\nSELECT 'a\n b' -- end\n) AS result\n\
         WHERE (\"order\" <> 5 OR \"order\" IS NULL)\nORDER BY \"order\" DESC NULLS LAST"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn each_dialect_gets_its_own_conditions() {
    let millis = of_kind(Kind::DateTime { digits: 3 }, date_times([0]));
    let contains = |text: &str| Test::Contains(text.into());
    for (dialect, data, test, expected) in [
        (GoogleSql, strings(["x"]), equals("it's\\"), r"a = 'it\'s\\'"),
        (GoogleSql, decimals(2, [1]), from("1.501"), "a >= NUMERIC '1.51'"),
        (GoogleSql, integers([1]), equals("1.5"), "FALSE"),
        (Trino, floats([0.1]).typed("real"), equals("0.1"), "a = CAST('0.1' AS real)"),
        (Trino, floats([0.1]).typed("real"), equals("0.10000000001"), "FALSE"),
        (
            GoogleSql,
            integers([1]),
            contains("7"),
            "STRPOS(LOWER(CAST(a AS STRING)), LOWER('7')) > 0",
        ),
        (GoogleSql, of_kind(Kind::Json, strings(["1"])), equals("1"), "TO_JSON_STRING(a) = '1'"),
        (
            GoogleSql,
            floats([1.0]).typed("FLOAT64"),
            from("2"),
            "a BETWEEN 2.0 AND CAST('Infinity' AS FLOAT64)",
        ),
        (
            GoogleSql,
            instants([0]),
            equals("2025-01-02"),
            "a BETWEEN TIMESTAMP '2025-01-01 15:00:00+00' AND TIMESTAMP '2025-01-02 14:59:59.999999+00'",
        ),
        (
            Dremio,
            millis,
            equals("2025-01-02"),
            "a BETWEEN TIMESTAMP '2025-01-02 00:00:00' AND TIMESTAMP '2025-01-02 23:59:59.999'",
        ),
    ] {
        let view = View { zone: Some("Asia/Tokyo".into()), ..filtered(test, false) };
        let sql = written(dialect, "SELECT 1", &[data], &view).unwrap();
        assert_eq!(sql.split_once("WHERE ").unwrap().1, expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_column_without_a_name_of_its_own_gets_one_where_the_dialect_allows() {
    let sorted = |dialect, names: [&str; 2]| {
        written(dialect, "SELECT 1, 2", &names.map(|name| integers([1]).named(name)), &descending())
    };
    assert!(sorted(DuckDb, ["a", "A"]).unwrap().contains("AS result (a, A_2)\nORDER BY a DESC"));
    assert!(sorted(Trino, ["_col0", "b"]).unwrap().contains("AS result (\"_col0\", b)"));
    assert!(sorted(GoogleSql, ["Result", "f0_"]).unwrap().contains("AS result_\nORDER BY Result"));
    assert!(sorted(GoogleSql, ["f0_", "b"]).unwrap_err().to_string().contains("with AS"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_says_where_it_may_differ_from_the_grids() {
    let data = [floats([1.0]).named("x\n; DROP"), lists(integers([1]), &[Some(1)]).named("tags")];
    let search = |text: &str| {
        let view = View { search: text.into(), ..View::default() };
        let sql = written(Trino, "SELECT 1", &data, &view).unwrap();
        sql.split_once("SELECT *").unwrap().0.to_owned()
    };
    let not_searched = "-- The search leaves out these, which SQL cannot read as text: tags.\n";
    let spelt =
        "-- The engine may spell these unlike the grid, and so match other rows: x ; DROP.\n";
    assert_eq!(search("word"), not_searched);
    assert_eq!(search("12"), [spelt, not_searched].concat());
}

#[wasm_bindgen_test(unsupported = test)]
fn what_sql_cannot_express_is_refused() {
    for query in ["INSERT INTO t VALUES (1) RETURNING a", "SHOW TABLES", "SELECT 1; SELECT 2", ""] {
        let error = written(DuckDb, query, &[integers([1])], &descending()).unwrap_err();
        assert!(error.to_string().contains("plain query"), "{query}");
    }
    let long = Test::OneOf(vec![Pick { text: Some("the start".into()), digest: Some(1) }]);
    for (data, test) in [
        (strings(["x"]), long),
        (lists(integers([1]), &[Some(1)]), equals("[1]")),
        (of_kind(Kind::Interval, strings(["1 day"])), from("1 month")),
    ] {
        let error = written(DuckDb, "SELECT 1", &[data], &filtered(test, false)).unwrap_err();
        assert!(error.to_string().contains("column a cannot be written in SQL"), "{error}");
    }
}
