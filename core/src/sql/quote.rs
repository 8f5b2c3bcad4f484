//! Names and text as SQL, so that whatever they hold stays a name or a text.

use std::fmt::Write;

use super::{Dialect, dialect::Escaping, words::is_reserved};
use crate::error::{Error, Result};

/// `name` as an identifier: bare where that is safe, and otherwise quoted.
pub fn quote_name(name: &str, dialect: Dialect) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain && !is_reserved(name, dialect) {
        return name.into();
    }
    quoted(name, dialect.syntax().name_quote, dialect)
}

/// The parts of `path` as one dotted name.
pub fn quote_path(path: &[impl AsRef<str>], dialect: Dialect) -> String {
    let parts: Vec<_> = path.iter().map(|part| quote_name(part.as_ref(), dialect)).collect();
    parts.join(".")
}

/// The parts of a dotted name in standard SQL, unless one is empty or its quotes do not pair up.
pub(crate) fn unquote_path(name: &str) -> Option<Vec<String>> {
    let mut is_quoted = false;
    let at_dot = move |c| {
        is_quoted ^= c == '"';
        c == '.' && !is_quoted
    };
    let part = |part: &str| match part.strip_prefix('"') {
        Some(rest) => Some(rest.strip_suffix('"')?.replace("\"\"", "\"")),
        None => (!part.is_empty() && !part.contains('"')).then(|| part.into()),
    };
    name.split(at_dot).map(str::trim).map(part).collect()
}

/// A context as users write it in any dialect: `my-project.sales`, `"My Space".reports`.
pub fn parse_context(text: &str) -> Result<Vec<String>> {
    let text = text.trim().replace('`', "");
    let has_bare_space = text.split('"').step_by(2).any(|bare| bare.contains(char::is_whitespace));
    unquote_path(&text).filter(|_| !has_bare_space).ok_or_else(|| {
        Error::Invalid(
            "A context is a dotted name such as acme.sales, with double quotes around any part that \
             has a space or a dot."
                .into(),
        )
    })
}

/// The text that [`parse_context`] reads as `context`.
pub fn context_text(context: &[String]) -> String {
    let is_special = |c: char| c.is_whitespace() || ".\"".contains(c);
    let part = |part: &String| match part.is_empty() || part.contains(is_special) {
        true => doubled(part, '"'),
        false => part.clone(),
    };
    context.iter().map(part).collect::<Vec<_>>().join(".")
}

/// `text` as a string literal.
pub fn quote_text(text: &str, dialect: Dialect) -> String {
    quoted(text, '\'', dialect)
}

fn quoted(text: &str, quote: char, dialect: Dialect) -> String {
    match dialect.syntax().escaping {
        Escaping::Doubled => doubled(text, quote),
        Escaping::Backslash => backslashed(text, quote),
    }
}

fn doubled(text: &str, quote: char) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push(quote);
    for c in text.chars() {
        if c == quote {
            quoted.push(quote);
        }
        quoted.push(c);
    }
    quoted.push(quote);
    quoted
}

/// Control characters are escaped too, since such quotes cannot span lines.
fn backslashed(text: &str, quote: char) -> String {
    let mut quoted = String::from(quote);
    for c in text.chars() {
        match c {
            '\n' => quoted.push_str("\\n"),
            _ if c.is_control() => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            _ if c == quote || c == '\\' => quoted.extend(['\\', c]),
            _ => quoted.push(c),
        }
    }
    quoted.push(quote);
    quoted
}

#[cfg(test)]
mod tests {
    use super::{Dialect::*, *};
    use crate::sql::tokens;

    #[test]
    fn a_name_is_quoted_only_where_it_must_be() {
        for (dialect, path, expected) in [
            (GoogleSql, &["my-project", "shop", "Orders_2"][..], "`my-project`.shop.Orders_2"),
            (GoogleSql, &["date", "Group", "2024", "a`b\\c\n"], r"date.`Group`.`2024`.`a\`b\\c\n`"),
            (Dremio, &["@ann", "date", "a\"b.csv", "t"], r#""@ann"."date"."a""b.csv".t"#),
            (DuckDb, &["main", "date", "order", "größe", ""], r#"main.date."order"."größe"."""#),
        ] {
            assert_eq!(quote_path(path, dialect), expected);
        }
    }

    #[test]
    fn a_quoted_path_reads_back() {
        let path = ["lake", "a.b", "say \"hi\"", "@ann"].map(String::from).to_vec();
        assert_eq!(unquote_path(&quote_path(&path, Dremio)), Some(path));
        assert_eq!(["a..b", "a.\"b", "a\"b\""].map(unquote_path), [None, None, None]);
    }

    #[test]
    fn every_dialect_reads_its_own_quoting_as_one_token() {
        for dialect in Dialect::ALL {
            for text in ["a'b", "a\"b", "a`b", "a\\", "\\'; x", "a\nb", "''", "-- a", "/* a"] {
                for quoted in [quote_name(text, dialect), quote_text(text, dialect)] {
                    let sql = format!("{quoted};");
                    let read: Vec<_> = tokens(&sql, dialect).map(|token| token.text).collect();
                    assert_eq!(read, [&quoted, ";"], "{dialect:?}");
                }
            }
        }
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(quote_text("O'Brien\\", DuckDb), r"'O''Brien\'");
        assert_eq!(quote_text("O'Brien\\\r\n", GoogleSql), r"'O\'Brien\\\u000d\n'");
        assert_eq!(quote_text("''", GoogleSql), r"'\'\''");
    }
}
