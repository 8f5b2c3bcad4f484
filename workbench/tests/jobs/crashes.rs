//! A page that dies at the worst moment.

use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_was_announced_but_not_stored_is_stored_by_whoever_takes_over() {
    let world = World::new();
    let (dying, heir) = (world.page(), world.page());
    world.site.stalled.set(true);
    dying.send(Run { connection: BigQuery.name(), spec: JobSpec::query("DELETE t") });
    world.advance(10);
    world.site.stalled.set(false);
    world.fault(BigQuery, "POST /jobs", 1, Effect::DelayReply(5000));
    drop(dying);
    world.until(|| world.jobs(BigQuery).pop());
    drop(heir);

    let search = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 10 };
    assert_eq!(world.page().call(search).unwrap().total, 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_is_not_shown_as_never_sent_while_a_restart_would_send_it() {
    let world = World::new();
    world.network.config.replace(config("token"));
    let page = world.page();
    let job = page.run(BigQuery, "DELETE t");
    world.site.stalled.set(true);
    page.call(Cancel { job: job.clone() }).unwrap();
    world.advance(1000);
    assert_eq!(page.until(&job, |_| true).state().phase(), Phase::Queued);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_cancel_waits_for_a_config_that_could_not_be_fetched() {
    let world = World::new();
    let job = world.page().run(Dremio, "SELECT -- fake: run_ms=600000");
    world.network.offline.set(true);
    let page = world.page();
    page.call(Cancel { job: job.clone() }).unwrap();
    world.network.offline.set(false);
    page.call(Wake {}).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
}

#[wasm_bindgen_test(unsupported = test)]
fn revisions_go_on_rising_past_those_that_a_crash_left_unstored() {
    let world = World::new();
    let page = world.page();
    let job = page.run(Dremio, "SELECT -- fake: queue_ms=5000 run_ms=5000");
    page.until(&job, |record| record.handle().is_some());
    world.site.stalled.set(true);
    let last_shown = page.until(&job, |record| record.state().phase() == Phase::Running);
    drop(page);
    world.site.stalled.set(false);
    assert!(world.page().ended(&job).revision > last_shown.revision);
}
