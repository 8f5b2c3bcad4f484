//! What is read, copied and exported is the view that the user has asked for.

use std::ops::Range;

use jobdeck_core::{Error, result::*};
use jobdeck_fakes::{Data, Scenario};
use jobdeck_workbench::{id::JobKey, protocol::*};
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{
    results::{descending, first, slow_world},
    support::{Page, Server::*, *},
};

fn open(page: &Page, server: Server, sql: &str) -> JobKey {
    let job = page.run(server, sql);
    page.until(&job, |record| record.state().has_ended());
    page.call(GetResult { result: job.clone().into() }).unwrap();
    job
}

/// A result that is still loading, and has been asked for the rows 1999 and 19990 to 19999, in
/// descending order, by task 1.
fn searching(page: &Page) -> JobKey {
    let job = open(page, Dremio, "SELECT -- fake: rows=20000");
    let view = View { search: "row 1999".into(), ..descending() };
    page.send(SetView { result: job.clone().into(), task: 1, view });
    job
}

fn export(job: &JobKey, format: ExportFormat, scope: ExportScope) -> Export {
    Export { result: job.clone().into(), task: 2, format, scope, formats: Vec::new() }
}

fn copy(page: &Page, job: &JobKey, rows: Range<u64>) -> String {
    let (job, columns, format) = (job.clone(), vec![first()], CopyFormat::Cells);
    page.call(CopyCells { result: job.into(), task: 2, rows, columns, format }).unwrap().text
}

#[wasm_bindgen_test(unsupported = test)]
fn calls_about_all_rows_wait_for_a_view_that_is_loading() {
    let world = slow_world();
    let page = world.page();
    let copied = copy(&page, &searching(&page), 0..u64::MAX);
    assert!(copied.starts_with("19999\n19998\n") && copied.ends_with("\n19990\n1999"), "{copied}");
    let (job, columns) = (searching(&page), vec![first()]);
    let sum = page.call(Summarize {
        result: job.into(),
        task: 2,
        rows: 0..u64::MAX,
        columns,
        load: false,
    });
    assert!(matches!(sum, Ok(Summary { cells: 11, complete: true, .. })), "{sum:?}");
    let profile =
        page.call(ProfileColumn { result: searching(&page).into(), task: 2, column: first() });
    assert_eq!(profile.unwrap().rows, 11);
    let chart = page.call(DrawChart {
        result: searching(&page).into(),
        task: 2,
        request: ChartRequest::default(),
        zoom: None,
    });
    assert_eq!(chart.unwrap().rows, 11);
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_that_go_by_number_are_those_on_screen() {
    let world = slow_world();
    let page = world.page();
    assert_eq!(copy(&page, &searching(&page), 1..3), "1\n2");
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_keeps_its_view_whatever_becomes_of_the_grids() {
    let leave: fn(&Page, JobKey) = |_, _| {};
    let stop: fn(&Page, JobKey) = |page, _| _ = page.send(CancelTask { task: 1 });
    let replace: fn(&Page, JobKey) =
        |page, job| _ = page.send(SetView { result: job.into(), task: 3, view: View::default() });
    for meanwhile in [leave, stop, replace] {
        let world = slow_world();
        let page = world.page();
        let job = searching(&page);
        let id = page.send(export(&job, ExportFormat::ExactCsv, ExportScope::View(vec![first()])));
        meanwhile(&page, job);
        let exported = world.until(|| page.reply::<Export>(id)).unwrap();
        assert!(
            exported.rows == 11 && world.site.file(&exported.address).starts_with(b"n\n19999\n")
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_fails_with_its_view() {
    let world = slow_world();
    let page = Page::without_result_storage(&world);
    let scope = ExportScope::View(vec![first()]);
    let id = page.send(export(&searching(&page), ExportFormat::ExactCsv, scope));
    world.advance(10);
    page.bench.set_memory_limit(100_000);
    let refused = world.until(|| page.reply::<Export>(id));
    assert!(matches!(refused, Err(Error::MemoryLimit { .. })), "{refused:?}");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_struct_leaves_its_hidden_fields_out() {
    let field = |name| json!({"name": name, "type": "STRING"});
    let record = |name, fields| json!({"name": name, "type": "RECORD", "fields": fields});
    let card = record("card", json!([field("pin"), field("kind")]));
    let schema = json!([record("user", json!([field("key"), field("name"), card]))]);
    let card = json!({"f": [{"v": "secret"}, {"v": "gold"}]});
    let user = json!({"f": [{"v": "secret"}, {"v": "Ann"}, {"v": card}]});
    let rows = json!([{"f": [{"v": user}]}, {"f": [{"v": null}]}]);
    let world = World::new();
    let data = Some(Data::literal(&schema.to_string(), &rows.to_string()));
    world.fake(BigQuery).script("q", Scenario { data, ..Scenario::default() });
    let page = world.page();
    let job = open(&page, BigQuery, "q");
    let window = || {
        let call = GetWindow {
            result: job.clone().into(),
            rows: 0..2,
            columns: vec![first()],
            max_chars: 99,
        };
        page.call(call).unwrap()
    };
    let has_secret = |format, scope| {
        let file = world.site.file(&page.call(export(&job, format, scope)).unwrap().address);
        file.windows(6).any(|bytes| bytes == b"secret")
    };

    let before = window().view;
    let fields = vec![ColumnPath(vec![0, 2, 0]), ColumnPath(vec![0, 0])];
    page.call(HideFields {
        result: job.clone().into(),
        fields,
        collapsed: vec![first()],
        columns: vec![],
    })
    .unwrap();
    assert_ne!(window().view, before, "the page must drop the text that it holds");
    let visible = r#"{"name": "Ann", "card": {"kind": "gold"}}"#;
    for view in [View::default(), descending()] {
        page.call(SetView { result: job.clone().into(), task: 1, view }).unwrap();
        assert_eq!(window().cell(0, 0), Some(Cell::Text(visible)));
        assert_eq!(window().cell(1, 0), Some(Cell::Null));
        assert_eq!(copy(&page, &job, 0..1), visible);
        let node = page.call(CopyNode {
            result: job.clone().into(),
            row: 0,
            column: first(),
            node: vec![0],
        });
        assert_eq!(node.unwrap(), "Ann");
        for format in [ExportFormat::ExactCsv, ExportFormat::JsonLines, ExportFormat::Parquet] {
            assert!(!has_secret(format, ExportScope::View(vec![first()])), "{format:?}");
            assert!(has_secret(format, ExportScope::All), "{format:?}");
        }
    }

    let profile =
        page.call(ProfileColumn { result: job.clone().into(), task: 2, column: first() }).unwrap();
    let pick = profile.min.unwrap();
    assert_eq!(pick.text.as_deref(), Some(visible));
    let rows =
        |view| page.call(SetView { result: job.clone().into(), task: 1, view }).unwrap().rows;
    let search = |text: &str| View { search: text.into(), ..View::default() };
    let filter = |test| View {
        filters: vec![Filter { column: first(), test, negated: false }],
        ..View::default()
    };
    assert_eq!(rows(filter(Test::OneOf(vec![pick]))), 1);
    assert_eq!(rows(filter(Test::Equals(visible.into()))), 1);
    assert_eq!(rows(filter(Test::Contains("secret".into()))), 0);
    assert_eq!(rows(search(visible)), 1);
    assert_eq!(rows(search("secret")), 0);
    page.call(HideFields {
        result: job.clone().into(),
        fields: vec![],
        collapsed: vec![first()],
        columns: vec![],
    })
    .unwrap();
    assert_eq!(rows(search("secret")), 1, "the same view is applied again");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_passes_over_hidden_columns() {
    let page = World::new().page();
    let job = open(&page, Dremio, "SELECT -- fake: rows=20");
    let found_without = |columns| {
        let result = || job.clone().into();
        page.call(HideFields { result: result(), fields: vec![], collapsed: vec![], columns })
            .unwrap();
        let view = View { search: "row 1".into(), ..View::default() };
        page.call(SetView { result: result(), task: 1, view }).unwrap().rows
    };
    assert_eq!([vec![first()], vec![ColumnPath::top(1)], vec![]].map(found_without), [11, 0, 11]);
}
