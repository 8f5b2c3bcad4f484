//! One entry of a header, from and to its text: `-- KEY NAME: VALUE`.

use super::Declaration;
use crate::{
    error::{Error, Result},
    list,
    model::{Reference, ReferenceKind},
    sql::{self, Dialect, Parameter, ParameterType, Path},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Connection,
    Context,
    TimeZone,
    Property,
    Version,
    Parameter,
}

impl Key {
    pub(super) const ALL: [Self; 6] = [
        Self::Connection,
        Self::Context,
        Self::TimeZone,
        Self::Property,
        Self::Version,
        Self::Parameter,
    ];

    pub(super) fn word(self) -> &'static str {
        self.example().split([' ', ':']).next().unwrap_or_default()
    }

    pub(super) fn example(self) -> &'static str {
        match self {
            Self::Connection => "connection: Warehouse",
            Self::Context => "context: acme.sales",
            Self::TimeZone => "time_zone: Europe/Paris",
            Self::Property => "session_property query_max_run_time: 10m",
            Self::Version => "source_version nessie: branch dev",
            Self::Parameter => "param since: date = 2026-01-01",
        }
    }

    /// Whether a name follows it, so that a header can have it several times.
    pub(super) fn takes_name(self) -> bool {
        self >= Self::Property
    }

    pub(super) fn misspelled(self) -> Error {
        Error::Invalid(format!("Write it like “-- {}”.", self.example()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Connection(String),
    Context(Path),
    TimeZone(String),
    Property(String, String),
    Version(String, Reference),
    Parameter(Declaration),
}

impl Entry {
    pub(super) fn parse(key: Key, name: &str, value: &str) -> Result<Self> {
        if value.is_empty() || key.takes_name() == name.is_empty() {
            return Err(key.misspelled());
        }
        Ok(match key {
            Key::Connection => Self::Connection(list::unquote(value)?),
            Key::Context => Self::Context(sql::parse_context(value)?),
            Key::TimeZone => Self::TimeZone(list::unquote(value)?),
            Key::Property => Self::Property(name.into(), list::unquote(value)?),
            Key::Version => {
                let (kind, version) = value.split_once(' ').ok_or_else(|| key.misspelled())?;
                let kind =
                    ReferenceKind::of_word(&kind.to_lowercase()).ok_or_else(|| key.misspelled())?;
                Self::Version(
                    name.to_lowercase(),
                    Reference { kind, name: list::unquote(version.trim())? },
                )
            }
            Key::Parameter => Self::Parameter(declaration(name.trim_start_matches('@'), value)?),
        })
    }

    /// What no two entries of a header share.
    pub(super) fn key(&self) -> (Key, String) {
        let (key, name, _) = self.parts();
        (key, name.to_lowercase())
    }

    pub(super) fn line(&self) -> String {
        let (key, name, value) = self.parts();
        let head = [key.word(), name].join(" ");
        // A line break would end the comment, and what follows would be run.
        format!("-- {}: {value}", head.trim_end()).replace(char::is_control, " ") + "\n"
    }

    fn parts(&self) -> (Key, &str, String) {
        match self {
            Self::Connection(name) => (Key::Connection, "", list::quote_if_needed(name)),
            Self::Context(context) => (Key::Context, "", sql::context_text(context)),
            Self::TimeZone(zone) => (Key::TimeZone, "", list::quote_if_needed(zone)),
            Self::Property(name, value) => (Key::Property, name, list::quote_if_needed(value)),
            Self::Version(source, Reference { kind, name }) => {
                (Key::Version, source, format!("{} {}", kind.word(), list::quote_if_needed(name)))
            }
            Self::Parameter(it) => (Key::Parameter, &it.parameter.name, declaration_text(it)),
        }
    }
}

/// Reads `TYPE` or `TYPE = DEFAULT`.
fn declaration(name: &str, text: &str) -> Result<Declaration> {
    if sql::parameter_names(&format!("@{name}"), Dialect::Trino) != [name] {
        return Err(Key::Parameter.misspelled());
    }
    let (type_text, default) = match text.split_once('=') {
        Some((type_text, default)) => (type_text.trim(), Some(default.trim())),
        None => (text, None),
    };
    let (kind, is_list) = parameter_type(type_text)?;
    let mut parameter = Parameter { is_list, ..Parameter::new(name, kind, "") };
    let Some(default) = default else { return Ok(Declaration::without_default(parameter)) };
    parameter.value = match default {
        _ if default.eq_ignore_ascii_case("null") => None,
        _ if is_list => Some(default.into()),
        _ => Some(list::unquote(default)?),
    };
    parameter.check()?;
    Ok(Declaration { parameter, has_default: true })
}

/// Reads `integer`, or for a list `list of integer`, `list<integer>` or `integer[]`.
fn parameter_type(text: &str) -> Result<(ParameterType, bool)> {
    let lower = text.to_lowercase().replace("[]", " list");
    let words = lower.split([' ', '<', '>', '(', ')']).filter(|word| !matches!(*word, "" | "of"));
    let (lists, others): (Vec<_>, Vec<_>) = words.partition(|word| *word == "list");
    let kind = ParameterType::ALL.into_iter().find(|kind| others == [kind.word()]);
    kind.filter(|_| lists.len() <= 1).map(|kind| (kind, !lists.is_empty())).ok_or_else(|| {
        let types = ParameterType::ALL.map(ParameterType::word).join(", ");
        Error::Invalid(format!("“{text}” is no type. The types are {types}, and “list of” each."))
    })
}

fn declaration_text(Declaration { parameter, has_default }: &Declaration) -> String {
    let type_text =
        [if parameter.is_list { "list of " } else { "" }, parameter.kind.word()].concat();
    let default = match parameter.value.as_deref() {
        _ if !has_default => return type_text,
        None => "NULL".into(),
        Some(_) if parameter.is_list => {
            list::join(parameter.items().unwrap_or_default().into_iter().filter_map(|it| it.value))
        }
        Some(value) => list::quote_if_needed(value),
    };
    format!("{type_text} = {default}")
}
