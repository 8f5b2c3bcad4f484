//! What can be asked about a result, and the answers. None of it holds Arrow, so the page can use
//! it.

mod chart;
mod comparison;
mod facts;
mod formats;
mod view;
mod window;

pub use self::{chart::*, comparison::*, facts::*, formats::*, view::*, window::*};
