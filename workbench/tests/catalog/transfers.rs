use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn by_default_no_job_changes_a_table_that_has_rows() {
    let browser = Browser::new(BigQuery);
    let forms = [
        ("load", "p1/sales", vec![("source", "uris"), ("uris", "gs://b/day-*.csv.gz")]),
        ("copy", "p1/sales/order lines-2024", vec![]),
        ("query", "p1/sales", vec![("sql", "SELECT 1;")]),
    ];
    let rows = || browser.describe("p1/sales/orders").unwrap().rows.unwrap();
    for (action, at, mut changes) in forms {
        let before = rows();
        changes.push(("table", "orders"));
        let form = browser.fill(action, at, &changes);
        assert_eq!(browser.page.call(form.clone()).unwrap().warning, None);
        assert_eq!(browser.run(form).state().phase(), Phase::Failed, "{action}");
        assert_eq!(rows(), before);

        changes.push(("existing", "WRITE_APPEND"));
        let form = browser.fill(action, at, &changes);
        let warning = browser.page.call(form.clone()).unwrap().warning;
        assert_eq!(warning.as_deref(), Some("This adds rows to p1.sales.orders."));
        assert_eq!(browser.run(form).state().phase(), Phase::Completed, "{action}");
        assert_eq!(rows(), before + 3);
    }
    assert_eq!(browser.last_configuration()["query"]["maximumBytesBilled"], "107374182400");
}

#[wasm_bindgen_test(unsupported = test)]
fn an_extract_goes_to_new_files_and_is_named_in_the_history() {
    let browser = Browser::new(BigQuery);
    let changes = [("folder", "gs://b/out/"), ("format", "CSV"), ("compression", "GZIP")];
    let record = browser.run(browser.fill("extract", "p1/sales/orders", &changes));
    let uri = browser.last_configuration()["extract"]["destinationUris"][0].clone();
    let uri = uri.as_str().unwrap();
    assert!(uri.starts_with("gs://b/out/orders-20") && uri.ends_with("-*.csv.gz"), "{uri}");
    assert_eq!(record.summary().title, format!("Extract orders to {uri}"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bad_answer_is_named_before_anything_is_sent() {
    let browser = Browser::new(BigQuery);
    let load = |more: (&'static str, &'static str)| {
        vec![("source", "uris"), ("uris", "gs://b/f.csv"), ("table", "t"), more]
    };
    for (action, changes, expected) in [
        ("load", vec![], "Choose a file."),
        ("load", load(("uris", "https://b/f.csv")), "not of the form gs://"),
        ("load", load(("uris", "gs://b/*/*.csv")), "at most one *"),
        ("load", load(("uris", "gs://b/f.bin")), "Choose the format"),
        ("load", load(("bad_rows", "-1")), "bad rows must be a whole number"),
        ("load", load(("columns", "zip:STRING, amount")), "\"amount\" is not of the form"),
        ("load", load(("existing", "MERGE")), "not one of the choices"),
        ("copy", vec![("table", "orders")], "onto itself"),
        ("query", vec![("sql", "SELECT 1; DROP TABLE t"), ("table", "t")], "single SELECT"),
    ] {
        let error =
            browser.page.call(browser.fill(action, "p1/sales/orders", &changes)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_gets_sql_in_which_answers_stay_text() {
    let browser = Browser::new(Dremio);
    for (action, at, changes, expected) in [
        (
            "load",
            "Sales/orders",
            vec![("location", "lake/o'neill"), ("separator", "\t"), ("on_error", "continue")],
            "COPY INTO Sales.orders\nFROM '@lake/o''neill'\nFILE_FORMAT 'csv'\n\
             (EXTRACT_HEADER 'true', FIELD_DELIMITER '\t', ON_ERROR 'continue')",
        ),
        (
            "copy",
            "Sales/top customers",
            vec![("folder", "Samples.\"raw.data\""), ("stored", "json")],
            "CREATE TABLE Samples.\"raw.data\".\"top customers_copy\" STORE AS (type => 'json') AS\n\
             SELECT * FROM Sales.\"top customers\"",
        ),
        (
            "query",
            "Samples",
            vec![("sql", "SELECT 1; -- done"), ("table", "a\"b")],
            "CREATE TABLE Samples.\"a\"\"b\" AS\nSELECT 1",
        ),
    ] {
        let record = browser.run(browser.fill(action, at, &changes));
        assert_eq!(record.state().phase(), Phase::Completed);
        let marked = format!("/* jobdeck_{} */\n{expected}", record.key);
        assert_eq!(browser.last_configuration()["sql"], marked);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn replacing_rows_keeps_the_table_and_replacing_the_table_names_the_loss() {
    for (action, at, changes, choices) in [
        ("load", "p1/sales", vec![("source", "uris"), ("uris", "gs://b/f.csv")], 2),
        ("query", "p1/sales", vec![("sql", "SELECT 1")], 2),
        ("copy", "p1/sales/orders", vec![], 1),
    ] {
        for existing in ["WRITE_TRUNCATE", "WRITE_TRUNCATE_DATA"].into_iter().take(choices) {
            let browser = Browser::new(BigQuery);
            let into = [("dataset", "analytics"), ("table", "events"), ("existing", existing)];
            let form = browser.fill(action, at, &[&changes[..], &into].concat());
            let warning = browser.page.call(form.clone()).unwrap().warning.unwrap();
            assert_eq!(browser.run(form).state().phase(), Phase::Completed);
            let table = browser.describe("p1/analytics/events").unwrap();
            assert_eq!(table.rows, Some(3));
            let is_stripped = table.fields[0].name != "event_id";
            assert_eq!(is_stripped, existing == "WRITE_TRUNCATE");
            assert_eq!(warning.contains("loses its row access policies"), is_stripped, "{warning}");
        }
    }
}
