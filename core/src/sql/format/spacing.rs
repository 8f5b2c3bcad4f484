//! Where whitespace means something. Engines read some runs of our tokens as one.

use super::is_line_comment;
use crate::sql::lexer::{Token, TokenKind::*};

/// The whitespace to put before the token at `index`: the `proposed`, unless an engine could tell
/// it from the `original`.
pub(super) fn gap_before<'a>(
    tokens: &[Token],
    index: usize,
    original: &'a str,
    proposed: &'a str,
) -> &'a str {
    let left = &tokens[index - 1];
    let right = &tokens[index];
    let is_safe = match (left.kind, right.kind) {
        _ if is_line_comment(left) => proposed.contains('\n'),
        // In standard SQL, strings on different lines are one string.
        (Quoted, Quoted) if right.text.starts_with('\'') => {
            original.contains('\n') == proposed.contains('\n')
                && original.is_empty() == proposed.is_empty()
        }
        _ => original.is_empty() == proposed.is_empty() || !may_join(tokens, index),
    };
    if !is_safe {
        original
    } else if proposed.is_empty() && is_subtraction(tokens, index - 1) {
        // The formatter takes the minus of `a-1` for a sign.
        " "
    } else {
        proposed
    }
}

/// Whether the token at `index` and the one before may be read as one without space between them.
fn may_join(tokens: &[Token], index: usize) -> bool {
    let left = &tokens[index - 1];
    let right = &tokens[index];
    if is_exponent_sign(tokens, index) || is_exponent_sign(tokens, index - 1) {
        return true;
    }
    match (left.kind, right.kind) {
        (Word | Parameter, Word) | (Quoted, Quoted) => true,
        // The prefix of a string.
        (Word, Quoted) => {
            left.is_any(&["x", "n", "b", "e", "r", "rb", "br"]) || left.text.starts_with('_')
        }
        (Word, Symbol) => right.text == "." || left.is_any(&["u"]) && right.text == "&",
        (Symbol, Word | Quoted) if left.is_any(&[".", "$", "#", "?", "@", "@@"]) => true,
        (Symbol, Quoted) => left.text == "&",
        (Symbol, Symbol) => {
            // DuckDB reads any run of these as one operator, but for a sign after the usual ones.
            let is_sign = right.is_any(&["+", "-"])
                && left.is_any(&["=", "<", ">", "*", "/", "+"])
                && !tokens.get(index + 1).is_some_and(is_operator);
            is_operator(left) && is_operator(right) && !is_sign
                || left.is_any(&["@", "$"]) && right.text == "{"
        }
        _ => false,
    }
}

fn is_operator(token: &Token) -> bool {
    token.kind == Symbol && token.text.starts_with(|c| "+-*/<>=~!@#%^&|?:".contains(c))
}

/// Whether the token at `index` is the sign of `1e-5` or `1.e+5`.
fn is_exponent_sign(tokens: &[Token], index: usize) -> bool {
    let [.., before, sign] = &tokens[..=index] else { return false };
    let follows_point = index > 1 && tokens[index - 2].text == "." && before.is_any(&["e"]);
    let is_mantissa = before.is_number() && before.text.ends_with(['e', 'E']) || follows_point;
    sign.is_any(&["+", "-"]) && is_mantissa
}

/// Whether the token at `index` is a minus between a value and a number.
fn is_subtraction(tokens: &[Token], index: usize) -> bool {
    let [.., before, minus, after] = &tokens[..=index + 1] else { return false };
    let ends_value = before.is_any(&[")", "]"])
        || matches!(before.kind, Word | Parameter) && before.end() == minus.start;
    minus.text == "-" && after.is_number() && ends_value && !is_exponent_sign(tokens, index)
}
