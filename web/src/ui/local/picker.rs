//! Picking a file, or dropping one anywhere on the page.

use jobdeck_workbench::import::FileOptions;
use leptos::{ev, prelude::*};
use web_sys::{DragEvent, File};

use super::{import, paste::watch_pastes};
use crate::ui::{
    backend::hand_over,
    kit::{Icon, files, icons, when},
    saved_queries::{is_sql_file, open_files},
    state::{App, app},
};

#[component]
pub fn ImportButton() -> impl IntoView {
    let app = app();
    let is_over = watch_drags(app);
    watch_pastes(app);
    let pick = move |event| open_each(app, files::take(&event));
    let veil = || {
        view! {
            <div class="drop-veil">
                <Icon icon=icons::LuFileUp />
                <strong>"Drop to make a Local table"</strong>
                <p>"CSV, JSON, Parquet, Arrow or a workbook, packed or not. Files stay in this browser. A .sql file opens in a tab."</p>
            </div>
        }
    };
    view! {
        <label class="button quiet file-button" title="Make a Local table from a file">
            <Icon icon=icons::LuFileUp />
            "Import file"
            <input type="file" aria-label="Import file" multiple on:change=pick />
        </label>
        {when(move || is_over.get(), veil)}
    }
}

/// Imports what is dropped, and tells whether files are being held over the page.
fn watch_drags(app: App) -> Memo<bool> {
    // Moving on to another element enters that one before it leaves the last.
    let depth = RwSignal::new(0_u32);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let handles = [
        window_event_listener(ev::dragenter, move |event| {
            *depth.write() += u32::from(has_files(&event) && !app.overlays.has_dialog());
        }),
        window_event_listener(ev::dragleave, move |_| {
            depth.update(|depth| *depth = depth.saturating_sub(1))
        }),
        // Otherwise the browser would leave the page to show the file.
        window_event_listener(ev::dragover, move |event| {
            if has_files(&event) {
                event.prevent_default();
            }
        }),
        window_event_listener(ev::drop, move |event| {
            depth.set(0);
            let is_for_an_input =
                event_target::<web_sys::Element>(&event).matches("dialog input") == Ok(true);
            if has_files(&event) && !is_for_an_input {
                event.prevent_default();
                if !app.overlays.has_dialog() {
                    open_each(
                        app,
                        files::listed(event.data_transfer().and_then(|data| data.files())),
                    );
                }
            }
        }),
    ];
    on_cleanup(move || {
        for handle in handles {
            handle.remove();
        }
    });
    Memo::new(move |_| depth.get() > 0)
}

fn open_each(app: App, files: Vec<File>) {
    let (queries, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_sql_file);
    if !queries.is_empty() {
        open_files(app, queries);
    }
    import::open(app, files.iter().map(hand_over).collect(), FileOptions::default(), None);
}
