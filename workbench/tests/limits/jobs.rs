//! The limits on a job's life.

use jobdeck_core::job::*;
use jobdeck_fakes::Effect;
use jobdeck_workbench::protocol::Run;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Server::*, *};

#[wasm_bindgen_test(unsupported = test)]
fn a_job_is_sent_only_within_15_minutes() {
    for (wait, phase, jobs) in [(899_999, Phase::Completed, 1), (900_000, Phase::Canceled, 0)] {
        let world = World::new();
        world.network.config.replace(config("token"));
        let page = world.page();
        let job = page.run(Dremio, "DELETE t");
        world.advance(wait);
        page.sign_in(Dremio, "a-token");
        assert_eq!((page.ended(&job).state().phase(), world.jobs(Dremio).len()), (phase, jobs));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_upload_is_started_3_times_and_sits_out_2_minutes() {
    let forgotten = || Effect::status(410, "");
    let down = || Effect::Status { status: 503, reason: String::new(), retry_after: Some(60) };
    for (effect, times, starts, phase) in [
        (forgotten(), 2, 3, Phase::Completed),
        (forgotten(), 3, 3, Phase::Failed),
        (down(), 2, 1, Phase::Completed),
        (down(), 3, 1, Phase::Failed),
    ] {
        let world = World::new();
        let page = world.page();
        world.fault(BigQuery, "PUT", times, effect);
        let table = r#"{"projectId": "p1", "datasetId": "sales", "tableId": "new"}"#;
        let spec = JobSpec {
            kind: JobKind::Load,
            settings: format!(r#"{{"load": {{"destinationTable": {table}}}}}"#),
            upload: Some(world.files.add("new.csv", vec![b'x'; (4 << 20) + 1])),
            ..JobSpec::default()
        };
        let job = page.call(Run { connection: BigQuery.name(), spec }).unwrap().key;
        assert_eq!(page.ended(&job).state().phase(), phase);
        assert_eq!(world.calls(BigQuery, "POST /jobs").len(), starts);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_new_bigquery_job_may_stay_invisible_for_200_seconds() {
    for (hidden_ms, is_found) in [(200_000, true), (240_000, false)] {
        let world = World::new();
        let client = world.client(BigQuery);
        let spec = JobSpec::query(format!("SELECT -- fake: hidden_ms={hidden_ms}"));
        let handle = world.run(client.submit(&spec)).unwrap();
        assert_eq!(world.run(client.wait(&handle, HOUR)).is_ok(), is_found);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bare_id_is_looked_for_among_5000_jobs() {
    let world = World::new();
    let add = |sql| world.fake(BigQuery).add_job("p1", "analyst", sql, 0).unwrap();
    let [past, last] = ["SELECT -- fake: location=europe-north1"; 2].map(add);
    (1..5000).for_each(|_| _ = add("SELECT"));
    let is_found = |id: &str| world.run(world.client(BigQuery).find(id)).unwrap().is_some();
    assert!(is_found(&last) && !is_found(&past) && is_found(&format!("p1:europe-north1.{past}")));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_duplicate_is_looked_for_among_100_jobs() {
    for (later_jobs, warnings) in [(98, 1), (99, 0)] {
        let world = World::new();
        let page = world.page();
        world.fake(Dremio).settings.latency_ms = 40;
        world.fault(Dremio, Dremio.submit(), 1, Effect::Resend);
        let job = page.run(Dremio, "INSERT t");
        for _ in 0..later_jobs {
            world.fake(Dremio).add_job("", "colleague", "INSERT t", world.now() as u64).unwrap();
        }
        assert_eq!(page.ended(&job).status.warnings.len(), warnings);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_on_cloud_holds_up_a_write_for_30_seconds() {
    let world = World::new();
    let page = world.page();
    world.fake(DremioCloud).settings.directives = "run_ms=600000".into();
    let job = page.run(DremioCloud, "INSERT t -- fake: run_ms=10");
    let done = page.until(&job, |record| record.state().has_ended());
    let took = world.now() - done.submitted_at;
    world.advance(1000);
    assert!(done.state().phase() == Phase::Completed && (30_000..32_000).contains(&took), "{took}");
    assert!(world.jobs(DremioCloud)[1].cancel_received);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_timeline_keeps_its_first_and_last_of_100_steps() {
    // Besides these states there are the submit, RUNNING and COMPLETED.
    for (states, dropped) in [(97, 0), (98, 1)] {
        let world = World::new();
        let page = world.page();
        let words: Vec<_> = (0..states).map(|n| format!("STEP_{n}")).collect();
        for word in &words {
            world.fault(Dremio, "GET /job/*", 1, Effect::UnknownState(word.clone()));
        }
        let timeline = page.ended(&page.run(Dremio, "SELECT -- fake: run_ms=300000")).timeline;
        let kept: Vec<_> = timeline.into_iter().map(|step| step.engine_state).collect();
        assert_eq!((kept.len(), &*kept[1], &*kept[99]), (100, "STEP_0", "COMPLETED"));
        assert_eq!(words.iter().filter(|word| !kept.contains(word)).count(), dropped);
    }
}
