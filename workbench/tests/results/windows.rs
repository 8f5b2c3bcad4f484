//! Every row can be reached, at the cost of only its own page.

use super::*;

/// A result of which only the first page is loaded, since its background loading has failed.
fn unloaded<'a>(world: &World, page: &'a Page, server: Server) -> Grid<'a> {
    let grid = Grid::numbers(page, server, 10_000_000);
    world.fault(server, server.pages(), u32::MAX, Effect::MalformedPage);
    world.until(|| grid.state().failure);
    world.fake(server).clear_faults();
    world.advance(1000);
    grid
}

#[wasm_bindgen_test(unsupported = test)]
fn a_jump_fetches_only_its_page_and_a_later_jump_replaces_it() {
    let world = slow_world();
    let page = world.page();
    let grid = unloaded(&world, &page, Dremio);
    let (calls, loaded) = (world.calls(Dremio, Dremio.pages()).len(), grid.state().loaded_rows);
    assert_eq!(grid.cells(9_999_999..u64::MAX), ["Absent"]);

    grid.fetch(5_000_000..5_000_040);
    grid.fetch(9_999_900..9_999_940);
    world.advance(30);
    grid.fetch(9_999_960..u64::MAX);
    world.advance(30);
    assert_eq!(grid.state().loaded_rows, loaded + 500);
    assert_eq!(grid.cells(9_999_998..u64::MAX), ["9999998", "9999999"]);
    assert_eq!(grid.cells(5_000_000..5_000_001), ["Absent"]);
    assert_eq!(world.calls(Dremio, Dremio.pages()).len(), calls + 2);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_opens_with_its_first_window() {
    let page = World::new().page();
    let grid = Grid::numbers(&page, Dremio, 100);
    let opened = page.call(GetResult { result: grid.id() }).unwrap();
    let window = page.call(GetWindow::first(grid.id(), &opened.columns)).unwrap();
    assert_eq!(window.cell(63, 1), Some(Cell::Text("row 63")));
    assert_eq!(opened.first_window, Some(window));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_failed_page_shows_as_failed_until_it_is_retried() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 6000);
    world.fault(Dremio, Dremio.pages(), u32::MAX, Effect::MalformedPage);
    grid.fetch(5990..6000);
    world.advance(600_000);
    let window = grid.window(5999..6000, first()).unwrap();
    assert_eq!((window.cell(5999, 0), window.is_whole()), (Some(Cell::Failed), false));
    assert!(window.failure.is_some() && grid.state().failure.is_some() && !grid.state().loading);
    assert!(grid.set_view(descending()).is_err(), "a part is never sorted as if it were all");

    world.fake(Dremio).clear_faults();
    grid.fetch(5980..6000);
    world.advance(1000);
    assert_eq!(grid.cells(5999..6000), ["Failed"]);
    page.call(RetryRows { result: grid.id() }).unwrap();
    world.advance(1000);
    assert_eq!(grid.cells(5999..6000), ["5999"]);
    assert_eq!((grid.state().failure, grid.state().loaded_rows), (None, 6000));
}

#[wasm_bindgen_test(unsupported = test)]
fn every_column_of_each_engine_can_be_shown_sorted_profiled_and_exported() {
    for server in [BigQuery, Dremio] {
        let world = World::new();
        let page = world.page();
        let grid = Grid::open(&page, server, "SELECT -- fake: data=types");
        let columns = page.call(GetResult { result: grid.id() }).unwrap().columns;
        for column in (0..columns.len()).map(ColumnPath::top) {
            let sort = vec![SortKey { column: column.clone(), descending: false }];
            let zone = Some("Pacific/Kiritimati".to_owned());
            grid.set_view(View { sort, zone: zone.clone(), ..View::default() }).unwrap();
            assert!(grid.window(ALL, column.clone()).unwrap().is_whole());
            let profile = ProfileColumn { result: grid.id(), task: TASK, column: column.clone() };
            for ValueCount { value, count } in page.call(profile).unwrap().top {
                let test = Test::OneOf(vec![value]);
                let filters = vec![Filter { column: column.clone(), test, negated: false }];
                let view = View { filters, zone: zone.clone(), ..View::default() };
                assert_eq!(grid.set_view(view.clone()).unwrap().rows, count, "{view:?}");
            }
        }
        for format in [ExportFormat::ExactCsv, ExportFormat::Parquet, ExportFormat::Excel] {
            assert_eq!(page.call(grid.export(format, ExportScope::All)).unwrap().rows, 5);
        }
        let lines = page.call(grid.export(ExportFormat::JsonLines, ExportScope::All)).unwrap();
        for line in String::from_utf8(world.site.file(&lines.address)).unwrap().lines() {
            serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_window_that_cannot_be_given_is_an_error() {
    let world = slow_world();
    let page = world.page();
    let grid = unloaded(&world, &page, Dremio);
    assert!(matches!(grid.window(ALL, first()), Err(Error::Invalid(_))));
    for path in [vec![], vec![2], vec![0, 0]] {
        assert!(matches!(grid.window(0..1, ColumnPath(path)), Err(Error::Invalid(_))));
    }
    assert_eq!(grid.cells(u64::MAX - 1..u64::MAX), [""; 0]);
    page.call(ReleaseResult { result: grid.id() }).unwrap();
    assert!(matches!(grid.window(0..1, first()), Err(Error::Stopped(_))));
}
