//! What can be done with rows: through the library on small tables, and through the workbench on
//! the fake servers.

mod chart;
mod chart_defaults;
mod chart_options;
mod compare;
#[cfg(not(target_arch = "wasm32"))]
mod compare_properties;
mod explore;
mod formats;
mod inspect;
mod large;
mod memory;
#[cfg(not(target_arch = "wasm32"))]
mod output;
mod overview;
#[cfg(not(target_arch = "wasm32"))]
mod parquet;
mod pivot;
#[cfg(not(target_arch = "wasm32"))]
mod properties;
mod sql_list;
mod stored;
#[cfg(not(target_arch = "wasm32"))]
mod stored_crashes;
mod streamed;
mod tasks;
mod text;
mod view_as_sql;
mod windows;

use std::{ops::Range, rc::Rc};

use jobdeck_core::{Error, Result, result::*};
use jobdeck_fakes::{Effect, Scenario};
use jobdeck_workbench::{
    id::{JobKey, ResultId},
    protocol::*,
};
use serde_json::Value as Json;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Page, Server::*, *};

const ALL: Range<u64> = 0..u64::MAX;
pub(crate) const TASK: u32 = 7;

/// A result that a page has open.
pub(crate) struct Grid<'a> {
    page: &'a Page,
    id: ResultId,
}

impl<'a> Grid<'a> {
    fn open(page: &'a Page, server: Server, sql: &str) -> Self {
        Self::of(page, page.run(server, sql))
    }

    fn of(page: &'a Page, job: JobKey) -> Self {
        page.until(&job, |record| record.state().has_ended());
        page.call(GetResult { result: job.clone().into() }).unwrap();
        Self { page, id: job.into() }
    }

    /// That many rows of `n` and `label`.
    pub fn numbers(page: &'a Page, server: Server, rows: u64) -> Self {
        Self::open(page, server, &format!("SELECT -- fake: rows={rows}"))
    }

    /// A result in BigQuery's wire format.
    fn literal(world: &World, page: &'a Page, sql: &str, schema: &Json, rows: &Json) -> Self {
        let data = jobdeck_fakes::Data::literal(&schema.to_string(), &rows.to_string());
        world.fake(BigQuery).script(sql, Scenario { data: Some(data), ..Scenario::default() });
        Self::open(page, BigQuery, sql)
    }

    pub fn id(&self) -> ResultId {
        self.id.clone()
    }

    /// What the page last heard of it.
    fn state(&self) -> ResultState {
        let inbox = self.page.inbox.borrow();
        let mut states = inbox.events.iter().filter_map(|event| match event {
            Event::Result(id, state) if *id == self.id => Some(state.clone()),
            _ => None,
        });
        states.next_back().unwrap()
    }

    pub fn window(&self, rows: Range<u64>, column: ColumnPath) -> Result<Window> {
        self.page.call(GetWindow { result: self.id(), rows, columns: vec![column], max_chars: 20 })
    }

    /// The first column: each cell's text, or what it has instead.
    fn cells(&self, rows: Range<u64>) -> Vec<String> {
        let window = self.window(rows, first()).unwrap();
        let text = |row| match window.cell(row, 0).unwrap() {
            Cell::Text(text) => text.into(),
            other => format!("{other:?}"),
        };
        window.rows.clone().map(text).collect()
    }

    fn fetch(&self, rows: Range<u64>) {
        self.page.call(FetchRows { result: self.id(), rows }).unwrap();
    }

    pub fn set_view(&self, view: View) -> Result<ResultState> {
        self.page.call(SetView { result: self.id(), task: TASK, view })
    }

    fn export(&self, format: ExportFormat, scope: ExportScope) -> Export {
        Export { result: self.id(), task: TASK, format, scope, formats: Vec::new() }
    }
}

/// A world whose servers take 50 ms to answer.
pub(crate) fn slow_world() -> Rc<World> {
    let world = World::new();
    Server::ALL.into_iter().for_each(|server| world.fake(server).settings.latency_ms = 50);
    world
}

pub(crate) fn first() -> ColumnPath {
    ColumnPath::top(0)
}

pub(crate) fn descending() -> View {
    View { sort: vec![SortKey { column: first(), descending: true }], ..View::default() }
}

/// Runs a script of this folder, which must succeed.
#[cfg(not(target_arch = "wasm32"))]
fn run_python(script: &str, argument: impl AsRef<std::ffi::OsStr>) {
    let python = std::env::var("JOBDECK_PYTHON").unwrap_or("python3".into());
    let script = format!("{}/tests/results/{script}", env!("CARGO_MANIFEST_DIR"));
    let status = std::process::Command::new(python).arg(script).arg(argument).status();
    assert!(status.unwrap().success());
}
