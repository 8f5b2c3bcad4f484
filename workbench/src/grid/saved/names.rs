//! Columns by name, which outlasts a change of their positions.

use std::{collections::BTreeMap, fmt};

use jobdeck_core::result::ColumnPath;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::grid::{ColumnId, GridColumn, Layout};

/// A column or a STRUCT's field, in whichever result has one of this name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ColumnName {
    /// The column's name, then each field's.
    name: Vec<String>,
    /// How many of the same name come before it.
    #[serde(default, skip_serializing_if = "is_default")]
    occurrence: u32,
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name.join("."))
    }
}

/// The names of one layout's columns, both ways.
pub(super) struct Names {
    names: Vec<ColumnName>,
    paths: Vec<ColumnPath>,
    ids: BTreeMap<ColumnName, ColumnId>,
}

impl Names {
    pub(super) fn of(layout: &Layout) -> Self {
        let mut all = Self { names: Vec::new(), paths: Vec::new(), ids: BTreeMap::new() };
        let mut counts = BTreeMap::<Vec<String>, u32>::new();
        for (index, GridColumn { parent, column, path, .. }) in layout.columns.iter().enumerate() {
            let mut name = parent.map(|parent| all.name(parent).name).unwrap_or_default();
            name.push(column.name.clone());
            let count = counts.entry(name.clone()).or_default();
            let name = ColumnName { name, occurrence: *count };
            *count += 1;
            all.ids.insert(name.clone(), ColumnId(index));
            all.names.push(name);
            all.paths.push(path.clone());
        }
        all
    }

    pub(super) fn name(&self, id: ColumnId) -> ColumnName {
        self.names[id.0].clone()
    }

    pub(super) fn id(&self, name: &ColumnName) -> Option<ColumnId> {
        self.ids.get(name).copied()
    }

    pub(super) fn path(&self, name: &ColumnName) -> Option<ColumnPath> {
        Some(self.paths[self.id(name)?.0].clone())
    }
}
