//! Everything that pops up over the grid.

use jobdeck_core::result::{Filter, SortKey, Test};
use jobdeck_workbench::grid::{ColumnId, Command, Layout, Selection};
use leptos::prelude::*;

use super::{
    Session,
    chooser::{FindColumn, GoToRow, Zones},
    copy::CopyItems,
    explore::{FilterForm, ProfileCard},
    export::ExportItems,
    panel::Tab,
};
use crate::ui::kit::{Anchor, Menu, MenuItem, Popover, icons};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Popup {
    ColumnMenu(ColumnId),
    /// Holds the cell's text, or `None` for NULL, unless that is not known whole.
    CellMenu(Option<Option<String>>),
    /// A new filter on the column, or a change to the one with this number in the wanted view.
    Filter(ColumnId, Option<usize>),
    Profile(ColumnId),
    Columns,
    GoToRow,
    Zones,
    Copy,
    Export,
}

pub fn popup(session: Session, popup: Popup, anchor: Anchor) -> AnyView {
    let on_close = Callback::new(move |()| session.close_popup());
    let menu = |label: &str, items: Children| {
        view! { <Menu anchor label on_close children=items /> }.into_any()
    };
    let panel = |label: &str, content: Children| {
        view! { <Popover anchor label on_close children=content /> }.into_any()
    };
    let of = |title, id| format!("{title} {}", session.column(id).name());
    match popup {
        Popup::ColumnMenu(id) => {
            menu(&of("Column", id), Box::new(move || column_items(session, id, anchor).into_any()))
        }
        Popup::CellMenu(value) => {
            menu("Cell", Box::new(move || cell_items(session, value).into_any()))
        }
        Popup::Copy => menu("Copy", Box::new(move || view! { <CopyItems session /> }.into_any())),
        Popup::Export => {
            menu("Export", Box::new(move || view! { <ExportItems session /> }.into_any()))
        }
        Popup::Filter(id, number) => panel(
            &of("Filter", id),
            Box::new(move || view! { <FilterForm session id number /> }.into_any()),
        ),
        Popup::Profile(id) => panel(
            &of("Profile of", id),
            Box::new(move || view! { <ProfileCard session id /> }.into_any()),
        ),
        Popup::Columns => {
            panel("Columns", Box::new(move || view! { <FindColumn session /> }.into_any()))
        }
        Popup::GoToRow => {
            panel("Go to row", Box::new(move || view! { <GoToRow session /> }.into_any()))
        }
        Popup::Zones => {
            panel("Time zone", Box::new(move || view! { <Zones session /> }.into_any()))
        }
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

fn column_items(session: Session, id: ColumnId, anchor: Anchor) -> Vec<AnyView> {
    let column = session.column(id);
    let view = session.wanted.get_untracked();
    let path = move || session.column(id).path;
    let sort = |descending| {
        move || session.edit_view(|view| view.sort = vec![SortKey { column: path(), descending }])
    };
    let open = |popup: Popup| move || session.popup.set(Some((popup.clone(), anchor)));
    let edit =
        |edit: fn(&mut Layout, ColumnId)| move || session.edit_columns(|layout| edit(layout, id));

    let mut items = vec![
        item("Sort ascending", icons::LuArrowUp, sort(false)),
        item("Sort descending", icons::LuArrowDown, sort(true)),
    ];
    if view.sort.iter().any(|key| key.column == column.path) {
        let clear = move || session.edit_view(|view| view.sort.retain(|key| key.column != path()));
        items.push(item("Clear sort", icons::LuX, clear));
    }
    let filter = view.filters.iter().position(|filter| filter.column == column.path);
    let (pinned, pin) = (column.pinned, if column.pinned { "Unpin" } else { "Pin" });
    items.extend([
        rule(),
        item("Filter…", icons::LuListFilter, open(Popup::Filter(id, filter))),
        item("Profile", icons::LuChartColumn, open(Popup::Profile(id))),
        rule(),
        item(pin, icons::LuPin, move || {
            session.edit_columns(|layout| layout.set_pinned(id, !pinned))
        }),
        item("Hide", icons::LuEyeOff, edit(|layout, id| layout.set_hidden(id, true))),
        item("Fit to content", icons::LuMoveHorizontal, edit(|layout, id| layout.resize(id, None))),
    ]);
    if column.has_fields() {
        items.push(item("Expand fields", icons::LuUnfoldHorizontal, edit(Layout::expand)));
    }
    if let Some(parent) = column.parent {
        let label = format!("Collapse {}", session.column(parent).name());
        let collapse = move || session.edit_columns(|layout| layout.collapse(parent));
        items.push(item(&label, icons::LuFoldHorizontal, collapse));
    }
    let select = move || {
        session.sheet.update(|sheet| {
            sheet.selection = Selection::header(sheet.layout().place(id).unwrap_or_default());
            sheet.apply(Command::SelectColumns);
        });
    };
    let copy_name = move || session.put(Ok(session.column(id).name()), "the column's name");
    items.extend([
        rule(),
        item("Select column", icons::LuSquareDashed, select),
        item("Copy name", icons::LuCopy, copy_name),
    ]);
    items
}

fn cell_items(session: Session, value: Option<Option<String>>) -> Vec<AnyView> {
    let mut items = vec![view! { <CopyItems session /> }.into_any(), rule()];
    if let Some((id, value)) = session.sheet.read_untracked().active_column().zip(value) {
        let test = value.map_or(Test::IsNull, Test::Equals);
        let filter = |negated| {
            let filter = Filter { column: session.column(id).path, test: test.clone(), negated };
            move || session.add_filter(filter.clone())
        };
        items.extend([
            item("Keep rows with this value", icons::LuEqual, filter(false)),
            item("Leave out rows with this value", icons::LuEqualNot, filter(true)),
            rule(),
        ]);
    }
    let show = |tab| move || session.panel.set(Some(tab));
    items.extend([
        item("Inspect value", icons::LuScanEye, show(Tab::Value)),
        item("Show record", icons::LuRows3, show(Tab::Record)),
    ]);
    items
}
