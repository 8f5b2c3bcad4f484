//! The tree, which draws only the rows in view and asks the worker for those.

use jobdeck_workbench::protocol::{GetTree, TreeRow, TreeWindow};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::{Browsing, row::Row};
use crate::ui::{
    actions::navigation::open_page,
    browser::{dom, random_id},
    kit::{Anchor, Empty, Loading, Menu, icons, keyed, watch},
};

/// `catalog.css` has the same figure.
pub(super) const ROW_HEIGHT: u32 = 24;
/// Rows are asked for in steps of this many, so that most scrolling needs no call.
const STEP: u32 = 32;

#[component]
pub(super) fn Tree(browsing: Browsing) -> impl IntoView {
    let Browsing { commands, cursor, tree, .. } = browsing;
    let id = StoredValue::new(random_id());
    let row_id = move |index: u32| format!("{}-{index}", id.read_value());
    let (scroll, height) = (RwSignal::new(0), RwSignal::new(0));
    let measure = move || {
        if let Some(tree) = tree.try_get_untracked().flatten() {
            scroll.set(tree.scroll_top().max(0) as u32);
            height.set(tree.client_height().max(0) as u32);
        }
    };
    leptos_use_resize_observer::use_resize_observer(tree, move |_, _| measure());
    let total = Memo::new(move |_| browsing.figure(|window| window.total));
    let in_view = Memo::new(move |_| {
        let end = ((scroll.get() + height.get()) / ROW_HEIGHT + 3).min(total.get());
        (scroll.get() / ROW_HEIGHT).saturating_sub(2).min(end)..end
    });
    let stretch = Memo::new(move |_| {
        let offset = (scroll.get() / ROW_HEIGHT / STEP).saturating_sub(1) * STEP;
        (offset, (height.get() / ROW_HEIGHT / STEP + 4) * STEP)
    });
    let reply = commands.app.catalogs.follow(move || {
        let (offset, limit) = stretch.get();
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

    let menu = RwSignal::new(None::<(u32, Anchor)>);
    let activate = move |mut row: TreeRow| match (row.kind, row.column) {
        (Some(kind), _) if !kind.is_container() => {
            open_page(commands.app, commands.connection(), row.path);
        }
        _ if row.can_open => browsing.set_open(&row.path, !row.open),
        (_, Some(column)) => {
            row.path.truncate(column.table_depth as usize);
            open_page(commands.app, commands.connection(), row.path);
        }
        _ => {}
    };
    let open_menu_at_cursor = move || {
        let row = tree.get().and_then(|tree| dom::all(&tree, ".cursor").pop());
        menu.set(row.map(|row| (cursor.get(), Anchor::of(&row))));
    };
    let on_key = move |event: KeyboardEvent| {
        let last = total.get().saturating_sub(1);
        let (at, page) = (cursor.get().min(last), height.get() / ROW_HEIGHT);
        let row = browsing.row(at);
        let next = match (event.key().as_str(), row) {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            ("ArrowUp", _) => at.saturating_sub(1),
            ("ArrowDown", _) => at + 1,
            ("PageUp", _) => at.saturating_sub(page),
            ("PageDown", _) => at + page,
            ("Home", _) => 0,
            ("End", _) => last,
            ("ArrowRight", Some(row)) if row.open => at + 1,
            ("ArrowLeft", Some(row)) if !row.open => row.parent.unwrap_or(at),
            ("ArrowLeft" | "ArrowRight", Some(row)) => {
                if row.can_open {
                    browsing.set_open(&row.path, !row.open);
                }
                at
            }
            ("Enter" | " ", row) => {
                if let Some(row) = row {
                    activate(row);
                }
                at
            }
            (key, _) if key == "ContextMenu" || key == "F10" && event.shift_key() => {
                open_menu_at_cursor();
                at
            }
            _ => return,
        };
        event.prevent_default();
        cursor.set(next.min(last));
        let top = cursor.get() * ROW_HEIGHT;
        let revealing = scroll.get().max((top + ROW_HEIGHT).saturating_sub(height.get())).min(top);
        if let Some(tree) = tree.get() {
            tree.set_scroll_top(revealing as i32);
        }
        measure();
    };
    let on_activate = Callback::new(activate);
    let row = move |index| view! { <Row browsing index id=row_id(index) menu on_activate /> };
    let menu_for = move |(index, anchor)| {
        let TreeRow { path, kind, column, pinned, text, .. } = untrack(|| browsing.row(index))?;
        let items = match column {
            Some(column) => commands.column_items(path, column.table_depth as usize),
            None => commands.row_items(path, kind?, pinned),
        };
        Some(view! {
            <Menu anchor label=text on_close=move || menu.set(None)>
                {items}
            </Menu>
        })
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
            <div
                node_ref=tree
                class="catalog-tree"
                role=move || (total.get() > 0).then_some("tree")
                tabindex=move || (total.get() > 0).then_some("0")
                aria-label=move || (total.get() > 0).then_some("Catalog")
                aria-activedescendant=move || {
                    in_view.read().contains(&cursor.get()).then(|| row_id(cursor.get()))
                }
                on:scroll=move |_| measure()
                on:keydown=on_key
            >
                <div role="none" style:height=move || format!("{}px", total.get() * ROW_HEIGHT)>
                    <For each=move || in_view.get() key=|index| *index children=row />
                </div>
            </div>
            {placeholder}
        </div>
        {keyed(move || menu.get(), menu_for)}
    }
}
