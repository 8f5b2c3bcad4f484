//! All results together stay within the limit, and reaching it loses nothing.

use super::*;

const LIMIT: u64 = 1 << 20;
/// Windows that are in flight when the limit is reached are still kept.
const CEILING: u64 = LIMIT + LIMIT / 8;
const FULL: Error = Error::MemoryLimit { limit_mb: 1 };

fn small_page(world: &Rc<World>) -> Page {
    let page = world.page();
    page.bench.set_memory_limit(LIMIT);
    page
}

#[wasm_bindgen_test(unsupported = test)]
fn the_result_that_was_unused_longest_is_released_and_can_be_opened_again() {
    let world = slow_world();
    let page = small_page(&world);
    let loaded = || {
        let grid = Grid::numbers(&page, Dremio, 20_000);
        world.advance(60_000);
        grid
    };
    let (a, b) = (loaded(), loaded());
    a.cells(0..1);
    let c = loaded();
    assert_eq!([&a, &b, &c].map(|grid| grid.state().released), [false, true, false]);
    assert_eq!(c.state().loaded_rows, 20_000);

    page.call(GetResult { result: b.id() }).unwrap();
    assert_eq!(b.set_view(descending()).unwrap().rows, 20_000);
    assert_eq!(world.jobs(Dremio).len(), 3);
}

#[wasm_bindgen_test(unsupported = test)]
fn only_the_latest_hundred_jobs_and_those_in_tabs_keep_their_results() {
    use jobdeck_workbench::protocol::{EditorTab, SaveTab};
    let world = World::new();
    let page = world.page();
    let run = |_| Grid::numbers(&page, Dremio, 1);
    let in_tab = run(0);
    let tab = EditorTab { id: "t".into(), job: in_tab.id().job().cloned(), ..EditorTab::default() };
    page.call(SaveTab { tab }).unwrap();
    let later: Vec<_> = (0..101).map(run).collect();
    world.advance(1000);
    let watched = [&in_tab, &later[0], &later[1], &later[100]];
    assert_eq!(watched.map(|grid| grid.state().released), [false, true, false, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_past_the_limit_and_the_budget_cannot_be_sorted_but_can_be_scrolled_and_exported() {
    let world = slow_world();
    let page = small_page(&world);
    page.call(SetResultBudget { bytes: Some(LIMIT) }).unwrap();
    let grid = Grid::numbers(&page, Dremio, 60_000);
    assert_eq!(grid.set_view(descending()), Err(FULL));
    world.advance(60_000);

    for row in (0..60_000).rev().step_by(499) {
        grid.fetch(row..row + 1);
        world.advance(200);
        assert_eq!(grid.cells(row..row + 1), [row.to_string()]);
    }
    let exported = page.call(grid.export(ExportFormat::ExactCsv, ExportScope::All)).unwrap();
    assert_eq!(exported.rows, 60_000);
    world.advance(1000);
    assert!(grid.state().bytes < CEILING, "{:?}", grid.state());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_far_past_the_limit_is_refused_before_memory_is_full() {
    let world = slow_world();
    let page = small_page(&world);
    let grid = Grid::numbers(&page, Dremio, 10_000_000);
    assert_eq!(page.call(LoadRows { result: grid.id(), task: TASK, rows: u64::MAX }), Err(FULL));
    assert!(grid.state().bytes < LIMIT / 4);
}
