//! What can be done with an entry, from its row or from its page.

use icondata_core::Icon as IconData;
use jobdeck_core::{
    catalog::{Action, EntryKind, Path, Purpose},
    sql::{Dialect, quote_path},
};
use jobdeck_workbench::{
    editor::RunRequest,
    protocol::{EditorTab, ListActions, PinProject, RefreshCatalog, SetBillingProject},
};
use leptos::prelude::*;

use super::{form::open_form, projects::may_move_billing};
use crate::ui::{
    actions::navigation::open_page,
    kit::{MenuItem, icons, restarting},
    state::{App, Place},
    submit,
};

const QUERY_ROWS: u32 = 1000;
pub(super) const SAMPLE_ROWS: u32 = 100;

/// The commands of one connection.
#[derive(Clone, Copy)]
pub(super) struct Commands {
    pub app: App,
    connection: StoredValue<String>,
    pub actions: RwSignal<Vec<Action>>,
}

impl Commands {
    pub fn new(app: App, connection: String) -> Self {
        let commands =
            Self { app, connection: StoredValue::new(connection), actions: RwSignal::default() };
        restarting(move || {
            app.connections.all.track();
            let reply = app.backend.call(ListActions { connection: commands.connection() });
            Some(async move { commands.actions.set(reply.await.unwrap_or_default()) })
        });
        commands
    }

    pub fn connection(self) -> String {
        self.connection.get_value()
    }

    pub fn place(self, path: &[String]) -> Place {
        Place { connection: self.connection(), path: path.into() }
    }

    pub fn sql_name(self, path: &[String]) -> String {
        quote_path(path, self.dialect())
    }

    fn dialect(self) -> Dialect {
        untrack(|| self.app.connections.capabilities(&self.connection()).dialect)
    }

    /// A tab that selects up to `limit` rows of a table.
    fn query_tab(self, path: &[String], limit: u32) -> EditorTab {
        EditorTab {
            title: path.last().cloned().unwrap_or_default(),
            sql: format!("SELECT *\nFROM {}\nLIMIT {limit}", self.sql_name(path)),
            ..self.app.connections.blank_tab(&self.connection())
        }
    }

    /// Writes a query in a new tab, and does not run it.
    pub fn query(self, path: &[String]) {
        self.app.tabs.add(self.query_tab(path, QUERY_ROWS));
        self.app.layout.write().uncover_editor();
    }

    pub fn offers_sample(self, kind: EntryKind) -> bool {
        kind.has_columns() && self.app.connections.capabilities(&self.connection()).offers_samples
    }

    /// Runs a query of a few rows in a new tab.
    pub fn sample(self, path: &[String]) {
        let mut tab = self.query_tab(path, SAMPLE_ROWS);
        tab.id = self.app.tabs.add(tab.clone());
        let request = RunRequest::of_tab(&tab, 0..tab.sql.len(), self.dialect());
        self.app.layout.write().uncover_editor();
        submit::run(self.app, request, None);
    }

    pub fn refresh(self, path: &[String]) {
        self.app.perform(RefreshCatalog { connection: self.connection(), path: path.into() });
    }

    fn copy_name(self, path: &[String]) {
        let name = self.sql_name(path);
        self.app.copy(name.clone(), format!("Copied {name}"));
    }

    fn use_as_context(self, path: &[String]) {
        let tabs = self.app.tabs;
        tabs.change_settings(|tab| tab.state.context = path.into());
    }

    fn item(
        self,
        path: &Path,
        label: impl Into<String>,
        icon: IconData,
        command: impl Fn(Self, &[String]) + Send + Sync + 'static,
    ) -> AnyView {
        let (path, label) = (path.clone(), label.into());
        view! { <MenuItem label icon on_select=move || command(self, &path) /> }.into_any()
    }

    /// The menu of a row, which also leads to the entry's page.
    pub fn row_items(self, path: Path, kind: EntryKind, pinned: bool) -> Vec<AnyView> {
        let mut items = Vec::new();
        if kind == EntryKind::Project {
            let (label, pinned) = (if pinned { "Unpin" } else { "Pin" }, !pinned);
            items.push(self.item(&path, label, icons::LuPin, move |it, path| {
                it.app.perform(PinProject {
                    connection: it.connection(),
                    project: path.concat(),
                    pinned,
                });
            }));
            items.push(self.item(&path, "Bill my jobs here", icons::LuReceipt, |it, path| {
                let connection = it.connection();
                if may_move_billing(it.app, &connection) {
                    it.app.perform(SetBillingProject { connection, project: path.concat() });
                }
            }));
        } else {
            items.push(self.item(&path, "Show details", icons::LuInfo, |it, path| {
                open_page(it.app, it.connection(), path.into());
            }));
        }
        if kind.has_rows() {
            items.push(self.item(&path, "Query this table", icons::LuSquareCode, Self::query));
        }
        if untrack(|| self.offers_sample(kind)) {
            items.push(self.item(&path, "Sample with a query", icons::LuPlay, Self::sample));
        }
        items.extend(self.items(&path, kind));
        items
    }

    /// The menu of a column, the first `table_depth` parts of whose path are its table's.
    pub fn column_items(self, mut path: Path, table_depth: usize) -> Vec<AnyView> {
        let column = path.split_off(table_depth.min(path.len()));
        vec![
            self.item(&column, "Copy its name", icons::LuClipboard, Self::copy_name),
            self.item(&path, "Query this table", icons::LuSquareCode, Self::query),
        ]
    }

    pub fn items(self, path: &Path, kind: EntryKind) -> Vec<AnyView> {
        let mut items = vec![
            self.item(&kind.sql_path(path), "Copy its name", icons::LuClipboard, Self::copy_name),
            self.item(path, "Refresh", icons::LuRefreshCw, Self::refresh),
        ];
        let is_tabs_own = *self.app.tabs.connection.read_untracked() == self.connection();
        if kind.is_container() && kind != EntryKind::Project && is_tabs_own {
            let label = "Use as this tab’s context";
            items.insert(0, self.item(path, label, icons::LuLocateFixed, Self::use_as_context));
        }
        let mut actions = self.actions.get_untracked();
        actions.retain(|action| action.on.contains(&kind));
        items.extend((!actions.is_empty()).then(|| view! { <hr /> }.into_any()));
        items.extend(actions.into_iter().map(|action| {
            let (label, icon) = (format!("{}…", action.title), purpose_icon(action.purpose));
            self.item(path, label, icon, move |it, path| {
                open_form(it.app, it.place(path), action.clone())
            })
        }));
        items
    }
}

pub(super) fn purpose_icon(purpose: Purpose) -> IconData {
    match purpose {
        Purpose::Load => icons::LuUpload,
        Purpose::Export => icons::LuCloudUpload,
        Purpose::Copy => icons::LuCopy,
        Purpose::SaveQuery => icons::LuGrid2x2Plus,
        Purpose::Create => icons::LuPlus,
        Purpose::Edit => icons::LuPencil,
        Purpose::Delete => icons::LuTrash2,
    }
}
