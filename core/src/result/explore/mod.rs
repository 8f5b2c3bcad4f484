//! Sorting, filtering and describing a [`Table`](super::Table), or a result that is larger than
//! memory.

mod filter;
mod keys;
mod merge;
mod overview;
mod profile;
mod scan;
mod search;
mod sort;
mod sql;

use std::hash::BuildHasher;

pub use self::{
    filter::check_view,
    scan::{Scan, ViewRows},
    sort::check_sortable,
    sql::view_as_sql,
};
pub(super) use self::{keys::encode, sort::digit_of};
use super::Pick;
use crate::data::{text::Printer, value::Value};

/// The most characters of a value that a list shows.
const PICK_CHARS: usize = 200;

fn pick(printer: &mut Printer, value: &Value) -> Pick {
    if let Value::Null = value {
        return Pick { text: None, digest: None };
    }
    let (text, cut) = printer.preview(value, PICK_CHARS);
    Pick { text: Some(text), digest: cut.then(|| digest(printer.text(value))) }
}

fn digest(text: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

#[cfg(test)]
mod tests {
    /// Filters are stored with their digests. If a new `foldhash` fails this, they match no more.
    #[test]
    fn a_digest_stays_the_same() {
        assert_eq!(super::digest(&[b'x'; 300]), 11_625_188_358_602_909_871);
    }
}
