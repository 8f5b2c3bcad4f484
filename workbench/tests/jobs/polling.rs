//! Waiting: soon, cheaply and within the server's limits. All times here are virtual.

use std::time::Duration;

use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn a_slow_query_gives_its_handle_and_then_its_rows() {
    for server in Server::ALL {
        let world = World::new();
        let waited = world.run(
            world
                .client(server)
                .query("SELECT -- fake: run_ms=30000 rows=1", Duration::from_secs(12)),
        );
        let Ok(Waited::Pending(handle)) = waited else {
            panic!("{server:?} should still be running")
        };

        let handle: JobHandle =
            serde_json::from_str(&serde_json::to_string(&handle).unwrap()).unwrap();
        let success = succeeded(world.run(world.client(server).wait(&handle, HOUR)).unwrap());
        assert_eq!(world.cells(&world.run(success.results()).unwrap()), [["0", "row 0"]]);
        assert_eq!(world.jobs(server).len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_quick_bigquery_query_is_a_submit_and_one_poll() {
    let world = World::new();
    assert_eq!(world.cells(&world.results(BigQuery, "SELECT -- fake: rows=3")).len(), 3);
    assert_eq!(world.fake(BigQuery).log().len(), 2);
}

fn submit_and_wait(world: &World, server: Server, sql: String) -> Success {
    let (client, spec) = (world.client(server), JobSpec::query(sql));
    succeeded(world.run(async { client.wait(&client.submit(&spec).await?, HOUR).await }).unwrap())
}

/// How long after the job's end its success was known, and how many requests that took.
fn lag_and_requests(server: Server, run_ms: u64) -> (i64, usize) {
    let world = World::new();
    submit_and_wait(&world, server, format!("SELECT -- fake: run_ms={run_ms}"));
    let lag = world.now() - world.jobs(server)[0].ends_at as i64;
    (lag, world.fake(server).log().len())
}

#[wasm_bindgen_test(unsupported = test)]
fn bigquery_is_long_polled() {
    for run_ms in [100, 1700, 9000, 60_000] {
        let (lag, requests) = lag_and_requests(BigQuery, run_ms);
        assert!(lag == 0 && requests <= 25, "{run_ms}: {lag} ms late after {requests} requests");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn bigquerys_rows_come_with_the_next_poll_whenever_the_job_ends() {
    for run_ms in (400..4000).step_by(45) {
        let world = World::new();
        world.fake(BigQuery).settings.latency_ms = 100;
        let sql = format!("SELECT -- fake: run_ms={run_ms} rows=1");
        world.run(submit_and_wait(&world, BigQuery, sql).results()).unwrap();
        let lag = world.now() - world.jobs(BigQuery)[0].ends_at as i64;
        assert!(lag <= 200, "{run_ms}: {lag} ms late");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_is_polled_quickly_at_first_and_then_more_slowly() {
    // From 0.1 to 60 s on a log scale, and enough of them that it is no matter where each ends.
    let lags: Vec<_> = (0..200)
        .map(|at| lag_and_requests(Dremio, (100.0 * 600f64.powf(f64::from(at) / 199.0)) as u64).0)
        .collect();
    assert!(lags[0] <= 70 && lags.iter().sum::<i64>() / 200 <= 240, "{lags:?}");
    assert!(lag_and_requests(Dremio, 60_000).1 <= 96);
    assert!(lag_and_requests(Dremio, 1_200_000).1 <= 420);
}

#[wasm_bindgen_test(unsupported = test)]
fn many_jobs_share_dremio_clouds_budget() {
    let world = World::new();
    let page = world.page();
    let jobs: Vec<_> = (0..20)
        .map(|n| page.run(DremioCloud, &format!("SELECT {n} -- fake: run_ms=150000")))
        .collect();
    assert!(jobs.iter().all(|job| page.ended(job).state().phase() == Phase::Completed));
    // More pages than one minute allows, kept short so that the test is quick.
    let results = world.results(DremioCloud, "SELECT -- fake: rows=3000 page_rows=2");
    world.run(results.load(0..u64::MAX)).unwrap();
    assert!(world.fake(DremioCloud).log().iter().all(|call| call.status != Some(429)));
}

#[wasm_bindgen_test(unsupported = test)]
fn retry_after_is_honoured_even_when_woken() {
    let world = World::new();
    let page = world.page();
    let throttle = Effect::Status { status: 429, reason: String::new(), retry_after: Some(40) };
    world.fault(Dremio, "GET /job/*", 1, throttle);
    let job = page.run(Dremio, "SELECT 1");
    page.until(&job, |record| record.blocked_by.is_some());
    page.call(Wake {}).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
    let polls = world.calls(Dremio, "GET /job/*");
    assert!(polls[1].at - polls[0].at >= 40_000);
}

#[wasm_bindgen_test(unsupported = test)]
fn retries_end_within_a_bound() {
    let world = World::new();
    let client = world.client(Dremio);
    let handle = world.run(client.submit(&JobSpec::query("SELECT 1"))).unwrap();
    world.fault(Dremio, "GET /job/*", 1000, Effect::status(503, ""));
    assert_eq!(
        world.run(client.wait(&handle, HOUR)).err().and_then(|error| error.status()),
        Some(503)
    );
    assert!(world.calls(Dremio, "GET /job/*").len() < 40);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_unknown_state_is_shown_and_polled_until_the_deadline() {
    for server in [BigQuery, Dremio] {
        let world = World::new();
        let page = world.page();
        // Slow replies make a day of few polls.
        world.fake(server).settings.latency_ms = 100_000;
        let job = page
            .run(server, "SELECT -- fake: cancel_ms=10000 state=SOMETHING_NEW run_ms=999999999");
        let running = page.until(&job, |record| record.status.engine_state == "SOMETHING_NEW");
        assert_eq!(running.state().phase(), Phase::Running);
        let ended = page.ended(&job);
        assert_eq!(ended.state().phase(), Phase::Unknown);
        assert!(problem(&ended).message.contains("SOMETHING_NEW"));
        assert_eq!(ended.elapsed(0) / 600_000, 24 * 6);
    }
}

fn told_to_wait(status: u16, seconds: u64) -> Effect {
    Effect::Status { status, reason: "rateLimitExceeded".into(), retry_after: Some(seconds) }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_short_retry_after_does_not_cut_a_longer_one() {
    let world = World::new();
    let (client, start) = (world.client(Dremio), world.now() as u64);
    world.fake(Dremio).settings.latency_ms = 10;
    world.fault(Dremio, "GET", 1, told_to_wait(429, 9));
    world.fault(Dremio, "GET", 1, told_to_wait(429, 1));
    _ = world.run(futures::future::join(client.check(), client.check()));
    world.run(client.check()).unwrap();
    assert!(world.calls(Dremio, "GET")[2].at >= start + 9000);
}

#[wasm_bindgen_test(unsupported = test)]
fn adopting_a_job_honours_retry_after() {
    let world = World::new();
    world.fault(BigQuery, "POST /jobs", 1, Effect::LoseReply);
    world.fault(BigQuery, "GET /jobs/*", 1, told_to_wait(403, 9));
    world.run(world.client(BigQuery).submit(&JobSpec::query("SELECT 1"))).unwrap();
    let gets = world.calls(BigQuery, "GET /jobs/*");
    assert!(gets[1].at >= gets[0].at + 9000);
}
