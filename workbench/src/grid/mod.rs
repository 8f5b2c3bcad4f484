//! What a result grid must work out, free of any DOM: where rows and columns are, what is selected,
//! what a key means, and which text is at hand.

mod cache;
mod content_width;
mod keys;
mod layout;
mod saved;
mod scroll;
mod selection;
mod sheet;
mod slot_pool;
mod sort;

pub use jobdeck_core::display::{needs_quotes, one_line};

pub use self::{
    cache::WindowCache,
    keys::{Command, Key},
    layout::{ColumnId, GridColumn, Layout, Span},
    saved::{ColumnName, Misfit, SavedFilter, SavedView},
    scroll::{ROW_HEIGHT, Scroll},
    selection::{Area, Extent, Position, Selection, Step},
    sheet::Sheet,
    slot_pool::{End, SlotPool},
    sort::cycle_sort,
};
