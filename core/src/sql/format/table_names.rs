//! GoogleSQL's table names that look like arithmetic: `my-project-1.sales.events_*`.

use std::ops::Range;

use crate::sql::{
    Dialect,
    lexer::{Token, TokenKind},
    scope::BEFORE_A_TABLE,
    words::is_structural,
};

const SEPARATORS: &[&str] = &[".", "-", "*", ":"];
const OPERATORS: &[&str] = &["=", "<", ">", "+", "-", "*", "/", "|", "&", "^", "~"];
/// The clauses that hold only expressions.
const EXPRESSION_CLAUSES: &[&str] =
    &["select", "where", "having", "qualify", "by", "set", "values"];
/// What an expression can follow in those clauses.
const BEFORE_AN_EXPRESSION: &[&str] =
    &["(", "[", ",", "and", "or", "not", "between", "case", "when", "then", "else", "distinct"];

/// The bytes of everything that may be such a name. Where it could be arithmetic too, it counts as
/// a name, which only means that it stays as written.
pub(super) fn bare_table_names(tokens: &[Token], dialect: Dialect) -> Vec<Range<usize>> {
    let mut names: Vec<Range<usize>> = Vec::new();
    if !dialect.syntax().dashed_table_names {
        return names;
    }
    let mut in_expressions = false;
    let mut outer_clauses = Vec::new();
    let mut before = None::<&Token>;
    let mut read_to = 0;
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_code()) {
        let follows = |words| before.is_some_and(|before| before.is_any(words));
        let is_arithmetic = follows(OPERATORS)
            || in_expressions && (follows(EXPRESSION_CLAUSES) || follows(BEFORE_AN_EXPRESSION));
        let is_keyword = is_structural(token.text) && !follows(BEFORE_A_TABLE) && !follows(&[","]);
        if index >= read_to && is_name_part(token) && !token.is_number() {
            let run = unspaced_run(&tokens[index..]);
            let is_dotted = run.iter().any(|part| part.text == ".");
            if !is_keyword || is_dotted {
                read_to = index + run.len();
                let is_odd = |part: &Token| part.is_any(&["-", "*", ":"]) || part.is_number();
                // As in `my-project.udfs.f(x)`.
                let is_routine = is_dotted && tokens.get(read_to).is_some_and(|it| it.text == "(");
                if (is_routine || !is_arithmetic) && run.iter().any(is_odd) {
                    names.push(token.start..run[run.len() - 1].end());
                }
            }
        }
        let is_in_name = names.last().is_some_and(|name| name.contains(&token.start));
        if token.text == "(" {
            outer_clauses.push(in_expressions);
        } else if token.text == ")" {
            in_expressions = outer_clauses.pop().unwrap_or(false);
        } else if token.is_any(&["from", "join", ";"]) {
            in_expressions = false;
        } else if token.is_any(EXPRESSION_CLAUSES) && !is_in_name && !follows(&["."]) {
            in_expressions = true;
        }
        before = Some(token);
    }
    names
}

fn is_name_part(token: &Token) -> bool {
    token.kind == TokenKind::Word || token.text.starts_with('`')
}

/// The parts and separators that `tokens` starts with, as far as no space comes between them.
fn unspaced_run<'a, 'sql>(tokens: &'a [Token<'sql>]) -> &'a [Token<'sql>] {
    let goes_on = |pair: &&[Token]| {
        let left = &pair[0];
        let right = &pair[1];
        left.end() == right.start
            && (right.is_any(SEPARATORS) || left.is_any(SEPARATORS) && is_name_part(right))
    };
    &tokens[..=tokens.windows(2).take_while(goes_on).count()]
}
