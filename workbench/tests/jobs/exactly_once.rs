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
                [&done.handle().unwrap().id]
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
        let job = page.run(Dremio, "SELECT 1");
        assert_eq!(page.ended(&job).state().phase(), phase, "{effect:?}");
        assert_eq!(page.call(Recheck { job }).is_err(), phase == Phase::Unknown);
        drop(page);
        let _reloaded = world.page();
        world.advance(60_000);
        assert_eq!(world.calls(Dremio, "POST /sql").len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_goes_on_once_a_statement_that_got_no_answer_has_been_found() {
    for (effect, phase, jobs) in
        [(Effect::HtmlAfter(504), Phase::Completed, 2), (Effect::LoseRequest, Phase::Unknown, 0)]
    {
        let world = World::new();
        let page = world.page();
        world.fault(Dremio, "POST /sql", 1, effect);
        let script = page.run(Dremio, "INSERT INTO a VALUES (1); INSERT INTO a VALUES (1);");
        assert_eq!(page.ended(&script).state().phase(), phase);
        assert_eq!(world.jobs(Dremio).len(), jobs);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_restart_during_the_submit_adopts_or_says_unknown() {
    for (server, sql, phase) in [
        (BigQuery, "INSERT t", Phase::Completed),
        (Dremio, "INSERT t", Phase::Completed),
        (Dremio, "SELECT 1", Phase::Unknown),
    ] {
        let world = World::new();
        world.fault(server, server.submit(), 1, Effect::DelayReply(500));
        let job = world.page().run(server, sql);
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
fn a_bigquery_query_is_billed_once_whatever_becomes_of_its_first_reply() {
    for effect in [Effect::LoseReply, Effect::CutBody, Effect::StatusAfter(503), Effect::Resend] {
        let world = World::new();
        world.fault(BigQuery, "POST", 1, effect.clone());
        assert_eq!(world.cells(&world.results(BigQuery, "SELECT -- fake: rows=3")).len(), 3);
        assert_eq!(world.jobs(BigQuery).len(), 1, "{effect:?}");
    }
}

/// A page whose connection to `server` has been told to keep quiet for a minute.
fn throttled_page(world: &std::rc::Rc<World>, server: Server) -> Page {
    let page = world.page();
    let throttle = Effect::Status { status: 429, reason: String::new(), retry_after: Some(60) };
    world.fault(server, "GET", 1, throttle);
    page.send(OpenJob { connection: server.name(), id: "unknown".into() });
    world.advance(1000);
    page
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_waits_behind_a_retry_after_is_not_taken_for_sent() {
    for server in Server::ALL {
        let world = World::new();
        let page = throttled_page(&world, server);
        let job = page.run(server, "INSERT t");
        world.advance(1000);
        drop(page);
        world.advance(3_600_000);
        let why = "It could not be sent within 15 minutes, so it was not sent at all.";
        let never_sent = Outcome::Canceled(Some(why.into()));
        assert_eq!(*world.page().ended(&job).state(), JobState::Ended(never_sent), "{server:?}");
        assert_eq!(world.calls(server, server.submit()).len(), 0);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_waits_for_the_request_budget_is_not_taken_for_sent() {
    let world = World::new();
    let page = world.page();
    let jobs: Vec<_> = (0..40).map(|n| page.run(DremioCloud, &format!("SELECT {n}"))).collect();
    assert_eq!(world.jobs(DremioCloud).len(), 30);
    drop(page);
    let page = world.page();
    world.advance(600_000);
    let count = |phase| jobs.iter().filter(|job| page.job(job).state().phase() == phase).count();
    let sent = world.jobs(DremioCloud).len();
    assert_eq!((sent, count(Phase::Completed), count(Phase::Canceled)), (40, 40, 0));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_waits_can_be_canceled_at_once_and_otherwise_leaves_in_its_turn() {
    for server in Server::ALL {
        let world = World::new();
        let page = throttled_page(&world, server);
        let (kept, dropped) = (page.run(server, "SELECT 1"), page.run(server, "SELECT 2"));
        page.call(Cancel { job: dropped.clone() }).unwrap();
        world.advance(1000);
        assert_eq!(page.job(&dropped).state().phase(), Phase::Canceled);
        assert_eq!(page.ended(&kept).state().phase(), Phase::Completed);
        assert_eq!(world.jobs(server).len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_does_not_leave_while_the_store_says_that_it_has_not() {
    let world = World::new();
    let page = throttled_page(&world, Dremio);
    let job = page.run(Dremio, "INSERT t");
    world.advance(1000);
    world.site.commit_error.replace(Some(Error::StorageFull));
    assert!(problem(&page.ended(&job)).message.contains("storage is full"));
    assert_eq!(world.jobs(Dremio).len(), 0);
}
