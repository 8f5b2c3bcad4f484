//! Telling an `EXPLAIN` from the statement that it is about.

use super::{Dialect, lexer::code};

const BRACKETED_OPTIONS: &[&str] = &["analyze", "analyse", "format", "type", "verbose"];
const BARE_OPTIONS: &[&str] = &["analyze", "analyse", "verbose", "plan", "for"];

/// What follows the options, if `sql` starts with `EXPLAIN`.
pub fn explained(sql: &str) -> Option<&str> {
    let mut rest = code(sql, Dialect::Trino);
    let mut end = rest.next().filter(|first| first.is_any(&["explain"]))?.end();
    while let Some(token) = rest.next() {
        if token.is_any(BARE_OPTIONS) {
            end = token.end();
        } else if token.text == "(" && rest.next().is_some_and(|it| it.is_any(BRACKETED_OPTIONS)) {
            end = rest.find(|token| token.text == ")")?.end();
        } else {
            break;
        }
    }
    Some(sql[end..].strip_prefix(' ').unwrap_or(&sql[end..]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_statement_follows_the_options() {
        for (sql, expected) in [
            ("EXPLAIN (ANALYZE, FORMAT JSON) -- why\nSELECT 1", Some("-- why\nSELECT 1")),
            ("/* x */ explain plan for SELECT 1", Some("SELECT 1")),
            ("EXPLAIN ANALYZE (SELECT 1)", Some("(SELECT 1)")),
            ("SELECT 'EXPLAIN'", None),
        ] {
            assert_eq!(super::explained(sql), expected, "{sql}");
        }
    }
}
