//! Results: typed columns, rows as Arrow, and what can be done with them.

pub(crate) mod arrays;
pub(crate) mod chart;
pub(crate) mod compare;
pub(crate) mod decode;
pub(crate) mod explore;
mod hidden;
pub(crate) mod inspect;
mod model;
mod names;
pub(crate) mod nested;
mod output;
mod pages;
mod schema;
mod source;
mod summary;
mod table;
pub(crate) mod text;
pub(crate) mod value;
mod work;

pub use self::{
    chart::Chart,
    compare::{Comparison, Side, compare},
    model::*,
    output::{copy, export},
    pages::{Lookup, Progress, Results},
    schema::{Column, Kind, Subtype},
    summary::summarize,
    table::Table,
    text::{Zone, cell_text},
    work::Work,
};
pub(crate) use self::{hidden::HiddenFields, names::unique_names};
