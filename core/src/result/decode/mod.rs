//! From a reply's bytes to Arrow, with no value tree between and no exact value through `f64`.
//! Each engine brings the serde visitors for its own row layout.

mod builder;
mod json;
mod scalar;

pub(crate) use self::{
    builder::{Builder, finish_rows},
    json::{Member, parse, parse_seeded, seed},
};
