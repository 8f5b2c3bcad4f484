//! The order, widths, pins, formats and hidden columns that the user chose.

use std::collections::BTreeSet;

use jobdeck_core::result::ColumnFormat;
use serde::{Deserialize, Serialize};

use super::{
    is_default,
    names::{ColumnName, Names},
};
use crate::grid::{ColumnId, Layout};

/// What the user did to one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedColumn {
    pub column: ColumnName,
    #[serde(default, skip_serializing_if = "is_default")]
    width: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pinned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    hidden: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    collapsed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<ColumnFormat>,
}

/// The columns that are not as they came.
pub(super) fn capture(layout: &Layout, names: &Names) -> Vec<SavedColumn> {
    let in_order: BTreeSet<_> = layout.order.iter().map(|id| id.0).collect();
    let mut saved = Vec::new();
    for (index, column) in layout.columns.iter().enumerate() {
        let has_place = in_order.contains(&index);
        let width = column.chosen_width.map(|width| width.ceil() as u32);
        let pinned = has_place && column.pinned;
        let collapsed = has_place && column.has_fields();
        let hidden = column.hidden;
        let format = column.chosen_format.clone();
        if width.is_some() || pinned || hidden || collapsed || format.is_some() {
            let column = names.name(ColumnId(index));
            saved.push(SavedColumn { column, width, pinned, hidden, collapsed, format });
        }
    }
    saved
}

/// Every column in its order, or none if that is the result's own.
pub(super) fn capture_order(layout: &Layout, names: &Names) -> Vec<ColumnName> {
    if layout.order.is_sorted_by_key(|id| id.0) {
        return Vec::new();
    }
    layout.order.iter().map(|&id| names.name(id)).collect()
}

/// Replaces all that was chosen in `layout`.
pub(super) fn restore(layout: &mut Layout, saved: &[SavedColumn], order: &[ColumnName]) {
    let names = Names::of(layout);
    let mut choices = vec![None; layout.columns.len()];
    for choice in saved {
        if let Some(id) = names.id(&choice.column) {
            choices[id.0] = Some(choice);
        }
    }

    // A STRUCT comes before its fields, which have places only if it is expanded.
    let mut is_expanded = vec![false; choices.len()];
    layout.order.clear();
    for (index, (column, choice)) in layout.columns.iter_mut().zip(choices).enumerate() {
        column.chosen_width = choice.and_then(|choice| choice.width).map(f64::from);
        column.pinned = choice.is_some_and(|choice| choice.pinned);
        column.hidden = choice.is_some_and(|choice| choice.hidden);
        column.choose_format(choice.and_then(|choice| choice.format.clone()));
        if column.parent.is_none_or(|parent| is_expanded[parent.0]) {
            if column.has_fields() && !choice.is_some_and(|choice| choice.collapsed) {
                is_expanded[index] = true;
            } else {
                layout.order.push(ColumnId(index));
            }
        }
    }
    for id in layout.order.clone() {
        layout.columns[id.0].hidden = layout.is_left_out(id);
    }

    reorder(&mut layout.order, order.iter().filter_map(|name| names.id(name)));
    layout.arrange();
    if layout.shown().is_empty() {
        layout.show_all();
    }
}

/// Puts the `known` columns in their order, into the places that they take. New columns stay put.
fn reorder(order: &mut [ColumnId], known: impl Iterator<Item = ColumnId>) {
    let mut unmoved: BTreeSet<_> = order.iter().map(|id| id.0).collect();
    let known: Vec<_> = known.filter(|id| unmoved.remove(&id.0)).collect();
    let places = order.iter_mut().filter(|id| !unmoved.contains(&id.0));
    for (place, id) in places.zip(known) {
        *place = id;
    }
}
