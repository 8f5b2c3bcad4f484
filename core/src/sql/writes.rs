//! The statements of a script that could change stored data, also inside its blocks.

use std::ops::Range;

use super::{
    Dialect, Effect, SessionStatement, Token,
    blocks::{executed_text, inner_statements},
    effect::statement_effect,
    lexer::code,
    split,
};

/// A statement that could change data or the catalog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// Where it is in the script.
    pub bytes: Range<usize>,
    /// It is a `DROP`, a `TRUNCATE`, or a `DELETE` or `UPDATE` of every row.
    pub is_destructive: bool,
}

/// The first words of what only steers a script.
const CONTROL: &[&str] = &[
    "assert",
    "begin",
    "break",
    "case",
    "continue",
    "else",
    "elseif",
    "end",
    "exception",
    "for",
    "if",
    "iterate",
    "leave",
    "loop",
    "raise",
    "repeat",
    "return",
    "until",
    "when",
    "while",
];

/// The statements of `sql` that do more than read, steer the script or change its session.
pub fn writes(sql: &str, dialect: Dialect) -> Vec<Write> {
    let mut writes = Vec::new();
    for outer in split(sql, dialect) {
        let text = &sql[outer.clone()];
        for statement in inner_statements(text, dialect) {
            let (Some(first), Some(last)) = (statement.first(), statement.last()) else { continue };
            if may_write(&statement, &text[first.start..last.end()], dialect) {
                writes.push(Write {
                    bytes: outer.start + first.start..outer.start + last.end(),
                    is_destructive: is_destructive(&statement, dialect),
                });
            }
        }
    }
    writes
}

fn may_write(statement: &[Token], text: &str, dialect: Dialect) -> bool {
    let is_label = matches!(statement, [_, colon] if colon.text == ":");
    if is_label || statement[0].is_any(CONTROL) {
        return false;
    }
    match SessionStatement::of(text, dialect) {
        None | Some(SessionStatement::Drop(_)) => statement_effect(statement) != Effect::Reads,
        // What `EXECUTE` will run is known only here.
        Some(_) if statement[0].is_any(&["prepare"]) => {
            statement_effect(statement.get(3..).unwrap_or_default()) != Effect::Reads
        }
        Some(_) => false,
    }
}

fn is_destructive(statement: &[Token], dialect: Dialect) -> bool {
    let Some(text) = executed_text(statement) else { return destroys(statement) };
    let mut inner = split(text, dialect).map(|at| code(&text[at], dialect).collect::<Vec<_>>());
    inner.any(|statement| destroys(&statement))
}

fn destroys(statement: &[Token]) -> bool {
    let words = outside_brackets(statement);
    let Some(first) = words.first() else { return false };
    if first.is_any(&["alter"]) {
        return words.array_windows().any(|[verb, object]| {
            verb.is_any(&["drop"]) && !object.is_any(&["not", "default", "constraint", "primary"])
        });
    }
    if first.is_any(&["load"]) {
        return words.get(2).is_some_and(|mode| mode.is_any(&["overwrite"]));
    }
    let starts_later = first.is_any(&["with", "explain", "prepare"]);
    let verbs = &["drop", "truncate", "delete", "update", "insert", "merge", "select", "create"];
    let verb =
        words.iter().position(|word| word.is_any(verbs)).filter(|at| *at == 0 || starts_later);
    match verb.map(|at| &words[at..]) {
        Some([verb, ..]) if verb.is_any(&["drop", "truncate"]) => true,
        Some([verb, rest @ ..]) if verb.is_any(&["delete", "update"]) => {
            let end = rest.iter().position(|word| word.is_any(&["where"]));
            end.is_none_or(|at| is_always_true(statement, rest[at]))
        }
        _ => false,
    }
}

/// BigQuery demands a `WHERE`, so there `WHERE true` is how every row is named.
fn is_always_true(statement: &[Token], keyword: Token) -> bool {
    let condition =
        statement.iter().filter(|it| it.start > keyword.start && !it.is_any(&["(", ")"]));
    match condition.take_while(|token| !token.is_any(&["returning"])).collect::<Vec<_>>()[..] {
        [only] => only.is_any(&["true"]),
        [left, equals, right] => left.is_number() && equals.text == "=" && left.text == right.text,
        _ => false,
    }
}

/// Without the tokens in brackets, and without the later parts of dotted names.
fn outside_brackets<'a>(statement: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut outside = Vec::new();
    let mut depth = 0_usize;
    let mut follows_dot = false;
    for token in statement {
        match token.text {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ if depth == 0 && !follows_dot => outside.push(*token),
            _ => {}
        }
        follows_dot = token.text == ".";
    }
    outside
}
