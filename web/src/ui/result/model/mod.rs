//! What the page knows of one result. It outlives its view, so that the layout stays and an export
//! goes on while another editor tab is shown.

mod comparison;
mod formats;
mod pivot;
mod popup;
mod tasks;
mod view;

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Result,
    result::{ChartRequest, Column, ColumnFormat, ColumnPath, View, Window, leaves},
};
use jobdeck_workbench::{
    grid::{ColumnId, GridColumn, Layout, SavedView, Sheet},
    id::ResultId,
    protocol::{Event, GetResult, GetWindow, HideFields, OpenedResult, ResultState},
};
use leptos::prelude::*;
use web_sys::HtmlElement;

use self::tasks::RunningTask;
pub use self::{
    comparison::{Candidate, Comparison},
    formats::FormatPreference,
    pivot::PivotState,
    popup::{PanelTab, Popup},
    tasks::TaskKind,
};
use super::kinds;
use crate::ui::{
    backend::Backend,
    browser::{dom, pooled::character_width},
    kit::{Anchor, Tasks, watch},
    state::{App, Tabs, ViewSlot},
};

#[derive(Clone, PartialEq)]
pub enum OpenState {
    Opening,
    /// The rows are there, and are being put into their tab's view.
    ApplyingView,
    Open,
    NoTable,
    Released,
    Failed(Error),
}

#[derive(Clone, Copy)]
pub struct ResultModel {
    pub backend: Backend,
    pub tasks: Tasks,
    pub open_state: RwSignal<OpenState>,
    pub state: RwSignal<ResultState>,
    pub sheet: RwSignal<Sheet>,
    /// The view that the rows are in.
    pub view: RwSignal<View>,
    /// The view that was last asked for, which differs while the worker is at it.
    pub wanted: RwSignal<View>,
    /// The last view that the worker could not apply, and why.
    pub failed_view: StoredValue<Option<(Error, View)>>,
    /// Absent where a result is shown without the rest of the page.
    tabs: Option<Tabs>,
    pub view_slot: StoredValue<Option<ViewSlot>>,
    /// The saved view that the screen was last in step with.
    followed_view: RwSignal<SavedView>,
    /// What was on screen at the last save. Only what differs from it is the user's change.
    last_capture: StoredValue<SavedView>,
    /// The view that the worker is at was not asked for by the user.
    is_restoring: StoredValue<bool>,
    pub running: RwSignal<Vec<RunningTask>>,
    pub popup: RwSignal<Option<(Popup, Anchor)>>,
    pub panel: RwSignal<Option<PanelTab>>,
    /// Why the user's last action failed.
    pub error: RwSignal<Option<Error>>,
    /// A short confirmation, which screen readers announce.
    pub announcement: RwSignal<String>,
    /// What there is to say about the last export.
    pub export_notice: RwSignal<Option<String>>,
    pub is_charted: RwSignal<bool>,
    pub chart: RwSignal<ChartRequest>,
    /// Those that a chart can name.
    pub columns: StoredValue<Vec<Column>>,
    pub comparison: RwSignal<Option<Comparison>>,
    pub pivot: PivotState,
    /// The result whose pivot these rows are, if they are one's table.
    pub pivot_of: StoredValue<Option<ResultModel>>,
    /// The formats that it has from the result that it was made of.
    inherited_formats: StoredValue<BTreeMap<ColumnPath, ColumnFormat>>,
    /// The time zone of that result, by which its pivot has grouped.
    pub inherited_zone: StoredValue<Option<String>>,
    pub format_preference: FormatPreference,
    pub has_instants: StoredValue<bool>,
    /// As the worker was last told.
    hidden: StoredValue<Hidden>,
    /// The text that came with the result, until a grid takes it.
    pub first_window: StoredValue<Option<(Window, Vec<ColumnId>)>>,
    pub grid: StoredValue<Option<HtmlElement>, LocalStorage>,
    /// The grid takes the focus when it next appears.
    pub grid_takes_focus: StoredValue<bool>,
    id: StoredValue<ResultId>,
}

/// What a layout leaves out of sight, as [`HideFields`] takes it.
#[derive(Clone, Default, PartialEq)]
struct Hidden {
    fields: Vec<ColumnPath>,
    collapsed: Vec<ColumnPath>,
    columns: Vec<ColumnPath>,
}

impl Hidden {
    fn of(layout: &Layout) -> Self {
        Self {
            fields: layout.hidden_fields(),
            collapsed: layout.collapsed(),
            columns: layout.hidden_columns(),
        }
    }
}

impl ResultModel {
    pub(super) fn new(id: ResultId) -> Self {
        let model = Self {
            backend: expect_context(),
            tasks: Tasks::here(),
            open_state: RwSignal::new(OpenState::Opening),
            state: RwSignal::default(),
            sheet: RwSignal::default(),
            view: RwSignal::default(),
            wanted: RwSignal::default(),
            failed_view: StoredValue::default(),
            tabs: use_context::<App>().map(|app| app.tabs),
            view_slot: StoredValue::default(),
            followed_view: RwSignal::default(),
            last_capture: StoredValue::default(),
            is_restoring: StoredValue::default(),
            running: RwSignal::default(),
            popup: RwSignal::default(),
            panel: RwSignal::default(),
            error: RwSignal::default(),
            announcement: RwSignal::default(),
            export_notice: RwSignal::default(),
            is_charted: RwSignal::default(),
            chart: RwSignal::default(),
            columns: StoredValue::default(),
            comparison: RwSignal::default(),
            pivot: PivotState::default(),
            pivot_of: StoredValue::default(),
            inherited_formats: StoredValue::default(),
            inherited_zone: StoredValue::default(),
            format_preference: expect_context(),
            has_instants: StoredValue::default(),
            hidden: StoredValue::default(),
            first_window: StoredValue::default(),
            grid: StoredValue::new_local(None),
            grid_takes_focus: StoredValue::default(),
            id: StoredValue::new(id.clone()),
        };
        model.backend.subscribe(move |event| match event {
            Event::Result(key, state) if *key == id && model.has_rows() => {
                model.take_state(state.clone());
            }
            Event::Result(key, state) if state.released => model.forget_pivot_result(key),
            Event::Progress(progress) => model.take_progress(*progress),
            _ => {}
        });
        watch(move || model.apply_default_formats());
        model
    }

    pub fn id(self) -> ResultId {
        self.id.get_value()
    }

    fn has_rows(self) -> bool {
        matches!(*self.open_state.read_untracked(), OpenState::Open | OpenState::ApplyingView)
    }

    /// Opens the result. If the worker has lost its view, it gets it back.
    pub fn open(self) {
        self.open_state.set(OpenState::Opening);
        let reply = self.backend.call(GetResult { result: self.id() });
        self.tasks.spawn(async move {
            match reply.await {
                Ok(opened) => self.take_opened(opened),
                Err(error) => self.fail(error),
            }
        });
    }

    /// Shows why there are no rows to show.
    pub fn fail(self, error: Error) {
        self.open_state.set(OpenState::Failed(error));
    }

    pub fn take_opened(self, OpenedResult { columns, view, state, first_window }: OpenedResult) {
        if columns.is_empty() {
            return self.open_state.set(OpenState::NoTable);
        }
        if self.sheet.read_untracked().extent().columns == 0 {
            self.sheet.set(Sheet::new(Layout::new(&columns, character_width())));
            untrack(|| self.apply_default_formats());
            self.has_instants.set_value(columns.iter().any(kinds::holds_instants));
            self.columns.set_value(leaves(&columns).0);
        }
        let paths = GetWindow::first(self.id(), &columns).columns;
        let ids = paths.iter().map(|path| self.id_of(path)).collect();
        self.first_window.set_value(first_window.zip(ids));
        // A result that was released, or whose worker died, has forgotten them.
        self.hidden.set_value(Hidden::default());
        self.send_hidden_fields();
        self.view.set(view);
        self.restore_view();
        self.take_state(state);
    }

    pub fn take_state(self, state: ResultState) {
        if state.released {
            self.open_state.set(OpenState::Released);
        } else {
            self.sheet.update(|sheet| sheet.set_rows(state.rows));
            self.state.set(state);
        }
    }

    /// Shows the error of an action, unless the user stopped it.
    pub fn report<T>(self, outcome: Result<T>) -> Option<T> {
        if outcome.as_ref().err() != Some(&Error::Canceled) {
            self.error.set(outcome.as_ref().err().cloned());
        }
        outcome.ok()
    }

    pub fn column(self, id: ColumnId) -> GridColumn {
        self.sheet.read_untracked().layout().column(id).clone()
    }

    pub fn id_of(self, path: &ColumnPath) -> Option<ColumnId> {
        self.sheet.read_untracked().layout().id_of(path)
    }

    pub fn edit_columns(self, edit: impl FnOnce(&mut Layout)) {
        self.sheet.update(|sheet| sheet.edit(edit));
        self.follow_layout();
    }

    /// Makes a column active and shows it, also if it was hidden.
    pub fn go_to_column(self, id: ColumnId) {
        self.sheet.write().go_to_column(id);
        self.follow_layout();
    }

    /// Filters and sorts go by what a STRUCT shows, and a search by the columns that show, so they
    /// are applied again when that changes.
    fn follow_layout(self) {
        let before = self.hidden.get_value();
        self.send_hidden_fields();
        let (now, view) = (self.hidden.get_value(), self.wanted.get_untracked());
        let cells_differ = before.fields != now.fields || before.collapsed != now.collapsed;
        if cells_differ && view.changes_rows() || before != now && !view.search.is_empty() {
            self.edit_view(|_| {});
        }
    }

    /// Tells the worker what is hidden, if that is new.
    fn send_hidden_fields(self) {
        let wanted = self.sheet.with_untracked(|sheet| Hidden::of(sheet.layout()));
        if *self.hidden.read_value() != wanted {
            self.hidden.set_value(wanted.clone());
            let Hidden { fields, collapsed, columns } = wanted;
            self.backend.send(HideFields { result: self.id(), fields, collapsed, columns });
        }
    }

    /// Opens the panel, on the record if that is what it shows.
    pub fn inspect(self) {
        self.panel.update(|tab| {
            *tab = tab.filter(|tab| *tab == PanelTab::Record).or(Some(PanelTab::Value))
        });
    }

    /// Opens a popup, or closes it if it is the one that is open.
    pub fn toggle(self, popup: Popup, anchor: Anchor) {
        let is_open = self.popup.read_untracked().as_ref().is_some_and(|(open, _)| *open == popup);
        self.popup.set((!is_open).then_some((popup, anchor)));
    }

    pub fn close_popup(self) {
        self.popup.set(None);
    }

    /// Closes the popup and goes on in the grid, wherever it was opened from.
    pub fn leave_popup(self) {
        self.close_popup();
        self.focus();
    }

    /// Gives the keyboard to the grid, now or once it is drawn.
    pub fn focus_when_shown(self) {
        self.grid_takes_focus.set_value(self.grid.read_value().is_none());
        self.focus();
    }

    /// Gives the keyboard to the grid.
    pub fn focus(self) {
        if let Some(grid) = self.grid.get_value() {
            dom::focus(&grid);
        }
    }
}
