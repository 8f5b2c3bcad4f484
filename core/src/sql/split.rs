//! Where a script's statements are.

use std::ops::Range;

use super::{TokenKind, tokens};
use crate::engine::Dialect;

/// The bytes of each statement, without its semicolon and the spaces and comments around it.
pub(crate) fn split(sql: &str, dialect: Dialect) -> impl Iterator<Item = Range<usize>> {
    let (mut tokens, mut at) = (tokens(sql, dialect), 0);
    std::iter::from_fn(move || {
        let mut statement: Option<Range<usize>> = None;
        for token in tokens.by_ref() {
            let start = at;
            at += token.text.len();
            match token.kind {
                TokenKind::Space | TokenKind::Comment => {}
                _ if token.text != ";" => statement.get_or_insert(start..at).end = at,
                _ if statement.is_some() => break,
                _ => {}
            }
        }
        statement
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_semicolon_ends_a_statement() {
        let sql = "; -- a;\nSELECT ';' /* ; */ é;; FROM t -- ;";
        let statements: Vec<_> = split(sql, Dialect::DuckDb).map(|bytes| &sql[bytes]).collect();
        assert_eq!(statements, ["SELECT ';' /* ; */ é", "FROM t"]);
    }
}
