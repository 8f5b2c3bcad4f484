//! A tab's text to and from files, and as a link.

use jobdeck_core::{Error, Result, connection::Link};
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

pub fn copy_link(app: App) {
    let EditorTab { connection, sql, .. } = active(app);
    let link = address::site() + &Link { connection: Some(connection), sql }.fragment();
    if link.len() > LONGEST_LINK {
        let why = "This text is too long for a link. Save it as a file instead.";
        return app.overlays.report(Error::Invalid(why.into()));
    }
    app.copy(link, "Link copied. It holds this text and the connection’s name.".into());
}
