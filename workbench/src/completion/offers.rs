//! Gathering what fits the typed text, the best first.

use crate::protocol::{Completion, CompletionKind};

/// Typing on narrows the list, so nobody scrolls further.
const MOST: usize = 100;

pub(super) struct Offers {
    /// In lower case.
    pub typed: String,
    /// Names that are the text, that start with it, and that hold it.
    ranks: [Vec<Completion>; 3],
}

impl Offers {
    pub(super) fn new(typed: &str) -> Self {
        Self { typed: typed.to_lowercase(), ranks: Default::default() }
    }

    /// Adds what `make` gives if `folded`, its name in lower case, fits.
    pub(super) fn add(&mut self, folded: &str, make: impl FnOnce() -> Completion) {
        let rank = match folded.starts_with(&self.typed) {
            true => usize::from(folded.len() > self.typed.len()),
            false if folded.contains(&self.typed) => 2,
            false => return,
        };
        let rank = &mut self.ranks[rank];
        if rank.len() < MOST {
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
        self.ranks.into_iter().flatten().take(MOST).collect()
    }
}

pub(super) fn item(label: &str, insert: String, kind: CompletionKind, detail: &str) -> Completion {
    Completion { label: label.into(), insert, kind, detail: detail.into(), comment: None }
}
