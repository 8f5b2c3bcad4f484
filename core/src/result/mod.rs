//! Results: typed columns, rows as Arrow, and what can be done with them.

mod model;
mod schema;

pub use self::model::*;
pub use self::schema::{Column, Kind};
