//! A result's pivot: what is asked for, and what the worker has made of it.

use jobdeck_core::result::{ColumnFormat, ColumnPath, PivotSpec};
use jobdeck_workbench::{
    grid::SavedView,
    id::ResultId,
    protocol::{OpenPivotCell, PivotCell, Pivoted, ReleaseResult},
};
use leptos::prelude::*;

use super::{ResultModel, TaskKind};

#[derive(Clone, Copy, Default)]
pub struct PivotState {
    pub spec: RwSignal<PivotSpec>,
    /// Whether its settings are shown, and once they name a column, its table in place of the rows.
    pub is_shown: RwSignal<bool>,
    pub table: RwSignal<Option<(PivotInput, Pivoted)>>,
    /// The rows behind a cell, which are shown in place of the table.
    pub cell: RwSignal<Option<PivotCell>>,
    /// The next part of it that appears gets the focus, since the control that had it is gone.
    pub takes_focus: StoredValue<bool>,
}

/// All that a pivot's table depends on.
#[derive(Clone, PartialEq)]
pub struct PivotInput {
    pub spec: PivotSpec,
    /// The number of the result's view.
    view: u32,
    /// The table is lost with the worker that holds it.
    restarts: u32,
}

impl ResultModel {
    /// What its pivot should be made of, if one should be on screen.
    pub fn pivot_input(self) -> Option<PivotInput> {
        let spec = Some(self.pivot.spec.get())
            .filter(|spec| self.pivot.is_shown.get() && !spec.is_empty())?;
        Some(PivotInput { spec, view: self.state.read().view, restarts: self.backend.restarts() })
    }

    pub fn toggle_pivot(self) {
        let is_shown = !self.pivot.is_shown.get_untracked();
        self.pivot.is_shown.set(is_shown);
        self.pivot.takes_focus.set_value(is_shown);
        if !is_shown {
            self.focus_when_shown();
        }
    }

    /// Replaces its pivot's table, and releases the old one.
    pub fn set_pivot_table(self, table: Option<(PivotInput, Pivoted)>) {
        self.set_pivot_cell(None);
        let old = std::mem::replace(&mut *self.pivot.table.write(), table);
        if let Some((_, old)) = old {
            self.backend.send(ReleaseResult { result: old.table });
        }
    }

    pub fn set_pivot_cell(self, cell: Option<PivotCell>) {
        let old = std::mem::replace(&mut *self.pivot.cell.write(), cell);
        if let Some(old) = old {
            self.backend.send(ReleaseResult { result: old.rows });
        }
    }

    /// Takes note that a result has made room for others. If it was its pivot, that is made again.
    pub(super) fn forget_pivot_result(self, id: &ResultId) {
        if self.pivot.table.read_untracked().as_ref().is_some_and(|(_, made)| made.table == *id) {
            self.set_pivot_table(None);
        } else if self.pivot.cell.read_untracked().as_ref().is_some_and(|cell| cell.rows == *id) {
            self.set_pivot_cell(None);
        }
    }

    /// Whether it is the table of a pivot whose settings have changed since.
    pub(super) fn is_outdated_pivot(self) -> bool {
        self.pivot_of.get_value().is_some_and(|ResultModel { pivot, .. }| {
            !pivot.table.read_untracked().as_ref().is_some_and(|(input, made)| {
                made.table == self.id() && input.spec == *pivot.spec.read_untracked()
            })
        })
    }

    pub(super) fn follow_saved_pivot(self, saved: &SavedView) {
        let (spec, is_shown) =
            saved.pivot_for(self.sheet.read_untracked().layout()).unwrap_or_default();
        self.pivot.spec.set(spec);
        self.pivot.is_shown.set(is_shown);
    }

    /// The format that the user chose for a column, which the results made of it take over.
    pub fn own_format(self, path: &ColumnPath) -> Option<ColumnFormat> {
        let column = self.column(self.id_of(path)?);
        column.has_own_format().then_some(column.format)
    }

    /// What a double click or Enter does: it shows the rows behind a pivot's cell, and inspects any other.
    pub fn open_active_cell(self) {
        let Some(source) = self.pivot_of.get_value() else { return self.inspect() };
        let sheet = self.sheet.read_untracked();
        let Some(id) = sheet.active_column().filter(|_| sheet.extent().rows > 0) else { return };
        let row = sheet.selection.active().row;
        let column = self.column(id).path;
        let pivot = self.id();
        let call =
            |task| OpenPivotCell { result: source.id(), task, pivot: self.id(), row, column };
        self.start(TaskKind::OpenCell, call, move |reply| {
            let Some(cell) = self.report(reply) else { return };
            let is_current = source
                .pivot
                .table
                .with_untracked(|it| it.as_ref().is_some_and(|it| it.1.table == pivot));
            if is_current {
                source.pivot.takes_focus.set_value(true);
                source.set_pivot_cell(Some(cell));
            } else {
                self.backend.send(ReleaseResult { result: cell.rows });
            }
        });
    }
}
