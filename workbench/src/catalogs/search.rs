//! The words of a search of the catalog.

use jobdeck_core::case;

/// Some of a search's words, as bits.
pub(super) type WordSet = u32;

/// These enclose a name in one dialect or another.
const QUOTES: [char; 4] = ['`', '"', '[', ']'];

/// In lower case.
pub(super) struct Words(Vec<String>);

impl Words {
    /// Dots, colons and quotes part words too, so that a name can be pasted from SQL or a console.
    pub(super) fn of(search: &str) -> Self {
        let search = case::fold(search);
        let is_separator = |c: char| c.is_whitespace() || ".:".contains(c) || QUOTES.contains(&c);
        let words = search.split(is_separator).filter(|word| !word.is_empty());
        Self(words.take(WordSet::BITS as usize - 1).map(String::from).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a name in lower case matches below a path that holds the words `above`, and the
    /// words of both.
    pub(super) fn find(&self, name: &str, above: WordSet) -> (bool, WordSet) {
        let found = self.0.iter().zip(0..).filter(|(word, _)| name.contains(*word));
        let own = found.fold(0, |words: WordSet, (_, bit)| words | 1 << bit);
        (own != 0 && own | above == (1 << self.0.len()) - 1, own | above)
    }

    /// Whether the search names this container in full, and something inside it.
    pub(super) fn lead_into(&self, container: &str) -> bool {
        let leading = self.0.split_last().map_or(&[][..], |(_, leading)| leading);
        leading.iter().any(|word| word.eq_ignore_ascii_case(container))
    }
}

/// The project of `acme:sales.orders`, which the engine may not list.
pub(super) fn named_project(search: &str) -> Option<String> {
    let (project, _) = search.rsplit_once(':')?;
    let project = project.trim().trim_matches(QUOTES).to_lowercase();
    (!project.is_empty() && !project.contains(char::is_whitespace)).then_some(project)
}
