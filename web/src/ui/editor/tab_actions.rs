//! Adding, closing, reopening, renaming and reordering editor tabs.

use jobdeck_core::protocol::EditorTab;
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, Dialog, Look, TextField},
    state::{App, Toast},
};

/// An empty tab that works where the active one does.
pub fn blank(app: App) -> EditorTab {
    let context = untrack(|| app.tabs.active(|tab| tab.content.context.clone()));
    EditorTab { connection: app.tabs.connection.get_untracked(), context, ..Default::default() }
}

pub fn add(app: App) {
    app.tabs.add(blank(app));
    app.desk.focus.notify();
}

pub fn close(app: App, id: &str) {
    if app.tabs.contents().len() == 1 {
        app.tabs.add(blank(app));
    }
    let Some(closed) = app.tabs.close(id).filter(|tab| !tab.sql.trim().is_empty()) else { return };
    let (text, id) = (format!("Closed “{}”.", closed.title), closed.id.clone());
    app.closed_tabs.push(closed);
    app.overlays.toast(text.clone(), move |close| {
        let id = id.clone();
        let undo = move || {
            reopen(app, &id);
            close.run(());
        };
        view! {
            <Toast text=text.clone() close>
                <Button label="Undo" on_click=undo />
            </Toast>
        }
    });
}

pub fn reopen(app: App, id: &str) {
    app.closed_tabs.take(id).map(|tab| app.tabs.add(tab));
    app.desk.focus.notify();
}

/// Every tab's id, and the place of the active one.
fn order(app: App) -> (Vec<String>, isize) {
    let ids = untrack(|| app.tabs.ids());
    let at = ids.iter().position(|id| *id == *app.tabs.active_id.read_untracked());
    (ids, at.unwrap_or_default() as isize)
}

/// Goes `by` tabs further, and round at the ends.
pub fn step(app: App, by: isize) {
    let (ids, at) = order(app);
    if let Some(next) = (at + by).checked_rem_euclid(ids.len() as isize) {
        app.tabs.activate(&ids[next as usize]);
    }
}

/// Moves the active tab `by` places.
pub fn shift(app: App, by: isize) {
    let (ids, at) = order(app);
    if let Some(neighbour) = ids.get((at + by) as usize) {
        app.tabs.move_to(&ids[at as usize], neighbour);
    }
}

pub fn rename(app: App, id: String) {
    app.overlays.dialog(move |close| {
        let id = id.clone();
        let old = untrack(|| app.tabs.with(|set| Some(set.get(&id)?.content.title.clone())));
        let title = RwSignal::new(old.unwrap_or_default());
        let is_blank = Signal::derive(move || title.read().trim().is_empty());
        let save = move || {
            app.tabs.edit(&id, |tab| tab.title = title.read_untracked().trim().into());
            close.run(());
        };
        view! {
            <Dialog title="Rename tab" on_close=close on_submit=save>
                <TextField label="Name" value=title />
                <div class="actions">
                    <Button label="Rename" look=Look::Primary disabled=is_blank />
                </div>
            </Dialog>
        }
    });
}
