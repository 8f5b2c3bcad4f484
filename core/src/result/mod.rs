//! Results: typed columns, rows as Arrow, and what can be done with them.

mod schema;

pub use self::schema::{Column, Kind};
