//! Running the active tab, or a part of it.

use std::ops::Range;

use jobdeck_core::{Error, Result, sql};
use jobdeck_workbench::{
    editor::{Extent, ResumePoint, RunRequest, selected_bytes},
    protocol::EditorTab,
    record::JobRecord,
};
use leptos::prelude::*;

use crate::ui::{browser::dom, saved_queries::has_sound_header, state::App, submit};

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
        && has_sound_header(app)
}

/// What `extent` would submit now.
pub fn run_request(app: App, extent: Extent) -> Result<RunRequest> {
    let mut tab = app.tabs.active(|tab| tab.content.clone());
    let dialect = app.tabs.dialect();
    let nothing = "Nothing was run: there is no statement at the cursor or below it.";
    let bytes = extent.bytes(&tab.sql, selection_bytes(app, &tab.sql), dialect);
    let bytes = bytes.ok_or_else(|| Error::Invalid(nothing.into()))?;
    if bytes.start == 0 {
        tab.state = tab.state_at_top(&app.connections.all.read());
    }
    match extent {
        Extent::FromHere => request_from(app, &tab, bytes),
        _ => Ok(RunRequest::of_tab(&tab, bytes, dialect)),
    }
}

fn request_from(app: App, tab: &EditorTab, bytes: Range<usize>) -> Result<RunRequest> {
    let results = app.results.records(app.jobs);
    let results: Vec<_> = results.iter().map(|job| &**job).collect();
    let last = tab.job.as_ref().and_then(|key| app.jobs.get(key)?);
    let engine = app.connections.capabilities(&tab.connection);
    let mut request = RunRequest::from_here(tab, bytes, engine, last.as_deref(), &results)?;
    if let Some(last) = last.filter(|_| !request.earlier_jobs.is_empty()) {
        last.keep_project(
            &mut request.spec,
            app.connections.billing_project(&tab.connection).as_deref(),
        );
    }
    Ok(request)
}

pub fn run(app: App, extent: Extent) {
    if untrack(|| can_run(app)) {
        // It goes on from the latest run, whose results must be those at hand.
        if extent == Extent::FromHere && app.results.earlier_run.read_untracked().is_some() {
            app.results.show_run(None);
        }
        let is_part = matches!(extent, Extent::Statement | Extent::FromHere);
        submit_request(app, untrack(|| run_request(app, extent)), is_part);
    }
}

/// Where the active tab's script can go on, if it has stopped.
pub fn resume_point(app: App) -> Option<ResumePoint> {
    if app.results.earlier_run.read().is_some() {
        return None;
    }
    let job = app.jobs.get(&app.tabs.job.get()?)??;
    let results = app.results.records(app.jobs);
    let is_own = |it: &&JobRecord| it.part_of.as_ref().is_some_and(|part| part.script == job.key);
    let statements: Vec<_> = results.iter().map(|job| &**job).filter(is_own).collect();
    let engine = app.connections.capabilities(&job.connection);
    app.tabs.active(|tab| ResumePoint::of(&tab.content, &job, &statements, engine))
}

/// Runs the rest of the script that has stopped.
pub fn resume(app: App) {
    let Some(point) = untrack(|| resume_point(app).filter(|_| can_run(app))) else { return };
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    submit_request(app, untrack(|| request_from(app, &tab, point.bytes)), true);
}

/// `is_part` has the editor show which part of its text is run.
fn submit_request(app: App, request: Result<RunRequest>, is_part: bool) {
    let request = match request {
        Ok(request) => request,
        Err(error) => return app.overlays.tell(error.to_string()),
    };
    if let Some(name) = request.missing_parameter(untrack(|| app.tabs.dialect())) {
        return ask_for_value(app, name);
    }
    app.editor.act(|editor| {
        editor.command("closeCompletion");
        if is_part {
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

pub(super) fn ask_for_value(app: App, name: &str) {
    app.overlays.tell(format!("Give @{name} a value. For empty text, press Enter in its field."));
    let selector = format!(".editor .parameter [aria-label='@{name}' i]");
    app.tasks.spawn(async move { dom::focus_when_shown(&selector).await });
}
