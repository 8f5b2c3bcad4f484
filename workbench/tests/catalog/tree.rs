use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn only_what_is_open_is_listed_and_only_once() {
    let browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.projects = vec!["other".into(), "p1".into()];
    let outline = opened(&["p1/sales", "p1/archive"]);
    let expected = [
        "Project P1",
        " analytics",
        " archive",
        "  Empty",
        " payroll",
        " sales",
        "  large_orders",
        "  order lines-2024",
        "  orders",
        "Project OTHER",
    ];
    assert_eq!(browser.lines(&outline), expected);
    assert_eq!(browser.lines(&outline), expected);
    // Projects, datasets, and the tables, routines and models of each open dataset.
    assert_eq!(browser.world.fake(BigQuery).log().len(), 2 + 2 * 3);
}

#[wasm_bindgen_test(unsupported = test)]
fn every_page_token_is_followed_through_passing_faults() {
    let browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.archived_tables = 2500;
    browser.world.fake(BigQuery).settings.list_page = 700;
    let throttle = Fault::new(Effect::status(403, "rateLimitExceeded")).on("GET /tables").skip(2);
    browser.world.fake(BigQuery).add_fault(throttle);
    let expected: Vec<_> = (0..2500).map(|n| format!("snapshot_{n:05}")).collect();
    assert_eq!(browser.names("p1/archive"), expected);

    let outline = opened(&["p1/archive"]);
    assert_eq!(browser.tree(&outline).total, 2505);
    let past_the_end =
        GetTree { connection: browser.connection(), outline, offset: 9000, limit: 3 };
    let rows = browser.page.call(past_the_end).unwrap().rows;
    assert_eq!(
        rows.iter().map(|row| &row.text).collect::<Vec<_>>(),
        ["snapshot_02499", "payroll", "sales"]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_denied_node_names_the_permission_and_leaves_the_rest() {
    let browser = Browser::new(BigQuery);
    browser.world.fault(BigQuery, "GET /projects", 1, Effect::status(403, "accessDenied"));
    let tree = browser.tree(&opened(&["p1/payroll", "p1/sales"]));
    assert!(tree.problem.unwrap().message.ends_with("permission resourcemanager.projects.get."));
    let note = tree.rows.iter().find(|row| row.kind.is_none()).unwrap();
    assert_eq!(note.path, path("p1/payroll"));
    assert!(
        note.text.ends_with("This takes the permission bigquery.tables.list."),
        "{}",
        note.text
    );
    assert_eq!(tree.rows.last().unwrap().text, "orders");

    browser.page.call(RefreshCatalog { connection: browser.connection(), path: path("") }).unwrap();
    assert_eq!(browser.tree(&Outline::default()).problem, None);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_lists_the_billing_project_and_others_only_when_asked() {
    let browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.projects = vec!["p1".into(), "p2".into()];
    assert_eq!(browser.lines(&searched("EVENTS")), ["Project P1", " analytics", "  events"]);
    let tree = browser.tree(&searched("events"));
    assert_eq!((tree.matches, tree.unsearched, tree.unreadable), (1, 1, 1));
    assert!(browser.world.calls(BigQuery, "GET /p2/datasets").is_empty());

    let tree = browser.tree(&Outline { everywhere: true, ..searched("events") });
    assert_eq!((tree.matches, tree.unsearched), (2, 0));
    assert_eq!(
        browser.lines(&searched("`p2.sales.large`")),
        ["Project P2", " sales", "  large_orders"]
    );
    assert_eq!(browser.lines(&searched("p2 sales")), ["Project P2", " sales"]);
    let find = FindTables { connection: browser.connection(), text: "large".into(), limit: 1 };
    assert_eq!(browser.page.call(find), Ok(vec![(path("p1/sales/large_orders"), EntryKind::View)]));
    assert!(browser.world.jobs(BigQuery).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn ddl_refreshes_the_tree_in_every_browser_tab_and_other_jobs_do_not() {
    let browser = Browser::new(BigQuery);
    let other = browser.world.page();
    assert_eq!(browser.names("p1/analytics"), ["events"]);
    for sql in ["SELECT 1", "INSERT analytics.events VALUES (1)"] {
        other.ended(&other.run(BigQuery, sql));
        browser.names("p1/analytics");
    }
    assert_eq!(browser.world.calls(BigQuery, "GET /tables").len(), 1);

    other.ended(&other.run(BigQuery, "CREATE TABLE analytics.visits AS SELECT 1"));
    assert_eq!(browser.names("p1/analytics"), ["events", "visits"]);
    other.ended(&other.run(BigQuery, "DROP TABLE analytics.events"));
    assert_eq!(browser.names("p1/analytics"), ["visits"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_pages_and_its_quoted_names_come_out_bare() {
    for server in [Dremio, DremioCloud] {
        let browser = Browser::new(server);
        browser.world.fake(server).settings.list_page = 1;
        let expected = [
            "@analyst",
            "Sales",
            " 2024",
            " orders",
            " top customers",
            "Samples",
            " raw.data",
            "  notes 100%.csv",
            "  trips.parquet",
        ];
        assert_eq!(browser.lines(&searched("returns")), ["Sales", " 2024", "  returns"]);
        assert!(browser.world.calls(server, "GET /Samples").is_empty());
        assert_eq!(browser.lines(&opened(&["Sales", "Samples", "Samples/raw.data"])), expected);
        assert_eq!(
            browser.describe("Samples/raw.data/notes 100%.csv").unwrap().kind,
            EntryKind::File
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_context_is_sent_and_survives_a_rerun() {
    let contexts = [
        (
            BigQuery,
            "p2/sales",
            "/query/defaultDataset",
            json!({"projectId": "p2", "datasetId": "sales"}),
        ),
        (Dremio, "Samples/raw.data", "/context", json!(["Samples", "raw.data"])),
    ];
    for (server, context, member, expected) in contexts {
        let browser = Browser::new(server);
        let spec = JobSpec {
            state: jobdeck_core::job::SessionState::in_context(path(context)),
            ..JobSpec::query("SELECT 1")
        };
        let job =
            browser.page.call(Run { connection: server.name(), spec: spec.clone() }).unwrap().key;
        browser.page.ended(&job);
        assert_eq!(browser.last_configuration().pointer(member), Some(&expected));
        assert_eq!(browser.page.call(PrepareRerun { job }), Ok(spec));
    }
}
