//! A tab's text to and from files, and as a link.

use jobdeck_core::{Error, Result, connection::Link, protocol::EditorTab};
use leptos::prelude::*;
use web_sys::File;

use super::tab_actions::blank;
use crate::ui::{
    browser::{address, clipboard, download_text, storage},
    kit::format::bytes,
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
        app.desk.focus.notify();
    });
}

async fn read(file: &File) -> Result<String> {
    let refuse = |why: &str| Error::Invalid(format!("“{}” {why}.", file.name()));
    if file.size() as u64 > LARGEST_FILE {
        return Err(refuse(&format!("is larger than the {} allowed", bytes(LARGEST_FILE))));
    }
    let text = storage::read_text(file).await.ok_or_else(|| refuse("could not be read"))?;
    // The browser puts U+FFFD for bytes that it cannot read, which would change strings unseen.
    match text.contains(['\u{fffd}', '\0']) {
        true => Err(refuse("is not UTF-8 text. Save it as UTF-8 and open it again")),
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
    app.tasks.spawn(async move {
        match clipboard::write(link, None).await {
            Ok(()) => {
                app.overlays.tell("Link copied. It holds this text and the connection’s name.")
            }
            Err(error) => app.overlays.report(error),
        }
    });
}
