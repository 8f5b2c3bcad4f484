//! A tab's text to and from files, and as a link.

use jobdeck_core::{Error, Result, connection::Link, sql};
use jobdeck_workbench::protocol::EditorTab;
use leptos::prelude::*;
use web_sys::File;

use super::tabs::blank;
use crate::ui::{
    browser::{address, download_text},
    kit::files,
    state::App,
};

/// No job can be longer.
const LARGEST_FILE: u64 = 16 << 20;
/// Firefox's limit on an address, and half of Chromium's.
const LONGEST_LINK: usize = 1 << 20;

fn active(app: App) -> EditorTab {
    untrack(|| app.tabs.active(|tab| tab.content.clone()))
}

pub fn save_file(app: App) {
    let EditorTab { title, sql, .. } = active(app);
    download_text(&sql, &format!("{}.sql", title.strip_suffix(".sql").unwrap_or(&title)));
}

/// Opens each file in a new tab.
pub fn open_files(app: App, files: Vec<File>) {
    app.tasks.spawn(async move {
        for file in files {
            match read(&file).await {
                Ok(sql) => _ = app.tabs.add(EditorTab { title: file.name(), sql, ..blank(app) }),
                Err(error) => app.overlays.report(error),
            }
        }
        app.editor.focus.notify();
    });
}

async fn read(file: &File) -> Result<String> {
    let text = files::read_text(file, LARGEST_FILE).await?;
    // The browser puts U+FFFD for bytes that it cannot read, which would change strings unseen.
    match text.contains(['\u{fffd}', '\0']) {
        true => Err(files::refusal(file, "is not UTF-8 text. Save it as UTF-8 and open it again")),
        false => Ok(text),
    }
}

fn link_to_active_tab(app: App) -> Link {
    let EditorTab { connection, sql, state, parameters, .. } =
        app.tabs.active(|tab| tab.content.clone());
    let parameters = sql::used_parameters(&sql, &parameters, app.tabs.dialect(app.connections));
    Link { connection: Some(app.connections.name(&connection)), sql, state, parameters }
}

/// Whether the active tab has parameters or variables whose values a link could hold.
pub fn has_values(app: App) -> bool {
    let link = link_to_active_tab(app);
    link.clone().without_values().fragment() != link.fragment()
}

pub fn copy_link(app: App, with_values: bool) {
    let link = untrack(|| link_to_active_tab(app));
    let link = address::site() + &if with_values { link } else { link.without_values() }.fragment();
    if link.len() > LONGEST_LINK {
        let why = "This text is too long for a link. Save it as a file instead.";
        return app.overlays.report(Error::Invalid(why.into()));
    }
    let values = match (untrack(|| has_values(app)), with_values) {
        (false, _) => "",
        (true, true) => ", with the values of parameters and variables",
        (true, false) => ", but no value of a parameter or variable",
    };
    app.copy(
        link,
        format!(
            "Link copied. It holds this text, the connection’s name and the session state{values}."
        ),
    );
}
