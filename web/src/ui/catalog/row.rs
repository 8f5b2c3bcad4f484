//! One row of the tree.

use icondata_core::Icon as IconData;
use jobdeck_core::catalog::EntryKind;
use jobdeck_workbench::protocol::TreeRow;
use leptos::{attr::custom::custom_attribute, prelude::*};
use web_sys::MouseEvent;

use super::Browsing;
use crate::ui::kit::{Icon, TreeState, aria, icons};

#[component]
pub(super) fn Row(browsing: Browsing, index: u32, on_activate: Callback<u32>) -> impl IntoView {
    let Browsing { commands, tree, .. } = browsing;
    let cursor = tree.cursor;
    let row = Memo::new(move |_| browsing.row(index));
    let level = move || row.read().as_ref().map(TreeRow::level);
    let is_shown = move || {
        let place = row.read().as_ref().map(|row| commands.place(&row.path));
        place.is_some() && *commands.app.catalogs.page.read() == place
    };
    let is_open = move || row.get().filter(|row| row.can_open).map(|row| aria(row.open));
    // A click elsewhere on a table's row opens its page.
    let toggle = move |event: MouseEvent| {
        if let Some(row) = row.get().filter(|row| row.can_open) {
            event.stop_propagation();
            cursor.set(index);
            browsing.set_open(&row.path, !row.open);
        }
    };
    let open_menu = move |event: MouseEvent| tree.open_menu(index, &event);
    let pays = move |row: &TreeRow| {
        let payer =
            commands.app.connections.find(&commands.connection()).and_then(|it| it.billing_project);
        row.parent.is_none() && payer.as_ref() == row.path.last()
    };
    // What the row shows beside its name.
    let description = move |row: &TreeRow| {
        if let Some(column) = &row.column {
            return Some(format!("column, {}", column.type_name));
        }
        let name = row.path.last().map(String::as_str);
        let parts = [
            Some(row.kind?.noun()),
            name.filter(|name| *name != row.text),
            pays(row).then_some("billing"),
            row.pinned.then_some("pinned"),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    view! {
        <div
            id=tree.row_id(index)
            class="catalog-row"
            class:cursor=move || cursor.get() == index
            role="treeitem"
            aria-label=move || row.read().is_none().then_some("Loading…")
            aria-description=move || description(row.read().as_ref()?)
            {..custom_attribute("aria-level", level)}
            aria-expanded=is_open
            aria-selected=move || aria(is_shown())
            style=move || TreeState::row_style(index, level().unwrap_or(1) as u32)
            on:click=move |_| {
                cursor.set(index);
                on_activate.run(index);
            }
            on:contextmenu=open_menu
        >
            <span class="twisty" on:click=toggle>
                <Icon icon=icons::LuChevronRight />
            </span>
            {move || row.get().map(|row| content(pays(&row), row))}
            // A tree item may hold no other control. The menu key does the same.
            <span class="row-action" aria-hidden="true" title="Actions" on:click=open_menu>
                <Icon icon=icons::LuEllipsis />
            </span>
        </div>
    }
}

fn content(pays: bool, row: TreeRow) -> AnyView {
    let TreeRow { mut path, kind, column, text, busy, problem, pinned, .. } = row;
    if let Some(column) = column {
        return view! {
            <span class="column truncate" title=text.clone()>{text.clone()}</span>
            <small class="truncate" aria-hidden="true" title=column.type_name.clone()>
                {column.type_name.clone()}
            </small>
        }
        .into_any();
    }
    let Some(kind) = kind else {
        return view! {
            <span class="note truncate" class:failed=problem.is_some() title=text.clone()>
                {text.clone()}
            </span>
        }
        .into_any();
    };
    let name = path.pop().unwrap_or_default();

    let icon = match problem {
        Some(_) => icons::LuTriangleAlert,
        None if busy => icons::LuLoaderCircle,
        None => kind_icon(kind),
    };
    view! {
        <span class="kind" class:failed=problem.is_some() class:spin=busy>
            <Icon icon />
        </span>
        <span class="truncate" title=name.clone()>
            {text.clone()}
            {(text != name).then(|| view! { <small aria-hidden="true">{name.clone()}</small> })}
        </span>
        {pays.then(|| view! { <span class="badge" aria-hidden="true">"billing"</span> })}
        {pinned.then(|| view! { <span class="kind" aria-hidden="true" title="Pinned"><Icon icon=icons::LuPin /></span> })}
    }
    .into_any()
}

pub(super) fn kind_icon(kind: EntryKind) -> IconData {
    match kind {
        EntryKind::Project => icons::LuCloud,
        EntryKind::Source | EntryKind::Catalog => icons::LuServer,
        EntryKind::Dataset | EntryKind::Schema => icons::LuDatabase,
        EntryKind::Space => icons::LuBox,
        EntryKind::Folder => icons::LuFolder,
        EntryKind::Table => icons::LuTable2,
        EntryKind::View | EntryKind::MaterializedView => icons::LuEye,
        EntryKind::ExternalTable => icons::LuLink,
        EntryKind::Snapshot => icons::LuCamera,
        EntryKind::Routine => icons::LuSquareFunction,
        EntryKind::Model => icons::LuBrain,
        EntryKind::File => icons::LuFile,
    }
}
