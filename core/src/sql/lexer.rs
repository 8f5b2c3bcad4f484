//! A tolerant lexer: any text, half-typed included, splits into tokens that join back to it.

use crate::engine::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Space,
    Comment,
    /// A keyword, bare name or number.
    Word,
    /// A string or a quoted name.
    Quoted,
    /// Any other single character.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }
}

pub(crate) fn tokens(mut sql: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let (kind, len) = next_token(sql, dialect)?;
        let text;
        (text, sql) = sql.split_at(len);
        Some(Token { kind, text })
    })
}

fn next_token(sql: &str, dialect: Dialect) -> Option<(TokenKind, usize)> {
    use {Dialect::*, TokenKind::*};
    let first = sql.chars().next()?;
    let run = |belongs: fn(char) -> bool| sql.find(|c| !belongs(c)).unwrap_or(sql.len());
    let line = || run(|c| c != '\n' && c != '\r');
    Some(match (sql.as_bytes(), dialect) {
        ([b'-', b'-', ..], _) | ([b'#', ..], GoogleSql) | ([b'/', b'/', ..], Standard) => {
            (Comment, line())
        }
        ([b'/', b'*', ..], _) => (Comment, block_comment(sql, dialect == DuckDb)),
        ([b'\'', b'\'', b'\'', ..] | [b'"', b'"', b'"', ..], GoogleSql) => {
            (Quoted, quoted(sql, 3, &sql[..3], true))
        }
        ([b'\'' | b'"' | b'`', ..], GoogleSql) => (Quoted, quoted(sql, 1, &sql[..1], true)),
        // A doubled quote reads as two adjoining tokens, which cover the same text.
        ([b'\'' | b'"', ..], _) => (Quoted, quoted(sql, 1, &sql[..1], false)),
        ([b'e' | b'E', b'\'', ..], DuckDb) => (Quoted, quoted(sql, 2, "'", true)),
        ([b'$', ..], DuckDb) => match dollar_tag(sql) {
            Some(tag) => (Quoted, quoted(sql, tag.len(), tag, false)),
            None => (Symbol, 1),
        },
        _ if is_space(first) => (Space, run(is_space)),
        _ if is_word(first) => (Word, run(|c| is_word(c) || c == '$')),
        _ => (Symbol, first.len_utf8()),
    })
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length up to and with the closing `quote`, or all of `sql` if there is none.
fn quoted(sql: &str, mut at: usize, quote: &str, backslash_escapes: bool) -> usize {
    while let Some(rest @ [byte, ..]) = sql.as_bytes().get(at..) {
        if rest.starts_with(quote.as_bytes()) {
            return at + quote.len();
        }
        at += if backslash_escapes && *byte == b'\\' { 2 } else { 1 };
    }
    sql.len()
}

fn block_comment(sql: &str, nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1usize);
    while depth > 0 {
        match sql.as_bytes().get(at..at + 2) {
            Some(b"*/") => (at, depth) = (at + 2, depth - 1),
            Some(b"/*") if nests => (at, depth) = (at + 2, depth + 1),
            Some(_) => at += 1,
            None => return sql.len(),
        }
    }
    at
}

/// The `$tag$` that `sql` starts with.
fn dollar_tag(sql: &str) -> Option<&str> {
    let end = 1 + sql[1..].find(|c| !is_word(c))?;
    let is_parameter = sql.as_bytes()[1].is_ascii_digit();
    (sql[end..].starts_with('$') && !is_parameter).then(|| &sql[..=end])
}
