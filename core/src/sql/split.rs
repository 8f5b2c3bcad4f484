//! Where a script's statements are.

use std::ops::Range;

use super::{
    Dialect,
    blocks::Blocks,
    lexer::{TokenKind, tokens},
};

/// One statement of a script, in bytes of the script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// All that belongs to it: the comments above it, its semicolon and the rest of that line.
    /// The pieces of a script join back to it.
    pub piece: Range<usize>,
    /// What is sent to run it alone: its code and comments, without the semicolon.
    pub text: Range<usize>,
    /// From its first token of code to its last.
    pub code: Range<usize>,
}

/// The statements of `sql`. A procedural block, such as `BEGIN … END`, is one statement. Text
/// without any code has none.
pub fn statements(sql: &str, dialect: Dialect) -> Vec<Statement> {
    let mut all: Vec<Statement> = Vec::new();
    let mut blocks = Blocks::new(dialect);
    // Whether the last statement awaits its semicolon, and whether we are on that one's line.
    let mut is_open = false;
    let mut on_semicolon_line = false;
    let mut first_comment = None;
    for token in tokens(sql, dialect) {
        let ends = token.is_code() && blocks.ends_statement(token);
        match (all.last_mut(), token.kind) {
            (Some(last), _) if ends && (is_open || on_semicolon_line) => {
                last.piece.end = token.end();
                is_open = false;
                on_semicolon_line = true;
            }
            _ if ends => first_comment = None,
            (Some(last), kind) if is_open => {
                if kind != TokenKind::Space {
                    last.text.end = token.end();
                }
                if token.is_code() {
                    last.code.end = token.end();
                }
            }
            (Some(last), TokenKind::Space) if on_semicolon_line => {
                let line_end = token.text.find('\n');
                last.piece.end = line_end.map_or(token.end(), |at| token.start + at + 1);
                on_semicolon_line = line_end.is_none();
            }
            (Some(last), TokenKind::Comment) if on_semicolon_line => last.piece.end = token.end(),
            (_, TokenKind::Space) => {}
            (_, TokenKind::Comment) => _ = first_comment.get_or_insert(token.start),
            (last, _) => {
                let piece = last.map_or(0, |last| last.piece.end)..token.end();
                let text = first_comment.take().unwrap_or(token.start)..token.end();
                all.push(Statement { piece, text, code: token.bytes() });
                is_open = true;
            }
        }
    }
    if let Some(last) = all.last_mut() {
        last.piece.end = sql.len();
    }
    all
}

/// The statement that a cursor at the byte `at` is in, or on a blank line, the one above it.
pub fn statement_at(sql: &str, at: usize, dialect: Dialect) -> Option<Statement> {
    let mut all = statements(sql, dialect);
    index_at(&all, sql, at).map(|index| all.swap_remove(index))
}

/// The statement that a cursor at the byte `at` is in, or on a blank line, the one below it.
/// There is none on the lines under the last statement.
pub fn statement_from(sql: &str, at: usize, dialect: Dialect) -> Option<Statement> {
    let mut all = statements(sql, dialect);
    index_from(&all, sql, at, dialect).map(|index| all.swap_remove(index))
}

pub(super) fn index_at(all: &[Statement], sql: &str, at: usize) -> Option<usize> {
    let index = index_of_piece(all, at)?;
    let is_above_it = sql.get(at..all[index].text.start).is_some_and(|gap| gap.contains('\n'));
    Some(if is_above_it { index.saturating_sub(1) } else { index })
}

pub(super) fn index_from(
    all: &[Statement],
    sql: &str,
    at: usize,
    dialect: Dialect,
) -> Option<usize> {
    let text_end = all.last()?.text.end;
    let semicolon = tokens(&sql[text_end..], dialect).find(|token| token.is_code());
    let end = text_end + semicolon.map_or(0, |token| token.end());
    let is_under_the_last = sql.get(end..at).is_some_and(|gap| gap.contains('\n'));
    if is_under_the_last { None } else { index_of_piece(all, at) }
}

fn index_of_piece(all: &[Statement], at: usize) -> Option<usize> {
    let last = all.len().checked_sub(1)?;
    Some(all.partition_point(|statement| statement.piece.end <= at).min(last))
}

/// The bytes of each statement, without its semicolon and the spaces and comments around it.
pub(crate) fn split(sql: &str, dialect: Dialect) -> impl Iterator<Item = Range<usize>> {
    statements(sql, dialect).into_iter().map(|statement| statement.code)
}
