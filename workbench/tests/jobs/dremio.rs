//! What is particular to Dremio.

use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn a_failed_or_canceled_job_tells_why_and_is_never_asked_for_results() {
    let world = World::new();
    let page = world.page();
    let failed = page.ended(
        &page.run(Dremio, r#"SELECT x -- fake: fail=invalid message="Column 'x' not found""#),
    );
    assert!(problem(&failed).message.contains("Column 'x' not found"));
    let killed = page.ended(&page.run(Dremio, r#"SELECT -- fake: killed="queue timeout""#));
    assert_eq!(*killed.state(), JobState::Ended(Outcome::Canceled(Some("queue timeout".into()))));
    assert_eq!(world.calls(Dremio, Dremio.pages()).len(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_writes_row_count_is_rows_affected_and_is_not_paged_for() {
    for sql in ["INSERT INTO t SELECT 1", "CREATE TABLE t AS SELECT 1"] {
        let world = World::new();
        let page = world.page();
        let done = page.ended(&page.run(Dremio, &format!("{sql} -- fake: affected=5000000")));
        assert_eq!(
            (done.status.stats.rows_affected, done.status.stats.rows_returned),
            (Some(5_000_000), None)
        );
        assert_eq!(world.calls(Dremio, Dremio.pages()).len(), 0);

        let success =
            succeeded(world.run(world.client(Dremio).wait(done.handle().unwrap(), HOUR)).unwrap());
        let results = world.run(success.results()).unwrap();
        assert_eq!((world.cells(&results).len(), results.progress().truncation), (1, None));
        assert_eq!(world.calls(Dremio, Dremio.pages()).len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_that_may_be_capped_says_so() {
    for (server, directives, expected) in [
        (Dremio, "rows=600 limited", Some("says that it cut")),
        (Dremio, "rows=999999", None),
        (Dremio, "rows=1003904", Some("may be cut short")),
        (Dremio, "rows=3000000", None),
        (DremioCloud, "rows=999999", None),
        (DremioCloud, "rows=3000000", Some("may be cut short")),
    ] {
        let results = World::new().results(server, &format!("SELECT -- fake: {directives}"));
        let cap = results.progress().truncation;
        assert_eq!(cap.is_some(), expected.is_some(), "{server:?} {directives}");
        assert!(cap.unwrap_or_default().contains(expected.unwrap_or_default()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn both_api_models_give_times_rows_and_reflections_by_name() {
    for first_model in [false, true] {
        let world = World::new();
        world.fake(Dremio).settings.first_model = first_model;
        let page = world.page();
        let job =
            page.run(Dremio, "SELECT -- fake: reflections=true queue_ms=1000 run_ms=2000 rows=9");
        let running = page.until(&job, |record| record.state().phase() == Phase::Running);
        assert_eq!(
            (running.status.stats.rows_returned, running.status.stats.ended_at),
            (None, None)
        );
        let stats = page.ended(&job).status.stats;
        assert_eq!((stats.rows_returned, stats.query_type.as_deref()), (Some(9), Some("REST")));
        assert_eq!(stats.ended_at, Some(world.jobs(Dremio)[0].ends_at as i64));

        let JobDetails { reflections, raw, .. } = page.call(Describe { job }).unwrap();
        let mut roles: Vec<_> = reflections.iter().map(|reflection| reflection.role).collect();
        roles.dedup();
        assert_eq!(
            roles,
            [ReflectionRole::Chosen, ReflectionRole::Matched, ReflectionRole::Considered]
        );
        assert!(!raw.unwrap().contains(&reflections[0].name), "the status has only ids");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn invalid_state_gets_a_few_polls_and_then_fails() {
    for (polls, phase) in [(4, Phase::Completed), (5, Phase::Failed)] {
        let world = World::new();
        let page = world.page();
        world.fault(Dremio, "GET /job/*", polls, Effect::UnknownState("INVALID_STATE".into()));
        assert_eq!(
            page.ended(&page.run(Dremio, "SELECT -- fake: run_ms=9000")).state().phase(),
            phase
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_other_spelling_of_canceled_ends_polling_too() {
    let world = World::new();
    let page = world.page();
    let job = page.run(Dremio, "SELECT -- fake: state=CANCELLED run_ms=9000");
    assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_summary_that_fails_hides_no_cut_and_one_that_keeps_failing_costs_no_rows() {
    for (failures, is_cut_told) in [(2, true), (1000, false)] {
        let world = World::new();
        let page = world.page();
        world.fault(Dremio, "GET /summary", failures, Effect::status(503, ""));
        let job = page.ended(&page.run(Dremio, "SELECT -- fake: rows=6 limited")).key;
        let state = page.call(GetResult { result: job.into() }).unwrap().state;
        assert_eq!((state.total_rows, state.truncation.is_some()), (Some(6), is_cut_told));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_summary_that_refuses_the_token_costs_neither_the_rows_nor_the_sign_in() {
    let world = World::new();
    world.network.config.replace(config("token"));
    let page = world.page();
    page.sign_in(Dremio, "a-token");
    world.fault(Dremio, "GET /summary", 1, Effect::status(401, ""));
    let job = page.ended(&page.run(Dremio, "SELECT -- fake: rows=6")).key;
    assert_eq!(page.call(GetResult { result: job.into() }).unwrap().state.total_rows, Some(6));
    assert_eq!(world.calls(Dremio, "GET /summary")[0].status, Some(401));
    assert_eq!(page.ended(&page.run(Dremio, "SELECT 1")).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_early_status_without_a_row_count_is_a_job_under_way() {
    let world = World::new();
    let page = world.page();
    let job = page.run(Dremio, "SELECT -- fake: queue_ms=7000");
    let early = page.until(&job, |record| record.status.engine_state == "METADATA_RETRIEVAL");
    assert_eq!((early.state(), early.status.stats.rows_returned), (&JobState::Queued, None));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_whose_sql_is_not_known_has_the_rows_that_come() {
    for (sql, rows) in [
        ("INSERT t -- fake: affected=1000000", 1),
        ("SELECT -- fake: rows=501", 501),
        ("SELECT -- fake: rows=20 page_rows=7", 20),
    ] {
        let world = World::new();
        let client = world.client(DremioCloud);
        let id = world.run(client.submit(&JobSpec::query(sql))).unwrap().id;
        let handle = world.run(client.find(&id)).unwrap().unwrap().handle;
        let results = succeeded(world.run(client.wait(&handle, HOUR)).unwrap()).results();
        assert_eq!(world.cells(&world.run(results).unwrap()).len(), rows, "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_cancel_that_a_running_job_refuses_is_sent_again() {
    let world = World::new();
    let page = world.page();
    world.fault(Dremio, "POST /cancel", 2, Effect::status(404, ""));
    let job = page.run(Dremio, "SELECT -- fake: run_ms=600000");
    page.call(Cancel { job: job.clone() }).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_that_dremio_does_not_count_all_come() {
    for server in [Dremio, DremioCloud] {
        for (verb, rows) in [("SHOW", 3), ("DESCRIBE", 500), ("EXPLAIN", 1201), ("SHOW", 0)] {
            let world = World::new();
            let sql = format!("{verb} t -- fake: rows={rows}");
            assert_eq!(world.cells(&world.results(server, &sql)).len(), rows, "{sql}");

            let page = world.page();
            let job = page.ended(&page.run(server, &sql)).key;
            page.call(GetResult { result: job.clone().into() }).unwrap();
            assert_eq!(page.ended(&job).status.stats.rows_returned, Some(rows as u64), "{sql}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_attempt_that_dremio_repeats_is_no_failure() {
    for server in [Dremio, DremioCloud] {
        for (ending, phase) in [("", Phase::Completed), ("fail=invalid", Phase::Failed)] {
            let world = World::new();
            let page = world.page();
            let sql = format!("INSERT t -- fake: restart_ms=900 failed_ms=600 {ending}");
            let done = page.ended(&page.run(server, &sql));
            assert_eq!(done.state().phase(), phase, "{server:?}");
            assert!(done.timeline.last().unwrap().at >= world.jobs(server)[0].ends_at as i64);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn map_keys_may_lack_their_seconds() {
    let map = |key: &str| {
        let entry = format!(
            r#"[{{"name":"key","type":{{"name":"{key}"}}}},{{"name":"value","type":{{"name":"INTEGER"}}}}]"#
        );
        format!(
            r#"{{"name":"{key}","type":{{"name":"MAP","subSchema":[{{"type":{{"name":"STRUCT","subSchema":{entry}}}}}]}}}}"#
        )
    };
    let schema = format!("[{},{}]", map("TIME"), map("TIMESTAMP"));
    let row = |seconds: &str| {
        format!(
            r#"[{{"TIME":{{"20:05{seconds}":1}},"TIMESTAMP":{{"2013-02-10T00:00{seconds}":2}}}}]"#
        )
    };
    let cells = decoded(Dremio, &schema, &row("")).unwrap();
    assert!(cells[0][0].contains("20:05:00"), "{cells:?}");
    assert_eq!(cells, decoded(Dremio, &schema, &row(":00.000")).unwrap());
}
