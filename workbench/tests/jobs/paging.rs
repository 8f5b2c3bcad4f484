//! Every row arrives, in order, or the result says that it did not.

use jobdeck_core::result::Lookup;

use super::*;

fn numbers(rows: Vec<Vec<String>>) -> Vec<u64> {
    rows.iter().map(|row| row[0].parse().unwrap()).collect()
}

fn offsets(world: &World) -> Vec<String> {
    world.calls(Dremio, Dremio.pages()).iter().map(|call| call.query.clone()).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn all_rows_arrive_in_order_however_pages_are_cut() {
    for server in Server::ALL {
        for (rows, page_rows) in
            [(0, 9), (1, 9), (6, 2), (101, 500), (501, 500), (1200, 7), (3001, 499)]
        {
            let world = World::new();
            let results = world
                .results(server, &format!("SELECT -- fake: rows={rows} page_rows={page_rows}"));
            assert_eq!(results.columns().len(), 2);
            assert_eq!(numbers(world.cells(&results)), (0..rows).collect::<Vec<_>>(), "{server:?}");
            assert_eq!(
                (results.progress().loaded_rows, results.progress().total_rows),
                (rows, Some(rows))
            );
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_is_never_asked_for_more_than_500_rows() {
    let world = World::new();
    let results = world.results(Dremio, "SELECT -- fake: rows=9000");
    world.run(results.load(0..1200)).unwrap();
    assert_eq!(
        offsets(&world),
        ["offset=0&limit=500", "offset=500&limit=500", "offset=1000&limit=500"]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_jump_fetches_one_window_once_however_many_ask() {
    for server in [BigQuery, Dremio] {
        let world = World::new();
        world.fake(server).settings.latency_ms = 50;
        let results = world.results(server, "SELECT -- fake: rows=10000000");
        let before = world.calls(server, server.pages()).len();
        let last = || results.load(9_999_990..10_000_000);
        world.run(futures::future::try_join(last(), last())).unwrap();
        assert_eq!(world.calls(server, server.pages()).len(), before + 1);
        assert!(matches!(results.lookup(9_999_999), Lookup::Loaded { .. }));
        assert!(matches!(results.lookup(5_000_000), Lookup::Absent));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn windows_load_side_by_side_and_stop_at_the_budget() {
    let world = World::new();
    world.fake(Dremio).settings.latency_ms = 50;
    let results = world.results(Dremio, "SELECT -- fake: rows=900000");
    world.run(results.load_ahead(200_000)).unwrap();
    let calls = world.calls(Dremio, Dremio.pages());
    assert_eq!(calls.iter().filter(|call| call.at == calls[1].at).count(), 8);
    assert!((200_000..300_000).contains(&results.progress().bytes), "{:?}", results.progress());
}

#[wasm_bindgen_test(unsupported = test)]
fn missing_rows_are_an_error_and_can_be_asked_for_again() {
    for server in [BigQuery, Dremio] {
        let world = World::new();
        let results = world.results(server, "SELECT -- fake: rows=700");
        let at = results.progress().loaded_rows;
        world.fault(server, server.pages(), 1, Effect::ShortPage(0));
        assert_eq!(world.run(results.load(0..700)), Err(Error::RowsMissing { at, total: 700 }));
        assert!(matches!(results.lookup(699), Lookup::Failed(_)));
        assert_eq!(numbers(world.cells(&results)), (0..700).collect::<Vec<_>>());
        assert_eq!(results.progress().failure, None);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_cut_or_broken_page_is_fetched_again_and_then_reported() {
    for server in [BigQuery, Dremio] {
        for (effect, expected) in [
            (Effect::CutBody, "cut off"),
            (Effect::MalformedPage, "malformed"),
            (Effect::Html(200), "HTML page"),
        ] {
            let world = World::new();
            let results = world.results(server, "SELECT -- fake: rows=700");
            world.fault(server, server.pages(), 7, effect);
            let error = world.run(results.load(0..700)).unwrap_err();
            assert!(error.to_string().contains(expected) && error.advice().is_some(), "{error}");
            assert_eq!(world.cells(&results).len(), 700);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn expired_results_say_so() {
    for server in Server::ALL {
        let world = World::new();
        let results = world.results(server, "SELECT -- fake: rows=700 expire_ms=5000");
        world.advance(6000);
        assert!(
            matches!(world.run(results.load(0..700)), Err(Error::ResultsGone(_))),
            "{server:?}"
        );
    }
}
