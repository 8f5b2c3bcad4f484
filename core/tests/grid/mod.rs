//! What the result grid works out without a DOM.

mod geometry;
mod keys;
mod sheet;
