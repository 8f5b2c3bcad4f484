//! Saving a tab: in place, or under a new name.

use jobdeck_core::{Error, Result};
use jobdeck_workbench::{
    editor::{file_stem, suggest_title},
    protocol::{
        AddQuery, EditorTab, FolderAccess, QueryLink, QuerySource, QueryState, SaveQuery,
        SavedQuery,
    },
};
use leptos::prelude::*;

use super::{follow::take_state, manage::unlock_folder};
use crate::ui::{
    browser::storage,
    kit::{Button, Dialog, DialogActions, Look, SelectField, Tasks, TextField, alert_for},
    state::App,
};

const NAME_HINT: &str = "A slash makes a folder: Finance/Revenue by day.";

/// Saves the active tab to its query, or asks where if it has none that can be written.
pub fn save(app: App) {
    save_tab(app, &app.tabs.active_id.get_untracked());
}

/// A tab's text as a file should hold it. That of a query that was not edited stays as it is.
pub(super) fn text_of(app: App, tab: &EditorTab) -> String {
    match tab.query.is_some() && !tab.differs_from_saved() {
        true => tab.sql.clone(),
        false => with_header(app, tab, false),
    }
}

fn with_header(app: App, tab: &EditorTab, renews_defaults: bool) -> String {
    let dialect = untrack(|| app.connections.capabilities(&tab.connection).dialect);
    tab.text_to_save(&app.connections.all.read_untracked(), dialect, renews_defaults)
}

fn save_tab(app: App, id: &str) {
    let Some(tab) = app.tabs.content(id) else { return };
    let is_writable =
        |link: &QueryLink| matches!(link.id.source, QuerySource::Mine | QuerySource::Folder);
    let Some(link) = tab.query.clone().filter(is_writable) else { return save_as(app) };
    let text = text_of(app, &tab);
    if text != tab.sql {
        app.tabs.edit_with_connections(&tab.id, |tab, all| tab.set_text(text.clone(), all));
    }
    app.tasks.spawn(async move {
        let call = SaveQuery { link: link.clone(), text: text.clone() };
        match prepared(app, link.id.source, || app.backend.call(call)).await {
            Ok(QueryState::Unchanged(path)) if link.is_of(&text) => {
                app.overlays.tell(format!("“{path}” has no changes to save."));
            }
            Ok(QueryState::Unchanged(path)) => {
                let saved = SavedQuery { id: link.id, path, text, cached_at: None };
                app.tabs.edit(&tab.id, |tab| tab.link_to(&saved));
                announce(app, &saved);
            }
            Ok(QueryState::Gone) if *app.tabs.active_id.read_untracked() == tab.id => save_as(app),
            // It was sent before the reply to the save ahead of it.
            Ok(_)
                if app
                    .tabs
                    .content(&tab.id)
                    .is_some_and(|now| now.query.is_some_and(|it| it != link)) =>
            {
                save_tab(app, &tab.id);
            }
            Ok(state) => {
                take_state(app, &tab.id, &link, state);
                if app.queries.conflicts.read_untracked().contains_key(&tab.id) {
                    app.overlays.tell(format!(
                        "“{}” was not saved, because it has changed elsewhere.",
                        tab.title
                    ));
                }
            }
            Err(error) => app.overlays.report(error),
        }
    });
}

/// Asks for a name, and saves the active tab as a new query.
pub fn save_as(app: App) {
    let Some(tab) = app.tabs.content(&app.tabs.active_id.get_untracked()) else { return };
    let folder = match app.queries.folder.get_untracked() {
        FolderAccess::None => None,
        FolderAccess::Locked(name) | FolderAccess::Open(name) => Some(name),
    };
    let suggested =
        suggest_title(&tab.sql, untrack(|| app.tabs.dialect())).filter(|_| tab.has_automatic_title);
    let is_in_folder = tab.query.as_ref().is_some_and(|link| link.id.source == QuerySource::Folder);
    app.overlays.dialog(move |close| {
        let (tasks, subject) = (Tasks::here(), StoredValue::new(tab.clone()));
        let name = RwSignal::new(file_stem(suggested.as_ref().unwrap_or(&tab.title)));
        let to_folder = RwSignal::new(is_in_folder && folder.is_some());
        let (busy, error) = (RwSignal::new(false), RwSignal::new(None::<Error>));
        let add = move || {
            if busy.get_untracked() {
                return;
            }
            busy.set(true);
            // Another browser tab may have changed it while the dialog was open.
            let tab = app.tabs.content(&subject.read_value().id).unwrap_or(subject.get_value());
            let text = with_header(app, &tab, true);
            let source = if to_folder.get_untracked() { QuerySource::Folder } else { QuerySource::Mine };
            let call = AddQuery { source, path: name.get_untracked(), text };
            // The tab must learn of the save even if the dialog is closed meanwhile.
            app.tasks.spawn(async move {
                let added = prepared(app, source, || app.backend.call(call)).await;
                if let Ok(saved) = &added {
                    app.tabs.edit_with_connections(&tab.id, |now, all| match now.sql == tab.sql {
                        true => now.take_saved(saved, all),
                        false => now.link_to(saved),
                    });
                    announce(app, saved);
                }
                tasks.spawn(async move {
                    busy.set(false);
                    added.map_or_else(|failure| error.set(Some(failure)), |_| close.run(()));
                });
            });
        };
        let places = folder.clone().map(|folder| {
            let options = vec![
                (false.to_string(), "Mine, in this browser".to_owned()),
                (true.to_string(), format!("{folder}, on disk")),
            ];
            let value = Signal::derive(move || to_folder.get().to_string());
            let on_change = move |chosen: String| to_folder.set(chosen == "true");
            view! { <SelectField label="Save in" options value on_change /> }
        });
        view! {
            <Dialog title="Save query" on_close=close on_submit=add>
                <TextField label="Name" value=name hint=NAME_HINT />
                {places}
                <p class="muted">
                    "A header keeps its connection, its context, and its parameters with their present values as defaults, unless one is invalid or has a line break or a tab in it."
                </p>
                {alert_for(move || error.get())}
                <DialogActions close>
                    <Button label="Save" look=Look::Primary disabled=busy />
                </DialogActions>
            </Dialog>
        }
    });
}

/// Makes a `call` that writes to `source`, once the browser has been asked for what that needs.
async fn prepared<T, Reply: Future<Output = Result<T>>>(
    app: App,
    source: QuerySource,
    call: impl FnOnce() -> Reply,
) -> Result<T> {
    match source {
        QuerySource::Folder => unlock_folder(app).await?,
        _ => storage::ask_to_persist(),
    }
    call().await
}

fn announce(app: App, saved: &SavedQuery) {
    // While the store fails, its banner says that nothing is being saved.
    if saved.id.source != QuerySource::Mine || app.storage_problem.read_untracked().is_none() {
        app.overlays.tell(format!("Saved “{}”.", saved.path));
    }
}
