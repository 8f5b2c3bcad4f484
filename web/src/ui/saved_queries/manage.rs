//! Renaming, deleting and exporting the user's own queries, and choosing the folder on disk.

use jobdeck_core::{Error, Result};
use jobdeck_workbench::protocol::{
    DeleteQuery, ExportQueries, FetchTeamQueries, FolderAccess, MoveQueries, OpenQuery, QueryId,
    QuerySource,
};
use leptos::prelude::*;

use crate::ui::{
    browser::{calendar::day_and_time, download, folder, now},
    kit::{Button, ConfirmDialog, Dialog, DialogActions, Look, Tasks, TextField, alert_for},
    state::{App, SideList},
};

/// Renames a query, if it is one of the user's own.
pub fn rename(app: App, id: QueryId) {
    if id.source != QuerySource::Mine {
        return app
            .overlays
            .tell("This tab has the name of its file. Save it under another, or duplicate it.");
    }
    app.tasks.spawn(async move {
        match app.backend.call(OpenQuery { id }).await {
            Ok(query) => ask_to_move(app, query.path, false),
            Err(error) => app.overlays.report(error),
        }
    });
}

/// Asks for the new path of a query, or of a folder.
pub fn ask_to_move(app: App, from: String, is_folder: bool) {
    app.overlays.dialog(move |close| {
        let (tasks, from) = (Tasks::here(), from.clone());
        let (to, error) = (RwSignal::new(from.clone()), RwSignal::new(None::<Error>));
        let rename = move || {
            let reply = app.backend.call(MoveQueries { from: from.clone(), to: to.get_untracked(), is_folder });
            tasks.spawn(async move {
                reply.await.map_or_else(|failure| error.set(Some(failure)), |()| close.run(()));
            });
        };
        view! {
            <Dialog title=if is_folder { "Rename folder" } else { "Rename query" } on_close=close on_submit=rename>
                <TextField label="Name" value=to hint="What stands before a slash is the folder that it goes into." />
                {alert_for(move || error.get())}
                <DialogActions close>
                    <Button label="Rename" look=Look::Primary />
                </DialogActions>
            </Dialog>
        }
    });
}

pub fn ask_to_delete(app: App, id: QueryId, path: String) {
    app.overlays.dialog(move |close| {
        let (id, text) = (id.clone(), format!("“{path}” and its earlier versions are deleted for good. A tab that has it open keeps its text."));
        let on_confirm = move || app.perform(DeleteQuery { id: id.clone() });
        view! {
            <ConfirmDialog title="Delete query" action="Delete" on_confirm close>
                <p>{text}</p>
            </ConfirmDialog>
        }
    });
}

pub fn export_all(app: App) {
    app.tasks.spawn(async move {
        match app.backend.call(ExportQueries {}).await {
            Ok(address) => download(&address, &format!("queries-{}.zip", day_and_time(now()).0)),
            Err(error) => app.overlays.report(error),
        }
    });
}

pub fn choose_folder(app: App) {
    app.layout.update(|layout| layout.show_list(SideList::Queries));
    scan_after(app, async move {
        if folder::choose().await? {
            release_tabs(app);
        }
        Ok(())
    });
}

/// Unties the tabs from a folder that has been left. Another may have other files of their names.
fn release_tabs(app: App) {
    for tab in app.tabs.contents() {
        if tab.query.is_some_and(|link| link.id.source == QuerySource::Folder) {
            app.tabs.edit(&tab.id, |tab| tab.query = None);
        }
    }
}

pub fn allow_folder(app: App) {
    scan_after(app, folder::allow());
}

/// Its files stay as they are.
pub fn close_folder(app: App) {
    release_tabs(app);
    scan_after(app, folder::forget());
}

/// Has the browser ask for the folder, if it has not been allowed since the page was loaded.
pub(super) async fn unlock_folder(app: App) -> Result<()> {
    if matches!(app.queries.folder.get_untracked(), FolderAccess::Locked(_)) {
        folder::allow().await?;
        app.queries.scan_folder().await?;
    }
    Ok(())
}

fn scan_after(app: App, change: impl Future<Output = Result<()>> + 'static) {
    app.tasks.spawn(async move {
        if let Err(error) = change.await.and(app.queries.scan_folder().await) {
            app.overlays.report(error);
        }
    });
}

/// Reads the folder and the team's queries anew.
pub fn refresh(app: App) {
    app.perform(FetchTeamQueries { all: true });
    scan_after(app, async { Ok(()) });
}
