//! The places where a user makes up a name, which no completion can know.

use super::{lexer::Token, scope::Expected};

/// What a new name follows.
const BEFORE_A_NEW_NAME: &[&str] = &[
    "with",
    "recursive",
    "window",
    "variable",
    "declare",
    "for",
    "prepare",
    "lambda",
    "add",
    "column",
    "to",
    "{",
];
/// The clauses that list new names.
const DEFINING_CLAUSES: &[&str] = &["create", "declare", "with", "window"];
const OTHER_CLAUSES: &[&str] = &[
    "select",
    "from",
    "join",
    "on",
    "where",
    "by",
    "set",
    "values",
    "into",
    "update",
    "default",
    "like",
    "clone",
    "copy",
    "references",
];

/// Whether the word after the code `before` may be a name of the user's own making.
pub(super) fn may_be_new_name(before: &[Token], expected: Expected) -> bool {
    let Some(last) = before.last() else { return false };
    let (clause, opener) = surroundings(before);
    if opener.last().is_some_and(|name| name.is_any(&["cast", "safe_cast", "try_cast"])) {
        return false;
    }
    // The columns of `AS t(a, b)` and `(…) t(a, b)`.
    let lists_columns = matches!(opener, [.., lead, name]
        if lead.is_any(&["as", ")"]) && !name.is_any(OTHER_CLAUSES) && !name.is_any(&["and", "or"]));
    expected == Expected::Keyword
        || last.is_any(BEFORE_A_NEW_NAME)
        || clause.is_some_and(|clause| clause.is_any(DEFINING_CLAUSES))
        || lists_columns
}

/// The keyword of the clause that `before` ends in, and the code before a bracket that is still
/// open in that clause.
fn surroundings<'a, 'sql>(
    before: &'a [Token<'sql>],
) -> (Option<&'a Token<'sql>>, &'a [Token<'sql>]) {
    let mut closed_brackets = 0_usize;
    let mut opener = None;
    for (index, token) in before.iter().enumerate().rev() {
        match token.text {
            ")" => closed_brackets += 1,
            "(" if closed_brackets > 0 => closed_brackets -= 1,
            "(" => opener = opener.or(Some(&before[..index])),
            _ if closed_brackets > 0 => {}
            _ if token.is_any(DEFINING_CLAUSES) || token.is_any(OTHER_CLAUSES) => {
                return (Some(token), opener.unwrap_or_default());
            }
            _ => {}
        }
    }
    (None, opener.unwrap_or_default())
}
