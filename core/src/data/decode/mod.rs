//! From a reply's bytes to Arrow, with no value tree between and no exact value through `f64`.
//! An engine whose rows are not plain JSON walks them itself, with a [`Cursor`].

mod builder;
mod cursor;
mod json;
mod number;
#[cfg(test)]
pub(crate) mod oracle;
mod plain;
mod scalar;

pub use self::plain::rows_from_json;
pub(crate) use self::{
    builder::{Builder, finish_rows},
    cursor::{Cursor, Decoded, Key, read_reply, unexpected},
    json::parse,
    plain::{JsonValues, plain_rows},
};
