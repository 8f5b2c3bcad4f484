//! The panel beside the grid, with the active cell's value, its whole row, or an overview of all
//! columns.

mod overview;
mod record;
mod tree;

use jobdeck_workbench::grid::ColumnId;
use leptos::{html, prelude::*};

use super::model::{PanelTab, ResultModel};
use crate::ui::{
    browser::{storage::WebStorage, viewport},
    kit::{Empty, IconButton, Resizer, TabList, format::count, icons, keyed, when},
};

const TABS: [PanelTab; 3] = [PanelTab::Value, PanelTab::Record, PanelTab::Overview];
const WIDTH_KEY: &str = "jobdeck.inspector-width";
const USUAL_WIDTH: i32 = 360;
const MIN_WIDTH: i32 = 240;
/// What the panel leaves to the grid. `inspector.css` has the same figure.
const GRID_WIDTH: i32 = 120;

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
    let chosen = Signal::derive(move || TABS.into_iter().position(is_on).unwrap_or_default());
    let on_choose = move |at: usize| model.panel.set(Some(TABS[at]));
    let is_raw = RwSignal::new(false);
    let view_number = Memo::new(move |_| model.state.read().view);

    let panel = NodeRef::<html::Aside>::new();
    let width = RwSignal::new(WebStorage::Local.get(WIDTH_KEY).unwrap_or(USUAL_WIDTH));
    let widths = move || {
        let around = panel.get_untracked().and_then(|panel| panel.parent_element());
        let room = around.map_or(viewport().0 as i32, |around| around.client_width());
        MIN_WIDTH..=(room - GRID_WIDTH).max(MIN_WIDTH)
    };
    let resize = move |pixels: i32| {
        width.set(pixels);
        WebStorage::Local.set(WIDTH_KEY, &pixels);
    };
    let close = move || {
        model.panel.set(None);
        model.focus();
    };
    view! {
        <aside
            node_ref=panel
            class="inspector"
            style:width=move || format!("{}px", width.get())
            aria-label="Inspector"
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    close();
                }
            }
        >
            <Resizer label="Panel width" grows_toward=(-1, 0) size=width.into() sizes=widths on_resize=resize />
            <header>
                <TabList label="Inspector views" titles=vec!["Value", "Record", "Overview"] chosen on_choose />
                <small class="truncate">{move || target.get().filter(|_| !is_on(PanelTab::Overview)).map(|at| format!("Row {}", count(at.row + 1)))}</small>
                <IconButton icon=icons::LuX label="Close inspector" on_click=close />
            </header>
            {keyed(move || target.get().filter(|_| is_on(PanelTab::Value)), move |target| view! { <tree::Value model target is_raw /> })}
            {when(move || is_on(PanelTab::Record) && target.read().is_some(), move || view! { <record::Record model target /> })}
            {keyed(move || is_on(PanelTab::Overview).then(|| view_number.get()), move |_| view! { <overview::Overviews model /> })}
            {when(move || target.read().is_none() && !is_on(PanelTab::Overview), || view! { <Empty icon=icons::LuScanEye title="No cell to show" /> })}
        </aside>
    }
}
