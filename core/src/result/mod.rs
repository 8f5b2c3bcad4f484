//! Results: typed columns, rows as Arrow, and what can be done with them.

mod model;
mod names;
mod schema;
mod text;
mod value;

pub use self::model::*;
pub use self::schema::{Column, Kind};
pub use self::{
    names::unique_names,
    text::{Zone, cell_text},
};
