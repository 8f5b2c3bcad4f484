//! Bringing a pane, a page or a result on screen.

use jobdeck_core::catalog::Path;
use jobdeck_workbench::protocol::JobSource;
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    state::{App, Layout, Place, SideList},
};

/// Shows an entry's page in the output pane.
pub fn open_page(app: App, connection: String, path: Path) {
    app.uncover_output();
    app.catalogs.page.set(Some(Place { connection, path }));
}

pub fn go_to_editor(app: App) {
    app.layout.write().uncover_editor();
    app.editor.focus.notify();
}

/// Opens a pane and gives the focus to something in it.
pub fn go(app: App, open: fn(&mut Layout), selector: &'static str) {
    app.layout.update(open);
    app.tasks.spawn(dom::focus_when_shown(selector));
}

pub fn step_result(app: App, by: isize) {
    // The grid that has the focus is about to go.
    if dom::find(".output-body:focus-within", "").is_some() {
        dom::focus_selector(".result-tabs [aria-selected=true]");
    }
    app.results.step(by);
}

pub fn search_history(app: App) {
    go(app, |layout| layout.show_list(SideList::History), "[aria-label='Search history']");
}

pub fn search_queries(app: App) {
    go(app, |layout| layout.show_list(SideList::Queries), "[aria-label='Search queries']");
}

pub fn show_details(app: App) {
    go(app, |layout| layout.details.open = true, ".details");
}

/// Switches the output between the job's plan and its rows.
pub fn toggle_plan(app: App) {
    app.results.show_plan(!app.results.is_plan_shown.get_untracked());
    app.uncover_output();
}

/// Shows a list of jobs as a result, in the output pane.
pub fn open_job_table(app: App, source: JobSource) {
    app.uncover_output();
    app.job_table.set(Some(source));
}
