//! A pivot whose columns go by name.

use jobdeck_core::result::PivotSpec;
use serde::{Deserialize, Serialize};

use super::{ColumnName, SavedView, names::Names};
use crate::grid::Layout;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedPivot {
    /// Whether it takes the place of the rows.
    shown: bool,
    spec: PivotSpec<ColumnName>,
}

impl SavedView {
    /// The same capture, with the pivot that is on screen or was closed.
    pub fn with_pivot(self, layout: &Layout, spec: &PivotSpec, shown: bool) -> Self {
        if spec.is_empty() {
            return self;
        }
        let names = Names::of(layout);
        let spec = spec.renamed(|path| Some(names.name(layout.id_of(path)?)));
        Self { pivot: spec.map(|spec| SavedPivot { shown, spec }), ..self }
    }

    /// The pivot, and whether it is shown. `None` if there is none, or one of its columns is missing
    /// from `layout` or no longer suits its part.
    pub fn pivot_for(&self, layout: &Layout) -> Option<(PivotSpec, bool)> {
        let SavedPivot { shown, spec } = self.pivot.as_ref()?;
        let names = Names::of(layout);
        let column = |name| names.id(name).map(|id| &layout.column(id).column);
        for field in spec.fields() {
            column(&field.column).filter(|it| field.part.is_none_or(|part| part.fits(it)))?;
        }
        for value in &spec.values {
            if let Some(name) = &value.column {
                column(name).filter(|column| value.function.fits(column))?;
            }
        }
        Some((spec.renamed(|name| names.path(name))?, *shown))
    }

    /// A heading such as `Total` stays when the figures under it become others. Their filters and
    /// formats must not.
    pub(super) fn set_pivot(&mut self, pivot: Option<SavedPivot>) {
        let old = std::mem::replace(&mut self.pivot, pivot).map(|it| it.spec).unwrap_or_default();
        let new = self.pivot.as_ref().map(|it| it.spec.clone()).unwrap_or_default();
        let only_adds = !old.values.is_empty() && new.values.starts_with(&old.values);
        if old.values == new.values || only_adds {
            return;
        }
        let is_heading = |name: &ColumnName| new.rows.iter().any(|field| field.column == *name);
        let mut view = self.view_of_pivot();
        view.filters.retain(|filter| is_heading(&filter.column));
        for column in view.columns.iter_mut().filter(|it| !is_heading(&it.column)) {
            column.format = None;
        }
        self.set_view_of_pivot(&view);
    }

    /// Has the filters of the pivot's table read in `zone`, which the user has chosen for its source.
    pub fn move_pivot_to(&mut self, zone: &str) {
        let filters = self.view_of_pivot.iter_mut().flat_map(|view| &mut view.filters);
        for old in filters.filter_map(|filter| filter.zone.as_mut()) {
            zone.clone_into(old);
        }
    }

    /// How the user looks at the pivot's own table.
    pub fn view_of_pivot(&self) -> Self {
        self.view_of_pivot.as_deref().cloned().unwrap_or_default()
    }

    /// Replaces that.
    pub fn set_view_of_pivot(&mut self, view: &Self) {
        self.view_of_pivot = (!view.is_empty()).then(|| view.clone().into());
    }
}
