//! The small parts that every pane is built from.

mod button;
mod color_mark;
mod dialog;
mod feedback;
mod field;
pub mod files;
pub mod format;
mod menu;
mod phase;
mod popover;
mod resizer;
mod session_entries;
mod tab_list;
mod tasks;
mod tree;

pub use icondata_lu as icons;

pub use self::{
    button::*, color_mark::*, dialog::*, feedback::*, field::*, menu::*, phase::*, popover::*,
    resizer::*, session_entries::*, tab_list::*, tasks::*, tree::*,
};
