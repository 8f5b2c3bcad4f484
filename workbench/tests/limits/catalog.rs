//! The limits on the catalog.

use jobdeck_core::catalog::*;
use jobdeck_workbench::protocol::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Server::*, *};

fn search(page: &Page, words: String) -> TreeWindow {
    let outline = Outline { search: words, everywhere: true, ..Outline::default() };
    page.call(GetTree { connection: BigQuery.name(), outline, offset: 0, limit: 9 }).unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_lists_4_containers_at_once() {
    let world = World::new();
    let page = world.page();
    world.fake(BigQuery).settings.projects = (1..=5).map(|n| format!("p{n}")).collect();
    page.call(ListChildren { connection: BigQuery.name(), path: Vec::new() }).unwrap();
    world.fake(BigQuery).settings.latency_ms = 100;
    for _ in 0..2 {
        search(&page, "orders".into());
        world.advance(10);
        assert_eq!(world.calls(BigQuery, "GET /datasets").len(), 4);
    }
    while search(&page, "orders".into()).busy {
        world.advance(100);
    }
    assert_eq!(world.calls(BigQuery, "GET /datasets").len(), 5);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_heeds_31_words() {
    let page = World::new().page();
    for (words_before, matches) in [(30, 0), (31, 1)] {
        assert_eq!(search(&page, "p1 ".repeat(words_before) + "nowhere").matches, matches);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_datasets_name_has_1024_characters_and_a_projects_id_256() {
    let page = World::new().page();
    for extra in [0, 1] {
        let values = [("name".into(), "d".repeat(1024 + extra)), ("location".into(), "US".into())];
        let create = PlanForm {
            connection: BigQuery.name(),
            action: "create".into(),
            path: vec!["p1".into()],
            answers: Answers { values: values.into(), file: None },
        };
        let pin = PinProject {
            connection: BigQuery.name(),
            project: "p".repeat(256 + extra),
            pinned: true,
        };
        assert_eq!([page.call(create).is_ok(), page.call(pin).is_ok()], [extra == 0; 2]);
    }
}
