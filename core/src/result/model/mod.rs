//! What can be asked about a result, and the answers. None of it holds Arrow, so the page can use
//! it.

mod facts;
mod formats;
mod view;
mod window;

pub use self::{facts::*, formats::*, view::*, window::*};
