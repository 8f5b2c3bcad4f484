//! Adding, closing, reopening, copying, renaming and reordering editor tabs.

use jobdeck_workbench::protocol::{EditorTab, QuerySource};
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, Dialog, Look, TextField, format::counted},
    saved_queries,
    session::ask_to_end_transaction,
    state::App,
};

pub fn add(app: App) {
    app.tabs.add(app.tabs.blank());
    app.editor.focus.notify();
}

/// Asks first if the tab has a transaction.
pub fn close(app: App, id: &str) {
    let Some(tab) = app.tabs.content(id) else { return };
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
    let Some(tab) = app.tabs.content(id) else { return };
    let edits = if tab.differs_from_saved() { ", whose edits were not saved" } else { "" };
    if let Some(kept) = put_away(app, id) {
        app.offer_undo(kept.clone(), format!("Closed “{}”{edits}.", tab.title), move || {
            reopen(app, &kept)
        });
    }
}

/// Closes a tab, and gives the id by which it can be reopened unless it was empty.
fn put_away(app: App, id: &str) -> Option<String> {
    let mut tab = app.tabs.content(id)?;
    tab.state.transaction = None;
    if untrack(|| app.tabs.ids()).len() == 1 {
        app.tabs.add(app.tabs.blank());
    }
    let kept = (!tab.sql.trim().is_empty()).then(|| app.closed_tabs.push(tab));
    app.tabs.close(id);
    kept
}

/// Closes all tabs but the active one, the pinned ones and those that are in a transaction.
pub fn close_others(app: App) {
    let mut others = app.tabs.contents();
    others.retain(|tab| tab.id != *app.tabs.active_id.read_untracked() && !tab.is_pinned);
    let is_held = |tab: &mut EditorTab| {
        tab.state.transaction.is_some() || untrack(|| runs_in_transaction(app, tab))
    };
    let held = others.extract_if(.., is_held).count() as u64;
    let kept: Vec<_> = others.iter().filter_map(|tab| put_away(app, &tab.id)).collect();
    if held > 0 {
        app.overlays.tell(format!("{} stayed open for a transaction.", counted(held, "tab")));
    }
    if !kept.is_empty() {
        let text = format!("Closed {}.", counted(others.len() as u64, "tab"));
        app.offer_undo(kept.concat(), text, move || reopen_all(app, kept.clone()));
    }
}

pub fn reopen(app: App, id: &str) {
    let reopened = begin_reopening(app, id);
    app.tasks.spawn(reopened);
}

fn reopen_all(app: App, ids: Vec<String>) {
    app.tasks.spawn(async move {
        for id in ids {
            begin_reopening(app, &id).await;
        }
    });
}

fn begin_reopening(app: App, id: &str) -> impl Future<Output = ()> + use<> {
    let reopened = app.closed_tabs.reopen(id.into(), app.tabs.blank(), app.tabs);
    app.editor.focus.notify();
    async move {
        if let Err(error) = reopened.await {
            app.overlays.report(error);
        }
    }
}

/// Opens a copy of the active tab beside it.
pub fn duplicate(app: App) {
    let Some(tab) = app.tabs.content(&app.tabs.active_id.get_untracked()) else { return };
    let (ids, at) = order(app);
    let title = app.tabs.unused_title(&tab.title, "");
    let copy = app.tabs.add(tab.duplicate().copy_named(title));
    if let Some(next) = ids.get(at as usize + 1) {
        app.tabs.move_to(&copy, next);
    }
    app.editor.focus.notify();
}

pub fn set_pinned(app: App, is_pinned: bool) {
    let id = app.tabs.active_id.get_untracked();
    app.tabs.edit(&id, |tab| tab.is_pinned = is_pinned);
    app.tabs.move_to(&id, &id);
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

/// A saved query's tab has the query's name, so that is what gets renamed.
pub fn rename(app: App, id: String) {
    match app.tabs.content(&id).and_then(|tab| tab.query).map(|link| link.id) {
        Some(query) if query.source != QuerySource::File => saved_queries::rename(app, query),
        _ => rename_tab(app, id),
    }
}

fn rename_tab(app: App, id: String) {
    app.overlays.dialog(move |close| {
        let id = id.clone();
        let old = untrack(|| app.tabs.with(|set| Some(set.get(&id)?.content.title.clone())));
        let title = RwSignal::new(old.unwrap_or_default());
        let is_blank = Signal::derive(move || title.read().trim().is_empty());
        let save = move || {
            app.tabs.edit(&id, |tab| {
                tab.title = title.read_untracked().trim().into();
                tab.has_automatic_title = false;
            });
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
    let Some(tab) = app.tabs.content(&app.tabs.active_id.get_untracked()) else { return };
    if tab.connection == connection {
        return;
    }
    if untrack(|| is_held_by_transaction(app) || runs_in_transaction(app, &tab)) {
        return app.overlays.tell("Commit or roll back the transaction first.");
    }
    if let Some(info) = untrack(|| app.connections.find(connection)) {
        app.tabs.edit_undoably(|tab, all| tab.choose_connection(&info.connection, all));
    }
}
