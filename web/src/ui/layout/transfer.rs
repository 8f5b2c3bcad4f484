//! The workspace to a file and back.

use jobdeck_core::{
    Result,
    protocol::{ExportWorkspace, ImportWorkspace, Imported},
};
use web_sys::File;

use crate::ui::{
    browser::{calendar::day_and_time, download, now},
    kit::{files, format::counted},
    state::App,
};

/// The file passes through the page as one string.
const LARGEST_FILE: u64 = 256 << 20;

pub fn export(app: App) {
    let tabs = app.tabs.contents();
    app.tasks.spawn(async move {
        match app.backend.call(ExportWorkspace { tabs }).await {
            Ok(address) => download(&address, &format!("jobdeck-{}.json", day_and_time(now()).0)),
            Err(error) => app.overlays.report(error),
        }
    });
}

pub fn import(app: App, file: File) {
    app.tasks.spawn(async move {
        match read_and_import(app, &file).await {
            Ok(Imported { tabs, connections, jobs }) => app.overlays.tell(format!(
                "Imported {}, {} and {}.",
                counted(tabs.into(), "tab"),
                counted(connections.into(), "connection"),
                counted(jobs.into(), "job"),
            )),
            Err(error) => app.overlays.report(error),
        }
    });
}

async fn read_and_import(app: App, file: &File) -> Result<Imported> {
    let text = files::read_text(file, LARGEST_FILE).await?;
    app.backend.call(ImportWorkspace { text }).await
}
