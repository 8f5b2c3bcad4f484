//! Keeping the cursor and the selection on the same SQL through a format.

use std::ops::Range;

use super::{Dialect, non_space_tokens};
use crate::sql::{
    Statement,
    lexer::Token,
    split::{index_at, index_from},
    statements,
};

/// The bytes of `new`, which is `old` formatted, that mean what `selection` meant: the same text is
/// selected, and the cursor is at the same statement.
pub fn selection_after_format(
    old: &str,
    new: &str,
    selection: Range<usize>,
    dialect: Dialect,
) -> Range<usize> {
    let old = Text::new(old, dialect);
    let new = Text::new(new, dialect);
    let start = cursor_after_format(&old, &new, selection.start);
    if old.sql.get(selection.clone()).is_none_or(|selected| selected.trim().is_empty()) {
        return start..start;
    }
    let last = old.tokens.partition_point(|token| token.start < selection.end).checked_sub(1);
    let end = last.and_then(|last| {
        let before = old.tokens.get(last)?;
        let after = new.tokens.get(last)?;
        Some(after.start + (selection.end - before.start).min(after.text.len()))
    });
    start..end.unwrap_or(start).max(start)
}

struct Text<'a> {
    sql: &'a str,
    tokens: Vec<Token<'a>>,
    statements: Vec<Statement>,
    dialect: Dialect,
}

impl<'a> Text<'a> {
    fn new(sql: &'a str, dialect: Dialect) -> Self {
        Self {
            sql,
            tokens: non_space_tokens(sql, dialect),
            statements: statements(sql, dialect),
            dialect,
        }
    }

    /// The whitespace before the token at `index`, or after the last.
    fn gap(&self, index: usize) -> Range<usize> {
        let before = index.checked_sub(1).and_then(|before| self.tokens.get(before));
        let end = self.tokens.get(index).map_or(self.sql.len(), |token| token.start);
        before.map_or(0, Token::end)..end
    }

    /// The statements that the commands to run take for a cursor at `at`.
    fn statements_to_run(&self, at: usize) -> [Option<usize>; 2] {
        [
            index_at(&self.statements, self.sql, at),
            index_from(&self.statements, self.sql, at, self.dialect),
        ]
    }
}

fn cursor_after_format(old: &Text, new: &Text, at: usize) -> usize {
    let next = old.tokens.partition_point(|token| token.end() <= at);
    let before = old.gap(next);
    let after = new.gap(next);
    if at > before.end {
        return after.end + (at - before.end);
    }
    let is_at_next = at == before.end && !before.is_empty();
    let nearest =
        if is_at_next { after.end } else { after.end.min(after.start + (at - before.start)) };
    let mut places = [nearest, after.end].into_iter().chain(after.clone());
    let statements_to_run = old.statements_to_run(at);
    let fits = |place: &usize| {
        new.sql.is_char_boundary(*place) && new.statements_to_run(*place) == statements_to_run
    };
    places.find(fits).unwrap_or(after.end)
}
