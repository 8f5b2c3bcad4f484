//! One row of the tree.

use jobdeck_workbench::protocol::{QueryRow, QueryRowKind, QuerySource};
use leptos::{attr::custom::custom_attribute, prelude::*};

use super::menu;
use crate::ui::{
    kit::{Icon, TreeState, aria, icons},
    state::app,
};

pub(super) fn is_open(row: &QueryRow) -> Option<bool> {
    match row.kind {
        QueryRowKind::Folder { is_open } => Some(is_open),
        _ => None,
    }
}

#[component]
pub(super) fn Row(
    state: TreeState,
    index: u32,
    row: Memo<Option<QueryRow>>,
    on_activate: Callback<u32>,
) -> impl IntoView {
    let app = app();
    let level = move || row.read().as_ref().map_or(1, |row| row.level);
    let is_shown = Memo::new(move |_| {
        let Some(QueryRow { source, kind: QueryRowKind::Query { key, .. }, .. }) = &*row.read()
        else {
            return false;
        };
        app.tabs.active(|tab| {
            tab.content
                .query
                .as_ref()
                .is_some_and(|it| it.id.source == *source && it.id.key == *key)
        })
    });
    let has_menu = move || row.read().as_ref().is_some_and(menu::has_items);
    let open_menu = move |event| state.open_menu(index, &event);
    view! {
        <div
            id=state.row_id(index)
            class="catalog-row"
            class:cursor=move || state.cursor.get() == index
            role="treeitem"
            aria-label=move || row.read().is_none().then_some("Loading…")
            {..custom_attribute("aria-level", level)}
            aria-expanded=move || is_open(row.read().as_ref()?).map(aria)
            aria-selected=move || aria(is_shown.get())
            style=move || TreeState::row_style(index, level())
            on:click=move |_| {
                state.cursor.set(index);
                on_activate.run(index);
            }
            on:contextmenu=open_menu
        >
            {move || row.get().map(content)}
            // A tree item may hold no other control. The menu key does the same.
            {move || has_menu().then(|| view! {
                <span class="row-action" aria-hidden="true" title="Actions" on:click=open_menu>
                    <Icon icon=icons::LuEllipsis />
                </span>
            })}
        </div>
    }
}

fn content(QueryRow { source, path, label, kind, .. }: QueryRow) -> AnyView {
    let is_folder = matches!(kind, QueryRowKind::Folder { .. });
    let (icon, remark, hint, is_problem) = match kind {
        QueryRowKind::Note { is_problem } => {
            return view! { <span class="note truncate" class:failed=is_problem title=label.clone()>{label.clone()}</span> }.into_any();
        }
        QueryRowKind::Query { problem: Some(problem), place, .. } => {
            (icons::LuTriangleAlert, place, problem, true)
        }
        QueryRowKind::Query { line: Some(line), place, .. } => {
            (icons::LuFileCode, line.clone(), format!("{place}\n{line}"), false)
        }
        QueryRowKind::Query { place, .. } => (icons::LuFileCode, place, path, false),
        QueryRowKind::Folder { .. } if !path.is_empty() => {
            (icons::LuFolder, String::new(), path, false)
        }
        QueryRowKind::Folder { .. } => {
            let (icon, remark) = match source {
                QuerySource::Mine => (icons::LuUser, "in this browser"),
                QuerySource::Team => (icons::LuUsers, "read-only"),
                QuerySource::Folder | QuerySource::File => (icons::LuHardDrive, "on disk"),
            };
            (icon, remark.into(), label.clone(), false)
        }
    };
    view! {
        <span class="twisty">{is_folder.then(|| view! { <Icon icon=icons::LuChevronRight /> })}</span>
        <span class="kind" class:failed=is_problem>
            <Icon icon />
        </span>
        <span class="truncate" title=hint>
            {label}
            <small aria-hidden="true">{remark}</small>
        </span>
    }
    .into_any()
}
