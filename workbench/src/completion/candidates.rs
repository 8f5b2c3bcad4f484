//! Collecting the names that match the typed text, the best first.

use jobdeck_core::case;

use crate::protocol::{Completion, CompletionKind};

/// Typing on narrows the list, so nobody scrolls further.
const MAX_ITEMS: usize = 100;

pub(super) struct Candidates {
    /// In lower case.
    pub typed: String,
    /// Exact matches, prefix matches and substring matches.
    ranks: [Vec<Completion>; 3],
}

impl Candidates {
    pub(super) fn new(typed: &str) -> Self {
        Self { typed: case::fold(typed), ranks: Default::default() }
    }

    /// Adds what `make` gives if `folded`, its name in lower case, fits.
    pub(super) fn add(&mut self, folded: &str, make: impl FnOnce() -> Completion) {
        let rank = if folded == self.typed {
            0
        } else if folded.starts_with(&self.typed) {
            1
        } else if folded.contains(&self.typed) {
            2
        } else {
            return;
        };
        let rank = &mut self.ranks[rank];
        if rank.len() < MAX_ITEMS {
            let item = make();
            if rank.iter().all(|other| other.insert != item.insert) {
                rank.push(item);
            }
        }
    }

    /// Adds the words that start with the text.
    pub(super) fn add_words(&mut self, words: &[&str], kind: CompletionKind) {
        for word in words {
            if word.starts_with(&self.typed) {
                let is_keyword = kind == CompletionKind::Keyword;
                let text = if is_keyword { word.to_uppercase() } else { (*word).into() };
                self.add(word, || item(&text, text.clone(), kind, ""));
            }
        }
    }

    pub(super) fn best(self) -> Vec<Completion> {
        self.ranks.into_iter().flatten().take(MAX_ITEMS).collect()
    }
}

pub(super) fn item(label: &str, insert: String, kind: CompletionKind, detail: &str) -> Completion {
    Completion { label: label.into(), insert, kind, detail: detail.into(), comment: None }
}
