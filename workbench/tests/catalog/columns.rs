//! Columns in the tree and in a search.

use super::*;

/// How often the table `at`, or with `*` any, has been asked for.
fn reads(browser: &Browser, at: &str) -> usize {
    browser.world.calls(browser.server, &format!("GET /tables/{at}")).len()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_table_opens_to_its_columns_and_a_record_to_its_fields() {
    let browser = Browser::new(BigQuery);
    let outline = opened(&["p1/analytics", "p1/analytics/events", "p1/analytics/events/items"]);
    let columns = ["event_id", "event_date", "occurred_at", "name", "items", " sku", " price"];
    assert_eq!(browser.lines(&outline)[3..10], columns.map(|name| format!("   {name}")));
    let rows = browser.tree(&outline).rows;
    let price = TreeColumn { type_name: "NUMERIC".into(), table_depth: 3 };
    assert_eq!((&rows[9].column, rows[9].can_open, rows[7].can_open), (&Some(price), false, true));
    assert_eq!(reads(&browser, "events"), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_finds_a_column_in_every_table_and_starts_no_job() {
    let browser = Browser::new(BigQuery);
    let expected =
        ["  large_orders", "   label", "  order lines-2024", "   label", "  orders", "   label"];
    assert_eq!(browser.lines(&searched("LABEL"))[2..], expected);
    assert_eq!(browser.lines(&searched("large_orders.label"))[2..], expected[..2]);
    assert_eq!(browser.lines(&searched("sku"))[2..], ["  events", "   items", "    sku"]);
    let whole = Outline { search: "large label".into(), ..opened(&["p1/sales/large_orders"]) };
    assert_eq!(browser.lines(&whole)[2..], ["  large_orders", "   n", "   label"]);
    let tree = browser.tree(&searched("label"));
    assert_eq!((tree.matches, tree.unread), (3, UnreadTables::default()));
    assert_eq!(reads(&browser, "orders"), 1);
    assert!(browser.world.jobs(BigQuery).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_names_the_tables_whose_columns_it_could_not_read() {
    let browser = Browser::new(BigQuery);
    browser.world.fault(BigQuery, "GET /tables/orders", 1, Effect::status(403, "accessDenied"));
    let tree = browser.tree(&searched("label"));
    let unread = UnreadTables { skipped: 0, failed: 1, first: vec![path("p1/sales/orders")] };
    assert_eq!((tree.matches, tree.unread), (2, unread));
    let rows = browser.tree(&opened(&["p1/sales", "p1/sales/orders"])).rows;
    assert!(rows.last().unwrap().text.ends_with("permission bigquery.tables.get."));

    let refresh =
        RefreshCatalog { connection: browser.connection(), path: path("p1/sales/orders") };
    browser.page.call(refresh).unwrap();
    assert_eq!(browser.tree(&searched("label")).matches, 3);
    assert_eq!(reads(&browser, "events"), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn among_over_1000_tables_only_known_columns_are_searched_until_asked() {
    let browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.archived_tables = 1001;
    browser.describe("p1/archive/snapshot_00007").unwrap();
    let tree = browser.tree(&searched("archive label"));
    assert_eq!((tree.matches, tree.unread.skipped, tree.unread.first.len()), (1, 1000, 100));
    let before = reads(&browser, "*");
    assert_eq!(before, 5);

    browser.world.fake(BigQuery).settings.latency_ms = 100;
    let outline = Outline { all_columns: true, ..searched("archive label") };
    let call = GetTree { connection: browser.connection(), outline, offset: 0, limit: 9 };
    let tree = browser.page.call(call).unwrap();
    browser.world.advance(10);
    assert_eq!((tree.busy, tree.unread.skipped, reads(&browser, "*") - before), (true, 0, 4));
}

#[wasm_bindgen_test(unsupported = test)]
fn columns_are_read_again_after_ddl_alone() {
    let browser = Browser::new(BigQuery);
    for (sql, expected) in [
        ("SELECT 1", 1),
        ("INSERT analytics.events VALUES (1)", 1),
        ("CREATE TABLE analytics.visits AS SELECT 1", 2),
    ] {
        browser.page.ended(&browser.page.run(BigQuery, sql));
        assert_eq!(browser.tree(&searched("sku")).matches, 1);
        assert_eq!(reads(&browser, "events"), expected, "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_pasted_name_is_found_in_a_project_that_was_never_opened() {
    for text in ["acme:sales.large_orders", "[acme:sales.large_orders]", "acme.sales.large_orders"]
    {
        let browser = Browser::new(BigQuery);
        browser.world.fake(BigQuery).settings.projects = vec!["p1".into(), "acme".into()];
        let lines = browser.lines(&searched(text));
        assert_eq!(lines, ["Project ACME", " sales", "  large_orders"], "{text}");
    }

    let browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.projects = vec!["p1".into(), "acme".into()];
    browser.world.fault(BigQuery, "GET /projects", 1, Effect::status(403, "accessDenied"));
    browser.tree(&Outline::default());
    assert_eq!(browser.lines(&searched("acme:sales.large")), ["acme", " sales", "  large_orders"]);
}
