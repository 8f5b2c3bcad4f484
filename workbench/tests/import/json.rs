use jobdeck_workbench::import::{FileOptions, Orientation};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{load, preview_of, read, table};

#[wasm_bindgen_test(unsupported = test)]
fn values_of_one_shape_are_lists_and_structs() {
    for (values, sql_type, last) in [
        ("[1] [] null [2.5,null]", "DECIMAL(38,1)[]", "[2.5, null]"),
        (r#"{"a":1} {"b":"\n"}"#, "STRUCT(a BIGINT, b VARCHAR)", r#"{"a": null, "b": "\n"}"#),
        (r#"[{"on":"2024-01-02"}]"#, r#"STRUCT("on" DATE)[]"#, r#"[{"on": "2024-01-02"}]"#),
        (r#"{"a":[1]} {"a":2}"#, "STRUCT(a VARCHAR)", r#"{"a": "2"}"#),
        (r#"["01/02/2024"]"#, "VARCHAR[]", r#"["01/02/2024"]"#),
        (r#"[1,"1",NaN]"#, "VARCHAR", r#"[1,"1",NaN]"#),
        (r#"[1] {"a":1}"#, "VARCHAR", r#"{"a":1}"#),
        (r#"{"a":1,"a":2}"#, "VARCHAR", r#"{"a":1,"a":2}"#),
        (r#"{"a":1,"a":null} {}"#, "VARCHAR", "{}"),
        ("1 NaN -Infinity", "DOUBLE", "-Infinity"),
        (r#"Infinity "\",NaN""#, "VARCHAR", r#"",NaN"#),
    ] {
        let rows: Vec<_> = values.split(' ').map(|value| format!("{{\"v\": {value}}}")).collect();
        let table = read("a.jsonl", rows.join("\n"));
        assert!(
            table.starts_with(&format!("v {sql_type} / "))
                && table.ends_with(&format!(" / {last}")),
            "{table}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_late_value_widens_a_nested_type() {
    for (early, late, sql_type) in [
        ("[]", "[1]", "BIGINT[]"),
        ("null", r#"{"a": 1}"#, "STRUCT(a BIGINT)"),
        (r#"{"a": 1}"#, r#"{"a": NaN, "b": true}"#, "STRUCT(a DOUBLE, b BOOLEAN)"),
        (r#"["1"]"#, "[1]", "VARCHAR"),
    ] {
        let row = format!("{{\"t\": \"{}\", \"v\": {early}}}\n", "x".repeat(50_000));
        let loaded = load("a.jsonl", format!("{}{{\"v\": {late}}}", row.repeat(45))).unwrap();
        assert_eq!((loaded.row_count(), loaded.columns), (46, format!("t VARCHAR, v {sql_type}")));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn each_orientation_of_pandas_gives_the_same_table() {
    let files = |a: &str, b: &str| {
        [
            format!(r#"{{"n": {{"{a}": 1, "{b}": 2}}, "t": {{"{a}": "x", "{b}": null}}}}"#),
            format!(r#"{{"{a}": {{"n": 1, "t": "x"}}, "{b}": {{"n": 2, "t": null}}}}"#),
            format!(
                r#"{{"columns": ["n", "t"], "index": ["{a}", "{b}"], "data": [[1, "x"], [2, null]]}}"#
            ),
        ]
    };
    for file in files("0", "1") {
        assert_eq!(read("a.json", file), "n BIGINT|t VARCHAR / 1|x / 2|∅");
    }
    for file in files("p", "q") {
        assert_eq!(read("a.json", file), "index VARCHAR|n BIGINT|t VARCHAR / p|1|x / q|2|∅");
    }
    let options = FileOptions { orientation: Some(Orientation::Rows), ..FileOptions::default() };
    let preview = preview_of("a.json", r#"{"7": {"0": 1}}"#, &options);
    assert_eq!(table(&preview), "index BIGINT|0 BIGINT / 7|1");
}
