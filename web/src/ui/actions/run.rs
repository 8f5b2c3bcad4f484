//! Which part of the active tab is submitted, and with which values.

use std::ops::Range;

use jobdeck_core::{
    job::{JobSpec, Phase},
    sql,
};
use jobdeck_workbench::{id::JobKey, protocol::EditorTab};
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    state::{App, RunRequest},
    submit,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    SelectionOrAll,
    Statement,
    FromHere,
    All,
}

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
    Some(selection_bytes(app, text)).filter(|bytes| !text[bytes.clone()].trim().is_empty())
}

pub fn can_run(app: App) -> bool {
    app.tabs.active(|tab| !tab.content.sql.trim().is_empty())
        && app.connections.find(&app.tabs.connection.read()).is_some()
}

/// What `extent` would submit now. A parameter that has no value is left out.
pub fn run_request(app: App, extent: Extent) -> Option<RunRequest> {
    let tab = can_run(app).then(|| app.tabs.active(|tab| tab.content.clone()))?;
    let (text, dialect) = (&tab.sql, app.tabs.dialect(app.connections));
    // A selection that begins with the end of a line is not about that line's statement.
    let cursor = || match selected(app, text) {
        Some(bytes) => bytes.end - text[bytes].trim_start().len(),
        None => selection_bytes(app, text).start,
    };
    let bytes = match extent {
        Extent::SelectionOrAll => selected(app, text).unwrap_or(0..text.len()),
        Extent::Statement => sql::statement_at(text, cursor(), dialect)?.text,
        Extent::FromHere => sql::statement_from(text, cursor(), dialect)?.text.start..text.len(),
        Extent::All => 0..text.len(),
    };
    let spec = JobSpec {
        parameters: sql::used_parameters(&text[bytes.clone()], &tab.parameters, dialect),
        context: tab.context.clone(),
        ..JobSpec::query(&text[bytes.clone()])
    };
    let earlier_jobs = if extent == Extent::FromHere {
        results_before(app, &tab, bytes.start)
    } else {
        Vec::new()
    };
    let request = RunRequest::new(tab.id, tab.connection, spec);
    Some(RunRequest { origin: bytes.start, earlier_jobs, ..request })
}

/// The results on screen whose statements still stand, in their order, before the byte `end`.
fn results_before(app: App, tab: &EditorTab, end: usize) -> Vec<JobKey> {
    let mut rest = &tab.sql[..end];
    let still_stands = |key: &JobKey| {
        let job = app.jobs.get(key).flatten().filter(|job| {
            job.state().phase() == Phase::Completed && job.connection == tab.connection
        });
        job.and_then(|job| rest.split_once(job.spec.sql.trim()))
            .map(|(_, after)| rest = after)
            .is_some()
    };
    app.results.all.get().into_iter().filter(still_stands).collect()
}

/// The first parameter of a request that the user has given no value.
pub fn missing_parameter(app: App, RunRequest { spec, .. }: &RunRequest) -> Option<String> {
    let names = sql::parameter_names(&spec.sql, app.tabs.dialect(app.connections));
    let is_missing = |name: &&str| !spec.parameters.iter().any(|given| given.is_named(name));
    names.into_iter().find(is_missing).map(String::from)
}

pub fn run(app: App, extent: Extent) {
    let Some(request) = untrack(|| run_request(app, extent)) else {
        if untrack(|| can_run(app)) {
            app.overlays.tell("Nothing was run: there is no statement at the cursor or below it.");
        }
        return;
    };
    if let Some(name) = untrack(|| missing_parameter(app, &request)) {
        return ask_for_value(app, &name);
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
    app.tasks.spawn(async move { dom::appearing(&selector, "").await.iter().for_each(dom::focus) });
}
