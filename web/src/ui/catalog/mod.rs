//! The catalog of the active tab's connection: its tree, an entry's page, and what can be done there.

mod commands;
mod coverage;
mod form;
mod inputs;
mod page;
mod projects;
mod row;
mod toolbar;
mod tree;

use jobdeck_core::job::Problem;
use jobdeck_workbench::protocol::{Outline, RefreshCatalog, TreeWindow};
use leptos::prelude::*;

use self::{commands::Commands, coverage::Coverage, tree::CatalogTree};
pub use self::{
    form::reopen_form, page::EntryPage, projects::BillingProject, toolbar::SaveAsTable,
};
use super::{
    browser::dom,
    kit::{
        Button, Empty, Icon, IconButton, SearchBox, TreeState, aria, color_mark, icons, keyed, when,
    },
    state::{Place, app},
};

#[component]
pub fn CatalogPane() -> impl IntoView {
    let app = app();
    let connection = app.tabs.connection;
    let is_open = Memo::new(move |_| app.layout.read().catalog.open);
    let is_locked = Memo::new(move |_| app.connections.needs_sign_in(&connection.read()));
    let browsable = Memo::new(move |_| {
        let exists = app.connections.find(&connection.read()).is_some();
        (is_open.get() && exists && !is_locked.get()).then(|| connection.get())
    });
    let pin = move || {
        let pin = move || projects::ask_to_pin(app, connection.get_untracked());
        view! { <IconButton icon=icons::LuPin label="Pin a project" on_click=pin /> }
    };
    let refresh = move || {
        app.perform(RefreshCatalog { connection: connection.get_untracked(), path: Vec::new() });
    };
    let locked = || view! { <Empty icon=icons::LuKeyRound title="Locked" hint="Sign in to see its tables." /> };
    let is_missing = move || is_open.get() && app.connections.find(&connection.read()).is_none();
    let missing = || view! { <Empty icon=icons::LuPlug title="Not set up" /> };
    view! {
        <div class="pane-header">
            <h2>
                <button
                    type="button"
                    class="disclosure"
                    aria-expanded=move || aria(is_open.get())
                    on:click=move |_| app.layout.write().catalog.open = !is_open.get_untracked()
                >
                    <Icon icon=icons::LuChevronRight />
                    "Catalog"
                </button>
            </h2>
            {move || color_mark(app.connections.color(&connection.read()))}
            <span class="muted truncate">{move || app.connections.name(&connection.read())}</span>
            <span class="spacer" />
            {when(move || app.connections.capabilities(&connection.read()).has_projects, pin)}
            <IconButton icon=icons::LuRefreshCw label="Refresh the catalog" on_click=refresh />
        </div>
        {when(move || is_open.get() && is_locked.get(), locked)}
        {when(is_missing, missing)}
        {keyed(move || browsable.get(), |connection| view! { <Browser connection /> })}
    }
}

/// What the search box, the tree and the notes under it share.
#[derive(Clone, Copy)]
struct Browsing {
    commands: Commands,
    search: RwSignal<String>,
    everywhere: RwSignal<bool>,
    all_columns: RwSignal<bool>,
    /// What the user has opened or closed during this search, which leaves the rest as it was.
    opened_in_search: RwSignal<Vec<(Place, bool)>>,
    window: RwSignal<Option<TreeWindow>>,
    tree: TreeState,
}

impl Browsing {
    fn is_searching(self) -> bool {
        self.search.read().chars().any(|c| !c.is_whitespace())
    }

    fn opened(self) -> RwSignal<Vec<(Place, bool)>> {
        if self.is_searching() { self.opened_in_search } else { self.commands.app.catalogs.opened }
    }

    fn outline(self) -> Outline {
        let (connection, opened) = (self.commands.connection(), self.opened().get());
        let here = opened.into_iter().filter(|(place, _)| place.connection == connection);
        let opened = here.map(|(place, open)| (place.path, open)).collect();
        Outline {
            opened,
            search: self.search.get(),
            everywhere: self.everywhere.get(),
            all_columns: self.all_columns.get(),
        }
    }

    fn set_open(self, path: &[String], open: bool) {
        let place = self.commands.place(path);
        untrack(|| self.opened()).update(|opened| {
            opened.retain(|(other, _)| *other != place);
            opened.push((place, open));
        });
    }

    fn figure<T: Default>(self, read: impl FnOnce(&TreeWindow) -> T) -> T {
        self.window.read().as_ref().map(read).unwrap_or_default()
    }

    fn row(self, index: u32) -> Option<jobdeck_workbench::protocol::TreeRow> {
        self.figure(|window| window.rows.get(index.checked_sub(window.first)? as usize).cloned())
    }
}

#[component]
fn Browser(connection: String) -> impl IntoView {
    let browsing = Browsing {
        commands: Commands::new(app(), connection),
        search: RwSignal::default(),
        everywhere: RwSignal::default(),
        all_columns: RwSignal::default(),
        opened_in_search: RwSignal::default(),
        window: RwSignal::default(),
        tree: TreeState::default(),
    };
    let on_input = move |event| {
        browsing.search.set(event_target_value(&event));
        browsing.opened_in_search.set(Vec::new());
        if !untrack(|| browsing.is_searching()) {
            browsing.everywhere.set(false);
            browsing.all_columns.set(false);
        }
        browsing.tree.go_to(0);
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "ArrowDown" {
            event.prevent_default();
            if let Some(tree) = browsing.tree.element.get_untracked() {
                dom::focus(&tree);
            }
        }
    };
    // The error of the row under the cursor, which the row itself has no room for, or the root's.
    let problem = Memo::new(move |_| {
        let row = browsing.row(browsing.tree.cursor.get());
        let of_row = row.and_then(|row| Some((row.problem?, row.path)));
        of_row.or_else(|| Some((browsing.figure(|window| window.problem.clone())?, Vec::new())))
    });
    let explain = move |(problem, path): (Problem, Vec<String>)| {
        let again = move || browsing.commands.refresh(&path);
        view! {
            <div class="catalog-problem" role="note" aria-label="Why it is not listed">
                <p>{problem.message}</p>
                {problem.advice.map(|advice| view! { <p class="muted">{advice}</p> })}
                <Button label="List again" on_click=again />
            </div>
        }
    };
    view! {
        <div class="toolbar">
            <SearchBox
                label="Search the catalog"
                placeholder="Search tables and columns"
                on:input=on_input
                on:keydown=on_key
            />
        </div>
        <CatalogTree browsing />
        {move || problem.get().map(explain)}
        {when(move || browsing.is_searching(), move || view! { <Coverage browsing /> })}
    }
}
