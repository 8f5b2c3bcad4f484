//! What is particular to BigQuery: DONE is not success, locations, and the bill.

use super::*;

const GIB: u64 = 1 << 30;

#[wasm_bindgen_test(unsupported = test)]
fn done_with_an_error_result_is_a_failure_and_with_errors_alone_a_warning() {
    let world = World::new();
    let page = world.page();
    let failed = page
        .ended(&page.run(BigQuery, r#"SELECT -- fake: fail=invalidQuery message="No such name""#));
    assert_eq!(
        (failed.status.engine_state.as_str(), failed.state().phase()),
        ("DONE", Phase::Failed)
    );
    assert!(problem(&failed).message.contains("No such name") && failed.status.warnings.is_empty());

    let warned = page.ended(&page.run(BigQuery, r#"SELECT -- fake: warn="A file was skipped""#));
    assert_eq!(warned.state().phase(), Phase::Completed);
    assert_eq!(
        warned.status.warnings.iter().map(|w| &w.message).collect::<Vec<_>>(),
        ["A file was skipped"]
    );

    let one_call =
        world.run(world.client(BigQuery).query("SELECT -- fake: fail=invalidQuery", HOUR));
    assert!(
        matches!(one_call, Ok(Waited::Failed(problem)) if problem.reason.as_deref() == Some("invalidQuery"))
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn every_later_call_carries_the_jobs_location() {
    let world = World::new();
    let page = world.page();
    let done = page
        .ended(&page.run(BigQuery, "SELECT -- fake: location=europe-north1 run_ms=3000 rows=900"));
    let success =
        succeeded(world.run(world.client(BigQuery).wait(done.handle().unwrap(), HOUR)).unwrap());
    assert_eq!(world.cells(&world.run(success.results()).unwrap()).len(), 900);
    let job = page.run(BigQuery, "SELECT -- fake: location=europe-north1 run_ms=9000");
    page.call(Cancel { job: job.clone() }).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);

    let fake = world.fake(BigQuery);
    assert!(
        fake.log()
            .iter()
            .all(|call| call.is("POST /jobs") || call.query.contains("location=europe-north1"))
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_throttled_poll_neither_fails_a_healthy_job_nor_hides_a_dead_one() {
    for (sql, phase) in [
        ("SELECT -- fake: run_ms=5000", Phase::Completed),
        ("SELECT -- fake: fail=invalidQuery", Phase::Failed),
    ] {
        let world = World::new();
        let page = world.page();
        world.fault(BigQuery, "GET /queries/*", 3, Effect::status(403, "rateLimitExceeded"));
        assert_eq!(page.ended(&page.run(BigQuery, sql)).state().phase(), phase);
        assert_eq!(world.jobs(BigQuery).len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_passing_failure_is_run_again_under_a_new_id_but_never_a_script() {
    for (sql, phase, jobs) in [
        ("INSERT t -- fake: fail=jobRateLimitExceeded fail_times=3", Phase::Completed, 4),
        ("INSERT t -- fake: fail=backendError", Phase::Failed, 4),
        ("INSERT t; INSERT u -- fake: fail=backendError fail_times=1", Phase::Failed, 1),
        ("INSERT t -- fake: fail=quotaExceeded fail_times=1", Phase::Failed, 1),
    ] {
        let world = World::new();
        let page = world.page();
        assert_eq!(page.ended(&page.run(BigQuery, sql)).state().phase(), phase, "{sql}");
        assert_eq!(world.jobs(BigQuery).len(), jobs, "{sql}");
    }

    let world = World::new();
    let page = world.page();
    world.fault(BigQuery, "POST /jobs", 1, Effect::status(400, "jobRateLimitExceeded"));
    assert_eq!(page.ended(&page.run(BigQuery, "SELECT 1")).state().phase(), Phase::Completed);
    assert!(world.jobs(BigQuery)[0].id.ends_with("_1"));
}

#[wasm_bindgen_test(unsupported = test)]
fn every_query_carries_the_cap_and_a_raise_holds_for_one_job() {
    let world = World::new();
    let page = world.page();
    let spec = JobSpec::query(format!("SELECT -- fake: bytes={}", 4096 * GIB));
    let capped = page.ended(&page.run(BigQuery, &spec.sql));
    assert!(problem(&capped).over_byte_cap && problem(&capped).bytes_needed >= Some(4096 * GIB));
    assert_eq!(
        world.jobs(BigQuery)[0].configuration["query"]["maximumBytesBilled"],
        (100 * GIB).to_string()
    );
    assert!(
        matches!(world.run(world.client(BigQuery).query(&spec.sql, HOUR)), Ok(Waited::Failed(p)) if p.over_byte_cap)
    );

    let jobs_before = world.jobs(BigQuery).len();
    let cost = page.call(Estimate { connection: BigQuery.name(), spec: spec.clone() }).unwrap();
    assert_eq!((cost.bytes, cost.usd, world.jobs(BigQuery).len()), (4096 * GIB, 25.0, jobs_before));

    let raised = JobSpec { max_bytes_billed: cost.raised_cap, ..spec.clone() };
    let job = page.call(Run { connection: BigQuery.name(), spec: raised }).unwrap().key;
    assert_eq!(page.ended(&job).summary().bytes_billed, Some(4096 * GIB));
    assert_eq!(page.call(PrepareRerun { job }).unwrap(), spec);
}

#[wasm_bindgen_test(unsupported = test)]
fn details_show_stages_and_progress_while_the_job_runs() {
    let world = World::new();
    let page = world.page();
    let job = page.run(BigQuery, "SELECT -- fake: queue_ms=2000 run_ms=90000 rows=7");
    page.until(&job, |record| {
        record.status.stats.progress.is_some_and(|done| done > 0.0 && done < 1.0)
    });
    let details = page.call(Describe { job: job.clone() }).unwrap();
    assert!(details.plan.nodes.len() > 1 && details.raw.unwrap().contains("queryPlan"));

    let done = page.ended(&job);
    let seen: Vec<_> = done.timeline.iter().map(|change| change.engine_state.as_str()).collect();
    assert_eq!(seen, ["", "PENDING", "RUNNING", "DONE"]);
    let stats = &done.status.stats;
    assert_eq!(
        (stats.rows_returned, stats.cache_hit, stats.query_type.as_deref()),
        (Some(7), Some(false), Some("SELECT"))
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn dml_tells_its_affected_rows_and_has_no_table() {
    let world = World::new();
    let success = succeeded(
        world.run(world.client(BigQuery).query("UPDATE t -- fake: affected=42", HOUR)).unwrap(),
    );
    assert_eq!(
        (success.status.stats.rows_affected, success.status.stats.rows_returned),
        (Some(42), None)
    );
    assert!(world.run(success.results()).unwrap().columns().is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn jobs_of_every_kind_run_again_from_the_servers_copy() {
    let table = r#"{"projectId": "p1", "datasetId": "d", "tableId": "t"}"#;
    for (kind, sql, settings) in [
        (JobKind::Query, "SELECT 1", String::new()),
        (
            JobKind::Query,
            "SELECT 1",
            format!(
                r#"{{"query": {{"destinationTable": {table}, "writeDisposition": "WRITE_APPEND"}}}}"#
            ),
        ),
        (
            JobKind::Load,
            "",
            format!(r#"{{"load": {{"destinationTable": {table}, "sourceUris": ["gs://b/f"]}}}}"#),
        ),
        (
            JobKind::Extract,
            "",
            format!(
                r#"{{"extract": {{"sourceTable": {table}, "destinationUris": ["gs://b/f"]}}}}"#
            ),
        ),
        (
            JobKind::Copy,
            "",
            format!(r#"{{"copy": {{"sourceTable": {table}, "destinationTable": {table}}}}}"#),
        ),
    ] {
        let world = World::new();
        let page = world.page();
        let writes = !settings.is_empty();
        let original = JobSpec { kind, settings, ..JobSpec::query(sql) };
        let id = world.run(world.client(BigQuery).submit(&original)).unwrap().id;
        let opened = page.call(OpenJob { connection: BigQuery.name(), id }).unwrap();
        assert_eq!(page.ended(&opened.key).state().phase(), Phase::Completed);

        let spec = page.call(PrepareRerun { job: opened.key }).unwrap();
        assert_eq!((spec.kind, spec.sql.as_str(), spec.settings.is_empty()), (kind, sql, !writes));
        assert_eq!(
            page.call(Writes { connection: BigQuery.name(), spec: spec.clone() }),
            Ok(writes)
        );
        let again = page.call(Run { connection: BigQuery.name(), spec }).unwrap();
        assert_eq!(page.ended(&again.key).state().phase(), Phase::Completed);
        assert_eq!(world.jobs(BigQuery).len(), 2);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_in_another_project_has_its_statements_listed_there() {
    let world = World::new();
    let other = world.client_of(&BigQuery.connection().with("project", "p2"));
    let script = JobSpec::query("SELECT 1; SELECT 2 -- fake: run_ms=5000");
    let id = format!("p2:US.{}", world.run(other.submit(&script)).unwrap().id);
    let page = world.page();
    let job = page.call(OpenJob { connection: BigQuery.name(), id }).unwrap().key;
    assert_eq!(page.ended(&job).script.map(|it| (it.statements, it.note)), Some((2, None)));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_two_part_name_is_in_the_contexts_project_and_stays_there_in_a_rerun() {
    let world = World::new();
    let page = world.page();
    let client = world.client(BigQuery);
    let has = |project: &str, table: &str| {
        let url = format!(
            "{}/bigquery/v2/projects/{project}/datasets/archive/tables/{table}",
            BigQuery.url()
        );
        let request = http::Request::get(url).body(Vec::new()).unwrap();
        world.run(world.platform.http.send(request)).unwrap().status() == 200
    };
    let zone = r#"{"query":{"connectionProperties":[{"key":"query_label","value":"team:sales"}]}}"#;
    let foreign = r#"{"query":{"defaultDataset":{"projectId":"prod","datasetId":"sales"}}}"#;
    for (table, context, settings, project) in [
        ("a", &["prod", "sales"][..], "", "prod"),
        ("b", &["prod"], "", "prod"),
        ("c", &["prod", "sales"], zone, "prod"),
        ("d", &[], "", "p1"),
        ("e", &[], foreign, "p1"),
    ] {
        let spec = JobSpec {
            state: SessionState::in_context(
                context.iter().map(|part| part.to_string()).collect::<Vec<_>>(),
            ),
            settings: settings.into(),
            ..JobSpec::query(format!("CREATE TABLE archive.{table} (n INT64)"))
        };
        let id = world.run(client.submit(&spec)).unwrap().id;
        let job = page.call(OpenJob { connection: BigQuery.name(), id }).unwrap().key;
        assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
        assert_eq!([has("prod", table), has("p1", table)], [project == "prod", project == "p1"]);

        let mut again = page.call(PrepareRerun { job }).unwrap();
        again.settings.retain(|c| !c.is_whitespace());
        assert_eq!(again, spec);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_statement_that_makes_a_table_has_no_result_and_an_empty_select_has_one() {
    for (sql, has_result) in [
        ("CREATE TABLE sales.t AS SELECT 1", false),
        ("CREATE TABLE sales.t (n INT64)", false),
        ("CREATE VIEW sales.v AS SELECT 1", false),
        ("SELECT -- fake: rows=0", true),
    ] {
        let world = World::new();
        let page = world.page();
        let done = page.ended(&page.run(BigQuery, sql));
        assert_eq!(done.status.stats.rows_returned, has_result.then_some(0), "{sql}");
        let reloaded = world.page();
        for page in [page, reloaded] {
            let opened = page.call(GetResult { result: done.key.clone().into() }).unwrap();
            assert_eq!(!opened.columns.is_empty(), has_result, "{sql}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn jobs_that_are_redacted_are_listed_as_such() {
    let world = World::new();
    world.fake(BigQuery).settings.viewer = true;
    for (user, sql) in [("analyst", "SELECT 1"), ("ceo", "SELECT -- fake: fail=invalid")] {
        world.fake(BigQuery).add_job("p1", user, sql, 0).unwrap();
    }
    let page = world.page();
    let list = ListServerJobs { connection: BigQuery.name(), all_users: true, page: None };
    let jobs = page.call(list).unwrap().jobs;
    let lines: Vec<_> = jobs.iter().map(|job| (&*job.summary.title, job.summary.phase)).collect();
    assert_eq!(
        lines,
        [("Another user’s job (details hidden)", Phase::Failed), ("SELECT 1", Phase::Completed)]
    );
    let refusal = page.call(OpenJob { connection: BigQuery.name(), id: jobs[0].id.clone() });
    assert!(refusal.unwrap_err().to_string().contains("not allowed to see"));
}
