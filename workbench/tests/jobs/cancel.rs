//! Cancel reaches the engine, and the outcome shown is the engine's.

use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn cancel_pressed_before_the_submit_has_answered_reaches_the_engine() {
    for server in Server::ALL {
        let world = World::new();
        let page = world.page();
        world.fault(server, server.submit(), 1, Effect::DelayReply(2000));
        world.fault(server, "POST /cancel", 2, Effect::LoseRequest);
        let job = page.run(server, "SELECT -- fake: run_ms=600000");
        page.call(Cancel { job: job.clone() }).unwrap();
        let ended = page.ended(&job);
        assert_eq!(ended.state().phase(), Phase::Canceled);
        assert!(!ended.status.engine_state.is_empty() && world.jobs(server)[0].cancel_received);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_wins_the_race_is_shown_as_completed() {
    for server in Server::ALL {
        let world = World::new();
        let page = world.page();
        let job = page.run(server, "SELECT -- fake: run_ms=1000 cancel_ms=5000");
        world.advance(500);
        page.call(Cancel { job: job.clone() }).unwrap();
        let ended = page.ended(&job);
        assert!(ended.state().phase() == Phase::Completed && ended.cancel_requested);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_cancel_survives_going_offline_and_a_reload() {
    let world = World::new();
    let page = world.page();
    let job = page.run(Dremio, "SELECT -- fake: run_ms=600000");
    world.advance(1000);
    world.network.offline.set(true);
    page.call(Cancel { job: job.clone() }).unwrap();
    drop(page);
    world.network.offline.set(false);
    assert_eq!(world.page().ended(&job).state().phase(), Phase::Canceled);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_cancel_does_not_start_a_job_that_never_arrived() {
    let world = World::new();
    let page = world.page();
    world.fault(BigQuery, "POST /jobs", 1, Effect::LoseRequest);
    let job = page.run(BigQuery, "DELETE t");
    page.call(Cancel { job: job.clone() }).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Unknown);
    assert_eq!(world.jobs(BigQuery).len(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_refused_cancel_is_told_and_the_job_goes_on() {
    let world = World::new();
    let page = world.page();
    world.fault(BigQuery, "POST /cancel", 1, Effect::status(403, "accessDenied"));
    let job = page.run(BigQuery, "SELECT -- fake: run_ms=9000");
    page.call(Cancel { job: job.clone() }).unwrap();
    let ended = page.ended(&job);
    assert!(
        ended.state().phase() == Phase::Completed
            && ended.cancel_refused.is_some()
            && !ended.cancel_requested
    );
}
