//! Figures and text as people read them, in the page and in a terminal.

mod control_glyphs;
mod figures;

pub use self::{control_glyphs::*, figures::*};
