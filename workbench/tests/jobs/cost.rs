//! How sure an estimate is, and what holds a script to the cap of 100 GiB.

use super::*;

const GIB: u64 = 1 << 30;
const GUARD: CostGuard =
    CostGuard { max_bytes_billed: 100 * GIB, ceiling: None, usd_per_tib: 6.25 };

fn reading(gib: u64) -> String {
    format!("SELECT -- fake: bytes={}\n;", gib * GIB)
}

/// Runs the job again with the cap that the page would offer.
fn confirm(page: &Page, stopped: &JobRecord) -> JobRecord {
    let max_bytes_billed = GUARD.cost_of_stopped(&stopped.spec, problem(stopped)).raised_cap;
    let spec = JobSpec { max_bytes_billed, ..stopped.spec.clone() };
    page.ended(&page.call(Run { connection: BigQuery.name(), spec }).unwrap().key)
}

#[wasm_bindgen_test(unsupported = test)]
fn an_estimate_says_how_sure_it_is() {
    use Accuracy::*;
    let one = reading(1);
    for (sql, gib, accuracy) in [
        (one.clone(), 1, Exact),
        (reading(0), 0, Exact),
        (format!("{one} -- fake: accuracy=LOWER_BOUND"), 1, AtLeast),
        (format!("{one} -- fake: accuracy=UPPER_BOUND"), 1, AtMost),
        (format!("{one} -- fake: accuracy=UNKNOWN"), 1, Unknown),
        (format!("{one} -- fake: accuracy=NEW_WORD"), 1, Unknown),
        (format!("{one} -- fake: row_security"), 0, Unknown),
        (format!("{} -- fake: accuracy=LOWER_BOUND", reading(0)), 0, Unknown),
        (format!("{one} {one}"), 2, Exact),
        (format!("{one} DROP TABLE t; {one}"), 1, AtLeast),
        (format!("{one} CALL p(); -- fake: accuracy=UPPER_BOUND"), 1, Unknown),
        (format!("CREATE TEMP TABLE t AS {one} {one}"), 0, Unknown),
        (format!("IF true THEN {one} END IF"), 0, Unknown),
        ("CALL p() -- fake: bytes=0".into(), 0, Unknown),
    ] {
        let world = World::new();
        let cost = world.run(world.client(BigQuery).estimate(&JobSpec::query(&sql))).unwrap();
        assert_eq!((cost.bytes, cost.accuracy), (gib * GIB, accuracy), "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_that_is_known_to_pass_the_cap_does_not_start() {
    let world = World::new();
    let page = world.page();
    let stopped = page.ended(&page.run(BigQuery, &reading(60).repeat(2)));
    assert_eq!(problem(&stopped).bytes_needed, Some(120 * GIB));
    assert!(problem(&stopped).advice.as_ref().unwrap().contains("Nothing was billed"));
    assert_eq!(world.jobs(BigQuery).len(), 0);
    assert_eq!(confirm(&page, &stopped).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_a_failed_script_billed_is_in_the_servers_list_too() {
    let world = World::new();
    let page = world.page();
    let sql = format!("{} SELECT -- fake: fail=invalidQuery", reading(5));
    let id = page.ended(&page.run(BigQuery, &sql)).handle().unwrap().id.clone();
    let client = world.client(BigQuery);
    let listed = world.run(client.list(false, None)).unwrap().jobs;
    let found = world.run(client.find(&id)).unwrap().unwrap();
    assert_eq!(listed[0].summary.bytes_billed, Some(5 * GIB));
    assert_eq!(found.status.stats.bytes_billed, Some(5 * GIB));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_waits_for_its_dry_run_and_can_be_canceled_meanwhile() {
    let world = World::new();
    let page = world.page();
    world.fault(BigQuery, "POST /jobs", 2, Effect::status(503, "backendError"));
    assert!(problem(&page.ended(&page.run(BigQuery, &reading(60).repeat(2)))).over_byte_cap);

    world.fault(BigQuery, "POST /jobs", 2, Effect::status(503, "backendError"));
    let job = page.run(BigQuery, &reading(1).repeat(2));
    page.call(Cancel { job: job.clone() }).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
    assert_eq!(world.jobs(BigQuery).len(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_loop_is_stopped_once_it_has_passed_the_cap_also_after_a_reload() {
    let world = World::new();
    let sql = format!("LOOP {} END LOOP -- fake: loops=6 run_ms=180000", reading(30));
    let job = world.page().run(BigQuery, &sql);
    let page = world.page();
    let stopped = page.ended(&job);
    let Problem { over_byte_cap, bytes_needed, accuracy, .. } = problem(&stopped).clone();
    assert_eq!((over_byte_cap, bytes_needed, accuracy), (true, Some(120 * GIB), Accuracy::AtLeast));
    assert_eq!(stopped.status.stats.bytes_billed, Some(120 * GIB));
    assert_eq!(world.jobs(BigQuery)[0].outcome, jobdeck_fakes::Outcome::Canceled);

    let done = confirm(&page, &stopped);
    assert_eq!((done.state().phase(), done.status.warnings), (Phase::Completed, vec![]));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_loop_that_was_too_quick_to_stop_says_what_it_billed() {
    let world = World::new();
    let page = world.page();
    let sql = format!("LOOP {} END LOOP -- fake: loops=6", reading(30));
    let done = page.ended(&page.run(BigQuery, &sql));
    assert_eq!(done.status.stats.bytes_billed, Some(180 * GIB));
    assert!(done.script.unwrap().note.unwrap().contains("more than the cost cap"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_that_the_cap_stops_midway_is_not_called_free() {
    let world = World::new();
    let page = world.page();
    for (start, advice) in [("", "Nothing was billed"), ("DROP TABLE t; ", "were billed")] {
        let stopped = page.ended(&page.run(BigQuery, &format!("{start}{}", reading(500))));
        assert!(problem(&stopped).advice.as_ref().unwrap().contains(advice), "{stopped:?}");
        assert_eq!(stopped.status.warnings, []);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn where_bytes_are_hidden_each_confirmation_doubles_the_cap() {
    let world = World::new();
    let page = world.page();
    let first = page.ended(&page.run(BigQuery, &format!("{} -- fake: row_security", reading(300))));
    let second = confirm(&page, &first);
    assert_eq!(second.spec.max_bytes_billed, Some(200 * GIB));
    assert_eq!(confirm(&page, &second).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn nothing_passes_the_ceiling_and_each_job_carries_the_connections_options() {
    let world = World::new();
    let settings = [
        ("max_gib_billed", "1"),
        ("ceiling_gib_billed", "10"),
        ("labels", "team=finance, env=prod"),
        ("priority", "batch"),
        ("timeout_seconds", "90"),
    ];
    let client = world.client_of(
        &settings.iter().fold(BigQuery.connection(), |it, (key, value)| it.with(key, value)),
    );
    let cost = |gib| world.run(client.estimate(&JobSpec::query(reading(gib)))).unwrap();
    assert_eq!((cost(10).raised_cap, cost(10).is_over_ceiling), (Some(10 * GIB), false));
    assert!(cost(11).is_over_ceiling);

    let own =
        r#"{"labels": {"env": "mine", "x": "y"}, "query": {"priority": "INTERACTIVE"}}"#.into();
    let spec =
        JobSpec { max_bytes_billed: Some(u64::MAX), settings: own, ..JobSpec::query(reading(11)) };
    let stopped = world.run(async { client.wait(&client.submit(&spec).await?, HOUR).await });
    let Ok(Waited::Failed(problem)) = stopped else { panic!("it ran") };
    assert!(client.config().cost_guard.unwrap().cost_of_stopped(&spec, &problem).is_over_ceiling);
    let sent = &world.jobs(BigQuery)[0].configuration;
    assert_eq!(sent["query"]["maximumBytesBilled"], (10 * GIB).to_string());
    assert_eq!(sent["labels"], serde_json::json!({"env": "prod", "x": "y", "team": "finance"}));
    assert_eq!([&sent["query"]["priority"], &sent["jobTimeoutMs"]], ["BATCH", "90000"]);
}
