//! Running the active tab, or a part of it.

use std::ops::Range;

use jobdeck_core::sql;
use jobdeck_workbench::editor::{Extent, RunRequest, selected_bytes};
use leptos::prelude::*;

use crate::ui::{browser::dom, state::App, submit};

/// The editor's selection, in bytes of `text`. Empty at the cursor.
pub fn selection_bytes(app: App, text: &str) -> Range<usize> {
    let Range { start, end } = app.editor.selection.get();
    sql::byte_offset(text, start)..sql::byte_offset(text, end)
}

/// The bytes of `text` that are selected, unless they are blank.
pub fn selected(app: App, text: &str) -> Option<Range<usize>> {
    if app.editor.selection.read().is_empty() {
        return None;
    }
    selected_bytes(text, selection_bytes(app, text))
}

pub fn can_run(app: App) -> bool {
    app.tabs.active(|tab| !tab.content.sql.trim().is_empty())
        && app.connections.find(&app.tabs.connection.read()).is_some()
}

/// What `extent` would submit now.
pub fn run_request(app: App, extent: Extent) -> Option<RunRequest> {
    let tab = can_run(app).then(|| app.tabs.active(|tab| tab.content.clone()))?;
    let dialect = app.tabs.dialect(app.connections);
    let bytes = extent.bytes(&tab.sql, selection_bytes(app, &tab.sql), dialect)?;
    let mut request = RunRequest::of_tab(&tab, bytes, dialect);
    if extent == Extent::FromHere {
        let keys = app.results.all.get();
        let results: Vec<_> = keys.iter().filter_map(|key| app.jobs.get(key)?).collect();
        request.keep_earlier_results(&tab.sql, results.iter().map(|job| &**job));
    }
    Some(request)
}

pub fn run(app: App, extent: Extent) {
    let Some(request) = untrack(|| run_request(app, extent)) else {
        if untrack(|| can_run(app)) {
            app.overlays.tell("Nothing was run: there is no statement at the cursor or below it.");
        }
        return;
    };
    if let Some(name) = request.missing_parameter(untrack(|| app.tabs.dialect(app.connections))) {
        return ask_for_value(app, name);
    }
    app.editor.act(|editor| {
        editor.command("closeCompletion");
        if matches!(extent, Extent::Statement | Extent::FromHere) {
            let offset = |byte| app.tabs.active(|tab| sql::editor_offset(&tab.content.sql, byte));
            let (start, len) = (request.origin, request.spec.sql.len());
            editor.flash(untrack(|| offset(start)..offset(start + len)));
        }
    });
    let cost = match app.editor.dry_run.get_untracked() {
        Some((asked, cost)) if asked.is_like(&request) => cost.ok(),
        _ => None,
    };
    submit::run(app, request, cost);
}

fn ask_for_value(app: App, name: &str) {
    app.overlays.tell(format!("Give @{name} a value. For empty text, press Enter in its field."));
    let selector = format!(".editor .parameter input[aria-label='@{name}' i]");
    app.tasks.spawn(async move { dom::focus_when_shown(&selector).await });
}
