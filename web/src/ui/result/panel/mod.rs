//! The panel beside the grid, which follows the active cell: its value, or its whole row.

mod record;
mod tree;

use jobdeck_workbench::grid::ColumnId;
use leptos::prelude::*;

use super::Session;
use crate::ui::kit::{Empty, IconButton, TabList, format::count, icons, keyed, when};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tab {
    Value,
    Record,
}

/// The active cell, as of one view of the result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Target {
    view: u32,
    row: u64,
    column: ColumnId,
}

impl Session {
    /// Opens the panel, on the tab that it is on if it is open.
    pub fn inspect(self) {
        self.panel.update(|tab| _ = tab.get_or_insert(Tab::Value));
    }
}

#[component]
pub fn Panel(session: Session) -> impl IntoView {
    let target = Memo::new(move |_| {
        let sheet = session.sheet.read();
        let column = sheet.active_column().filter(|_| sheet.extent().rows > 0)?;
        Some(Target { view: session.state.read().view, row: sheet.selection.active().row, column })
    });
    let is_on = move |tab| session.panel.get() == Some(tab);
    let chosen = Signal::derive(move || usize::from(is_on(Tab::Record)));
    let on_choose = move |at: usize| session.panel.set(Some([Tab::Value, Tab::Record][at]));
    let close = move || {
        session.panel.set(None);
        session.focus();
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
            {keyed(move || target.get().filter(|_| is_on(Tab::Value)), move |target| view! { <tree::Value session target /> })}
            {when(move || is_on(Tab::Record) && target.read().is_some(), move || view! { <record::Record session target /> })}
            {when(move || target.read().is_none(), || view! { <Empty icon=icons::LuScanEye title="No cell to show" /> })}
        </aside>
    }
}
