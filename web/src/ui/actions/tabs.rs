//! Adding, closing, reopening, renaming and reordering editor tabs.

use jobdeck_workbench::protocol::EditorTab;
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, Dialog, Look, TextField},
    state::App,
};

/// An empty tab that works where the active one does.
pub fn blank(app: App) -> EditorTab {
    let context = untrack(|| app.tabs.active(|tab| tab.content.context.clone()));
    EditorTab { connection: app.tabs.connection.get_untracked(), context, ..Default::default() }
}

pub fn add(app: App) {
    app.tabs.add(blank(app));
    app.editor.focus.notify();
}

pub fn close(app: App, id: &str) {
    let Some(tab) = untrack(|| app.tabs.with(|set| Some(set.get(id)?.content.clone()))) else {
        return;
    };
    if untrack(|| app.tabs.ids()).len() == 1 {
        app.tabs.add(blank(app));
    }
    if !tab.sql.trim().is_empty() {
        let text = format!("Closed “{}”.", tab.title);
        let kept = app.closed_tabs.push(tab);
        app.offer_undo(kept.clone(), text, move || reopen(app, &kept));
    }
    app.tabs.close(id);
}

pub fn reopen(app: App, id: &str) {
    let reopened = app.closed_tabs.reopen(id.into(), blank(app), app.tabs);
    app.editor.focus.notify();
    app.tasks.spawn(async move {
        if let Err(error) = reopened.await {
            app.overlays.report(error);
        }
    });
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

/// Moves the active tab to a connection, where its context means nothing.
pub fn choose_connection(app: App, name: &str) {
    app.tabs.edit(&app.tabs.active_id.get_untracked(), |tab| {
        if tab.connection != name {
            tab.connection = name.into();
            tab.context = Vec::new();
        }
    });
}
