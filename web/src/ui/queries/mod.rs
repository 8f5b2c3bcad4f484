//! The pane of saved queries: the user's own, a folder's and the team's.

mod menu;
mod row;

use jobdeck_workbench::protocol::{
    FolderAccess, ListQueries, QueryId, QueryRow, QueryRowKind, QueryRows, QuerySource,
};
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{
    browser::dom,
    commands::{CHOOSE_FOLDER, Command, EXPORT_QUERIES, OPEN_FILE, REFRESH_QUERIES, SAVE_AS},
    kit::{
        Empty, Menu, MenuButton, SearchBox, Tree, TreeNode, TreeState, icons, keyed, restarting,
        when,
    },
    saved_queries,
    state::{App, app},
};

#[component]
pub fn QueriesPane() -> impl IntoView {
    let (app, state) = (app(), TreeState::default());
    let (search, rows) = (RwSignal::new(String::new()), RwSignal::new(None::<QueryRows>));
    restarting(move || {
        app.queries.changed.track();
        app.backend.restarts();
        let (offset, limit) = state.stretch.get();
        let collapsed = app.queries.collapsed.get().into_iter().collect();
        let reply =
            app.backend.call(ListQueries { search: search.get(), collapsed, offset, limit });
        Some(async move { rows.set(reply.await.ok()) })
    });
    let total = Memo::new(move |_| rows.read().as_ref().map_or(0, |rows| rows.total));
    let row_at = move |index: u32| {
        let rows = rows.read();
        let rows = rows.as_ref()?;
        rows.rows.get(index.checked_sub(rows.offset)? as usize).cloned()
    };
    let on_activate = Callback::new(move |index| {
        if let Some(row) = untrack(|| row_at(index)) {
            activate(app, row);
        }
    });
    let node = Callback::new(move |index| {
        let row = row_at(index)?;
        Some(TreeNode { is_open: row::is_open(&row), parent: row.parent })
    });
    let row = Callback::new(move |index| {
        let row = Memo::new(move |_| row_at(index));
        view! { <row::Row state index row on_activate /> }.into_any()
    });
    let menu_for = move |(index, anchor)| {
        let row = untrack(|| row_at(index)).filter(menu::has_items)?;
        Some(view! {
            <Menu anchor label=row.label.clone() on_close=move || state.menu.set(None)>
                {menu::items(app, &row)}
            </Menu>
        })
    };
    let on_search = move |event| {
        search.set(event_target_value(&event));
        state.go_to(0);
    };
    let on_search_key =
        move |event: KeyboardEvent| match (event.key().as_str(), state.element.get_untracked()) {
            ("ArrowDown", Some(tree)) => {
                event.prevent_default();
                dom::focus(&tree);
            }
            ("Enter", _) if !search.read_untracked().trim().is_empty() => {
                event.prevent_default();
                on_activate.run(0);
            }
            _ => {}
        };
    let finds_nothing = move || rows.read().as_ref().is_some_and(|rows| rows.total == 0);
    view! {
        <div class="toolbar queries-bar">
            <SearchBox label="Search queries" placeholder="Search names and SQL" on:input=on_search on:keydown=on_search_key />
            <MenuButton label="Query actions" icon=icons::LuEllipsis icon_only=true>
                {[SAVE_AS, OPEN_FILE, CHOOSE_FOLDER, EXPORT_QUERIES, REFRESH_QUERIES].map(Command::menu_item)}
            </MenuButton>
        </div>
        <div class="catalog-body">
            <Tree label="Saved queries" state total node row on_activate />
            {when(finds_nothing, || view! { <Empty icon=icons::LuSearchX title="No query matches" /> })}
        </div>
        {keyed(move || state.menu.get(), menu_for)}
    }
}

fn activate(app: App, QueryRow { source, path, kind, .. }: QueryRow) {
    let is_locked = matches!(*app.queries.folder.read_untracked(), FolderAccess::Locked(_));
    match kind {
        _ if source == QuerySource::Folder && is_locked => saved_queries::allow_folder(app),
        QueryRowKind::Folder { is_open: true } => {
            _ = app.queries.collapsed.write().insert((source, path))
        }
        QueryRowKind::Folder { is_open: false } => {
            _ = app.queries.collapsed.write().remove(&(source, path))
        }
        QueryRowKind::Query { key, .. } => saved_queries::open(app, QueryId { source, key }),
        QueryRowKind::Note { .. } => {}
    }
}
