use jobdeck_core::result::ColumnPath;

use super::*;

fn outline(fields: &[Field]) -> Vec<String> {
    let describe =
        |field: &Field| format!("{} {}{:?}", field.name, field.type_name, outline(&field.fields));
    fields.iter().map(|field| describe(field).replace("[]", "")).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bigquery_table_tells_its_shape_and_size() {
    let browser = Browser::new(BigQuery);
    let events = browser.describe("p1/analytics/events").unwrap();
    assert_eq!((events.rows, events.bytes), (Some(18_400_000_000), Some(4_617_948_836_659)));
    assert_eq!(
        (&events.partitioned_by, &events.clustered_by),
        (&path("event_date"), &path("name"))
    );
    assert!(
        events.facts.contains(&("Partitioned".into(), Fact::Text("By day on event_date".into())))
    );
    assert_eq!(outline(&events.fields)[4], r#"items ARRAY<STRUCT>["sku STRING", "price NUMERIC"]"#);
    assert_eq!(events.fields[4].fields[0].comment.as_deref(), Some("The stock number."));
    assert!(events.fields[0].required && !events.fields[1].required);

    let view = browser.describe("p1/sales/large_orders").unwrap();
    assert_eq!((view.kind, view.rows, view.has_free_preview), (EntryKind::View, None, false));
    assert!(view.sql.unwrap().ends_with("WHERE n > 1000"));
    assert_eq!(browser.describe("p1/sales/order lines-2024").unwrap().rows, Some(3));
    assert_eq!(browser.describe("p1/sales/nope").unwrap_err().status(), Some(404));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_dremio_view_tells_its_fields_and_sql() {
    let view = Browser::new(Dremio).describe("Sales/top customers").unwrap();
    assert_eq!(outline(&view.fields), ["id BIGINT", r#"lines LIST<STRUCT>["sku VARCHAR"]"#]);
    assert_eq!((view.kind, view.sql.as_deref()), (EntryKind::View, Some("SELECT * FROM orders")));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_preview_is_exact_says_what_it_leaves_out_and_runs_no_job() {
    let browser = Browser::new(BigQuery);
    let open = |at| {
        let preview = PreviewTable { connection: browser.connection(), path: path(at) };
        let job = browser.page.call(preview).unwrap();
        (browser.page.call(GetResult { result: job.clone() }).unwrap().state, job)
    };
    let (state, job) = open("p1/analytics/events");
    assert_eq!(state.total_rows, Some(500));
    assert!(state.truncation.unwrap().contains("only the first 500 rows"));
    let columns = (0..5).map(|column| ColumnPath(vec![column])).collect();
    let window = browser.page.call(GetWindow { result: job, rows: 0..1, columns, max_chars: 99 });
    let cells = format!("{:?}", window.unwrap());
    for exact in ["9007199254740993", "2024-03-01 12:00:00.123456", "sku-0"] {
        assert!(cells.contains(exact), "{cells}");
    }

    let (whole, _) = open("p1/sales/order lines-2024");
    assert_eq!((whole.total_rows, whole.truncation), (Some(3), None));
    assert!(browser.world.jobs(BigQuery).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_name_of_dots_cannot_lead_to_another_address() {
    for (server, at) in
        [(BigQuery, "p1/../t"), (BigQuery, "p1/sales/."), (Dremio, "../../../login")]
    {
        let browser = Browser::new(server);
        assert!(matches!(browser.describe(at), Err(Error::Invalid(_))), "{at}");
        assert!(browser.world.fake(server).log().is_empty());
    }
}
