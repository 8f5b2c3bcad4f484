//! The commands.

use jobdeck_core::job::ExplainMode::{Analyze, Estimate};
use jobdeck_workbench::{
    editor::Extent,
    protocol::{FolderAccess, QueryId, QuerySource},
};
use leptos::prelude::*;

use super::{command::Command, palette, shortcuts};
use crate::ui::{
    actions::{
        explain::{can_explain, explain},
        format::format,
        navigation::{
            go, go_to_editor, search_history, search_queries, show_details, step_result,
            toggle_plan,
        },
        run::{can_run, run},
        sharing, tabs, workspace,
    },
    browser::{dom, folder},
    kit::{files::pick, icons::*},
    local::{import_clipboard, show_storage},
    saved_queries,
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
pub const EXPLAIN: Command = Command::new("Explain", LuWorkflow, |app| explain(app, Estimate))
    .on("Shift+Alt+E")
    .when(|app| can_explain(app, Estimate));
pub const EXPLAIN_ANALYZE: Command =
    Command::new("Explain analyze (runs the query)", LuGauge, |app| explain(app, Analyze))
        .when(|app| can_explain(app, Analyze));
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
pub const DOWNLOAD_FILE: Command =
    Command::new("Download as SQL file", LuDownload, saved_queries::download_tab);
pub const SAVE: Command = Command::new("Save query", LuSave, saved_queries::save).on("Mod+S");
pub const SAVE_AS: Command =
    Command::new("Save query as…", LuSaveAll, saved_queries::save_as).on("Mod+Shift+S");
pub const SHOW_VERSIONS: Command = Command::new("Earlier versions…", LuHistory, show_versions)
    .when(|app| own_query(app).is_some());
pub const CHOOSE_FOLDER: Command =
    Command::new("Open a folder of queries…", LuFolderGit2, saved_queries::choose_folder)
        .when(|_| folder::can_choose());
pub const CLOSE_FOLDER: Command =
    Command::new("Close the folder of queries", LuFolderX, saved_queries::close_folder)
        .when(|app| *app.queries.folder.read() != FolderAccess::None);
pub const EXPORT_QUERIES: Command =
    Command::new("Export my queries as a zip", LuFileArchive, saved_queries::export_all);
pub const REFRESH_QUERIES: Command =
    Command::new("Refresh saved queries", LuRefreshCw, saved_queries::refresh);
pub const DUPLICATE_TAB: Command = Command::new("Duplicate tab", LuCopy, tabs::duplicate);
pub const PIN_TAB: Command = Command::new("Pin tab", LuPin, |app| tabs::set_pinned(app, true))
    .when(|app| app.tabs.active(|tab| !tab.content.is_pinned));
pub const UNPIN_TAB: Command =
    Command::new("Unpin tab", LuPinOff, |app| tabs::set_pinned(app, false))
        .when(|app| app.tabs.active(|tab| tab.content.is_pinned));
pub const CLOSE_OTHER_TABS: Command = Command::new("Close other tabs", LuCopyX, tabs::close_others)
    .when(|app| app.tabs.ids().len() > 1);
pub const WRAP_LINES: Command = Command::new("Wrap long lines", LuCornerDownLeft, |app| {
    app.layout.write().editor.wraps_lines = true
})
.on("Alt+Z")
.when(|app| !app.layout.read().editor.wraps_lines);
pub const UNWRAP_LINES: Command = Command::new("Stop wrapping lines", LuMoveRight, |app| {
    app.layout.write().editor.wraps_lines = false
})
.on("Alt+Z")
.when(|app| app.layout.read().editor.wraps_lines);
pub const LARGER_TEXT: Command =
    Command::new("Larger font size", LuAArrowUp, |app| app.layout.write().editor.font_size += 1)
        .on("Alt+=")
        .when(|app| app.layout.read().editor.font_size < 28);
pub const SMALLER_TEXT: Command =
    Command::new("Smaller font size", LuAArrowDown, |app| app.layout.write().editor.font_size -= 1)
        .on("Alt+-")
        .when(|app| app.layout.read().editor.font_size > 9);
pub const SHORTCUTS: Command =
    Command::new("Keyboard shortcuts", LuKeyboard, |app| shortcuts::show(app, ALL)).on("F1");
pub const COPY_LINK: Command =
    Command::new("Copy link", LuLink, |app| sharing::copy_link(app, false)).on("Shift+Alt+C");
pub const COPY_LINK_WITH_VALUES: Command =
    Command::new("Copy link with values", LuLink, |app| sharing::copy_link(app, true))
        .when(sharing::has_values);
pub const IMPORT_FILE: Command = Command::new("Import file…", LuFileUp, |_| pick("Import file"));
const IMPORT_CLIPBOARD: Command =
    Command::new("Paste as local table…", LuClipboardPaste, import_clipboard);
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
    EXPLAIN,
    EXPLAIN_ANALYZE,
    Command::new("Cancel", LuSquare, submit::cancel).on("Alt+X").when(submit::can_cancel),
    GO_TO_ERROR,
    SESSION_STATE,
    FORMAT,
    SAVE,
    SAVE_AS,
    SHOW_VERSIONS,
    COPY_LINK,
    COPY_LINK_WITH_VALUES,
    Command::new("Go to the editor", LuFileCode, go_to_editor).on("Alt+Q"),
    Command::new("Go to the parameters", LuAtSign, |app| {
        go(app, |_| {}, ".parameter :is(input, textarea)")
    })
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
    Command::new("Show the job’s details", LuInfo, show_details).on("Alt+I"),
    Command::new("Show or hide the job’s plan", LuWorkflow, toggle_plan)
        .on("Alt+L")
        .when(|app| app.results.shown.read().is_some()),
    Command::new("Search the history", LuHistory, search_history).on("Alt+H"),
    Command::new("Search saved queries", LuBookmark, search_queries).on("Alt+S"),
    Command::new("New tab", LuPlus, tabs::add).on("Alt+T"),
    Command::new("Next tab", LuChevronRight, |app| tabs::step(app, 1)).on("Alt+PageDown"),
    Command::new("Previous tab", LuChevronLeft, |app| tabs::step(app, -1)).on("Alt+PageUp"),
    RENAME_TAB,
    DUPLICATE_TAB,
    PIN_TAB,
    UNPIN_TAB,
    MOVE_TAB_LEFT,
    MOVE_TAB_RIGHT,
    CLOSE_TAB,
    CLOSE_OTHER_TABS,
    REOPEN_TAB,
    OPEN_FILE,
    DOWNLOAD_FILE,
    Command::new("Find and replace", LuSearch, |app| edit(app, "openSearchPanel"))
        .in_editor_on("Mod+F"),
    Command::new("Go to line…", LuHash, |app| edit(app, "gotoLine")).in_editor_on("Mod+Alt+G"),
    Command::new("Comment or uncomment", LuMinus, |app| edit(app, "toggleComment"))
        .in_editor_on("Mod+/"),
    Command::new("Complete", LuList, |app| edit(app, "startCompletion")).in_editor_on("Ctrl+Space"),
    WRAP_LINES,
    UNWRAP_LINES,
    LARGER_TEXT,
    SMALLER_TEXT,
    Command::new("Use the system’s theme", LuMonitor, |app| {
        app.layout.write().theme = Theme::System
    }),
    Command::new("Use the light theme", LuSun, |app| app.layout.write().theme = Theme::Light),
    Command::new("Use the dark theme", LuMoon, |app| app.layout.write().theme = Theme::Dark),
    IMPORT_FILE,
    IMPORT_CLIPBOARD,
    EXPORT_WORKSPACE,
    IMPORT_WORKSPACE,
    LOCAL_STORAGE,
    STORED_RESULTS,
    CHOOSE_FOLDER,
    CLOSE_FOLDER,
    EXPORT_QUERIES,
    REFRESH_QUERIES,
    SHORTCUTS,
    PALETTE,
];

fn close_tab(app: App) {
    tabs::close(app, &app.tabs.active_id.get());
    app.editor.focus.notify();
}

fn own_query(app: App) -> Option<QueryId> {
    let link = app.tabs.active(|tab| tab.content.query.clone())?;
    (link.id.source == QuerySource::Mine).then_some(link.id)
}

fn show_versions(app: App) {
    if let Some(id) = own_query(app) {
        saved_queries::show_versions(app, id, app.tabs.active(|tab| tab.content.title.clone()));
    }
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
