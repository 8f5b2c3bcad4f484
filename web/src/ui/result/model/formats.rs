//! The formats that columns have unless the user chooses one.

use std::collections::BTreeMap;

use jobdeck_core::result::{ColumnFormat, ColumnPath, DefaultFormats};
use jobdeck_workbench::grid::GridColumn;
use leptos::prelude::*;

use super::ResultModel;
use crate::ui::browser::storage::WebStorage;

/// A later form of the value needs another key.
const KEY: &str = "jobdeck.default-formats.1";

/// The defaults of every result in this browser.
#[derive(Clone, Copy)]
pub struct FormatPreference(RwSignal<DefaultFormats>);

impl FormatPreference {
    pub fn provide() {
        provide_context(Self(RwSignal::new(WebStorage::Local.get(KEY).unwrap_or_default())));
    }

    pub fn edit(self, edit: impl FnOnce(&mut DefaultFormats)) {
        self.0.update(edit);
        WebStorage::Local.set(KEY, &*self.0.read_untracked());
    }
}

impl ResultModel {
    /// Takes over formats from the result that it was made of.
    pub fn inherit_formats(self, formats: BTreeMap<ColumnPath, ColumnFormat>) {
        self.inherited_formats.set_value(formats);
        untrack(|| self.apply_default_formats());
    }

    pub(super) fn apply_default_formats(self) {
        let defaults = self.format_preference.0.get();
        let inherited = self.inherited_formats.get_value();
        let default_of = |column: &GridColumn| match inherited.get(&column.path) {
            Some(format) => format.clone(),
            None => defaults.of(&column.column),
        };
        self.sheet.write().edit(|layout| layout.set_default_formats(default_of));
    }
}
