//! Bringing a pane, a page or a result on screen.

use jobdeck_core::catalog::Path;
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    state::{App, Layout, Place, SideList},
};

/// Shows an entry's page in the output pane.
pub fn open_page(app: App, connection: String, path: Path) {
    app.catalogs.page.set(Some(Place { connection, path }));
    app.layout.update(|layout| {
        layout.uncover_editor();
        layout.output.open = true;
    });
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

pub fn show_plan(app: App) {
    show_details(app);
    app.tasks.spawn(async {
        let Some(heading) = dom::appearing(".details summary", "Plan").await else { return };
        if let Some(closed) = dom::find(".details :not([open]) > summary", "Plan") {
            closed.click();
        }
        // Unless the user has gone elsewhere while the engine was being asked.
        if dom::find(".details:focus-within", "").is_some() {
            dom::focus(&heading);
            heading.scroll_into_view();
        }
    });
}
