//! Each statement runs once and in order, whatever happens to the page.

use jobdeck_core::Error;
use jobdeck_fakes::Effect;

use super::*;

const SLOW: &str = "INSERT 1; INSERT 2 -- fake: run_ms=60000\n; INSERT 3;";

fn statements(page: &Page, job: &JobKey) -> Vec<JobRecord> {
    page.call(GetStatements { job: job.clone() }).unwrap()
}

fn phases(page: &Page, job: &JobKey) -> Vec<Phase> {
    statements(page, job).iter().map(|record| record.state().phase()).collect()
}

/// The digit that tells each statement apart, for all that the server has been sent.
fn sent(world: &World) -> String {
    world.jobs(Dremio).iter().map(|job| &job.sql[7..8]).collect()
}

fn problem(record: &JobRecord) -> String {
    format!("{:?}", record.state())
}

#[wasm_bindgen_test(unsupported = test)]
fn a_failure_stops_the_script_and_keeps_the_results_before_it() {
    for (server, line, column) in [(Dremio, 1, 18), (BigQuery, 3, 17)] {
        let world = World::new();
        let page = world.page();
        let sql = format!(
            "SELECT 1 -- fake: rows=7\n;\n/* 😀; */ SELECT nope -- fake: fail=invalidQuery line={line} column={column}\n; SELECT 3"
        );
        let job = page.run(server, &sql);
        let script = page.ended(&job);
        assert_eq!(script.state().phase(), Phase::Failed);
        assert_eq!(phases(&page, &job), [Phase::Completed, Phase::Failed]);
        let [first, second] = &statements(&page, &job)[..] else { unreachable!() };
        page.call(GetResult { result: first.key.clone().into() }).unwrap();
        assert_eq!(page.ended(&first.key).status.stats.rows_returned, Some(7));
        assert!(sql[second.part_of.as_ref().unwrap().start..].starts_with(&second.spec.sql));
        let blamed = if script.is_stepwise() { second } else { &script };
        assert_eq!(blamed_text(&world, server, blamed), "nope");
        assert_eq!(world.jobs(server).len(), if server == BigQuery { 1 } else { 2 });
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn bigquery_shows_statements_but_not_expressions() {
    let world = World::new();
    let page = world.page();
    let job = page.run(BigQuery, "DECLARE n INT64; SET n = 1; SELECT n; DELETE t WHERE true;");
    assert_eq!(page.ended(&job).script.unwrap().statements, 2);
    let found = statements(&page, &job);
    assert_eq!((&*found[0].spec.sql, found[1].status.stats.rows_affected), ("SELECT n", Some(3)));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_whose_children_cannot_be_listed_has_still_succeeded() {
    let world = World::new();
    let page = world.page();
    world.fault(BigQuery, "GET /jobs", 99, Effect::Html(403));
    let script = page.ended(&page.run(BigQuery, "SELECT 1; SELECT 2"));
    assert_eq!(script.state().phase(), Phase::Completed);
    assert!(script.script.unwrap().note.unwrap().starts_with("Only the last result"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_reload_at_any_moment_repeats_and_skips_nothing() {
    let mut completed = 0;
    for moment in (0..900).step_by(15) {
        let world = World::new();
        world.fake(Dremio).settings.latency_ms = 20;
        let page = world.page();
        let job = page.run(Dremio, "INSERT 1; INSERT 2; INSERT 3");
        world.advance(moment);
        drop(page);
        let page = world.page();
        world.advance(120_000);
        match page.job(&job).state().phase() {
            Phase::Completed => {
                assert_eq!(sent(&world), "123");
                completed += 1;
            }
            // The reply to a submit was lost with the page.
            Phase::Unknown => assert!("123".starts_with(&sent(&world))),
            other => panic!("{other:?} after a reload at {moment} ms"),
        }
    }
    assert!(completed > 30);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_second_browser_tab_takes_over() {
    let world = World::new();
    let (first, second) = (world.page(), world.page());
    let job = first.run(Dremio, SLOW);
    world.advance(5000);
    drop(first);
    assert_eq!(second.ended(&job).state().phase(), Phase::Completed);
    assert_eq!(sent(&world), "123");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_goes_on_only_within_15_minutes() {
    for (break_ms, expected) in [(899_999, "123"), (900_000, "12")] {
        let world = World::new();
        let page = world.page();
        let job = page.run(Dremio, SLOW);
        world.advance(5000);
        drop(page);
        world.advance(world.jobs(Dremio)[1].ends_at + break_ms - world.now() as u64);
        let ended = world.page().ended(&job);
        assert_eq!(sent(&world), expected);
        assert!(expected == "123" || problem(&ended).contains("stopped before statement 3 of 3"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_statement_that_cannot_be_stored_is_not_sent() {
    let world = World::new();
    let page = world.page();
    let job = page.run(Dremio, SLOW);
    world.advance(5000);
    world.site.commit_error.replace(Some(Error::StorageFull));
    assert!(problem(&page.ended(&job)).contains("storage is full"));
    assert_eq!(sent(&world), "12");

    // One that was never stored cannot be resumed either, so it runs from memory.
    assert_eq!(
        page.ended(&page.run(Dremio, "INSERT 4; INSERT 5")).state().phase(),
        Phase::Completed
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn cancel_stops_the_statement_and_the_rest() {
    for (cancel_ms, second) in [(10, Phase::Canceled), (999_999, Phase::Completed)] {
        let world = World::new();
        let page = world.page();
        let job = page.run(Dremio, &SLOW.replace("fake:", &format!("fake: cancel_ms={cancel_ms}")));
        world.advance(5000);
        page.call(Cancel { job: job.clone() }).unwrap();
        assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
        assert_eq!(
            (phases(&page, &job), sent(&world)),
            (vec![Phase::Completed, second], "12".into())
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn use_holds_for_the_rest_of_the_script() {
    let world = World::new();
    let page = world.page();
    page.ended(&page.run(Dremio, "USE lake.\"a.b\"; SELECT * FROM t"));
    assert_eq!(world.jobs(Dremio)[1].configuration["context"], serde_json::json!(["lake", "a.b"]));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_history_has_one_entry_for_a_script_and_deletes_it_whole() {
    let world = World::new();
    let page = world.page();
    let job = page.run(Dremio, "SELECT 1; SELECT * FROM incidents");
    page.ended(&job);
    let filter = HistoryFilter { text: "incidents".into(), ..HistoryFilter::default() };
    let found = page.call(SearchHistory { filter, offset: 0, limit: 9 }).unwrap().entries;
    assert_eq!(Vec::from_iter(found.iter().map(|entry| &entry.job)), [&job]);
    page.call(DeleteJob { job }).unwrap();
    assert!(world.site.collections.borrow()[&jobdeck_workbench::host::Collection::Jobs].is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_deleted_script_comes_back_with_its_statements_and_runs_nothing() {
    let world = World::new();
    let (page, other) = (world.page(), world.page());
    let script = page.ended(&page.run(Dremio, "SELECT 1; SELECT 2"));
    let statements = |page: &Page| page.call(GetStatements { job: script.key.clone() }).unwrap();
    let listed = |page: &Page| {
        let search = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 9 };
        page.call(search).unwrap().total
    };
    let before = statements(&page);
    let records = page.call(DeleteJob { job: script.key.clone() }).unwrap();
    assert_eq!((records.len(), listed(&page), listed(&other)), (3, 0, 0));
    page.call(RestoreJobs { records }).unwrap();
    world.advance(60_000);
    for page in [page, other, world.page()] {
        assert_eq!((listed(&page), page.job(&script.key)), (1, script.clone()));
        assert_eq!(statements(&page), before);
    }
    assert_eq!(world.jobs(Dremio).len(), 2);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_comparison_is_offered_the_statements_of_a_script_and_not_the_script() {
    let page = World::new().page();
    let single = page.ended(&page.run(Dremio, "SELECT 0")).key;
    let script = page.ended(&page.run(Dremio, "SELECT 1; SELECT 2; SELECT 3 -- fake: fail=x")).key;
    let found = page.call(FindResults { text: String::new(), limit: 10 }).unwrap();
    let keys: Vec<_> = found.into_iter().map(|entry| entry.job).collect();
    assert_eq!(keys, [script.statement(1), script.statement(0), single]);
    assert!(keys.is_sorted_by(|newer, older| older.is_before(newer) && !newer.is_before(older)));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_comparison_is_offered_the_end_of_a_long_script_right_after_a_reload() {
    let world = World::new();
    let page = world.page();
    let script = page.ended(&page.run(Dremio, &"SELECT 1;".repeat(250))).key;
    drop(page);
    let found = world.page().call(FindResults { text: String::new(), limit: 1 }).unwrap();
    assert_eq!(found[0].job, script.statement(249));
}
