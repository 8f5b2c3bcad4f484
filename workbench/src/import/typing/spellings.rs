//! Finding two cells that a number would make one, as it would the versions `1.1` and `1.10`.

use foldhash::HashMap;

use crate::import::cells::{Cell, CellKind};

/// Labels are few. Later cells are compared with the first so many different ones.
const REMEMBERED: usize = 4096;

/// The length of each cell, by its text without the zeros at its end.
#[derive(Clone, Default)]
pub(super) struct Spellings(HashMap<Box<str>, usize>);

impl Spellings {
    /// The earlier cell that is the same number as `cell`, but written otherwise.
    #[inline]
    pub(super) fn add(&mut self, cell: Cell) -> Option<String> {
        let text = cell.text.trim_ascii();
        let mut others = text.bytes().filter(|byte| !byte.is_ascii_digit());
        if cell.kind != CellKind::Plain || others.next() != Some(b'.') || others.next().is_some() {
            return None;
        }
        let stem = text.trim_end_matches('0');
        match self.0.get(stem) {
            Some(&length) => (length != text.len()).then(|| format!("{stem:0<length$}")),
            None => {
                if self.0.len() < REMEMBERED && text.len() < 64 {
                    self.0.insert(stem.into(), text.len());
                }
                None
            }
        }
    }
}
