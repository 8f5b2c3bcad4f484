//! A connection stays the same under any name, and its removal leaves no job in the dark.

use std::{collections::BTreeMap, rc::Rc};

use jobdeck_core::connection::{Auth, Connection, Credential, Secret};
use jobdeck_workbench::host::Collection;
use serde_json::{Value, json};

use super::*;

const LONG: &str = "SELECT -- fake: run_ms=1200000 rows=3";

fn world_without_config() -> Rc<World> {
    let world = World::new();
    world.network.config.replace("{}".into());
    world
}

fn prod(server: Server) -> Connection {
    Connection { name: "Prod".into(), auth: Auth::Token, ..server.connection() }
}

/// Adds "Prod" and signs in to it.
fn add_signed_in(world: &World, page: &Page, server: Server) -> Connection {
    let connection = page.add_connection(prod(server));
    world.fake(server).add_token("a-token", u64::MAX);
    let credential = Credential::Token(Secret::new("a-token"));
    page.call(SignIn { connection: connection.id.clone(), credential }).unwrap();
    connection
}

fn run(page: &Page, connection: &str, sql: &str) -> JobKey {
    page.call(Run { connection: connection.into(), spec: JobSpec::query(sql) }).unwrap().key
}

fn rename(page: &Page, connection: &Connection, name: &str) {
    let connection = Connection { name: name.into(), ..connection.clone() };
    page.call(SaveConnection { connection }).unwrap();
}

fn remove(page: &Page, connection: &str, cancel_jobs: bool) -> jobdeck_core::Result<()> {
    page.call(RemoveConnection { connection: connection.into(), cancel_jobs })
}

fn history(page: &Page, connection: &str) -> Vec<JobKey> {
    let filter = HistoryFilter { connection: Some(connection.into()), ..HistoryFilter::default() };
    let found = page.call(SearchHistory { filter, offset: 0, limit: 100 }).unwrap();
    found.entries.into_iter().map(|entry| entry.job).collect()
}

/// The name of each connection by its id, as a new page hears them. Those that are gone end in †.
fn names(world: &Rc<World>) -> BTreeMap<String, String> {
    let page = Page::new(world, |host| host);
    let workspace = page.open(Vec::new());
    assert_eq!(workspace.problems, []);
    let present = workspace.connections.into_iter().map(|info| info.connection);
    let mut names: BTreeMap<_, _> = present.map(|it| (it.id, it.name)).collect();
    for event in &page.inbox.borrow().events {
        if let Event::FormerConnections(former) = event {
            names.extend(former.iter().map(|(id, name)| (id.clone(), format!("{name}†"))));
        }
    }
    names
}

fn site_has(world: &World, entries: &[(Option<&str>, &str)]) {
    let entry = |(id, name): &(Option<&str>, &str)| json!({ "id": id, "name": name, "engine": "dremio", "url": Dremio.url() });
    let entries: Vec<_> = entries.iter().map(entry).collect();
    world.network.config.replace(json!({ "connections": entries }).to_string());
}

fn version_1_connection(name: &str, url: &str) -> Value {
    json!({ "name": name, "engine": "dremio", "auth": "none", "settings": { "url": url } })
}

fn store_version_1_connection(world: &World, name: &str, url: &str) {
    let record = json!({ "version": 1, "data": version_1_connection(name, url) });
    let mut collections = world.site.collections.borrow_mut();
    collections.entry(Collection::Connections).or_default().insert(name.into(), record.to_string());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_rename_keeps_the_sign_in_the_running_job_and_the_history_in_every_browser_tab() {
    for server in EVERY_SERVER {
        let world = world_without_config();
        let (page, other) = (world.page(), world.page());
        let connection = add_signed_in(&world, &page, server);
        let done = page.ended(&run(&page, &connection.id, "SELECT 1")).key;
        let running = run(&page, &connection.id, LONG);
        world.advance(5000);

        rename(&other, &connection, "Production");
        world.advance(5000);
        rename(&page, &connection, "Live");
        assert_eq!(page.ended(&running).state().phase(), Phase::Completed);
        let was_blocked =
            |event: &Event| matches!(event, Event::Job(job) if job.blocked_by.is_some());
        assert!(!page.inbox.borrow().events.iter().any(was_blocked));
        assert_eq!(history(&other, &connection.id), [running, done.clone()]);
        let again = run(&page, &page.job(&done).connection, "SELECT 1");
        assert_eq!(page.ended(&again).state().phase(), Phase::Completed);
        assert_eq!(names(&world), [(connection.id, "Live".into())].into());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_new_connection_inherits_nothing_with_an_old_name() {
    for is_removed in [false, true] {
        let world = world_without_config();
        let page = world.page();
        let old = add_signed_in(&world, &page, Dremio);
        let job = page.ended(&run(&page, &old.id, "SELECT 1")).key;
        assert!(page.call(AddConnection { connection: prod(Dremio) }).is_err());
        match is_removed {
            true => remove(&page, &old.id, false).unwrap(),
            false => rename(&page, &old, "Retired"),
        }

        let new = page.add_connection(prod(Dremio));
        let reloaded = world.page();
        assert_eq!((history(&reloaded, &new.id), history(&reloaded, &old.id)), (vec![], vec![job]));
        let waiting = run(&page, &new.id, "SELECT 2");
        page.until(&waiting, |record| record.blocked_by == Some(Error::SignInNeeded));
        assert_eq!(names(&world)[&old.id], if is_removed { "Prod†" } else { "Retired" });
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_removed_connection_keeps_only_its_name_and_cannot_be_used() {
    let world = world_without_config();
    let page = world.page();
    let connection = page.add_connection(prod(Dremio));
    remove(&page, &connection.id, true).unwrap();
    assert!(!page.export_workspace(Vec::new()).contains(&Dremio.url()));
    let removed = Error::Invalid("The connection \"Prod\" has been removed.".into());
    let spec = JobSpec::query("SELECT 1");
    assert_eq!(page.call(Run { connection: connection.id.clone(), spec }), Err(removed.clone()));
    assert_eq!(page.call(SaveConnection { connection }), Err(removed));
}

#[wasm_bindgen_test(unsupported = test)]
fn removing_with_cancel_stops_the_jobs_on_the_server_whichever_browser_tab_follows_them() {
    for (server, is_elsewhere) in EVERY_SERVER.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let world = world_without_config();
        let (page, other) = (world.page(), world.page());
        let id = add_signed_in(&world, &page, server).id;
        let jobs = [run(&page, &id, LONG), run(&page, &id, &format!("{LONG}\n; SELECT 2"))];
        world.advance(5000);

        remove(if is_elsewhere { &other } else { &page }, &id, true).unwrap();
        let received: Vec<_> = world.jobs(server).iter().map(|job| job.cancel_received).collect();
        assert_eq!(received.iter().filter(|received| **received).count(), 2, "{server:?}");
        for job in jobs {
            assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_connection_stays_if_its_job_cannot_be_canceled() {
    type Mishap = fn(&World);
    let mishaps: [(Mishap, &str); 3] = [
        (|world| world.fake(Dremio).expire_tokens(), "needs you to sign in"),
        (|world| world.network.offline.set(true), "Could not reach"),
        (|world| world.fault(Dremio, "POST /cancel", 1, Effect::status(403, "")), ""),
    ];
    for (mishap, cause) in mishaps {
        let world = world_without_config();
        let page = world.page();
        let id = add_signed_in(&world, &page, Dremio).id;
        let job = run(&page, &id, LONG);
        world.advance(5000);
        mishap(&world);

        let error = remove(&page, &id, true).unwrap_err().to_string();
        assert!(error.starts_with("“Prod” was kept") && error.contains(cause), "{error}");
        assert_eq!(page.job(&job).state().phase(), Phase::Running);
        world.network.offline.set(false);
        assert_eq!(names(&world)[&id], "Prod");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn removing_without_cancel_leaves_sent_jobs_to_the_server_and_sends_no_other() {
    for server in EVERY_SERVER {
        let world = world_without_config();
        let (page, other) = (world.page(), world.page());
        let open =
            page.add_connection(Connection { name: "Open".into(), ..server.connection() }).id;
        let locked = page.add_connection(prod(server)).id;
        let (sent, unsent) = (run(&page, &open, LONG), run(&page, &locked, "DELETE t"));
        world.advance(5000);

        remove(&other, &open, false).unwrap();
        remove(&other, &locked, false).unwrap();
        let calls = world.fake(server).log().len();
        let left = page.ended(&sent);
        assert_eq!(left.state().phase(), Phase::Unknown);
        assert_eq!(problem(&left).message, "The connection \"Open\" has been removed.");
        assert_eq!(page.ended(&unsent).state().phase(), Phase::Canceled);
        assert_eq!(world.fake(server).log().len(), calls);
        assert_eq!(world.jobs(server).len(), 1);
        assert!(world.site.collections.borrow()[&Collection::Active].is_empty());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_waiting_job_tells_when_its_connection_leads_elsewhere_and_goes_on_when_it_is_back() {
    let world = world_without_config();
    let page = world.page();
    let connection = page.add_connection(prod(Dremio));
    let job = run(&page, &connection.id, "SELECT 1");
    page.until(&job, |record| record.blocked_by == Some(Error::SignInNeeded));
    let moved = connection.clone().with("url", "/other");
    page.call(SaveConnection { connection: moved }).unwrap();
    page.until(&job, |record| matches!(record.blocked_by, Some(Error::Invalid(_))));
    page.call(SaveConnection { connection: Connection { auth: Auth::None, ..connection } })
        .unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_site_renames_and_drops_a_connection_that_has_an_id() {
    let world = World::new();
    site_has(&world, &[(None, "Lake")]);
    let job = run(&world.page(), "Lake", LONG);
    site_has(&world, &[(None, "Decoy"), (Some("Lake"), "Pond")]);
    let done = world.page().ended(&job);
    assert_eq!((done.state().phase(), &*done.connection), (Phase::Completed, "Lake"));
    assert_eq!(names(&world)["Lake"], "Pond");
    site_has(&world, &[]);
    assert_eq!(names(&world)["Lake"], "Pond†");

    site_has(&world, &[(None, "Lake"), (Some("Lake"), "Pond")]);
    let problems = Page::new(&world, |host| host).open(Vec::new()).problems;
    assert!(problems[0].to_string().contains("entry 2: There is already a connection with the id"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_site_that_takes_the_name_of_a_users_connection_gets_nothing_of_it() {
    let world = world_without_config();
    store_version_1_connection(&world, "Lake", &Dremio.url());
    let page = world.page();
    let job = page.ended(&run(&page, "Lake", "SELECT 1")).key;
    site_has(&world, &[(None, "Lake")]);
    let expected = [("Lake", "Lake (2)"), ("site:Lake", "Lake")];
    assert_eq!(names(&world), expected.map(|(id, name)| (id.into(), name.into())).into());
    assert_eq!(history(&world.page(), "Lake"), [job]);
}

#[wasm_bindgen_test(unsupported = test)]
fn jobs_that_a_rename_in_0_1_0_left_behind_find_their_connection() {
    let world = World::new();
    site_has(&world, &[(None, "Old")]);
    let page = world.page();
    let done = page.ended(&run(&page, "Old", "SELECT 1")).key;
    let running = run(&page, "Old", LONG);
    drop(page);
    site_has(&world, &[]);
    let namesake = Connection { name: "Old".into(), ..Dremio.connection() };
    let namesake = world.page().add_connection(namesake).id;
    store_version_1_connection(&world, "Elsewhere", "/other");
    store_version_1_connection(&world, "New", &Dremio.url());

    let page = world.page();
    assert_eq!(page.ended(&running).state().phase(), Phase::Completed);
    assert_eq!(history(&page, "New"), [running, done.clone()]);
    assert_eq!((history(&page, &namesake), &*page.job(&done).connection), (vec![], "New"));
    drop(page);

    // The old name went to a connection to another server.
    store_version_1_connection(&world, "Old", "/other");
    assert!(world.page().call(GetResult { result: done.into() }).is_ok());
}

#[wasm_bindgen_test(unsupported = test)]
fn an_import_tells_connections_apart_by_id_and_settings() {
    let world = world_without_config();
    let page = world.page();
    let [renamed, edited, removed] = ["A", "B", "C"]
        .map(|name| page.add_connection(Connection { name: name.into(), ..Dremio.connection() }));
    let job = page.ended(&run(&page, &removed.id, "SELECT 1")).key;
    let backup = page.export_workspace(Vec::new());
    rename(&page, &renamed, "Z");
    page.call(SaveConnection { connection: edited.clone().with("url", "/other") }).unwrap();
    remove(&page, &removed.id, false).unwrap();

    assert_eq!(page.import_workspace(&*backup).unwrap().connections, 2);
    assert_eq!(page.import_workspace(&*backup), Ok(Imported::default()));
    let mut names = names(&world);
    assert_eq!([renamed, edited, removed].map(|it| names.remove(&it.id).unwrap()), ["Z", "B", "C"]);
    assert_eq!(names.into_values().collect::<Vec<_>>(), ["B (2)"]);
    assert!(world.page().call(GetResult { result: job.into() }).is_ok());
}

#[wasm_bindgen_test(unsupported = test)]
fn an_import_gives_no_history_to_another_connection_of_the_same_id() {
    for is_removed in [false, true] {
        let source = world_without_config();
        store_version_1_connection(&source, "Lake", &Dremio.url());
        let page = source.page();
        let job = page.ended(&run(&page, "Lake", "SELECT 1")).key;
        if is_removed {
            remove(&page, "Lake", false).unwrap();
        }
        let file = page.export_workspace(Vec::new());

        let world = world_without_config();
        store_version_1_connection(&world, "Lake", "/other");
        let page = world.page();
        page.import_workspace(&*file).unwrap();
        assert_eq!(page.import_workspace(&*file), Ok(Imported::default()));
        let names = names(&world);
        assert_eq!((names.len(), history(&page, "Lake")), (2, vec![]));
        assert_eq!(
            names[&page.job(&job).connection],
            if is_removed { "Lake†" } else { "Lake (2)" }
        );
    }
}
