//! The limits on calls: how long, how often and how large.

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::future::join_all;
use jobdeck_core::{Error, job::*, port::*};
use jobdeck_fakes::{Effect, Request, Response};
use jobdeck_workbench::host::Host;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Server::*, *};

/// A server that answers every call with so many zero bytes, after so many milliseconds.
struct Zeros(Rc<World>, usize, u64);

#[async_trait(?Send)]
impl Http for Zeros {
    async fn send(&self, _request: Request) -> Result<Response, NoReply> {
        let Self(world, bytes, delay) = self;
        world.clock.sleep(Duration::from_millis(*delay)).await;
        Ok(Response::new(vec![0; *bytes]))
    }
}

impl Zeros {
    fn platform(self) -> Platform {
        let platform = self.0.platform.clone();
        Platform { http: Rc::new(self), ..platform }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_reply_may_take_120_seconds() {
    let timed_out = Err(Error::TimedOut { server: Dremio.url() });
    for (delay, expected) in [(120_000, Ok(())), (120_001, timed_out)] {
        let world = World::new();
        world.fault(Dremio, "GET", 1, Effect::DelayReply(delay));
        assert_eq!(world.run(world.client(Dremio).check()), expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_config_may_take_10_seconds() {
    for (delay, expected) in [(10_000, "cannot be read"), (10_001, "could not be fetched")] {
        let world = World::new();
        let platform = Zeros(world.clone(), 1, delay).platform();
        let problems = Page::new(&world, |host| Host { platform, ..host }).open(vec![]).problems;
        assert!(problems[0].to_string().contains(expected), "{problems:?}");
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn a_reply_may_have_512_mib() {
    for (bytes, expected) in [(512 << 20, "malformed"), ((512 << 20) + 1, "limit of 512 MiB")] {
        let world = World::new();
        let client = Client::new(&Dremio.connection(), &Zeros(world.clone(), bytes, 0).platform());
        assert!(world.run(client.unwrap().check()).unwrap_err().to_string().contains(expected));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_call_that_someone_waits_for_is_tried_5_or_8_times_within_3_minutes() {
    let wait = Effect::Status { status: 429, reason: String::new(), retry_after: Some(60) };
    for (effect, attempts) in [(Effect::LoseRequest, 5), (Effect::status(503, ""), 8), (wait, 4)] {
        for failures in [attempts - 1, attempts] {
            let world = World::new();
            world.fault(Dremio, "GET", failures, effect.clone());
            let listed = world.run(world.client(Dremio).children(&[], None));
            assert_eq!(listed.is_ok(), failures < attempts, "{failures} times {effect:?}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_wait_sits_out_an_outage_of_10_minutes() {
    for (outage, is_survived) in [(599_000, true), (601_000, false)] {
        let world = World::new();
        let client = world.client(Dremio);
        let handle = world.run(client.submit(&JobSpec::query("SELECT 1"))).unwrap();
        world.network.offline.set(true);
        let (network, end) =
            (world.network.clone(), world.clock.sleep(Duration::from_millis(outage)));
        world.spawn(async move {
            end.await;
            network.offline.set(false);
        });
        assert_eq!(world.run(client.wait(&handle, HOUR)).is_ok(), is_survived);
    }
}

/// Rounding the time between two calls up costs a few of each minute's.
#[track_caller]
fn assert_first_minute_has(limit: usize, world: &World, server: Server, pattern: &str) {
    let calls = world.calls(server, pattern);
    let first = calls.iter().filter(|call| call.at < calls[0].at + 60_000).count();
    assert!(calls.len() > limit && (limit - 2..=limit).contains(&first), "{pattern}: {first}");
}

#[wasm_bindgen_test(unsupported = test)]
fn calls_past_dremios_budgets_wait_their_turn() {
    for (server, statuses) in [(DremioCloud, 90), (Dremio, 1260)] {
        let world = World::new();
        let client = world.client(server);
        let handle = world.run(client.submit(&JobSpec::query("SELECT 1"))).unwrap();
        world.run(join_all((0..=statuses).map(|_| client.describe(&handle))));
        assert_first_minute_has(statuses, &world, server, "GET /job/*");
    }

    let world = World::new();
    let client = world.client(DremioCloud);
    world.run(join_all((0..=90).map(|_| client.check())));
    assert_first_minute_has(90, &world, DremioCloud, "GET /catalog");
    world.cells(&world.results(DremioCloud, "SELECT -- fake: rows=951 page_rows=1"));
    assert_first_minute_has(950, &world, DremioCloud, DremioCloud.pages());
}
