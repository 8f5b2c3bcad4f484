//! The types of a statement's columns as DuckDB declares them, which tell more than its Arrow does.

use std::sync::Arc;

use super::BOOLEAN;
use crate::{
    data::{Kind, Subtype},
    sql::{Dialect::DuckDb, TokenKind, tokens},
};

/// What DuckDB told of a statement's columns before it ran. Either list may be empty.
#[derive(Default)]
pub(crate) struct Described {
    pub names: Vec<String>,
    pub types: Vec<DeclaredType>,
}

impl Described {
    pub(crate) fn new(names: Vec<String>, types: Vec<String>) -> Self {
        let types: Option<_> = types.iter().map(|text| DeclaredType::parse(text)).collect();
        Self { names, types: types.unwrap_or_default() }
    }

    /// From rows that have a type in their second column.
    pub(crate) fn unnamed(rows: Vec<[String; 2]>) -> Self {
        Self::new(Vec::new(), rows.into_iter().map(|[_, text]| text).collect())
    }
}

/// A type such as `STRUCT(a ENUM('x'), b MAP(UUID, BOOLEAN))[]`, taken apart.
#[derive(Default)]
pub(crate) struct DeclaredType {
    pub text: String,
    /// A list's item, a map's key and value, or the fields of a struct or union.
    pub parts: Vec<DeclaredType>,
    /// Its first word, or for a list its brackets.
    head: String,
    /// If it is a field that has a name, that name as SQL.
    field_name: Option<String>,
    labels: Option<Subtype>,
}

impl DeclaredType {
    fn parse(text: &str) -> Option<Self> {
        let code = tokens(text, DuckDb).filter(|token| token.is_code());
        let tokens: Vec<_> =
            code.map(|t| Token { kind: t.kind, text: t.text, start: t.start }).collect();
        let mut parser = Parser { text, rest: &tokens };
        // A prepared statement's type may depend on its parameters.
        parser.declared_type().filter(|parsed| parser.rest.is_empty() && parsed.head != "UNKNOWN")
    }

    /// The name of the Arrow extension type that it is sent as.
    pub(crate) fn extension(&self) -> Option<&'static str> {
        Some(match &*self.text {
            "BOOLEAN" => BOOLEAN,
            "HUGEINT" => "hugeint",
            "UHUGEINT" => "uhugeint",
            "UUID" => "arrow.uuid",
            "TIME WITH TIME ZONE" => "time_tz",
            "BIT" => "bit",
            "BIGNUM" => "bignum",
            "JSON" => "arrow.json",
            _ => return None,
        })
    }

    /// Its kind, if DuckDB's Arrow stream cannot carry it and it is cast to text: an ENUM comes
    /// without its labels, a long INTERVAL overflows, and the others are refused.
    pub(crate) fn as_text(&self) -> Option<(Kind, Option<Subtype>)> {
        Some(match &*self.head {
            "ENUM" => (Kind::Text, self.labels.clone()),
            "INTERVAL" => (Kind::Interval, None),
            "TIME_NS" => (Kind::Other, Some(Subtype::Time)),
            "VARIANT" => (Kind::Other, None),
            _ => return None,
        })
    }

    pub(crate) fn needs_cast(&self) -> bool {
        self.as_text().is_some() || self.parts.iter().any(Self::needs_cast)
    }

    /// The type with `VARCHAR` for each part that the stream cannot carry.
    pub(crate) fn streamable_type(&self) -> String {
        let part = |(part, number): (&Self, usize)| match &part.field_name {
            Some(name) => format!("{name} {}", part.streamable_type()),
            // A struct whose fields have no names cannot be written as a type.
            None if self.head == "STRUCT" => format!("column_{number} {}", part.streamable_type()),
            None => part.streamable_type(),
        };
        let parts = self.parts.iter().zip(1..).map(part).collect::<Vec<_>>().join(", ");
        match &*self.head {
            _ if self.as_text().is_some() => "VARCHAR".into(),
            _ if self.parts.is_empty() => self.text.clone(),
            brackets if brackets.starts_with('[') => format!("{parts}{brackets}"),
            head => format!("{head}({parts})"),
        }
    }
}

struct Token<'a> {
    kind: TokenKind,
    text: &'a str,
    start: usize,
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a [Token<'a>],
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a Token<'a>> {
        self.rest.split_off_first()
    }

    fn next_if(&mut self, wanted: impl Fn(&Token) -> bool) -> Option<&'a Token<'a>> {
        if wanted(self.rest.first()?) { self.next() } else { None }
    }

    /// The text from `start` to the end of the last token that was taken.
    fn taken_since(&self, start: usize) -> String {
        let end = self.rest.first().map_or(self.text.len(), |token| token.start);
        self.text[start..end].trim_end().into()
    }

    fn declared_type(&mut self) -> Option<DeclaredType> {
        let first = self.next()?;
        let mut parsed = DeclaredType { head: first.text.into(), ..DeclaredType::default() };
        if self.next_if(|token| token.text == "(").is_some() {
            match first.text {
                "STRUCT" | "UNION" | "MAP" => parsed.parts = self.list(Self::field)?,
                "ENUM" => {
                    let positions = self.list(Self::label)?.into_iter().zip(0..).collect();
                    parsed.labels = Some(Subtype::Enum(Arc::new(positions)));
                }
                _ => while self.next()?.text != ")" {},
            }
        }
        // Such as `WITH TIME ZONE`.
        while self.next_if(|token| !matches!(token.text, "," | ")" | "[")).is_some() {}
        parsed.text = self.taken_since(first.start);
        while let Some(open) = self.next_if(|token| token.text == "[") {
            while self.next()?.text != "]" {}
            parsed = DeclaredType {
                text: self.taken_since(first.start),
                head: self.taken_since(open.start),
                parts: vec![parsed],
                ..DeclaredType::default()
            };
        }
        Some(parsed)
    }

    /// Items between commas, and the bracket that ends them.
    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while self.next_if(|token| token.text == ")").is_none() {
            items.push(item(self)?);
            self.next_if(|token| token.text == ",");
        }
        Some(items)
    }

    fn field(&mut self) -> Option<DeclaredType> {
        // A field may be called like a type, but then its own type follows.
        let second = self.rest.get(1)?;
        let is_named =
            second.kind != TokenKind::Symbol && !matches!(second.text, "WITH" | "COLLATE");
        let field_name = self.next_if(|_| is_named).map(|name| name.text.into());
        Some(DeclaredType { field_name, ..self.declared_type()? })
    }

    fn label(&mut self) -> Option<String> {
        Some(self.next()?.text.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'"))
    }
}

#[cfg(test)]
mod tests {
    use super::DeclaredType;

    #[test]
    fn only_types_become_text() {
        for (type_name, streamable_type) in [
            ("ENUM('a)', 'it''s')[3]", Some("VARCHAR[3]")),
            ("MAP(INTERVAL, TIME_NS[][2])", Some("MAP(VARCHAR, VARCHAR[][2])")),
            (
                "STRUCT(VARIANT VARIANT, \"ENUM\" DECIMAL(9,3))",
                Some("STRUCT(VARIANT VARCHAR, \"ENUM\" DECIMAL(9,3))"),
            ),
            (
                "STRUCT(TIME WITH TIME ZONE, ENUM('a'))",
                Some("STRUCT(column_1 TIME WITH TIME ZONE, column_2 VARCHAR)"),
            ),
            ("STRUCT(VARIANT INTEGER)", None),
        ] {
            let declared = DeclaredType::parse(type_name).unwrap();
            assert_eq!(declared.text, type_name);
            assert_eq!(
                declared.needs_cast().then(|| declared.streamable_type()).as_deref(),
                streamable_type
            );
        }
    }

    #[test]
    fn a_broken_type_is_not_taken_apart() {
        for type_name in ["", "STRUCT(a", "ENUM(a)", "INTEGER[", "MAP(,", "INTEGER)", "UNKNOWN"] {
            assert!(DeclaredType::parse(type_name).is_none(), "{type_name}");
        }
    }
}
