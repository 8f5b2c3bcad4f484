//! The commands.

use jobdeck_workbench::editor::Extent;
use leptos::prelude::*;

use super::{command::Command, palette};
use crate::ui::{
    actions::{
        format::format,
        navigation::{go, go_to_editor, search_history, show_plan, step_result},
        run::{can_run, run},
        sharing, tabs, workspace,
    },
    browser::dom,
    kit::{files::pick, icons::*},
    local::show_storage,
    session::edit_session,
    state::{App, Theme},
    stored_results::show_stored_results,
    submit,
};

pub const RUN: Command = Command::new("Run", LuPlay, |app| run(app, Extent::SelectionOrAll))
    .on("Mod+Enter")
    .when(can_run);
pub const RUN_STATEMENT: Command =
    Command::new("Run the statement at the cursor", LuTextCursor, |app| {
        run(app, Extent::Statement)
    })
    .on("Mod+Shift+Enter")
    .when(can_run);
pub const RUN_FROM_HERE: Command =
    Command::new("Run from here on", LuArrowDownFromLine, |app| run(app, Extent::FromHere))
        .on("Mod+Alt+Enter")
        .when(can_run);
pub const RUN_ALL: Command =
    Command::new("Run the whole tab", LuListOrdered, |app| run(app, Extent::All)).when(can_run);
pub const GO_TO_ERROR: Command =
    Command::new("Go to the error", LuCircleAlert, submit::go_to_error).on("F8");
pub const SESSION_STATE: Command =
    Command::new("Session state…", LuSlidersHorizontal, edit_session);
pub const FORMAT: Command = Command::new("Format", LuWandSparkles, format).on("Shift+Alt+F");
pub const RENAME_TAB: Command =
    Command::new("Rename tab…", LuPencil, |app| tabs::rename(app, app.tabs.active_id.get()))
        .on("F2");
pub const CLOSE_TAB: Command = Command::new("Close tab", LuX, close_tab).on("Alt+W");
pub const REOPEN_TAB: Command = Command::new("Reopen closed tab", LuUndo2, reopen_tab)
    .on("Shift+Alt+T")
    .when(|app| !app.closed_tabs.titles().is_empty());
pub const MOVE_TAB_LEFT: Command =
    Command::new("Move tab left", LuArrowLeft, |app| tabs::shift(app, -1)).on("Shift+Alt+PageUp");
pub const MOVE_TAB_RIGHT: Command =
    Command::new("Move tab right", LuArrowRight, |app| tabs::shift(app, 1))
        .on("Shift+Alt+PageDown");
pub const OPEN_FILE: Command =
    Command::new("Open SQL file…", LuFolderOpen, |_| pick("SQL file")).on("Mod+O");
pub const SAVE_FILE: Command =
    Command::new("Save as SQL file", LuSave, sharing::save_file).on("Mod+S");
pub const COPY_LINK: Command =
    Command::new("Copy link", LuLink, |app| sharing::copy_link(app, false)).on("Shift+Alt+C");
pub const COPY_LINK_WITH_VALUES: Command =
    Command::new("Copy link with values", LuLink, |app| sharing::copy_link(app, true))
        .when(sharing::has_values);
pub const IMPORT_FILE: Command = Command::new("Import file…", LuFileUp, |_| pick("Import file"));
pub const LOCAL_STORAGE: Command = Command::new("Local’s storage…", LuHardDrive, show_storage);
pub const STORED_RESULTS: Command = Command::new("Stored results…", LuArchive, show_stored_results);
pub const EXPORT_WORKSPACE: Command =
    Command::new("Export workspace", LuDownload, workspace::export);
pub const IMPORT_WORKSPACE: Command =
    Command::new("Import workspace…", LuUpload, |_| pick("Workspace file"));
pub const PALETTE: Command = Command::new("Commands", LuSearch, palette::open).on("Mod+K");

pub(super) static ALL: &[Command] = &[
    RUN,
    RUN_STATEMENT,
    RUN_FROM_HERE,
    RUN_ALL,
    Command::new("Cancel", LuSquare, submit::cancel).on("Alt+X").when(submit::can_cancel),
    GO_TO_ERROR,
    SESSION_STATE,
    FORMAT,
    COPY_LINK,
    COPY_LINK_WITH_VALUES,
    Command::new("Go to the editor", LuFileCode, go_to_editor).on("Alt+Q"),
    Command::new("Go to the parameters", LuAtSign, |app| go(app, |_| {}, ".parameter input"))
        .on("Alt+P")
        .when(|_| dom::find(".parameter", "").is_some()),
    Command::new("Go to the result", LuTable2, |app| {
        go(app, |it| it.output.open = true, ".output [role=grid]")
    })
    .on("Alt+R"),
    Command::new("Next result", LuChevronRight, |app| step_result(app, 1))
        .on("Alt+J")
        .when(has_several_results),
    Command::new("Previous result", LuChevronLeft, |app| step_result(app, -1))
        .on("Alt+K")
        .when(has_several_results),
    Command::new("Show the job’s details and plan", LuInfo, show_plan).on("Alt+I"),
    Command::new("Search the history", LuHistory, search_history).on("Alt+H"),
    Command::new("New tab", LuPlus, tabs::add).on("Alt+T"),
    Command::new("Next tab", LuChevronRight, |app| tabs::step(app, 1)).on("Alt+PageDown"),
    Command::new("Previous tab", LuChevronLeft, |app| tabs::step(app, -1)).on("Alt+PageUp"),
    RENAME_TAB,
    MOVE_TAB_LEFT,
    MOVE_TAB_RIGHT,
    CLOSE_TAB,
    REOPEN_TAB,
    OPEN_FILE,
    SAVE_FILE,
    Command::new("Find and replace", LuSearch, |app| edit(app, "openSearchPanel"))
        .in_editor_on("Mod+F"),
    Command::new("Go to line…", LuHash, |app| edit(app, "gotoLine")).in_editor_on("Mod+Alt+G"),
    Command::new("Comment or uncomment", LuMinus, |app| edit(app, "toggleComment"))
        .in_editor_on("Mod+/"),
    Command::new("Complete", LuList, |app| edit(app, "startCompletion")).in_editor_on("Ctrl+Space"),
    Command::new("Use the system’s theme", LuMonitor, |app| {
        app.layout.write().theme = Theme::System
    }),
    Command::new("Use the light theme", LuSun, |app| app.layout.write().theme = Theme::Light),
    Command::new("Use the dark theme", LuMoon, |app| app.layout.write().theme = Theme::Dark),
    IMPORT_FILE,
    EXPORT_WORKSPACE,
    IMPORT_WORKSPACE,
    LOCAL_STORAGE,
    STORED_RESULTS,
    PALETTE,
];

fn close_tab(app: App) {
    tabs::close(app, &app.tabs.active_id.get());
    app.editor.focus.notify();
}

fn reopen_tab(app: App) {
    if let Some((id, _)) = app.closed_tabs.titles().first() {
        tabs::reopen(app, id);
    }
}

fn edit(app: App, command: &str) {
    app.editor.act(|editor| {
        editor.focus();
        editor.command(command);
    });
}

fn has_several_results(app: App) -> bool {
    app.results.all.read().len() > 1
}
