//! Local's tables, made from a file or a result, and its storage and files.

mod columns;
mod files;
mod import;
mod keep;
mod picker;
mod settings;
mod storage;
mod target;

use jobdeck_core::{
    connection::LOCAL,
    sql::{Dialect, quote_name},
};
use jobdeck_workbench::{
    import::{Load, LoadSource},
    protocol::EditorTab,
    record::JobRecord,
};

pub use self::{
    files::{JobFiles, download_job_files, has_files},
    keep::{KeepButton, KeptOrigin},
    picker::ImportButton,
    storage::show_storage,
};
use super::{state::App, submit::run_load};

/// Runs `load` under a new tab, which holds a query of its table.
fn submit(app: App, load: &Load) {
    let sql = format!("SELECT * FROM {};\n", quote_name(&load.table, Dialect::DuckDb));
    let (title, connection) = (load.table.clone(), LOCAL.into());
    let tab = app.tabs.add(EditorTab { title, connection, sql, ..EditorTab::default() });
    run_load(app, tab, load.clone());
}

/// Opens the dialog that `job` came from, with its settings, and tells whether it has one.
pub fn reopen(app: App, job: &JobRecord) -> bool {
    let Some(Load { table, source, .. }) = job.load.clone() else { return false };
    match source {
        LoadSource::File(file, options) => import::open(app, file, options, Some(table)),
        LoadSource::Result(result) => keep::open(app, result, table),
        LoadSource::Refresh(origin) => keep::confirm_refresh(app, table, *origin),
    }
    true
}
