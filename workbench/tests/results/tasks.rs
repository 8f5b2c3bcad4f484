//! Long calls cover the whole result, tell how far they are, and can be canceled.

use super::*;

fn stages(page: &Page) -> Vec<WorkStage> {
    let inbox = page.inbox.borrow();
    let stage = |event: &Event| if let Event::Progress(p) = event { Some(p.stage) } else { None };
    inbox.events.iter().filter_map(stage).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sort_loads_the_rest_first() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 20_000);
    assert!(grid.state().loaded_rows < 20_000);
    let state = grid.set_view(descending()).unwrap();
    assert_eq!(grid.cells(0..2), ["19999", "19998"]);
    assert_eq!(grid.window(0..2, first()).unwrap().view, state.view);
    assert!(stages(&page).len() > 2 && stages(&page)[0] == WorkStage::Loading);

    assert_eq!(grid.set_view(View { search: "ROW 1234".into(), ..descending() }).unwrap().rows, 11);
    assert_eq!(grid.cells(9..99), ["12340", "1234"]);
    let profile =
        page.call(ProfileColumn { result: grid.id(), task: TASK, column: first() }).unwrap();
    assert_eq!(profile.rows, 11);
    let values = ListValues {
        result: grid.id(),
        task: TASK,
        column: first(),
        search: "999".into(),
        limit: 2,
    };
    let values = page.call(values).unwrap();
    assert_eq!((values.values.len(), values.matching), (2, 38));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_canceled_or_replaced_view_never_shows() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 20_000);
    let sort = |task| page.send(SetView { result: grid.id(), task, view: descending() });
    let (replaced, canceled) = (sort(1), sort(2));
    page.call(CancelTask { task: 2 }).unwrap();
    world.advance(60_000);
    for id in [replaced, canceled] {
        assert_eq!(page.reply::<SetView>(id), Some(Err(Error::Canceled)));
    }
    assert_eq!(grid.cells(0..1), ["0"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_zone_or_a_wrong_filter_waits_for_no_rows() {
    let world = slow_world();
    let page = world.page();
    let (grid, start) = (Grid::numbers(&page, Dremio, 20_000), world.now());
    let zoned = |zone: &str| View { zone: Some(zone.into()), ..View::default() };
    assert!(grid.set_view(zoned("Asia/Tokyo")).is_ok() && grid.set_view(zoned("Mars")).is_err());
    let filter = Filter { column: first(), test: Test::Equals("x".into()), negated: false };
    assert!(grid.set_view(View { filters: vec![filter], ..View::default() }).is_err());
    assert_eq!(world.now(), start);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_summary_says_when_it_covers_only_loaded_rows() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 20_000);
    let sum = |load| {
        let columns = vec![first()];
        page.call(Summarize { result: grid.id(), task: TASK, rows: 1..u64::MAX, columns, load })
            .unwrap()
    };
    assert!(matches!(sum(false), Summary { complete: false, cells: 499, .. }));
    let whole = sum(true);
    assert!(whole.complete);
    assert_eq!([whole.sum, whole.min, whole.max].map(Option::unwrap), ["199990000", "1", "19999"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_copy_fetches_the_rows_that_it_lacks() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 20_000);
    let copy = |rows, columns| {
        let format = CopyFormat::Cells;
        page.call(CopyCells { result: grid.id(), task: TASK, rows, columns, format }).unwrap()
    };
    let range = copy(19_499..19_501, vec![ColumnPath::top(1), first()]);
    assert_eq!(range.text, "row 19499\t19499\nrow 19500\t19500");
    let cell = copy(19_999..u64::MAX, vec![first()]);
    assert_eq!((&*cell.text, cell.html), ("19999", None));
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_covers_all_rows_or_the_view_and_runs_no_query() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, BigQuery, 1200);
    grid.set_view(View { search: "119".into(), ..descending() }).unwrap();
    let csv = |scope| {
        let exported = page.call(grid.export(ExportFormat::ExactCsv, scope)).unwrap();
        String::from_utf8(world.site.file(&exported.address)).unwrap()
    };
    let view = csv(ExportScope::View(vec![ColumnPath::top(1)]));
    assert!(view.starts_with("label\nrow 1199\nrow 1198\n") && view.ends_with("\nrow 119\n"));
    page.call(ReleaseResult { result: grid.id() }).unwrap();
    assert!(csv(ExportScope::All).lines().skip(1).eq((0..1200).map(|n| format!("{n},row {n}"))));
    assert_eq!(world.jobs(BigQuery).len(), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_empty_result_exports_its_columns() {
    let world = World::new();
    let page = world.page();
    let grid = Grid::numbers(&page, BigQuery, 0);
    assert_eq!(grid.set_view(View { search: "x".into(), ..descending() }).unwrap().rows, 0);
    let sizes =
        ExportFormat::ALL.map(|f| page.call(grid.export(f, ExportScope::All)).unwrap().bytes);
    assert!(matches!(sizes, [12, 8, 0, (100..), (1000..)]), "{sizes:?}");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_canceled_export_leaves_no_file() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 40_000);
    for format in ExportFormat::ALL {
        let id = page.send(grid.export(format, ExportScope::All));
        world.advance(60);
        page.call(CancelTask { task: TASK }).unwrap();
        assert_eq!(page.reply::<Export>(id), Some(Err(Error::Canceled)));
    }
    assert!(stages(&page).contains(&WorkStage::Writing));
    assert!(world.site.files.borrow().is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn the_engines_cap_is_stated() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::open(&page, Dremio, "SELECT -- fake: rows=1000000");

    assert!(grid.state().truncation.unwrap().contains("may be cut short"));
}
