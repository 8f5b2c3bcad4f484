//! The text that an engine is sent, and mapping its offsets back to the user's text.

use std::ops::Range;

use super::{
    Dialect,
    lexer::{Token, code},
};

/// SQL in which some tokens were replaced.
pub(crate) struct Rewritten {
    pub text: String,
    /// The bytes of each replaced token, before and after.
    edits: Vec<(Range<usize>, Range<usize>)>,
}

impl Rewritten {
    /// `replace` gets each token of code and the one before it.
    pub(crate) fn new<'a>(
        sql: &'a str,
        dialect: Dialect,
        mut replace: impl FnMut(Token<'a>, Option<Token<'a>>) -> Option<String>,
    ) -> Self {
        let mut text = String::new();
        let mut edits = Vec::new();
        let mut copied = 0;
        let mut previous = None;
        for token in code(sql, dialect) {
            let Some(new) = replace(token, previous.replace(token)) else { continue };
            text.push_str(&sql[copied..token.start]);
            let start = text.len();
            // Beside a word, a quote or a minus, a value could become part of another token.
            let is_apart = |c: char| c.is_whitespace() || "(),;=".contains(c);
            if !new.is_empty() && !text.chars().next_back().is_none_or(is_apart) {
                text.push(' ');
            }
            text.push_str(&new);
            if !new.is_empty() && !sql[token.end()..].chars().next().is_none_or(is_apart) {
                text.push(' ');
            }
            edits.push((token.bytes(), start..text.len()));
            copied = token.end();
        }
        Self { text: text + &sql[copied..], edits }
    }

    /// The byte of the original that the byte `at` of the new text stands for.
    pub(crate) fn original(&self, at: usize) -> usize {
        match self.edits.iter().rev().find(|(_, new)| new.start <= at) {
            Some((old, new)) if at < new.end => old.start,
            Some((old, new)) => old.end + (at - new.end),
            None => at,
        }
    }
}
