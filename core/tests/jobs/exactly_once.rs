//! No fault of the network makes a job run twice.

use super::*;

const INSERT: &str = "INSERT t -- fake: location=europe-north1 run_ms=20000";

#[wasm_bindgen_test(unsupported = test)]
fn bigquery_adopts_a_job_whose_reply_was_lost() {
    for effect in [
        Effect::LoseReply,
        Effect::LoseRequest,
        Effect::CutBody,
        Effect::HtmlAfter(504),
        Effect::StatusAfter(503),
    ] {
        for hidden_ms in [0, 15_000] {
            let world = World::new();
            let page = world.page();
            world.fault(BigQuery, "POST /jobs", 1, effect.clone());
            let done = page.ended(&page.run(BigQuery, &format!("{INSERT} hidden_ms={hidden_ms}")));
            assert_eq!(
                done.state().phase(),
                Phase::Completed,
                "{effect:?}, hidden for {hidden_ms}"
            );
            assert_eq!(
                world.jobs(BigQuery).iter().map(|job| &job.id).collect::<Vec<_>>(),
                [&done.handle.unwrap().id]
            );
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bigquery_job_left_unconfirmed_is_found_when_the_network_is_back() {
    let world = World::new();
    let page = world.page();
    world.fault(BigQuery, "POST /jobs", 1, Effect::DelayReply(100));
    let job = page.run(BigQuery, INSERT);
    world.network.offline.set(true);
    assert!(problem(&page.ended(&job)).message.contains("may or may not have started"));

    world.network.offline.set(false);
    page.call(Wake {}).unwrap();
    page.until(&job, |record| record.state().phase() == Phase::Completed);
    assert_eq!(world.calls(BigQuery, "POST /jobs").len(), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn dremios_submit_is_never_resent() {
    for (effect, phase) in [
        (Effect::LoseReply, Phase::Unknown),
        (Effect::LoseRequest, Phase::Unknown),
        (Effect::CutBody, Phase::Unknown),
        (Effect::HtmlAfter(504), Phase::Unknown),
        (Effect::StatusAfter(500), Phase::Unknown),
        (Effect::status(429, ""), Phase::Failed),
        (Effect::Html(404), Phase::Failed),
    ] {
        let world = World::new();
        let page = world.page();
        world.fault(Dremio, "POST /sql", 1, effect.clone());
        let job = page.run(Dremio, "INSERT t");
        assert_eq!(page.ended(&job).state().phase(), phase, "{effect:?}");
        assert_eq!(page.call(Recheck { job }).is_err(), phase == Phase::Unknown);
        drop(page);
        let _reloaded = world.page();
        world.advance(60_000);
        assert_eq!(world.calls(Dremio, "POST /sql").len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_restart_during_the_submit_adopts_or_says_unknown() {
    for (server, phase) in [(BigQuery, Phase::Completed), (Dremio, Phase::Unknown)] {
        let world = World::new();
        world.fault(server, server.submit(), 1, Effect::DelayReply(500));
        let job = world.page().run(server, "INSERT t");
        assert_eq!(world.page().ended(&job).state().phase(), phase);
        assert_eq!(world.jobs(server).len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_never_arrived_is_not_sent_days_later() {
    let world = World::new();
    world.fault(BigQuery, "POST /jobs", 1, Effect::LoseRequest);
    let job = world.page().run(BigQuery, INSERT);
    world.advance(3 * 24 * 3_600_000);
    let page = world.page();
    assert_eq!(page.ended(&job).state().phase(), Phase::Unknown);
    assert!(page.call(Recheck { job }).unwrap_err().to_string().contains("never ran"));
    assert_eq!(world.jobs(BigQuery).len(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_unreachable_server_or_a_web_page_is_named_as_the_cause() {
    for server in [BigQuery, Dremio] {
        let world = World::new();
        let page = world.page();
        world.fake(server).add_fault(Fault::new(Effect::Html(200)).rate(1.0));
        let html = page.ended(&page.run(server, "SELECT 1"));
        assert!(problem(&html).message.contains("HTML page") && problem(&html).advice.is_some());
        world.network.offline.set(true);
        let unreachable = page.ended(&page.run(server, "SELECT 1"));
        assert!(
            problem(&unreachable).message.starts_with(&format!("Could not reach {}", server.url()))
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_submit_that_the_browser_resends_is_adopted_or_has_its_twin_named() {
    let world = World::new();
    let page = world.page();
    world.fake(Dremio).settings.latency_ms = 40;
    let warnings = |server: Server, sql| {
        world.fault(server, server.submit(), 1, Effect::Resend);
        page.ended(&page.run(server, sql)).status.warnings
    };
    assert_eq!((warnings(BigQuery, "INSERT t"), world.jobs(BigQuery).len()), (vec![], 1));
    assert!(warnings(Dremio, "INSERT t")[0].message.contains(&world.jobs(Dremio)[0].id));
    assert_eq!(warnings(Dremio, "INSERT t -- fake: fail=invalid"), []);

    let job = page.ended(&page.run(Dremio, "INSERT t; INSERT t")).key;
    let statements = page.call(GetStatements { job }).unwrap();
    assert_eq!(statements.iter().map(|it| it.status.warnings.len()).collect::<Vec<_>>(), [0, 0]);
}
