//! Queries from and to single files.

use jobdeck_core::Result;
use jobdeck_workbench::{
    editor::file_stem,
    protocol::{QueryId, QuerySource, SavedQuery},
};
use leptos::prelude::*;
use web_sys::File;

use super::{save::text_of, show_editor, tab_for};
use crate::ui::{browser::download_text, kit::files, state::App};

/// No job can be longer.
const LARGEST_FILE: u64 = 16 << 20;

pub fn is_sql_file(file: &File) -> bool {
    file.name().to_lowercase().ends_with(".sql")
}

/// Downloads the active tab's text: its saved query as it is, or else under a header.
pub fn download_tab(app: App) {
    let Some(tab) = app.tabs.content(&app.tabs.active_id.get_untracked()) else { return };
    download_text(&text_of(app, &tab), &format!("{}.sql", file_stem(&tab.title)));
}

/// Opens each file in a tab: the one that it had before, unless that has been edited.
pub fn open_files(app: App, files: Vec<File>) {
    app.tasks.spawn(async move {
        for file in files {
            match read(&file).await {
                Ok(query) => open(app, &query),
                Err(error) => app.overlays.report(error),
            }
        }
        show_editor(app);
    });
}

fn open(app: App, query: &SavedQuery) {
    let earlier = app.tabs.find(|tab| {
        let link = tab.content.query.as_ref().filter(|link| link.id == query.id);
        link.is_some_and(|link| link.is_of(&tab.content.sql) || tab.content.sql == query.text)
    });
    match earlier {
        Some(id) => {
            app.tabs.edit_with_connections(&id, |tab, all| tab.take_saved(query, all));
            app.tabs.activate(&id);
        }
        None => _ = app.tabs.add(tab_for(app, query)),
    }
}

async fn read(file: &File) -> Result<SavedQuery> {
    let text = files::read_text(file, LARGEST_FILE).await?;
    let id = QueryId { source: QuerySource::File, key: file.name() };
    Ok(SavedQuery { id, path: file.name(), text, cached_at: None })
}
