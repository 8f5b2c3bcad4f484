//! Searching text in any case.

/// `text` in the one case that a search compares. Unlike in `to_lowercase`, each character becomes
/// one, whatever stands beside it: `İ` and `ı` are `i`, and `ς` is `σ`.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(fold_char).collect() }
}

/// The character that stands for all cases of `c`.
pub(crate) fn fold_char(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    // Going through upper case brings a letter's small forms together. `ß` has no single capital.
    let mut capitals = c.to_uppercase();
    let upper = if capitals.len() == 1 { capitals.next().unwrap_or(c) } else { c };
    upper.to_lowercase().next().unwrap_or(upper)
}
