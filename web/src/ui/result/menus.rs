//! Everything that pops up over the grid.

use jobdeck_core::result::{Filter, SortKey, Test};
use jobdeck_workbench::grid::{ColumnId, Command, Layout, Selection};
use leptos::prelude::*;

use super::{
    chooser::{GoToRow, Zones},
    column_list::ColumnList,
    copy::CopyItems,
    explore::{FilterForm, ProfileCard},
    export::ExportItems,
    format_form::{FormatForm, has_formats},
    grid::header_id,
    model::{PanelTab, Popup, ResultModel},
};
use crate::ui::kit::{Anchor, Menu, MenuItem, Popover, format::counted, icons};

pub fn popup(model: ResultModel, popup: Popup, anchor: Anchor) -> AnyView {
    let on_close = Callback::new(move |()| model.close_popup());
    let menu = |label: &str, items: Children| {
        view! { <Menu anchor label on_close children=items /> }.into_any()
    };
    let panel = |label: &str, content: Children| {
        view! { <Popover anchor label on_close children=content /> }.into_any()
    };
    let of = |title, id| format!("{title} {}", model.column(id).name());
    match popup {
        Popup::ColumnMenu(id) => {
            menu(&of("Column", id), Box::new(move || column_items(model, id, anchor).into_any()))
        }
        Popup::CellMenu(value) => {
            menu("Cell", Box::new(move || cell_items(model, value).into_any()))
        }
        Popup::Copy => menu("Copy", Box::new(move || view! { <CopyItems model /> }.into_any())),
        Popup::Export => {
            menu("Export", Box::new(move || view! { <ExportItems model /> }.into_any()))
        }
        Popup::Filter(id, number) => panel(
            &of("Filter", id),
            Box::new(move || view! { <FilterForm model id number /> }.into_any()),
        ),
        Popup::Profile(id) => panel(
            &of("Profile of", id),
            Box::new(move || view! { <ProfileCard model id /> }.into_any()),
        ),
        Popup::Format(id) => panel(
            &of("Format of", id),
            Box::new(move || view! { <FormatForm model id /> }.into_any()),
        ),
        Popup::Columns => {
            panel("Columns", Box::new(move || view! { <ColumnList model /> }.into_any()))
        }
        Popup::GoToRow => {
            panel("Go to row", Box::new(move || view! { <GoToRow model /> }.into_any()))
        }
        Popup::Zones => panel("Time zone", Box::new(move || view! { <Zones model /> }.into_any())),
    }
}

fn item(
    label: &str,
    icon: icondata_core::Icon,
    action: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    view! { <MenuItem label icon on_select=action /> }.into_any()
}

fn rule() -> AnyView {
    view! { <hr /> }.into_any()
}

fn column_items(model: ResultModel, id: ColumnId, anchor: Anchor) -> Vec<AnyView> {
    let column = model.column(id);
    let view = model.wanted.get_untracked();
    let path = move || model.column(id).path;
    let sort = |descending| {
        move || model.edit_view(|view| view.sort = vec![SortKey { column: path(), descending }])
    };
    let open = |popup: Popup| move || model.popup.set(Some((popup.clone(), anchor)));
    let edit =
        |edit: fn(&mut Layout, ColumnId)| move || model.edit_columns(|layout| edit(layout, id));

    let mut items = vec![
        item("Sort ascending", icons::LuArrowUp, sort(false)),
        item("Sort descending", icons::LuArrowDown, sort(true)),
    ];
    if view.sort.iter().any(|key| key.column == column.path) {
        let clear = move || model.edit_view(|view| view.sort.retain(|key| key.column != path()));
        items.push(item("Clear sort", icons::LuX, clear));
    }
    let filter = view.filters.iter().position(|filter| filter.column == column.path);
    let (pinned, pin) = (column.pinned, if column.pinned { "Unpin" } else { "Pin" });
    items.extend([rule(), item("Filter…", icons::LuListFilter, open(Popup::Filter(id, filter)))]);
    if filter.is_some() {
        items.push(item("Add a condition…", icons::LuPlus, open(Popup::Filter(id, None))));
    }
    items.push(item("Profile", icons::LuChartColumn, open(Popup::Profile(id))));
    if has_formats(&column.column) {
        // The column stays in sight, since each choice shows in it.
        let format = move || {
            let place = model.sheet.read_untracked().layout().place(id);
            let header = place.and_then(|place| document().get_element_by_id(&header_id(place)));
            let anchor = header.map_or(anchor, |header| Anchor::beside(&header));
            model.popup.set(Some((Popup::Format(id), anchor)));
        };
        items.push(item("Format…", icons::LuDecimalsArrowRight, format));
    }
    items.extend([
        rule(),
        item(pin, icons::LuPin, move || {
            model.edit_columns(|layout| layout.set_pinned(id, !pinned))
        }),
        visibility_items(model, id),
        item("Fit to content", icons::LuMoveHorizontal, edit(|layout, id| layout.resize(id, None))),
    ]);
    if column.has_fields() {
        items.push(item("Expand fields", icons::LuUnfoldHorizontal, edit(Layout::expand)));
    }
    if let Some(parent) = column.parent {
        let label = format!("Collapse {}", model.column(parent).name());
        let collapse = move || model.edit_columns(|layout| layout.collapse(parent));
        items.push(item(&label, icons::LuFoldHorizontal, collapse));
    }
    let select = move || {
        model.sheet.update(|sheet| {
            sheet.selection = Selection::header(sheet.layout().place(id).unwrap_or_default());
            sheet.apply(Command::SelectColumns);
        });
    };
    let copy_name = move || model.put(Ok(model.column(id).name()), "the column's name");
    items.extend([
        rule(),
        item("Select column", icons::LuSquareDashed, select),
        item("Copy name", icons::LuCopy, copy_name),
    ]);
    items
}

/// They act on all selected columns, if `id` is among them.
fn visibility_items(model: ResultModel, id: ColumnId) -> AnyView {
    let ids = model.sheet.read_untracked().columns_with(id);
    let count = ids.len() as u64;
    let hint = if count > 1 { counted(count, "column") } else { String::new() };
    let only = if count > 1 { "Show only these" } else { "Show only this" };
    let edit = |edit: fn(&mut Layout, &[ColumnId])| {
        let ids = ids.clone();
        move || model.edit_columns(|layout| edit(layout, &ids))
    };
    view! {
        <MenuItem label="Hide" icon=icons::LuEyeOff hint on_select=edit(Layout::hide) />
        <MenuItem label=only icon=icons::LuEye on_select=edit(Layout::show_only) />
    }
    .into_any()
}

fn cell_items(model: ResultModel, value: Option<Option<String>>) -> Vec<AnyView> {
    let mut items = vec![view! { <CopyItems model /> }.into_any(), rule()];
    if let Some((id, value)) = model.sheet.read_untracked().active_column().zip(value) {
        let test = value.map_or(Test::IsNull, Test::Equals);
        let filter = |negated| {
            let filter = Filter { column: model.column(id).path, test: test.clone(), negated };
            move || model.add_filter(filter.clone())
        };
        items.extend([
            item("Keep rows with this value", icons::LuEqual, filter(false)),
            item("Leave out rows with this value", icons::LuEqualNot, filter(true)),
            rule(),
        ]);
    }
    if model.pivot_of.read_value().is_some() {
        items.push(item("Show the rows behind it", icons::LuTableRowsSplit, move || {
            model.open_active_cell()
        }));
    }
    let show = |tab| move || model.panel.set(Some(tab));
    items.extend([
        item("Inspect value", icons::LuScanEye, show(PanelTab::Value)),
        item("Show record", icons::LuRows3, show(PanelTab::Record)),
    ]);
    items
}
