//! Jobs outlast reloads, outages, expired tokens and other browser tabs.

use super::*;

const LONG: &str = "SELECT -- fake: run_ms=1200000 rows=3";

fn world_with_tokens() -> std::rc::Rc<World> {
    let world = World::new();
    world.network.config.replace(config("token"));
    world
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_job_outlasts_an_outage_an_expired_token_and_a_reload() {
    for server in Server::ALL {
        let world = world_with_tokens();
        let page = world.page();
        let session = page.sign_in(server, "first-token");
        let job = page.run(server, LONG);
        world.advance(5000);
        world.network.offline.set(true);
        world.advance(900_000);
        assert!(matches!(page.job(&job).blocked_by, Some(Error::Unreachable { .. })));
        world.fake(server).expire_tokens();
        world.network.offline.set(false);
        drop(page);

        let page = Page::new(&world, |host| host);
        page.open(vec![session]);
        let paused = page.until(&job, |record| record.blocked_by == Some(Error::SignInNeeded));
        assert_eq!(paused.state().phase(), Phase::Running);
        page.sign_in(server, "second-token");
        let done = page.ended(&job);
        assert_eq!(
            (done.state().phase(), done.blocked_by, world.jobs(server).len()),
            (Phase::Completed, None, 1)
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_waits_for_the_first_sign_in_and_can_be_canceled_meanwhile() {
    for server in Server::ALL {
        let world = world_with_tokens();
        let page = world.page();
        let _bystander = world.page();
        let (kept, dropped) = (page.run(server, "SELECT 1"), page.run(server, "SELECT 2"));
        page.call(Cancel { job: dropped.clone() }).unwrap();
        assert_eq!(page.ended(&dropped).state().phase(), Phase::Canceled);
        assert_eq!(
            (page.job(&kept).blocked_by, world.fake(server).log().len()),
            (Some(Error::SignInNeeded), 0)
        );
        page.sign_in(server, "a-token");
        assert_eq!(page.ended(&kept).state().phase(), Phase::Completed);
        assert_eq!(world.jobs(server).iter().map(|job| &job.sql).collect::<Vec<_>>(), ["SELECT 1"]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_second_browser_tab_follows_without_polling_and_takes_over() {
    let polls = |tabs: usize| {
        let world = World::new();
        let mut pages: Vec<_> = (0..tabs).map(|_| world.page()).collect();
        let job = pages[0].run(Dremio, LONG);
        world.advance(600_000);
        let last = pages.pop().unwrap();
        assert_eq!(last.job(&job).state().phase(), Phase::Running);
        let polls = world.calls(Dremio, "GET /job/*").len();
        drop(pages);
        assert_eq!(last.ended(&job).state().phase(), Phase::Completed);
        polls
    };
    assert_eq!(polls(3), polls(1));
}

#[wasm_bindgen_test(unsupported = test)]
fn another_browser_tab_can_cancel_and_can_supply_the_sign_in() {
    let world = world_with_tokens();
    let (owner, other) = (world.page(), world.page());
    owner.sign_in(Dremio, "first-token");
    let (canceled, resumed) = (owner.run(Dremio, LONG), owner.run(Dremio, LONG));
    other.call(Cancel { job: canceled.clone() }).unwrap();
    assert_eq!(other.ended(&canceled).state().phase(), Phase::Canceled);

    world.fake(Dremio).expire_tokens();
    other.until(&resumed, |record| record.blocked_by == Some(Error::SignInNeeded));
    other.sign_in(Dremio, "second-token");
    assert_eq!(owner.ended(&resumed).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_waits_for_a_config_that_could_not_be_fetched() {
    let world = World::new();
    let job = world.page().run(BigQuery, LONG);
    world.network.offline.set(true);
    let page = Page::new(&world, |host| host);
    assert!(
        page.open(Vec::new()).problems[0].to_string().contains("config.json could not be fetched")
    );
    page.until(&job, |record| record.blocked_by.is_some());
    world.network.offline.set(false);
    page.call(Wake {}).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
}
