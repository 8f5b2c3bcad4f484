//! Holding a formatter to its promise: only whitespace and the case of keywords change.

use super::{
    lexer::{Token, TokenKind, tokens},
    words::is_structural,
};
use crate::engine::Dialect;

/// `formatted`, with every word but the keywords spelled as in `original`. `None` if it differs
/// in anything else that an engine could notice.
pub fn checked_format(original: &str, formatted: &str, dialect: Dialect) -> Option<String> {
    let solid = |sql| tokens(sql, dialect).filter(|t| t.kind != TokenKind::Space).collect();
    let (old, new): (Vec<_>, Vec<_>) = (solid(original), solid(formatted));
    if old.len() != new.len() {
        return None;
    }
    let mut checked = formatted.to_owned();
    for (index, (was, is)) in old.iter().zip(&new).enumerate() {
        let previous = index.checked_sub(1).map(|before| (old[before], new[before]));
        if let Some((old_before, new_before)) = previous {
            let gaps =
                (&original[old_before.end()..was.start], &formatted[new_before.end()..is.start]);
            if !means_the_same(old_before, *was, gaps) {
                return None;
            }
        }
        match was.kind {
            _ if was.text == is.text => {}
            TokenKind::Comment if was.text.split_whitespace().eq(is.text.split_whitespace()) => {}
            TokenKind::Word if was.is_any(&[is.text]) => {
                // Many keywords are good names too, and BigQuery's tables go by case.
                let is_name = !is_structural(was.text)
                    || previous.is_some_and(|(before, _)| names_what_follows(before, *was))
                    || old.get(index + 1).is_some_and(|next| next.text == ".");
                if is_name {
                    checked.replace_range(is.bytes(), was.text);
                }
            }
            _ => return None,
        }
    }
    Some(checked)
}

fn names_what_follows(before: Token, word: Token) -> bool {
    before.is_any(&["."])
        || before.text == "-" && before.end() == word.start
        || before.is_any(&["as"]) && !word.is_any(&["select", "with", "values", "from"])
}

/// Whether two tokens read the same with either gap between them.
fn means_the_same(left: Token, right: Token, (old, new): (&str, &str)) -> bool {
    use TokenKind::*;
    const OPERATORS: &[&str] = &[
        "<=", ">=", "<>", "!=", "==", "||", "::", "->", "=>", ":=", "|>", "<<", ">>", "**", "//",
        "&&", "~~", "!~", "~*", "^@", "@>", "<@",
    ];
    let is_number = |token: Token| token.text.starts_with(|c: char| c.is_ascii_digit());
    let is_exponent = is_number(left) && left.text.ends_with(['e', 'E']);
    let can_join = match (left.kind, right.kind) {
        // Strings on different lines are one string in standard SQL.
        (Quoted, Quoted) if left.text.ends_with('\'') && right.text.starts_with('\'') => {
            return old.contains('\n') == new.contains('\n');
        }
        (Word, Quoted) => left.is_any(&["x", "n", "b"]) || left.text.starts_with('_'),
        (Symbol, Quoted) => left.text == "&",
        (Symbol, Symbol) => OPERATORS.contains(&[left.text, right.text].concat().as_str()),
        (Symbol, Word) => left.is_any(&["$", "#", "@@"]) || left.text == "." && is_number(right),
        (Word, Symbol) => {
            right.text == "." && is_number(left) || is_exponent && right.is_any(&["+", "-"])
        }
        _ => false,
    };
    !can_join || old.is_empty() == new.is_empty()
}
