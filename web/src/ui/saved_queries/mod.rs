//! Opening saved queries in tabs, saving them, and keeping the two in step.

mod banner;
mod files;
mod follow;
mod manage;
mod save;
mod versions;

use jobdeck_workbench::protocol::{EditorTab, OpenQuery, QueryId, SavedQuery};
use leptos::prelude::*;

pub use self::{
    banner::{SavedQueryBanner, has_sound_header},
    files::{download_tab, is_sql_file, open_files},
    follow::follow_saved_queries,
    manage::{
        allow_folder, ask_to_delete, ask_to_move, choose_folder, close_folder, export_all, refresh,
        rename,
    },
    save::{save, save_as},
    versions::show_versions,
};
use super::{kit::format, state::App};

/// Goes to the tab that has a query, or opens one. It never runs it.
pub fn open(app: App, id: QueryId) {
    if go_to_tab_of(app, &id) {
        // This fetches a team query again, and the tab follows any change.
        return app.backend.send(OpenQuery { id });
    }
    app.tasks.spawn(async move {
        match app.backend.call(OpenQuery { id }).await {
            // A second click may have come before the first one's reply.
            Ok(query) if go_to_tab_of(app, &query.id) => {}
            Ok(query) => {
                app.tabs.add(tab_for(app, &query));
                show_editor(app);
                if let Some(moment) = query.cached_at.map(format::moment) {
                    app.overlays.tell(format!(
                        "The site did not give this query, so it is as of {moment}."
                    ));
                }
            }
            Err(error) => app.overlays.report(error),
        }
    });
}

fn go_to_tab_of(app: App, id: &QueryId) -> bool {
    let tab = app.tabs.find(|tab| tab.content.query.as_ref().is_some_and(|link| link.id == *id));
    if let Some(tab) = &tab {
        app.tabs.activate(tab);
        show_editor(app);
    }
    tab.is_some()
}

fn tab_for(app: App, query: &SavedQuery) -> EditorTab {
    EditorTab::for_saved(query, app.tabs.blank(), &app.connections.all.read_untracked())
}

fn show_editor(app: App) {
    app.layout.write().uncover_editor();
    app.editor.focus.notify();
}
