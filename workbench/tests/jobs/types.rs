//! Every type arrives exactly.

use jobdeck_core::result::{Cell, ColumnPath, CopyFormat, ExportFormat};

use super::*;

/// Compares the named columns of the all-types result: type, then its five values.
fn check(server: Server, expected: &[(&str, &str, [&str; 5])]) {
    let world = World::new();
    let results = world.results(server, "SELECT * -- fake: data=types");
    let rows = world.cells(&results);
    assert_eq!(results.columns().len(), expected.len());
    for (index, (column, (name, type_name, values))) in
        results.columns().iter().zip(expected).enumerate()
    {
        assert_eq!((column.name.as_str(), column.type_name.as_str()), (*name, *type_name));
        assert_eq!(rows.iter().map(|row| &row[index]).collect::<Vec<_>>(), values, "{name}");
    }
}

const TEXTS: [&str; 5] = ["Zürich 東京 🦆", "", "=1+1 <b>\"a\",\tb\\\nc</b>", "NULL", "∅"];
const BYTES: [&str; 5] = ["aGVsbG8=", "", "//4=", "AA==", "∅"];
const BOOLEANS: [&str; 5] = ["true", "false", "true", "false", "∅"];
const NON_FINITE: [&str; 5] = ["NaN", "-Infinity", "Infinity", "-0.0", "∅"];

#[wasm_bindgen_test(unsupported = test)]
#[rustfmt::skip]
fn every_bigquery_type() {
    check(BigQuery, &[
        ("int64", "INT64", ["9162371277713859723", "-9223372036854775808", "9223372036854775807", "0", "∅"]),
        ("float64", "FLOAT64", ["0.1", "-1.7976931348623157e+308", "1.7976931348623157e+308", "5e-324", "∅"]),
        ("non_finite", "FLOAT64", NON_FINITE),
        ("numeric", "NUMERIC", ["123.45", "-99999999999999999999999999999.999999999", "99999999999999999999999999999.999999999", "0.000000001", "∅"]),
        ("bignumeric", "BIGNUMERIC", [
            "1",
            "-578960446186580977117854925043439539266.34992332820282019728792003956564819968",
            "578960446186580977117854925043439539266.34992332820282019728792003956564819967",
            "0.00000000000000000000000000000000000001",
            "∅",
        ]),
        ("bool", "BOOL", BOOLEANS),
        ("string", "STRING", TEXTS),
        ("bytes", "BYTES", BYTES),
        ("date", "DATE", ["2023-12-23", "0001-01-01", "9999-12-31", "1969-12-31", "∅"]),
        ("time", "TIME", ["18:56:54.940265", "00:00:00", "23:59:59.999999", "18:56:54", "∅"]),
        ("datetime", "DATETIME", ["2023-12-23 18:56:54.940265", "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "2024-02-29 12:00:00", "∅"]),
        ("geography", "GEOGRAPHY", ["POINT(-50 90)", "POINT(-180 -90)", "LINESTRING(0 0, 180 90)", "GEOMETRYCOLLECTION EMPTY", "∅"]),
        ("json", "JSON", [r#"{"a":[1,"b"]}"#, "-9223372036854775808", r#"{"id":18446744073709551615}"#, "null", "∅"]),
        ("interval", "INTERVAL", ["1-6 15 0:0:0", "-10000-0 -3660000 -87840000:0:0", "10000-0 3660000 87840000:0:0", "-1-2 3 -4:5:6.5", "∅"]),
        ("timestamp", "TIMESTAMP", ["2023-12-23 18:56:54.940265+00", "0001-01-01 00:00:00+00", "9999-12-31 23:59:59.999999+00", "1337-09-02 11:43:21.622894+00", "∅"]),
        ("date_range", "RANGE<DATE>", ["[2020-01-01, UNBOUNDED)", "[UNBOUNDED, 2020-01-01)", "[0001-01-01, 9999-12-31)", "[UNBOUNDED, UNBOUNDED)", "∅"]),
        ("datetime_range", "RANGE<DATETIME>", [
            "[2020-01-01 12:00:00, UNBOUNDED)", "[UNBOUNDED, 2020-01-01 12:00:00)",
            "[0001-01-01 00:00:00, 9999-12-31 23:59:59.999999)", "[UNBOUNDED, UNBOUNDED)", "∅",
        ]),
        ("timestamp_range", "RANGE<TIMESTAMP>", [
            "[2023-12-23 18:56:54.940265+00, UNBOUNDED)", "[UNBOUNDED, 2023-12-23 18:56:54.940265+00)",
            "[0001-01-01 00:00:00+00, 9999-12-31 23:59:59.999999+00)", "[UNBOUNDED, UNBOUNDED)", "∅",
        ]),
        ("record", "STRUCT<id INT64, email STRING>", [
            r#"{"id": 7, "email": "a@example.com"}"#, r#"{"id": -9223372036854775808, "email": ""}"#,
            r#"{"id": 9223372036854775807, "email": null}"#, r#"{"id": null, "email": null}"#, "∅",
        ]),
        ("array", "ARRAY<INT64>", ["[1, 2, 3]", "[]", "[9223372036854775807]", "[0, 0]", "[]"]),
        ("records", "ARRAY<STRUCT<total NUMERIC, tags ARRAY<STRING>>>", [
            r#"[{"total": 9.99, "tags": ["new", "gift"]}, {"total": 1, "tags": []}]"#, "[]",
            r#"[{"total": 0.000000001, "tags": [""]}]"#, r#"[{"total": null, "tags": []}]"#, "[]",
        ]),
    ]);
}

#[wasm_bindgen_test(unsupported = test)]
#[rustfmt::skip]
fn every_dremio_type() {
    check(Dremio, &[
        ("boolean", "BOOLEAN", BOOLEANS),
        ("tinyint", "TINYINT", ["7", "-128", "127", "0", "∅"]),
        ("smallint", "SMALLINT", ["7", "-32768", "32767", "0", "∅"]),
        ("integer", "INTEGER", ["42", "-2147483648", "2147483647", "0", "∅"]),
        ("bigint", "BIGINT", ["9007199254740993", "-9223372036854775808", "9223372036854775807", "0", "∅"]),
        ("decimal", "DECIMAL(38,2)", ["123456789012345678901234567890123456.70", "-999999999999999999999999999999999999.99", "999999999999999999999999999999999999.99", "0.00", "∅"]),
        ("small_decimal", "DECIMAL(12,10)", ["1.5000000000", "-0.0000000001", "0.0000000125", "0.0000000000", "∅"]),
        ("float", "FLOAT", ["0.1", "-3.4028235e+38", "3.4028235e+38", "1.4e-45", "∅"]),
        ("double", "DOUBLE", ["10000000000.0", "-1.7976931348623157e+308", "1.7976931348623157e+308", "5e-324", "∅"]),
        ("non_finite", "DOUBLE", NON_FINITE),
        ("varchar", "VARCHAR", TEXTS),
        ("varbinary", "VARBINARY", BYTES),
        ("date", "DATE", ["2013-02-10", "0001-01-01", "9999-12-31", "1969-12-31", "∅"]),
        ("time", "TIME", ["20:00:00.123", "00:00:00", "23:59:59.999", "20:00:00", "∅"]),
        ("timestamp", "TIMESTAMP", ["2013-02-10 20:00:00", "0001-01-01 00:00:00", "9999-12-31 23:59:59.999", "1969-12-31 23:59:59.999", "∅"]),
        ("year_interval", "INTERVAL YEAR TO MONTH", ["+001-02", "-9999-11", "+9999-11", "-000-01", "∅"]),
        ("day_interval", "INTERVAL DAY TO SECOND", ["-003 04:05:06.789", "-99999 23:59:59.999", "+99999 23:59:59.999", "+000 00:00:00.001", "∅"]),
        ("list", "LIST<BIGINT>", ["[1, 2, 3]", "[]", "[9223372036854775807]", "[1, null]", "∅"]),
        ("struct", "STRUCT<a: BIGINT, b: LIST<VARCHAR>>", [
            r#"{"a": 1, "b": ["x", "y"]}"#, r#"{"a": null, "b": []}"#,
            r#"{"a": 9223372036854775807, "b": null}"#, r#"{"a": null, "b": null}"#, "∅",
        ]),
        ("map", "MAP<VARCHAR, BIGINT>", [r#"{"x": 1, "y": 2}"#, "{}", r#"{"id": 9223372036854775807}"#, r#"{"": 0}"#, "∅"]),
        ("union", "UNION", ["1", r#""one""#, "9223372036854775807", r#""1""#, "∅"]),
    ]);
}

#[wasm_bindgen_test(unsupported = test)]
fn unknown_types_show_as_they_were_sent() {
    let bigquery =
        decoded(BigQuery, r#"[{"name":"v","type":"VECTOR"}]"#, r#"[{"f":[{"v":"<1, 2>"}]}]"#);
    assert_eq!(bigquery.unwrap(), [["<1, 2>"]]);
    let dremio = decoded(
        Dremio,
        r#"[{"name":"v","type":{"name":"VECTOR"}}]"#,
        r#"[{"v":[9007199254740993,1.50]}]"#,
    );
    assert_eq!(dremio.unwrap(), [["[9007199254740993,1.50]"]]);
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_members_may_be_missing_extra_or_out_of_order() {
    let schema =
        r#"[{"name":"a","type":{"name":"BIGINT"}},{"name":"b\"","type":{"name":"VARCHAR"}}]"#;
    let rows = r#"[{"b\"":"x","e":{"deep":[1]},"a":1},{"b\"":""},{"a":""}]"#;
    assert_eq!(decoded(Dremio, schema, rows).unwrap(), [["1", "x"], ["∅", ""], ["∅", "∅"]]);
}

#[wasm_bindgen_test(unsupported = test)]
fn picosecond_timestamps_are_asked_for_as_text() {
    let world = World::new();
    let schema = r#"[{"name":"t","type":"TIMESTAMP","timestampPrecision":"12"}]"#;
    let data = Data::literal(schema, r#"[{"f":[{"v":"2023-01-01T12:00:00.123456789123Z"}]}]"#);
    world.fake(BigQuery).script("q", Scenario { data: Some(data), ..Scenario::default() });
    assert_eq!(
        world.cells(&world.results(BigQuery, "q")),
        [["2023-01-01 12:00:00.123456789123+00"]]
    );
    let query = world.calls(BigQuery, BigQuery.pages()).pop().unwrap().query;
    assert!(
        query.contains("timestampOutputFormat=ISO8601_STRING") && !query.contains("useInt64"),
        "{query}"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_that_does_not_fit_its_column_is_an_error_that_names_it() {
    let (integer, numeric) =
        (r#"[{"name":"id","type":"INTEGER"}]"#, r#"[{"name":"id","type":"NUMERIC"}]"#);
    for (server, schema, rows, expected) in [
        (BigQuery, integer, r#"[{"f":[{"v":"1.5"}]}]"#, r#"column "id" is INT64, but holds "1.5""#),
        (BigQuery, integer, r#"[{"f":[{"v":[]}]}]"#, "but holds a list"),
        (BigQuery, integer, r#"[{"f":[]}]"#, "fewer cells"),
        (BigQuery, integer, r#"[{"f":[{"v":"1"},{"v":"2"}]}]"#, "more cells"),
        (BigQuery, numeric, r#"[{"f":[{"v":"0.0000000001"}]}]"#, "is NUMERIC"),
        (
            Dremio,
            r#"[{"name":"id","type":{"name":"DATE"}}]"#,
            r#"[{"id":"2023-02-30"}]"#,
            "is DATE",
        ),
    ] {
        let error = decoded(server, schema, rows).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn timestamps_that_come_as_seconds_keep_every_microsecond() {
    let rows = r#"[{"f":[{"v":"1090855528.1733329"}]},{"f":[{"v":"-1.9954383398377106E10"}]}]"#;
    assert_eq!(
        decoded(BigQuery, r#"[{"name":"t","type":"TIMESTAMP"}]"#, rows).unwrap(),
        [["2004-07-26 15:25:28.173333+00"], ["1337-09-02 11:43:21.622894+00"]]
    );
}

#[wasm_bindgen_test(unsupported = test)]
#[rustfmt::skip]
fn near_ids_and_null_timestamps_stay_apart_in_the_grid_on_the_clipboard_and_in_exports() {
    for (server, schema, rows, cells, json) in [
        (
            BigQuery,
            r#"[{"name":"v","type":"INTEGER"}]"#,
            r#"[{"f":[{"v":"9162371277713859723"}]},{"f":[{"v":"9162371277713859735"}]}]"#,
            [Cell::Text("9162371277713859723"), Cell::Text("9162371277713859735")],
            ["9162371277713859723", "9162371277713859735"],
        ),
        (
            Dremio,
            r#"[{"name":"v","type":{"name":"TIMESTAMP"}}]"#,
            r#"[{"v":"2024-01-02 03:04:05.000"},{"v":null}]"#,
            [Cell::Text("2024-01-02 03:04:05"), Cell::Null],
            ["03:04:05", "null"],
        ),
    ] {
        let world = World::new();
        let data = Some(Data::literal(schema, rows));
        world.fake(server).script("SELECT v", Scenario { data, ..Scenario::default() });
        let page = world.page();
        let key = page.ended(&page.run(server, "SELECT v")).key;
        let (job, columns) = (|| key.clone(), || vec![ColumnPath::top(0)]);
        page.call(GetResult { result: job().into() }).unwrap();

        let window = page.call(GetWindow { result: job().into(), rows: 0..2, columns: columns(), max_chars: 99 }).unwrap();
        assert_eq!([0, 1].map(|row| window.cell(row, 0).unwrap()), cells);
        let copy = CopyCells { result: job().into(), task: 1, rows: 0..2, columns: columns(), format: CopyFormat::Cells };
        let export = |format| {
            let exported = page.call(Export { result: job().into(), task: 2, format, scope: ExportScope::All, formats: Vec::new() });
            String::from_utf8(world.site.file(&exported.unwrap().address)).unwrap()
        };
        for text in [page.call(copy).unwrap().text, export(ExportFormat::ExactCsv)] {
            assert!(cells.iter().all(|cell| !matches!(cell, Cell::Text(it) if !text.contains(it))), "{text}");
        }
        let lines = export(ExportFormat::JsonLines);
        assert!(lines.lines().count() == 2 && lines.lines().zip(json).all(|(line, it)| line.contains(it)), "{lines}");
    }
}
