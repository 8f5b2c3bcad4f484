//! What a result grid must work out, free of any DOM: where rows and columns are, what is selected,
//! what a key means, and which text is at hand.

mod cache;
mod fit;
mod keys;
mod layout;
mod scroll;
mod selection;
mod sheet;
mod signs;
mod sort;
mod strip;

pub use self::{
    cache::WindowCache,
    keys::{Command, Key},
    layout::{ColumnId, GridColumn, Layout, Span},
    scroll::{ROW_HEIGHT, Scroll},
    selection::{Area, Extent, Position, Selection, Step},
    sheet::Sheet,
    signs::{needs_quotes, one_line},
    sort::cycle_sort,
    strip::{End, Strip},
};
