//! Lists of jobs as results, and what they cost together.

use jobdeck_core::{data::ColumnPath, result::Cell};

use super::*;

/// The cells of the named columns, a line for each job.
fn table(page: &Page, source: JobSource, names: &[&str]) -> Vec<String> {
    let result = page.call(TabulateJobs { source }).unwrap();
    let summary = page.call(GetResult { result: result.clone() }).unwrap();
    let position = |name: &&str| summary.columns.iter().position(|it| it.name == *name).unwrap();
    let columns = names.iter().map(|name| ColumnPath(vec![position(name) as u32])).collect();
    let rows = 0..summary.state.rows;
    let window =
        page.call(GetWindow { result, rows: rows.clone(), columns, max_chars: 999 }).unwrap();
    let cell = |row, column| match window.cell(row, column).unwrap() {
        Cell::Text(text) => text.to_owned(),
        _ => "-".into(),
    };
    rows.map(|row| (0..names.len()).map(|at| cell(row, at)).collect::<Vec<_>>().join("|")).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn the_history_is_a_result_whose_prices_add_up_to_its_total() {
    let world = world_of_every_server();
    let page = world.page();
    let long = format!("SELECT '{}'\n-- fake: bytes=68719476736", "x".repeat(300));
    for (server, sql) in [
        (BigQuery, &*long),
        (BigQuery, "SELECT 2 -- fake: cache_hit"),
        (BigQuery, "SELECT 3; -- fake: bytes=17179869184\nSELECT 4 -- fake: bytes=17179869184"),
        (Trino, "SELECT -- fake: fail=GENERIC"),
    ] {
        page.ended(&page.run(server, sql));
    }
    let all = || JobSource::History(HistoryFilter::default());
    let rows = table(&page, all(), &["user", "state", "price_usd", "cache_hit"]);
    assert_eq!(rows.len(), 4, "a script is one job: {rows:?}");
    assert_eq!(rows[0], "jobdeck|Failed|-|-");
    assert_eq!(
        rows[2..],
        ["Completed|0.000000|true", "Completed|0.390625|false"]
            .map(|it| format!("analyst@example.com|{it}"))
    );
    assert_eq!(table(&page, all(), &["sql"])[3], long);

    let total = |filter| page.call(SearchHistory { filter, offset: 0, limit: 0 }).unwrap();
    let billed = table(&page, all(), &["bytes_billed"]);
    let billed: u64 = billed.iter().filter_map(|it| it.parse::<u64>().ok()).sum();
    assert_eq!(total(HistoryFilter::default()).bytes_billed, billed);
    let filter = HistoryFilter { text: "xxx".into(), ..HistoryFilter::default() };
    assert_eq!(
        (total(filter.clone()).bytes_billed, total(filter.clone()).usd),
        (64 << 30, Some(0.390625))
    );
    assert_eq!(table(&page, JobSource::History(filter), &["rows"]), ["5"]);
    let none = HistoryFilter { text: "nothing".into(), ..HistoryFilter::default() };
    assert_eq!(table(&page, JobSource::History(none), &["sql"]), [""; 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_servers_table_has_every_page_of_its_time_span_and_no_more() {
    for (server, project) in [(BigQuery, "p1"), (Dremio, "")] {
        let world = World::new();
        for n in 0..450 {
            world
                .fake(server)
                .add_job(project, "analyst", &format!("SELECT {n}"), world.now() as u64)
                .unwrap();
            world.advance(if n == 299 { 2 * 24 * 3_600_000 } else { 200 });
        }
        let source = JobSource::Server { connection: server.name(), all_users: false, days: 1 };
        let expected: Vec<_> = (300..450).rev().map(|n| format!("SELECT {n}")).collect();
        assert_eq!(table(&world.page(), source, &["sql"]), expected);
    }
}
