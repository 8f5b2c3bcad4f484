//! The panel beside the grid, which follows the active cell: its value, or its whole row.

mod record;
mod tree;

use jobdeck_workbench::grid::ColumnId;
use leptos::prelude::*;

use super::model::{PanelTab, ResultModel};
use crate::ui::kit::{Empty, IconButton, TabList, format::count, icons, keyed, when};

/// The active cell, as of one view of the result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Target {
    view: u32,
    row: u64,
    column: ColumnId,
}

#[component]
pub fn Panel(model: ResultModel) -> impl IntoView {
    let target = Memo::new(move |_| {
        let sheet = model.sheet.read();
        let column = sheet.active_column().filter(|_| sheet.extent().rows > 0)?;
        Some(Target { view: model.state.read().view, row: sheet.selection.active().row, column })
    });
    let is_on = move |tab| model.panel.get() == Some(tab);
    let chosen = Signal::derive(move || usize::from(is_on(PanelTab::Record)));
    let on_choose = move |at: usize| model.panel.set(Some([PanelTab::Value, PanelTab::Record][at]));
    let close = move || {
        model.panel.set(None);
        model.focus();
    };
    view! {
        <aside
            class="inspector"
            aria-label="Inspector"
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    close();
                }
            }
        >
            <header>
                <TabList label="Inspector views" titles=vec!["Value", "Record"] chosen on_choose />
                <small class="truncate">{move || target.get().map(|at| format!("Row {}", count(at.row + 1)))}</small>
                <IconButton icon=icons::LuX label="Close inspector" on_click=close />
            </header>
            {keyed(move || target.get().filter(|_| is_on(PanelTab::Value)), move |target| view! { <tree::Value model target /> })}
            {when(move || is_on(PanelTab::Record) && target.read().is_some(), move || view! { <record::Record model target /> })}
            {when(move || target.read().is_none(), || view! { <Empty icon=icons::LuScanEye title="No cell to show" /> })}
        </aside>
    }
}
