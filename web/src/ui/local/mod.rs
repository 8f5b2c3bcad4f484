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
    engine::Dialect,
    import::{Load, Source},
    job::{JobKind, JobRecord},
    protocol::EditorTab,
    sql::quote_name,
};

pub use self::{
    files::{JobFiles, download_job_files, has_files},
    keep::{KeepButton, KeptOrigin},
    picker::ImportButton,
    storage::show_storage,
};
use super::{
    state::App,
    submit::{Submission, run},
};

/// Runs `load` under a new tab, which holds a query of its table.
fn submit(app: App, load: &Load) {
    let sql = format!("SELECT * FROM {};\n", quote_name(&load.table, Dialect::DuckDb));
    let (title, connection) = (load.table.clone(), LOCAL.into());
    let tab = app.tabs.add(EditorTab { title, connection, sql, ..EditorTab::default() });
    run(app, Submission::new(tab, LOCAL.into(), load.to_spec()), None);
}

/// Opens the dialog that `job` came from, with its settings, and tells whether it has one.
pub fn reopen(app: App, job: &JobRecord) -> bool {
    let is_local_load = job.connection == LOCAL && job.spec.kind == JobKind::Load;
    let Some(Load { table, source, .. }) = Load::of(&job.spec).ok().filter(|_| is_local_load)
    else {
        return false;
    };
    match source {
        Source::File(file, options) => import::open(app, file, options, Some(table)),
        Source::Result(job) => keep::open(app, job, table),
        Source::Refresh(origin) => keep::confirm_refresh(app, table, origin),
    }
    true
}
