//! From a reply's bytes to Arrow, with no value tree between and no exact value through `f64`.
//! An engine whose rows are not plain JSON brings its own serde visitors.

mod builder;
mod json;
mod plain;
mod scalar;

pub use self::plain::rows_from_json;
pub(crate) use self::{
    builder::{Builder, finish_rows},
    json::{Member, parse, parse_seeded, seed},
    plain::{JsonValues, plain_rows},
};
