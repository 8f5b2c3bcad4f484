//! Asking for plans, and reading them.

use super::*;

fn explain(
    page: &Page,
    server: Server,
    sql: &str,
    mode: ExplainMode,
) -> jobdeck_core::Result<JobSpec> {
    page.call(PrepareExplain { connection: server.name(), spec: JobSpec::query(sql), mode })
}

fn run(page: &Page, server: Server, spec: JobSpec) -> JobKey {
    page.ended(&page.call(Run { connection: server.name(), spec }).unwrap().key).key
}

fn outline(plan: &QueryPlan) -> Vec<String> {
    plan.nodes.iter().map(|node| format!("{} {}", node.depth, node.name)).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn explain_never_runs_a_write() {
    let world = world_of_every_server();
    let page = world.page();
    let writes = [
        "DELETE FROM t",
        "WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a",
        "CALL p()",
        "EXPLAIN ANALYZE DELETE FROM t",
        "SELECT 1; DROP TABLE t",
    ];
    for (server, sql) in EVERY_SERVER.into_iter().flat_map(|it| writes.map(|sql| (it, sql))) {
        assert!(explain(&page, server, sql, ExplainMode::Analyze).is_err(), "{server:?} {sql}");
    }
    assert!(explain(&page, BigQuery, "SELECT 1", ExplainMode::Estimate).is_err());
    let planned = |server| {
        explain(&page, server, "-- old\nDELETE FROM t;", ExplainMode::Estimate).unwrap().sql
    };
    assert_eq!(planned(Trino), "EXPLAIN (TYPE DISTRIBUTED) -- old\nDELETE FROM t");
    assert_eq!(planned(Dremio), "EXPLAIN PLAN FOR -- old\nDELETE FROM t");
}

#[wasm_bindgen_test(unsupported = test)]
fn bigquery_measures_past_its_cache_and_tells_slot_time_spill_and_skew() {
    let world = World::new();
    let page = world.page();
    let spec =
        explain(&page, BigQuery, "SELECT 1 -- fake: run_ms=1000", ExplainMode::Analyze).unwrap();
    let plan = page.call(Describe { job: run(&page, BigQuery, spec) }).unwrap().plan;
    assert_eq!(world.jobs(BigQuery)[0].configuration["query"]["useQueryCache"], false);
    assert_eq!(outline(&plan), ["0 S02: Output", "1 S01: Aggregate", "2 S00: Input"]);
    let [_, aggregate, input] = &plan.nodes[..] else { unreachable!() };
    assert_eq!((plan.costliest(), plan.total_micros()), (Some(2), 40_000_000));
    assert_eq!(
        (&*input.summary, input.rows_in, input.bytes),
        ("sales.orders", Some(4_000_000), Some(2_880_000))
    );
    assert_eq!((aggregate.spilled_bytes, aggregate.skew), (Some(3 << 20), Some(9.0)));
    assert_eq!(aggregate.details[..2], ["AGGREGATE", "  GROUP BY $10 := $1"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn dremios_plan_comes_with_its_reflections_and_outlasts_the_server() {
    let world = World::new();
    let page = world.page();
    let spec =
        explain(&page, Dremio, "SELECT 1 -- fake: reflections", ExplainMode::Estimate).unwrap();
    let job = run(&page, Dremio, spec);
    let JobDetails { plan, reflections, .. } = page.call(Describe { job: job.clone() }).unwrap();
    assert_eq!(outline(&plan), ["0 Screen", "1 HashJoin", "2 TableFunction", "2 Values"]);
    assert_eq!(plan.nodes[1].summary, "condition=[=($0, $1)], joinType=[inner]");
    assert_eq!((plan.nodes[2].estimated_rows, plan.costliest()), (Some(15_000_000), None));
    assert_eq!(reflections[0].role, ReflectionRole::Chosen);

    drop(page);
    world.fault(Dremio, "GET", u32::MAX, Effect::Html(403));
    assert_eq!(world.page().call(Describe { job }).unwrap().plan, plan);
}
