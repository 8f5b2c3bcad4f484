//! The catalog's tree, whose rows in view come from the worker.

use jobdeck_workbench::protocol::{GetTree, TreeRow, TreeWindow};
use leptos::prelude::*;

use super::{Browsing, row::Row};
use crate::ui::{
    actions::navigation::open_page,
    kit::{Empty, Loading, Menu, Tree, TreeNode, icons, keyed, watch},
};

#[component]
pub(super) fn CatalogTree(browsing: Browsing) -> impl IntoView {
    let Browsing { commands, tree: state, .. } = browsing;
    let total = Memo::new(move |_| browsing.figure(|window| window.total));
    let reply = commands.app.catalogs.follow(move || {
        let (offset, limit) = state.stretch.get();
        Some(GetTree {
            connection: commands.connection(),
            outline: browsing.outline(),
            offset,
            limit,
        })
    });
    watch(move || {
        let failed = |error| TreeWindow { problem: Some(error), ..TreeWindow::default() };
        browsing.window.set(reply.get().map(|reply| reply.unwrap_or_else(|e| failed(e.into()))));
    });
    let on_toggle = Callback::new(move |index| {
        if let Some(row) = browsing.row(index).filter(|row| row.can_open) {
            browsing.set_open(&row.path, !row.open);
        }
    });
    let on_activate = Callback::new(move |index| {
        let Some(mut row) = browsing.row(index) else { return };
        match (row.kind, row.column) {
            (Some(kind), _) if !kind.is_container() => {}
            (_, Some(column)) if !row.can_open => row.path.truncate(column.table_depth as usize),
            _ => return on_toggle.run(index),
        }
        open_page(commands.app, commands.connection(), row.path);
    });
    let node = Callback::new(move |index| {
        let row = browsing.row(index)?;
        Some(TreeNode { is_open: row.can_open.then_some(row.open), parent: row.parent })
    });
    let row = Callback::new(move |index| view! { <Row browsing index on_activate /> }.into_any());
    let menu_for = move |(index, anchor)| {
        let row =
            untrack(|| browsing.row(index)).filter(|it| it.kind.is_some() || it.column.is_some());
        let TreeRow { path, kind, column, pinned, text, .. } = row?;
        // Only items that are made inside the menu can close it.
        let items = move || match column {
            Some(column) => commands.column_items(path, column.table_depth as usize),
            None => kind.map(|kind| commands.row_items(path, kind, pinned)).unwrap_or_default(),
        };
        Some(
            view! { <Menu anchor label=text on_close=move || state.menu.set(None)>{items()}</Menu> },
        )
    };
    let placeholder = move || match browsing.window.read().as_ref() {
        Some(window) if window.total > 0 || window.problem.is_some() => ().into_any(),
        Some(window) if !window.busy => {
            let title = if browsing.is_searching() { "Nothing matches" } else { "Nothing here" };
            view! { <Empty icon=icons::LuSearchX title /> }.into_any()
        }
        _ => view! { <Loading text="Listing…" /> }.into_any(),
    };
    view! {
        <div class="catalog-body">
            <Tree label="Catalog" state total node row on_activate on_toggle />
            {placeholder}
        </div>
        {keyed(move || state.menu.get(), menu_for)}
    }
}
