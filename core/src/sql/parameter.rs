//! `@name` in SQL text, and values as literals.

use super::{
    Dialect, Parameter, ParameterType,
    lexer::{Token, TokenKind, code, tokens},
    quote_text,
};

/// The names of the parameters in `sql`, each once whatever its case, in order of first use.
pub fn parameter_names(sql: &str, dialect: Dialect) -> Vec<&str> {
    if !sql.contains('@') {
        return Vec::new();
    }
    let mut seen = std::collections::BTreeSet::new();
    let used = tokens(sql, dialect).filter(|token| token.kind == TokenKind::Parameter);
    used.map(|token| &token.text[1..])
        .filter(|name| seen.insert(name.to_ascii_lowercase()))
        .collect()
}

/// The names of those that stand where a list goes: `IN (@name)` or `UNNEST(@name)`.
pub fn list_parameter_names(sql: &str, dialect: Dialect) -> Vec<&str> {
    let found = bracketed_after(sql, &["in", "unnest"], dialect).into_iter();
    found.map(|[_, token]| &token.text[1..]).collect()
}

/// Each parameter that stands alone in the brackets after one of `words`, behind its `(`.
pub(crate) fn bracketed_after<'a>(
    sql: &'a str,
    words: &[&str],
    dialect: Dialect,
) -> Vec<[Token<'a>; 2]> {
    let code: Vec<_> = code(sql, dialect).collect();
    let found = code.array_windows().filter(|[word, open, token, close]| {
        token.kind == TokenKind::Parameter
            && word.is_any(words)
            && (open.text, close.text) == ("(", ")")
    });
    found.map(|&[_, open, token, _]| [open, token]).collect()
}

/// Those of `parameters` that `sql` uses.
pub fn used_parameters(sql: &str, parameters: &[Parameter], dialect: Dialect) -> Vec<Parameter> {
    let find = |name| parameters.iter().find(|parameter| parameter.is_named(name)).cloned();
    parameter_names(sql, dialect).into_iter().filter_map(find).collect()
}

/// The parameter that `token` stands for.
pub(crate) fn named<'a>(token: Token, parameters: &'a [Parameter]) -> Option<&'a Parameter> {
    let name = token.text.strip_prefix('@').filter(|_| token.kind == TokenKind::Parameter)?;
    parameters.iter().find(|parameter| parameter.is_named(name))
}

/// The type in standard SQL.
fn standard_type(parameter: &Parameter) -> String {
    match parameter.kind {
        ParameterType::Text => "VARCHAR".into(),
        ParameterType::Integer => "BIGINT".into(),
        ParameterType::Decimal => {
            let (whole, scale) = parameter.digits();
            format!("DECIMAL({},{scale})", (whole + scale).max(1))
        }
        ParameterType::Float => "DOUBLE".into(),
        ParameterType::Boolean => "BOOLEAN".into(),
        ParameterType::Date => "DATE".into(),
        ParameterType::DateTime | ParameterType::Timestamp => "TIMESTAMP".into(),
    }
}

/// A list's values in standard SQL: bare for the brackets of `IN`, and otherwise as an array.
pub(crate) fn list_literal(list: &Parameter, is_in_brackets: bool, dialect: Dialect) -> String {
    let items = list.items().unwrap_or_default();
    let literals: Vec<_> = items.iter().map(|item| literal(item, None, dialect)).collect();
    match is_in_brackets {
        true => literals.join(", "),
        false => format!("{}[{}]", dialect.syntax().literals.array_prefix, literals.join(", ")),
    }
}

/// A value in standard SQL. Whatever the value, it is one quoted string or a count.
pub(crate) fn literal(parameter: &Parameter, previous: Option<Token>, dialect: Dialect) -> String {
    let type_name = standard_type(parameter);
    let Some(value) = parameter.text() else { return format!("CAST(NULL AS {type_name})") };
    let quoted = |text: &str| quote_text(text, dialect);
    // These take nothing but digits. Elsewhere, as in ORDER BY, digits could name a column.
    let is_count = previous.is_some_and(|word| word.is_any(&["limit", "offset", "first", "next"]));
    match (parameter.kind, value.parse::<i64>()) {
        (ParameterType::Text, _) => quoted(&value),
        (ParameterType::Integer, Ok(count @ 0..)) if is_count => count.to_string(),
        (ParameterType::Timestamp, _) => {
            format!("{type_name} {}", quoted(&(value + dialect.syntax().literals.utc_suffix)))
        }
        (ParameterType::Date | ParameterType::DateTime, _) => {
            format!("{type_name} {}", quoted(&value))
        }
        _ => format!("CAST({} AS {type_name})", quoted(&value)),
    }
}
