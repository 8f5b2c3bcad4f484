//! What a click on a header does to the order.

use jobdeck_core::result::{ColumnPath, SortKey};

/// Takes `column` from unsorted to ascending, to descending, and back. With `add` the other keys
/// stay; without it they go.
pub fn cycle_sort(keys: &mut Vec<SortKey>, column: &ColumnPath, add: bool) {
    keys.retain(|key| add || key.column == *column);
    match keys.iter().position(|key| key.column == *column) {
        None => keys.push(SortKey { column: column.clone(), descending: false }),
        Some(place) if keys[place].descending => drop(keys.remove(place)),
        Some(place) => keys[place].descending = true,
    }
}
