//! What can be asked about a result, and the answers. None of it holds Arrow, so the page can use
//! it.

mod chart;
mod column_format;
mod comparison;
mod facts;
mod formats;
mod pivot;
mod plot;
mod view;
mod window;

pub use self::{
    chart::*, column_format::*, comparison::*, facts::*, formats::*, pivot::*, plot::*, view::*,
    window::*,
};
