//! A Dremio write that the browser resends starts two jobs.

use jobdeck_fakes::{JobReport, Outcome as Truth};

use super::*;

const BOTH: [Server; 2] = [Dremio, DremioCloud];
const LONG: &str = "INSERT t -- fake: run_ms=9000";

/// The server's jobs, but for our searches among them.
fn writes(world: &World, server: Server) -> Vec<JobReport> {
    world.jobs(server).into_iter().filter(|job| job.sql.contains("INSERT")).collect()
}

fn outcomes(world: &World, server: Server) -> Vec<Truth> {
    writes(world, server).iter().map(|job| job.outcome).collect()
}

fn resent(world: &World, page: &Page, server: Server, sql: &str) -> JobKey {
    world.fault(server, "POST /sql", 1, Effect::Resend);
    page.run(server, sql)
}

#[track_caller]
fn warning(record: &JobRecord) -> &str {
    let [only] = &record.status.warnings[..] else { panic!("{:?}", record.status.warnings) };
    &only.message
}

#[wasm_bindgen_test(unsupported = test)]
fn the_duplicate_is_canceled_and_named() {
    for (server, jobs_recent) in [(Dremio, true), (DremioCloud, true), (DremioCloud, false)] {
        let world = World::new();
        world.fake(server).settings.jobs_recent = jobs_recent;
        let page = world.page();
        let done = page.ended(&resent(&world, &page, server, LONG));
        assert_eq!(outcomes(&world, server), [Truth::Canceled, Truth::Succeeded], "{server:?}");
        assert_eq!(done.state().phase(), Phase::Completed);
        let duplicate = &writes(&world, server)[0];
        assert!(warning(&done).contains(&format!("{} was canceled", duplicate.id)));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_duplicate_that_cannot_be_stopped_is_waited_for_and_told() {
    for server in BOTH {
        for timing in ["run_ms=1", "run_ms=9000 cancel_ms=60000"] {
            let world = World::new();
            let page = world.page();
            let sql = format!("INSERT t -- fake: {timing}");
            let done = page.ended(&resent(&world, &page, server, &sql));
            assert_eq!(outcomes(&world, server), [Truth::Succeeded; 2]);
            assert!(warning(&done).contains("ran twice"), "{server:?} {timing}");
            assert!(warning(&done).contains(&writes(&world, server)[0].id));
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_that_only_the_duplicate_made_is_completed() {
    for server in BOTH {
        // The first request's job has the first scenario, and the resent one's the second.
        for (first, second, ours) in [
            ("run_ms=1", "fail=invalid", Truth::Failed),
            ("run_ms=9000", "fail=invalid run_ms=0 queue_ms=0", Truth::Failed),
            ("run_ms=0 queue_ms=0", "run_ms=9000", Truth::Canceled),
        ] {
            let world = World::new();
            world.fake(server).settings.latency_ms = 40;
            let page = world.page();
            world.fault(server, "POST /sql", 1, Effect::DelayRequest(10));
            let job = page.run(server, "INSERT t");
            let request = world.calls(server, "POST /sql").remove(0);
            let body: serde_json::Value = serde_json::from_str(&request.body).unwrap();
            let project = if server == Dremio { "" } else { "p1" };
            world.fake(server).settings.directives = first.into();
            let (sql, now) = (body["sql"].as_str().unwrap(), world.now() as u64);
            let duplicate = world.fake(server).add_job(project, "analyst", sql, now).unwrap();
            world.fake(server).settings.directives = second.into();
            world.advance(20);
            world.fake(server).settings.directives.clear();

            let done = page.ended(&job);
            assert_eq!(outcomes(&world, server), [Truth::Succeeded, ours], "{server:?} {second}");
            assert_eq!(done.state().phase(), Phase::Completed);
            assert!(!warning(&done).contains("twice"));
            assert_eq!(done.handle().unwrap().id, duplicate);
            assert!(page.call(GetResult { result: job.into() }).is_ok());
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn cancel_stops_both_and_a_reload_forgets_neither() {
    for server in BOTH {
        let world = World::new();
        let page = world.page();
        let job = resent(&world, &page, server, "INSERT t -- fake: run_ms=600000 cancel_ms=5000");
        world.advance(2000);
        page.call(Cancel { job: job.clone() }).unwrap();
        drop(page);
        let done = world.page().ended(&job);
        assert_eq!(outcomes(&world, server), [Truth::Canceled; 2]);
        assert_eq!(done.state().phase(), Phase::Canceled);
        assert!(warning(&done).contains("was canceled"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_whose_reply_was_lost_is_found_by_its_mark() {
    for server in BOTH {
        let world = World::new();
        let page = world.page();
        world.fault(server, "POST /sql", 1, Effect::LoseReply);
        assert_eq!(page.ended(&page.run(server, LONG)).state().phase(), Phase::Completed);
        world.fault(server, "POST /sql", 1, Effect::LoseRequest);
        assert_eq!(page.ended(&page.run(server, LONG)).state().phase(), Phase::Unknown);
        assert_eq!(outcomes(&world, server), [Truth::Succeeded]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_same_write_run_on_purpose_is_left_alone() {
    for server in BOTH {
        let world = World::new();
        let page = world.page();
        for job in [page.run(server, LONG), page.run(server, LONG)] {
            assert_eq!(page.ended(&job).status.warnings, []);
        }
        assert_eq!(outcomes(&world, server), [Truth::Succeeded; 2]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_server_that_cannot_be_searched_still_runs_writes() {
    for effect in [Effect::Html(200), Effect::status(403, ""), Effect::status(401, "")] {
        let world = World::new();
        world.fake(Dremio).add_fault(Fault::new(effect).on("GET /v1.0").rate(1.0));
        let page = world.page();
        let done = page.ended(&page.run(Dremio, "INSERT t"));
        assert_eq!((done.state().phase(), done.status.warnings), (Phase::Completed, vec![]));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_mark_shows_in_no_error_list_or_rerun() {
    let sql = "INSERT t\nVALUES ) -- fake: fail=parse message=Encountered line=2 column=8";
    for server in BOTH {
        let world = World::new();
        let page = world.page();
        let mut records = vec![page.ended(&page.run(server, sql))];
        assert_ne!(writes(&world, server)[0].configuration["sql"], sql);
        if server == Dremio {
            let id = world.run(world.client(server).submit(&JobSpec::query(sql))).unwrap().id;
            let opened = page.call(OpenJob { connection: server.name(), id }).unwrap();
            records.push(page.ended(&opened.key));
            let listed = world.run(world.client(server).list(false, None)).unwrap().jobs;
            assert!(listed.iter().all(|job| job.summary.title.starts_with("INSERT t VALUES")));
        }
        for record in records {
            let Problem { message, position, .. } = problem(&record);
            assert_eq!(message, "Encountered at line 2, column 8.");
            assert_eq!(position.map(|at| (at.line, at.column)), Some((2, 8)));
            assert_eq!(page.call(PrepareRerun { job: record.key }).unwrap().sql, sql);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_tells_which_of_its_statements_ran_twice() {
    let world = World::new();
    let page = world.page();
    world.fake(Dremio).add_fault(Fault::new(Effect::Resend).on("POST /sql").skip(1));
    let note = page.ended(&page.run(Dremio, "INSERT t; INSERT t; SELECT 1")).script.unwrap().note;
    assert!(
        note.as_ref().is_some_and(|it| it.starts_with("Statement 2:") && it.contains("ran twice")),
        "{note:?}"
    );
    assert_eq!(outcomes(&world, Dremio), [Truth::Succeeded; 3]);
}
