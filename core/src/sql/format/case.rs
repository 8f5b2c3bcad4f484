//! Which words are surely keywords. Many keywords are good names too, and a name's case shows in
//! a result's header and tells BigQuery's tables apart.

use crate::sql::{
    Dialect,
    lexer::{Token, TokenKind},
    scope::BEFORE_A_TABLE,
    words::{is_reserved, is_structural},
};

/// What can follow the name of an output column.
const AFTER_A_COLUMN: &[&str] =
    &[",", ")", ";", "from", "as", "union", "intersect", "except", "where", "order", "limit"];

/// Whether a word that could be a keyword seems to be a name here, as in `SELECT offset FROM t`.
pub(super) fn is_keyword_as_name(tokens: &[Token], index: usize, dialect: Dialect) -> bool {
    let word = tokens[index].text;
    is_structural(word) && !is_reserved(word, dialect) && !is_keyword(tokens, index, dialect)
}

pub(super) fn is_keyword(tokens: &[Token], index: usize, dialect: Dialect) -> bool {
    let word = &tokens[index];
    if word.kind != TokenKind::Word || !is_structural(word.text) {
        return false;
    }
    let before = tokens[..index].iter().rfind(|token| token.is_code());
    let after = tokens[index + 1..].iter().find(|token| token.is_code());
    let follows = |words| before.is_some_and(|before| before.is_any(words));
    let precedes = |words| after.is_some_and(|after| after.is_any(words));
    let is_alias = follows(&["as"]) && !word.is_any(&["select", "with", "values", "from"]);
    if is_alias || follows(&["."]) || precedes(&["."]) && !is_reserved(word.text, dialect) {
        return false;
    }
    // The key of a STRUCT's field.
    if follows(&["{", ",", "("]) && precedes(&[":"]) && !word.is_any(&["null", "true", "false"]) {
        return false;
    }
    let starts_statement = before.is_none() || follows(&[";", "then"]);
    if is_reserved(word.text, dialect) || starts_statement {
        return true;
    }
    let is_table = (follows(BEFORE_A_TABLE) || follows(&["exists", "merge", "insert", "delete"]))
        && !word.is_any(&["table", "set"]);
    let ends_frame = word.is_any(&["preceding", "following"]) && precedes(&[")"]);
    let is_column = follows(&[","]) || after.is_none() || precedes(AFTER_A_COLUMN);
    !is_table && (ends_frame || !is_column)
}
