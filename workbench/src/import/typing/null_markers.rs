//! The words that stand for NULL.

use crate::import::{
    FileOptions, NULL_MARKERS,
    cells::{Cell, CellKind},
};

#[derive(Clone)]
pub(super) struct NullMarkers {
    pub words: Vec<String>,
    /// Whether they stand for NULL in text columns too.
    pub in_text: bool,
    /// For each byte, whether a word ends with it. That rules most cells out at once.
    last_bytes: [bool; 256],
}

impl NullMarkers {
    pub(super) fn new(options: &FileOptions) -> Self {
        let words = options.null_markers.clone();
        let words = words.unwrap_or_else(|| NULL_MARKERS.map(String::from).into());
        let mut last_bytes = [false; 256];
        for byte in words.iter().filter_map(|word| word.bytes().last()) {
            last_bytes[usize::from(byte)] = true;
        }
        Self { words, in_text: options.null_in_text, last_bytes }
    }

    /// Which of the words `cell` is.
    #[inline(always)]
    pub(super) fn find(&self, cell: Cell) -> Option<usize> {
        let text = cell.text.trim_ascii();
        let is_candidate = self.last_bytes[usize::from(text.bytes().last()?)]
            && (self.in_text || cell.kind != CellKind::Quoted);
        is_candidate.then(|| self.words.iter().position(|word| word == text))?
    }
}
