//! Adding, closing, reopening, renaming and reordering editor tabs.

use jobdeck_workbench::protocol::{EditorTab, EndSession};
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, Dialog, Look, TextField},
    session::ask_to_end_transaction,
    state::App,
};

/// An empty tab that works where the active one does.
pub fn blank(app: App) -> EditorTab {
    let state = untrack(|| app.tabs.active(|tab| tab.content.state.settings()));
    EditorTab { connection: app.tabs.connection.get_untracked(), state, ..Default::default() }
}

pub fn add(app: App) {
    app.tabs.add(blank(app));
    app.editor.focus.notify();
}

fn content(app: App, id: &str) -> Option<EditorTab> {
    untrack(|| app.tabs.with(|set| Some(set.get(id)?.content.clone())))
}

/// Asks first if the tab has a transaction.
pub fn close(app: App, id: &str) {
    let Some(tab) = content(app, id) else { return };
    let has_connection = untrack(|| app.connections.find(&tab.connection)).is_some();
    if untrack(|| runs_in_transaction(app, &tab)) {
        app.overlays.tell("This tab’s job is inside a transaction. Wait for it, or cancel it.");
    } else if tab.state.transaction.is_some() && has_connection {
        let id = id.to_owned();
        ask_to_end_transaction(app, tab, move || close_now(app, &id));
    } else {
        close_now(app, id);
    }
}

/// Whether the tab's job has a transaction open, which the tab learns of only when the job ends.
fn runs_in_transaction(app: App, tab: &EditorTab) -> bool {
    let job = tab.awaited_job.as_ref().and_then(|key| app.jobs.get(key)?);
    job.is_some_and(|job| !job.state().has_ended() && job.final_state().transaction.is_some())
}

fn close_now(app: App, id: &str) {
    let Some(mut tab) = content(app, id) else { return };
    tab.state.transaction = None;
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

/// Whether the active tab must stay on its connection. It can end no transaction on one that is gone.
pub fn is_held_by_transaction(app: App) -> bool {
    app.tabs.active(|tab| tab.content.state.transaction.is_some())
        && app.connections.find(&app.tabs.connection.read()).is_some()
}

/// Moves the active tab to a connection, unless a transaction holds it.
pub fn choose_connection(app: App, connection: &str) {
    let Some(tab) = content(app, &app.tabs.active_id.get_untracked()) else { return };
    if tab.connection == connection {
        return;
    }
    if untrack(|| is_held_by_transaction(app) || runs_in_transaction(app, &tab)) {
        return app.overlays.tell("Commit or roll back the transaction first.");
    }
    app.backend.send(EndSession { session: tab.id });
    app.tabs.edit_active(|tab| tab.move_to(connection));
}
