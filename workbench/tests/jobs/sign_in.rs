//! What a sign-in or a test says is so, and what waits for a sign-in goes on after one.

use std::rc::Rc;

use jobdeck_core::connection::{Auth, Connection, Credential, Secret};
use jobdeck_workbench::record::Submission;

use super::*;

fn world_with_tokens() -> Rc<World> {
    let world = World::new();
    world.network.config.replace(config_of(&EVERY_SERVER, "token"));
    world
}

fn token(text: &str) -> Credential {
    Credential::Token(Secret::new(text))
}

fn password(user: &str, password: &str) -> Credential {
    Credential::Password { user: user.into(), password: Secret::new(password) }
}

fn is_waiting(record: &JobRecord) -> bool {
    record.blocked_by == Some(Error::SignInNeeded) && record.submission == Submission::Unsent
}

/// What the page has last heard of a connection.
fn info(page: &Page, id: &str) -> ConnectionInfo {
    let latest = |event: &Event| match event {
        Event::Connections(all) => all.iter().find(|info| info.connection.id == id).cloned(),
        _ => None,
    };
    page.inbox.borrow().events.iter().rev().find_map(latest).unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_rejected_token_is_no_sign_in_and_replaces_none() {
    for server in EVERY_SERVER {
        let world = world_with_tokens();
        world.fake(server).settings.require_token = true;
        let page = world.page();
        let job = page.run(server, "SELECT 1");
        let try_bad_token = || {
            let refused = page.call(SignIn { connection: server.name(), credential: token("bad") });
            assert!(refused.unwrap_err().to_string().contains("rejected the token"));
        };
        try_bad_token();
        assert!(info(&page, &server.name()).needs_sign_in && is_waiting(&page.job(&job)));
        page.sign_in(server, "good");
        try_bad_token();
        assert!(!info(&page, &server.name()).needs_sign_in);
        assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_token_counts_once_the_server_has_answered_even_if_the_user_lacks_a_right() {
    let world = world_with_tokens();
    let page = world.page();
    let sign_in = || page.call(SignIn { connection: Dremio.name(), credential: token("a-token") });
    world.network.offline.set(true);
    assert!(matches!(sign_in(), Err(Error::Unreachable { .. })));
    assert!(info(&page, &Dremio.name()).needs_sign_in);
    world.network.offline.set(false);
    world.fake(Dremio).add_token("a-token", u64::MAX);
    world.fault(Dremio, "GET /catalog", 1, Effect::status(403, ""));
    assert!(sign_in().is_ok());
}

#[wasm_bindgen_test(unsupported = test)]
fn only_a_refusal_by_the_server_is_called_one() {
    let world = world_with_tokens();
    let page = world.page();
    page.sign_in(Dremio, "a-token");
    world.fake(Dremio).expire_tokens();
    page.until(&page.run(Dremio, "SELECT 1"), is_waiting);
    assert!(info(&page, &Dremio.name()).token_rejected);
    page.sign_in(Dremio, "another-token");
    page.call(SignOut { connection: Dremio.name() }).unwrap();
    assert!(!info(&page, &Dremio.name()).token_rejected);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_test_uses_the_saved_sign_in_only_for_the_user_that_the_form_names() {
    let world = World::new();
    let (page, other) = (world.page(), world.page());
    let lake = Connection { name: "Lake".into(), auth: Auth::Password, ..Dremio.connection() };
    let saved = page.add_connection(lake.with("user", "analyst"));
    let test = |connection: &Connection, credential| {
        let outcome = page.call(TestConnection { connection: connection.clone(), credential });
        outcome.map_err(|error| error.to_string())
    };
    let sign_in = |user| {
        let credential = password(user, "secret");
        page.call(SignIn { connection: saved.id.clone(), credential }).unwrap();
    };
    let untested = Err("Enter the password to test these settings.".into());
    assert!(test(&saved, Some(password("analyst", "wrong"))).unwrap_err().contains("Login failed"));
    assert_eq!(test(&saved, Some(password("analyst", "secret"))), Ok(()));
    assert_eq!(test(&saved, None), untested);

    sign_in("analyst");
    assert_eq!(test(&Connection { name: "Pond".into(), ..saved.clone() }, None), Ok(()));
    let as_admin = saved.clone().with("user", "admin");
    assert_eq!(test(&as_admin, None), untested);
    assert_eq!(test(&Connection { id: String::new(), ..saved.clone() }, None), untested);
    assert!(test(&Connection { auth: Auth::Token, ..saved.clone() }, None).is_err());

    world.fake(Dremio).settings.user = "guest".into();
    sign_in("guest");
    assert_eq!(test(&saved, None), untested);

    other.call(SaveConnection { connection: as_admin }).unwrap();
    assert!(info(&page, &saved.id).needs_sign_in);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_waiting_job_outlasts_reloads_and_is_sent_once_by_the_browser_tab_that_signs_in() {
    let texts = [("DELETE t", 1), ("DELETE t; DELETE u", 2)];
    for (server, (sql, statements)) in EVERY_SERVER.into_iter().flat_map(|s| texts.map(|t| (s, t)))
    {
        for (has_stale_token, reloads) in [(false, 0), (false, 2), (true, 0), (true, 2)] {
            let world = world_with_tokens();
            let mut page = world.page();
            if has_stale_token {
                page.sign_in(server, "stale-token");
                world.fake(server).expire_tokens();
            }
            let job = page.run(server, sql);
            for _ in 0..reloads {
                world.advance(5000);
                drop(page);
                page = world.page();
            }
            let (second, third) = (world.page(), world.page());
            world.advance(5000);
            assert!(!page.job(&job).state().has_ended() && world.jobs(server).is_empty());

            second.sign_in(server, "second-token");
            third.sign_in(server, "third-token");
            let done = page.ended(&job);
            assert_eq!(done.state().phase(), Phase::Completed, "{done:?}");
            let submits = world.calls(server, server.submit()).into_iter();
            let taken = submits.filter(|call| {
                call.status == Some(200)
                    && call.body.contains("DELETE")
                    && !call.body.contains("dryRun")
            });
            assert_eq!(taken.count(), if server == BigQuery { 1 } else { statements });
            assert!(info(&page, &server.name()).needs_sign_in);
            let shared = format!("{:?}{:?}", world.site.collections, world.site.announced);
            assert!(shared.contains("DELETE") && !shared.contains("-token"));
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_waiting_job_runs_in_its_own_context_whichever_browser_tab_sends_it() {
    let world = world_with_tokens();
    let page = world.page();
    let state = SessionState { context: vec!["Sales".into()], ..SessionState::default() };
    let spec = JobSpec { state, ..JobSpec::query("DELETE t") };
    let job = page.call(Run { connection: Dremio.name(), spec }).unwrap().key;
    page.until(&job, is_waiting);
    let other = world.page();
    other.sign_in(Dremio, "a-token");
    assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
    assert!(world.calls(Dremio, Dremio.submit())[0].body.contains(r#""context":["Sales"]"#));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_waiting_upload_stays_with_the_browser_tab_that_has_its_file() {
    let world = world_with_tokens();
    let page = world.page();
    let other = Page::new(&world, |mut host| {
        host.platform.user_files = None;
        host
    });
    other.open(Vec::new());
    other.sign_in(BigQuery, "other-token");
    let settings = r#"{"load": {"destinationTable": {"projectId": "p1", "datasetId": "sales", "tableId": "new"}, "autodetect": true}}"#;
    let spec = JobSpec {
        kind: JobKind::Load,
        settings: settings.into(),
        upload: Some(world.files.add("new.csv", "n,text\n1,a\n")),
        ..JobSpec::default()
    };
    let job = page.call(Run { connection: BigQuery.name(), spec }).unwrap().key;
    world.advance(60_000);
    assert!(is_waiting(&other.job(&job)));
    page.sign_in(BigQuery, "a-token");
    assert_eq!(page.ended(&job).state(), &JobState::Ended(Outcome::Succeeded));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_signed_out_result_asks_for_a_sign_in_and_opens_after_one() {
    for (server, has_stale_token) in
        Server::ALL.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let world = world_with_tokens();
        let first = world.page();
        let session = first.sign_in(server, "a-token");
        let job = first.ended(&first.run(server, "SELECT 1")).key;
        first.call(DeleteStoredResults { jobs: vec![job.clone()] }).unwrap();
        world.fake(server).expire_tokens();

        let page = Page::new(&world, |host| host);
        page.open(if has_stale_token { vec![session] } else { Vec::new() });
        let open = || page.call(GetResult { result: job.clone().into() });
        assert_eq!(open().err(), Some(Error::SignInNeeded));
        page.sign_in(server, "another-token");
        assert_eq!(open().unwrap().state.total_rows, Some(5));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_stop_waiting_for_a_sign_in_when_their_connection_is_removed() {
    let world = World::new();
    let page = world.page();
    let lake = Connection { name: "Lake".into(), auth: Auth::Token, ..Dremio.connection() };
    let id = page.add_connection(lake).id;
    world.fake(Dremio).add_token("a-token", u64::MAX);
    page.call(SignIn { connection: id.clone(), credential: token("a-token") }).unwrap();
    let spec = JobSpec::query("SELECT -- fake: rows=5000");
    world.fake(Dremio).add_fault(Fault::new(Effect::ExpireTokens).on("GET /results").skip(1));
    let job = page.ended(&page.call(Run { connection: id.clone(), spec }).unwrap().key).key;
    page.call(GetResult { result: job.clone().into() }).unwrap();
    let loading = page.send(LoadRows { result: job.into(), task: 1, rows: u64::MAX });
    world.advance(60_000);
    assert!(page.reply::<LoadRows>(loading).is_none());

    page.call(RemoveConnection { connection: id, cancel_jobs: false }).unwrap();
    let failure = world.until(|| page.reply::<LoadRows>(loading)).unwrap_err();
    assert!(failure.to_string().contains("has been removed"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sign_in_outlasts_a_reload_at_which_the_config_did_not_come() {
    let world = world_with_tokens();
    let session = world.page().sign_in(Dremio, "a-token");
    world.network.offline.set(true);
    let page = Page::new(&world, |host| host);
    page.open(vec![session]);
    world.network.offline.set(false);
    page.call(Wake {}).unwrap();
    assert!(!info(&page, &Dremio.name()).needs_sign_in);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_token_that_expires_is_due_early_and_its_renewal_keeps_the_catalog_of_the_same_account() {
    let world = World::new();
    world.network.config.replace(config("token"));
    let page = world.page();
    let sign_in = |token, lifetime| {
        let credential = Credential::Expiring { token: Secret::new(token), lifetime };
        let session = page.call(SignIn { connection: BigQuery.name(), credential }).unwrap();
        page.call(ListChildren { connection: BigQuery.name(), path: vec!["p1".into()] }).unwrap();
        let minutes = (session.renew_at().unwrap() - world.now()) / 60_000;
        (minutes, session.user().unwrap().to_owned(), world.calls(BigQuery, "GET /datasets").len())
    };
    assert_eq!(sign_in("first", HOUR), (50, "analyst@example.com".into(), 1));
    assert_eq!(sign_in("second", HOUR / 6), (5, "analyst@example.com".into(), 1));
    world.fake(BigQuery).settings.user = "other".into();
    assert_eq!(sign_in("third", HOUR), (50, "other@example.com".into(), 2));
}
