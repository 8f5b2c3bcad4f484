//! What the result grid works out without a DOM, and what its worker answers it.

mod geometry;
mod keys;
mod saved_view;
mod sheet;
mod wanted_view;
