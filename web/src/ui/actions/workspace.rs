//! The workspace to a file and back.

use jobdeck_workbench::protocol::{ExportWorkspace, ImportWorkspace, Imported};
use web_sys::File;

use crate::ui::{
    backend::hand_over,
    browser::{calendar::day_and_time, download, now},
    kit::format::{count, counted},
    state::App,
};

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
        match app.backend.call(ImportWorkspace { file: hand_over(&file) }).await {
            Ok(Imported { tabs, connections, jobs, queries }) => app.overlays.tell(format!(
                "Imported {}, {}{} and {}.",
                counted(tabs.into(), "tab"),
                match queries {
                    0 => String::new(),
                    1 => "1 saved query, ".into(),
                    _ => format!("{} saved queries, ", count(queries.into())),
                },
                counted(connections.into(), "connection"),
                counted(jobs.into(), "job"),
            )),
            Err(error) => app.overlays.report(error),
        }
    });
}
