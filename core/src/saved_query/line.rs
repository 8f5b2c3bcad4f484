//! The lines above a query's first code: which are entries, which are only comments, and which are
//! entries with a typo.

use std::collections::BTreeSet;

use super::entry::{Entry, Key};
use crate::error::Error;

/// Words that comments start with, and that are as close to a key as a typo is.
const OTHER_WORDS: &[&str] = &["collection", "contact", "content", "contest", "correction", "para"];

#[derive(Default)]
pub(super) struct Line<'a> {
    /// All of it, with its line break.
    pub text: &'a str,
    /// What follows its `--`.
    pub comment: Option<&'a str>,
    /// What it says, or was most likely meant to.
    pub entry: Option<Entry>,
    pub fault: Option<Error>,
}

pub(super) fn read(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut seen = BTreeSet::new();
    let mut is_in_block_comment = false;
    for text in split_lines(text) {
        let content = text.trim_start_matches('\u{feff}').trim();
        let mut line = Line { text, ..Line::default() };
        if is_in_block_comment || content.starts_with("/*") {
            match content.split_once("*/") {
                Some((_, after)) if !after.is_empty() && !after.trim().starts_with("--") => break,
                end => is_in_block_comment = end.is_none(),
            }
        } else if let Some(comment) = content.strip_prefix("--") {
            line.comment = Some(comment.trim());
            if !comment.starts_with('-') {
                line.read_entry(comment.trim());
            }
        } else if !content.is_empty() && !content.starts_with('#') {
            break;
        }
        if line.entry.take_if(|entry| !seen.insert(entry.key())).is_some() {
            line.fault = Some(Error::Invalid("The header has this entry twice.".into()));
        }
        lines.push(line);
    }
    lines
}

/// Each line with its break. As in SQL, a carriage return alone is one too.
fn split_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let past_break = |at: usize| at + if text[at..].starts_with("\r\n") { 2 } else { 1 };
        let (line, rest) = text.split_at(text.find(['\n', '\r']).map_or(text.len(), past_break));
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

impl Line<'_> {
    fn read_entry(&mut self, comment: &str) {
        let Some((head, value)) = comment.split_once([':', '=']) else {
            // Without its colon, only a name or the shortest form is told from a sentence.
            let mut words = comment.split_whitespace();
            let key = [Key::Connection, Key::Context, Key::Parameter]
                .into_iter()
                .find(|key| words.clone().next() == Some(key.word()));
            let has_name =
                words.clone().nth(1).is_some_and(|it| it.starts_with(char::is_uppercase));
            let key = key
                .filter(|key| has_name || words.nth(2 + usize::from(key.takes_name())).is_none());
            self.fault = key.map(Key::misspelled);
            return;
        };
        let head = head.trim();
        let (word, name) = head.split_once(' ').map_or((head, ""), |(word, it)| (word, it.trim()));
        let exact = Key::ALL.into_iter().find(|key| word.eq_ignore_ascii_case(key.word()));
        let exact = exact.filter(|key| key.takes_name() || name.is_empty());
        let meant = |key: &Key| match key.takes_name() {
            true => is_typo_of(word, *key) && !name.is_empty() && !name.contains(' '),
            false => is_typo_of(head, *key),
        };
        let Some(key) = exact.or_else(|| Key::ALL.into_iter().find(meant)) else { return };
        // People explain their queries under this word too.
        if word == "Context" && !value.contains('"') && value.split_whitespace().nth(2).is_some() {
            return;
        }
        match Entry::parse(key, if key.takes_name() { name } else { "" }, value.trim()) {
            Ok(entry) => self.entry = Some(entry),
            Err(fault) => self.fault = Some(fault),
        }
        if exact.is_none() {
            let (written, key) = (if key.takes_name() { word } else { head }, key.word());
            let message = format!("“{written}” is no key of a header. Did you mean “{key}”?");
            self.fault = Some(Error::Invalid(message));
        } else if comment.split_once(':').is_none_or(|(before, _)| before.trim() != head) {
            self.fault = Some(key.misspelled());
        }
    }
}

fn is_typo_of(word: &str, key: Key) -> bool {
    let word = word.to_lowercase();
    if word.len() > 2 * key.word().len() || OTHER_WORDS.contains(&word.as_str()) {
        return false;
    }
    let is_other_form =
        matches!((key, &*word), (Key::Parameter, "parameter") | (Key::Connection, "conn"));
    is_other_form || strsim::osa_distance(&word, key.word()) <= 1 + key.word().len() / 9
}
