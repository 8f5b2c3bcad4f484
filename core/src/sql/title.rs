//! What a query is about, for naming it.

use super::{Dialect, Token, TokenKind, lexer::code};

/// The bare name of the first table that `sql` reads or writes, other than one that its `WITH`
/// defines.
pub fn main_table(sql: &str, dialect: Dialect) -> Option<String> {
    // A name is wanted at once, also for a script of megabytes.
    const MOST_TOKENS: usize = 2000;

    let code: Vec<_> = code(sql, dialect).take(MOST_TOKENS).collect();
    let is_defined = |name: &str| {
        let mut definitions = code.array_windows().filter(|[before, _, keyword, open]| {
            before.is_any(&["with", "recursive", ","])
                && keyword.is_any(&["as"])
                && open.text == "("
        });
        definitions.any(|[_, defined, ..]| unquoted(defined).eq_ignore_ascii_case(name))
    };
    // Whether each open bracket holds a query. The `FROM` of `EXTRACT(… FROM x)` names no table.
    let mut brackets = Vec::new();
    for (at, token) in code.iter().enumerate() {
        let rest = &code[at + 1..];
        if token.text == "(" {
            brackets.push(rest.first().is_some_and(|it| it.is_any(&["select", "with", "from"])));
        } else if token.text == ")" {
            brackets.pop();
        } else if token.is_any(&["from", "into", "update", "table", "view"])
            && brackets.last() != Some(&false)
            && !code[..at].last().is_some_and(|it| it.is_any(&["distinct", "."]))
            && let Some(name) = table_name(rest, token.is_any(&["from"]))
            && !is_defined(&name)
        {
            return Some(name);
        }
    }
    None
}

/// The last part of the dotted name that `code` starts with.
fn table_name(code: &[Token], may_be_function: bool) -> Option<String> {
    let mut rest = &code[code.iter().position(|it| !it.is_any(&["if", "not", "exists"]))?..];
    while let [_, joint, after @ ..] = rest
        && joint.is_any(&[".", "-"])
    {
        rest = after;
    }
    let name = rest.first().filter(|it| matches!(it.kind, TokenKind::Word | TokenKind::Quoted))?;
    if may_be_function && rest.get(1).is_some_and(|next| next.text == "(") {
        return None;
    }
    let text = unquoted(name);
    let last = if name.text.starts_with('`') { text.rsplit('.').next()? } else { text };
    Some(last.into()).filter(|_| !last.is_empty())
}

fn unquoted<'a>(token: &Token<'a>) -> &'a str {
    token.text.trim_matches(['"', '`', '\''])
}
