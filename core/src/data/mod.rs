//! Column kinds, values as Arrow, and a value's text.

pub mod arrays;
pub(crate) mod convert;
pub(crate) mod decode;
mod duckdb;
mod names;
pub(crate) mod nested;
pub mod parse;
mod path;
mod schema;
mod sink;
pub mod text;
pub(crate) mod value;
pub mod word;

pub use self::{
    convert::to_known_types,
    decode::rows_from_json,
    duckdb::DuckDbColumns,
    names::unique_names,
    path::{ColumnPath, leaves},
    schema::{Column, Kind, Subtype},
    sink::RowSink,
    text::{Zone, cell_text},
};
