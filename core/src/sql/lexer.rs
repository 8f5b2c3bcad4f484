//! A tolerant lexer: any text, half-typed included, splits into tokens that join back to it.

use std::ops::Range;

use super::dialect::{Dialect, Escaping, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Space,
    Comment,
    /// A keyword, bare name or number.
    Word,
    /// A string or a quoted name.
    Quoted,
    /// `@name`.
    Parameter,
    /// Any other single character, or the `@@` of a system variable.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: usize,
}

impl Token<'_> {
    pub(crate) fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    pub(crate) fn is_code(&self) -> bool {
        !matches!(self.kind, TokenKind::Space | TokenKind::Comment)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn bytes(&self) -> Range<usize> {
        self.start..self.end()
    }
}

pub(crate) fn tokens(sql: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let syntax = dialect.syntax();
    let mut start = 0;
    std::iter::from_fn(move || {
        let (kind, len) = next_token(&sql[start..], syntax)?;
        let token = Token { kind, text: &sql[start..start + len], start };
        start += len;
        Some(token)
    })
}

/// The tokens that are neither space nor comment.
pub(crate) fn code(sql: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    tokens(sql, dialect).filter(Token::is_code)
}

fn next_token(sql: &str, syntax: &Syntax) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    let first = sql.chars().next()?;
    let run = |from: usize, belongs: fn(char) -> bool| {
        sql[from..].find(|c| !belongs(c)).map_or(sql.len(), |len| from + len)
    };
    let quoted = match syntax.escaping {
        Escaping::Backslash => with_backslashes(sql),
        Escaping::Doubled => {
            matches!(first, '\'' | '"').then(|| with_doubled_quotes(sql, 1, false))
        }
    };
    if let Some(len) = quoted {
        return Some((Quoted, len));
    }
    let line_comment = || (Comment, run(0, |c| c != '\n' && c != '\r'));
    Some(match sql.as_bytes() {
        [b'-', b'-', ..] => line_comment(),
        [b'#', ..] if syntax.hash_comments => line_comment(),
        [b'/', b'/', ..] if syntax.slash_comments => line_comment(),
        [b'/', b'*', ..] => (Comment, block_comment(sql, syntax.nested_comments)),
        [b'e' | b'E', b'\'', ..] if syntax.escape_strings => {
            (Quoted, with_doubled_quotes(sql, 2, true))
        }
        [b'$', ..] if syntax.dollar_strings => match dollar_tag(sql) {
            Some(tag) => (Quoted, closing(sql, tag.len(), tag, false)),
            None => (Symbol, 1),
        },
        [b'@', b'@', ..] => (Symbol, 2),
        [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Parameter, run(1, is_word)),
        _ if is_space(first) => (Space, run(0, is_space)),
        _ if is_word(first) => (Word, run(0, |c| is_word(c) || c == '$')),
        _ => (Symbol, first.len_utf8()),
    })
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A string with its `r` and `b` prefixes, or a name in backticks. Also in a raw string, a
/// backslash keeps the next quote from closing it.
fn with_backslashes(sql: &str) -> Option<usize> {
    let prefix = sql.bytes().take(2).take_while(|byte| b"rRbB".contains(byte)).count();
    let quoted = &sql[prefix..];
    let len = match quoted.as_bytes() {
        [b'\'', b'\'', b'\'', ..] | [b'"', b'"', b'"', ..] => {
            closing(quoted, 3, &quoted[..3], true)
        }
        [b'`', ..] if prefix > 0 => return None,
        // These cannot span lines, so one that is left open spoils no more than its own.
        [quote @ (b'\'' | b'"' | b'`'), rest @ ..] => {
            let mut is_escaped = false;
            let end = rest.iter().position(|byte| {
                let ends = matches!(byte, b'\n' | b'\r') || (byte == quote && !is_escaped);
                is_escaped = !is_escaped && *byte == b'\\';
                ends
            });
            1 + end.map_or(rest.len(), |end| end + usize::from(rest[end] == *quote))
        }
        _ => return None,
    };
    Some(prefix + len)
}

/// Quoted text whose content starts at `at`, and in which two quotes stand for one.
fn with_doubled_quotes(sql: &str, at: usize, backslash_escapes: bool) -> usize {
    let quote = &sql[at - 1..at];
    let mut end = closing(sql, at, quote, backslash_escapes);
    while sql[end..].starts_with(quote) {
        end = closing(sql, end + 1, quote, backslash_escapes);
    }
    end
}

/// The length up to and with the closing `quote`, or all of `sql` if there is none.
fn closing(sql: &str, mut at: usize, quote: &str, backslash_escapes: bool) -> usize {
    while let Some(rest @ [byte, ..]) = sql.as_bytes().get(at..) {
        if rest.starts_with(quote.as_bytes()) {
            return at + quote.len();
        }
        at += if backslash_escapes && *byte == b'\\' { 2 } else { 1 };
    }
    sql.len()
}

fn block_comment(sql: &str, nests: bool) -> usize {
    let mut at = 2;
    let mut depth = 1usize;
    while depth > 0 {
        match sql.as_bytes().get(at..at + 2) {
            Some(b"*/") => {
                at += 2;
                depth -= 1;
            }
            Some(b"/*") if nests => {
                at += 2;
                depth += 1;
            }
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
