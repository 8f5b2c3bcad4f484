//! Results: typed columns, rows as Arrow, and what can be done with them.

mod arrays;
pub(crate) mod decode;
mod explore;
mod inspect;
mod model;
mod names;
mod output;
mod pages;
mod schema;
mod source;
mod summary;
mod table;
mod text;
mod value;
mod work;

pub use self::model::*;
pub use self::pages::{Lookup, Progress, Results};
pub use self::schema::{Column, Kind};
pub use self::{
    names::unique_names,
    output::{copy, export},
    summary::summarize,
    table::Table,
    text::{Zone, cell_text},
    work::Work,
};
