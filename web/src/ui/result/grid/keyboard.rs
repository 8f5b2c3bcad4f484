//! Carries out the grid's keys.

use jobdeck_core::result::{Cell, CopyFormat, Tint};
use jobdeck_workbench::grid::{Command, Key, Step, cycle_sort};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::feed::Feed;
use crate::ui::{
    browser::dom,
    kit::Anchor,
    result::model::{Popup, ResultModel},
};

pub fn press(model: ResultModel, feed: Feed, event: &KeyboardEvent) {
    let key = Key {
        name: &event.key(),
        control: event.ctrl_key() || event.meta_key(),
        shift: event.shift_key(),
        alt: event.alt_key(),
    };
    let on_header = model
        .sheet
        .with_untracked(|sheet| sheet.selection.is_on_header() || sheet.extent().rows == 0);
    if let Some(command) = key.command(on_header) {
        event.prevent_default();
        event.stop_propagation();
        carry_out(model, feed, command);
    }
}

pub fn carry_out(model: ResultModel, feed: Feed, command: Command) {
    let Some(id) = model.sheet.read_untracked().active_column() else { return };
    let open = |popup| model.popup.set(Some((popup, active_anchor(model))));
    match command {
        Command::Sort { add } => {
            model.edit_view(|view| cycle_sort(&mut view.sort, &model.column(id).path, add));
        }
        Command::ColumnMenu => open(Popup::ColumnMenu(id)),
        Command::CellMenu => open(cell_menu(model, feed)),
        Command::FindColumn => open(Popup::Columns),
        Command::GoToRow => open(Popup::GoToRow),
        Command::Inspect => model.open_active_cell(),
        Command::Copy => model.copy(CopyFormat::Cells),
        Command::Search => {
            if let Some(search) = dom::find(".result:focus-within .result-toolbar > .search", "") {
                dom::focus_first(&search);
            }
        }
        _ => model.sheet.write().apply(command),
    }
    // The last row that has come is not the last row.
    if matches!(command, Command::Move { rows: Step::Last, .. })
        && model.state.read_untracked().total_rows.is_none()
    {
        let selection = move || model.sheet.read_untracked().selection;
        let waiting_at = selection();
        model.load(u64::MAX, move || {
            if selection() == waiting_at {
                model.sheet.write().apply(command);
            }
        });
    }
}

/// The menu of the active cell, which offers to filter by its value if that is known whole.
pub fn cell_menu(model: ResultModel, feed: Feed) -> Popup {
    let (sheet, cache) = (model.sheet.read_untracked(), feed.cache.read_untracked());
    let whole = sheet.active_column().filter(|&id| sheet.layout().hidden_inside(id) == 0);
    let row = sheet.selection.active().row;
    // A total's label is no value of its column.
    let cell =
        whole.filter(|&id| cache.tint(row, id) != Some(Tint::Total)).map(|id| cache.cell(row, id));
    Popup::CellMenu(match cell {
        Some(Cell::Text(text)) => Some(Some(text.into())),
        Some(Cell::Null) => Some(None),
        _ => None,
    })
}

/// The active cell or header, or else the grid's corner.
fn active_anchor(model: ResultModel) -> Anchor {
    let Some(grid) = model.grid.get_value() else { return Anchor::default() };
    let id = grid.get_attribute("aria-activedescendant");
    let active = id.and_then(|id| document().get_element_by_id(&id));
    Anchor::of(
        &active
            .or_else(|| Some(dom::all(&grid, ".grid-corner").pop()?.into()))
            .unwrap_or(grid.into()),
    )
}
