//! Local's tables, made from a file or a result, and its storage and files.

mod columns;
mod draft;
mod files;
mod import;
mod keep;
mod paste;
mod picker;
mod settings;
mod storage;
mod target;

use jobdeck_core::{
    connection::LOCAL,
    job::SessionState,
    sql::{Dialect, quote_name},
};
use jobdeck_workbench::{
    import::{Load, LoadSource},
    protocol::EditorTab,
    record::JobRecord,
};
use leptos::prelude::*;

pub use self::{
    files::{JobFiles, download_job_files, has_files},
    keep::{KeepButton, KeptOrigin},
    paste::import_clipboard,
    picker::ImportButton,
    storage::show_storage,
};
use super::{
    state::{App, Attempt, Job, Tab},
    submit::run_load,
};

/// Runs `load` under a tab that holds a query of its table. An earlier load's tab serves again if
/// it is idle and the user has not made it their own.
fn submit(app: App, load: &Load) {
    let (title, sql) = (load.table.clone(), query_of(&load.table));
    let is_kept_from = |tab: &EditorTab| {
        matches!(load.source, LoadSource::Result(_))
            && tab.id == *app.tabs.active_id.read_untracked()
    };
    let is_busy = |tab: &Tab| {
        let is_its_job = |job: &Job| tab.content.job.as_ref() == Some(&job.key);
        matches!(tab.attempt, Some(Attempt::Sending { .. }))
            || app.jobs.unfinished.read_untracked().iter().any(is_its_job)
    };
    let is_spare = |tab: &EditorTab| {
        is_untouched(tab) && (tab.views.is_empty() || tab.title == title) && !is_kept_from(tab)
    };
    let spare = app.tabs.find(|tab| is_spare(&tab.content) && !is_busy(tab));
    let tab = spare.unwrap_or_else(|| {
        app.tabs.add(EditorTab { title: title.clone(), ..app.connections.blank_tab(LOCAL) })
    });
    app.tabs.edit(&tab, |tab| {
        tab.title.clone_from(&title);
        tab.sql.clone_from(&sql);
    });
    app.tabs.activate(&tab);
    run_load(app, tab, load.clone());
}

fn query_of(table: &str) -> String {
    format!("SELECT * FROM {};\n", quote_name(table, Dialect::DuckDb))
}

/// Whether a tab is as a load left it, apart from its views.
fn is_untouched(tab: &EditorTab) -> bool {
    tab.connection == LOCAL
        && tab.sql == query_of(&tab.title)
        && tab.state == SessionState::default()
        && !tab.is_pinned
        && !tab.has_automatic_title
        && tab.query.is_none()
}

/// Opens the dialog that `job` came from, with its settings, and tells whether it has one.
pub fn reopen(app: App, job: &JobRecord) -> bool {
    let Some(Load { table, source, .. }) = job.load.clone() else { return false };
    match source {
        LoadSource::Files(files, options) => import::open(app, files, options, Some(table)),
        LoadSource::Result(result) => keep::open(app, result, table),
        LoadSource::Refresh(origin) => keep::confirm_refresh(app, table, *origin),
    }
    true
}
