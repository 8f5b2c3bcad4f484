//! Values reach the engine whole, and change nothing else.

use ParameterType::*;
use serde_json::json;

use super::*;

fn spec(sql: &str, parameters: &[(&str, ParameterType, &str)]) -> JobSpec {
    let parameters =
        parameters.iter().map(|&(name, kind, value)| Parameter::new(name, kind, value));
    JobSpec { parameters: parameters.collect(), ..JobSpec::query(sql) }
}

#[wasm_bindgen_test(unsupported = test)]
fn only_a_bare_at_sign_makes_a_parameter() {
    let sql = "SELECT @a, '@b', `@c`, @@d, @A, x@e_1 -- @f";
    assert_eq!(sql::parameter_names(sql, Dialect::GoogleSql), ["a", "e_1"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn bigquery_binds_them_and_a_rerun_keeps_them() {
    let world = World::new();
    let page = world.page();
    let spec =
        spec("SELECT @who, @n", &[("who", Text, "O'Brien\\"), ("n", Decimal, "0.0000000001")]);
    let job = page.call(Run { connection: BigQuery.name(), spec: spec.clone() }).unwrap().key;
    assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
    let sent = &world.jobs(BigQuery)[0];
    assert_eq!(sent.sql, spec.sql);
    assert_eq!(
        sent.configuration["query"]["queryParameters"],
        json!([
            {"name": "who", "parameterType": {"type": "STRING"}, "parameterValue": {"value": "O'Brien\\"}},
            {"name": "n", "parameterType": {"type": "BIGNUMERIC"}, "parameterValue": {"value": "0.0000000001"}},
        ])
    );
    assert_eq!(page.call(PrepareRerun { job: job.clone() }).unwrap(), spec);
    assert_eq!(page.call(Describe { job }).unwrap().spec, Some(spec));
}

#[wasm_bindgen_test(unsupported = test)]
fn elsewhere_they_are_typed_literals() {
    for (sql, kind, value, sent) in [
        ("a = @P;", Text, " O'Brien\\", "a = ' O''Brien\\'"),
        ("'@p' -- @p", Text, "x", "'@p' -- @p"),
        ("1-@p", Integer, "-5", "1- CAST('-5' AS BIGINT)"),
        ("ORDER BY @p LIMIT @p", Integer, " 2", "ORDER BY CAST('2' AS BIGINT) LIMIT 2"),
        ("(@p)", Decimal, "-0.050", "(CAST('-0.050' AS DECIMAL(3,3)))"),
        ("@p", Boolean, "True", "CAST('true' AS BOOLEAN)"),
        ("@p", Date, "2024-02-29", "DATE '2024-02-29'"),
        ("@p", Timestamp, "2024-02-29T08:30", "TIMESTAMP '2024-02-29 08:30:00'"),
        ("@p", DateTime, "9999-12-31 23:59:59.999999", "TIMESTAMP '9999-12-31 23:59:59.999999'"),
    ] {
        let world = World::new();
        world.run(world.client(Dremio).submit(&spec(sql, &[("p", kind, value)]))).unwrap();
        assert_eq!(world.jobs(Dremio)[0].sql, sent);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_of_another_type_is_refused_by_name() {
    let world = World::new();
    let page = world.page();
    for (kind, value) in [
        (Integer, "1; DROP TABLE t"),
        (Integer, "1.5"),
        (Integer, "9223372036854775808"),
        (Integer, ""),
        (Decimal, "1e3"),
        (Decimal, &"9".repeat(39)),
        (Float, "NaN"),
        (Boolean, "yes"),
        (Date, "2023-02-29"),
        (Date, "2024-02-29 10:00"),
        (Timestamp, ""),
        (Timestamp, "2026-12-3"),
        (DateTime, "2026-12-31 1"),
        (Timestamp, "2024-02-29 10:00:00+02"),
        (Timestamp, "2024-02-29 10:00:00.1234567"),
    ] {
        let spec = spec("SELECT @p", &[("p", kind, value)]);
        let refusal = page.call(Run { connection: Dremio.name(), spec }).unwrap_err();
        assert!(refusal.to_string().starts_with("@p must be"), "{value}: {refusal}");
    }
    assert!(world.jobs(Dremio).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn an_error_is_found_behind_a_literal_of_two_lines() {
    let world = World::new();
    let page = world.page();
    let sql = "SELECT @p, t.nope, 1 -- fake: fail=x line=2 column=6";
    let job =
        page.call(Run { connection: Dremio.name(), spec: spec(sql, &[("p", Text, "a\n😀")]) });
    assert_eq!(blamed_text(&world, Dremio, &page.ended(&job.unwrap().key)), "t.nope");
}

fn with_list(sql: &str, kind: ParameterType, values: &[&str]) -> JobSpec {
    JobSpec { parameters: vec![Parameter::list("p", kind, values)], ..JobSpec::query(sql) }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_is_one_array_on_bigquery() {
    let world = World::new();
    let page = world.page();
    let spec = with_list(
        "SELECT 1 WHERE a NOT IN (@p) OR b IN UNNEST(@p)",
        Decimal,
        &[".5", "0.0000000001"],
    );
    page.call(Estimate { connection: BigQuery.name(), spec: spec.clone() }).unwrap();
    let job = page.call(Run { connection: BigQuery.name(), spec: spec.clone() }).unwrap().key;
    page.ended(&job);
    let submits = world.calls(BigQuery, BigQuery.submit());
    assert_eq!(submits.len(), 2);
    for call in submits {
        let query = &serde_json::from_str::<serde_json::Value>(&call.body).unwrap()["configuration"]
            ["query"];
        assert_eq!(query["query"], "SELECT 1 WHERE a NOT IN UNNEST( @p) OR b IN UNNEST(@p)");
        let bound = json!([{
            "name": "p",
            "parameterType": {"type": "ARRAY", "arrayType": {"type": "BIGNUMERIC"}},
            "parameterValue": {"arrayValues": [{"value": "0.5"}, {"value": "0.0000000001"}]},
        }]);
        assert_eq!(query["queryParameters"], bound);
    }
    let described = page.call(Describe { job }).unwrap().spec.unwrap();
    assert_eq!(described.parameters, [Parameter::list("p", Decimal, ["0.5", "0.0000000001"])]);
}

#[wasm_bindgen_test(unsupported = test)]
fn elsewhere_each_item_is_a_literal_and_a_bad_one_is_named() {
    let world = World::new();
    let submit = |spec| world.run(world.client(Dremio).submit(&spec));
    submit(with_list("a IN (@p) AND f(@p)", Text, &["O'Brien", "a, b", "') OR ('"])).unwrap();
    let items = "'O''Brien', 'a, b', ''') OR ('''";
    assert_eq!(world.jobs(Dremio)[0].sql, format!("a IN ({items}) AND f(ARRAY[{items}])"));
    let refusal =
        |values: &[&str]| submit(with_list("a IN (@p)", Integer, values)).unwrap_err().to_string();
    assert!(refusal(&["1", "x"]).ends_with("Its list has “x”."));
    assert!(refusal(&[]).contains("has 0"));
    assert!(refusal(&vec!["1"; 100_001]).contains("has 100001"));
}
