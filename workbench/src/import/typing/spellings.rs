//! Finding two cells that a number would make one, as it would the versions `1.1` and `1.10`.

use foldhash::HashMap;

use crate::import::cells::{Cell, CellKind};

/// Labels are few. Later cells are compared with the first so many different ones.
const REMEMBERED: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct Spellings {
    /// The length of each cell, by its text without the zeros at its end.
    lengths: HashMap<Box<str>, usize>,
    /// How many decimals those cells have, if they agree.
    decimals: Option<usize>,
}

impl Spellings {
    /// The earlier cell that is the same number as `cell`, but written otherwise.
    #[inline(always)]
    pub(super) fn add(&mut self, cell: Cell) -> Option<String> {
        let text = cell.text.trim_ascii();
        let has_point_before = |decimals| text.bytes().nth_back(decimals) == Some(b'.');
        // With as many decimals as every earlier cell, it is spelt like any that it equals.
        let is_like_all = self.decimals.is_some_and(has_point_before);
        let is_full = self.lengths.len() == REMEMBERED;
        if cell.kind != CellKind::Plain || (is_full && is_like_all) {
            return None;
        }
        self.look_up(text, is_like_all)
    }

    fn look_up(&mut self, text: &str, is_like_all: bool) -> Option<String> {
        let mut others = text.bytes().filter(|byte| !byte.is_ascii_digit());
        if others.next() != Some(b'.') || others.next().is_some() {
            return None;
        }
        let stem = text.trim_end_matches('0');
        if let Some(&length) = self.lengths.get(stem) {
            return (length != text.len()).then(|| format!("{stem:0<length$}"));
        }
        if self.lengths.len() < REMEMBERED && text.len() < 64 {
            let agrees = self.lengths.is_empty() || is_like_all;
            self.decimals = text.bytes().rev().position(|byte| byte == b'.').filter(|_| agrees);
            self.lengths.insert(stem.into(), text.len());
        }
        None
    }
}
