//! Saved queries: their header, their tabs, and each of their sources.

mod folder;
mod header;
mod mine;
mod tabs;
mod team;

use jobdeck_core::Result;
use jobdeck_workbench::protocol::{QuerySource::*, *};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

fn add(page: &Page, source: QuerySource, path: &str, text: &str) -> Result<SavedQuery> {
    page.call(AddQuery { source, path: path.into(), text: text.into() })
}

fn open(page: &Page, source: QuerySource, key: &str) -> Result<SavedQuery> {
    page.call(OpenQuery { id: QueryId { source, key: key.into() } })
}

fn link(query: &SavedQuery) -> QueryLink {
    QueryLink::new(query.id.clone(), &query.text)
}

fn save(page: &Page, query: &SavedQuery, text: &str) -> Result<QueryState> {
    page.call(SaveQuery { link: link(query), text: text.into() })
}

fn state(page: &Page, query: &SavedQuery) -> QueryState {
    page.call(CheckQueries { links: vec![link(query)] }).unwrap().remove(0)
}

fn list(page: &Page, search: &str, collapsed: &[(QuerySource, &str)]) -> Vec<QueryRow> {
    let collapsed = collapsed.iter().map(|&(source, path)| (source, path.into())).collect();
    page.call(ListQueries { search: search.into(), collapsed, offset: 0, limit: 1000 })
        .unwrap()
        .rows
}

/// The rows of one source, indented by their level.
fn outline(page: &Page, source: QuerySource) -> Vec<String> {
    let rows = list(page, "", &[]).into_iter().filter(|row| row.source == source);
    rows.map(|row| " ".repeat(row.level as usize - 1) + &row.label).collect()
}
