//! What can be asked about a result, and the answers. None of it holds Arrow, so the page can use
//! it.

mod chart;
mod comparison;
mod facts;
mod formats;
mod path;
mod view;
mod window;

pub use self::{chart::*, comparison::*, facts::*, formats::*, path::*, view::*, window::*};
