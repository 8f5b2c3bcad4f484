//! Cells that were copied in a spreadsheet, as a file to import.

use jobdeck_core::Error;
use jobdeck_workbench::import::FileOptions;
use leptos::{ev, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};

use super::import;
use crate::ui::{backend::hand_over, browser::clipboard, kit::files, state::App};

/// Imports a table or files that are pasted anywhere but into a field or a dialog.
pub fn watch_pastes(app: App) {
    let handle = window_event_listener(ev::paste, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let field = target
            .and_then(|it| it.closest("textarea, input:not([type=file]), .cm-editor").ok()?);
        let data = event.unchecked_ref::<ClipboardEvent>().clipboard_data();
        let Some(data) = data.filter(|_| field.is_none() && !app.overlays.has_dialog()) else {
            return;
        };
        // A spreadsheet puts a picture of the cells beside their text.
        let text = data.get_data("text/plain").unwrap_or_default();
        if is_table(&text) {
            open(app, &text);
        } else {
            let files = files::listed(data.files()).iter().map(hand_over).collect();
            import::open(app, files, FileOptions::default(), None);
        }
    });
    on_cleanup(move || handle.remove());
}

pub fn import_clipboard(app: App) {
    app.tasks.spawn(async move {
        match clipboard::read().await {
            Ok(text) if is_table(&text) => open(app, &text),
            Ok(_) => app.overlays.tell("Copy some cells in a spreadsheet first."),
            Err(error) => app.overlays.report(error),
        }
    });
}

fn is_table(text: &str) -> bool {
    text.trim().contains(['\t', '\n'])
}

fn open(app: App, text: &str) {
    let Some(file) = clipboard::as_file(text, "pasted.tsv") else {
        return app.overlays.report(Error::Invalid("The pasted text is too large.".into()));
    };
    // A single column has no tabs, and its commas are part of its values.
    let options = FileOptions { separator: Some('\t'), ..FileOptions::default() };
    import::open(app, vec![hand_over(&file)], options, None);
}
