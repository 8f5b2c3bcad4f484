//! Saved queries: plain SQL under an optional header of comments.
//!
//! ```sql
//! -- connection: Warehouse
//! -- context: acme.sales
//! -- param since: date = 2026-01-01
//! SELECT * FROM orders WHERE day >= @since
//! ```

mod entry;
mod line;

use self::{entry::Entry, line::Line};
use crate::{
    connection::Connection,
    error::{Error, Result},
    model::SessionState,
    sql::Parameter,
};

/// What the comments above a saved query's first code say of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The name of its connection.
    pub connection: Option<String>,
    /// Its context, time zone, properties and branches.
    pub state: SessionState,
    /// The types of its `@name`s.
    pub parameters: Vec<Declaration>,
}

/// A parameter in a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// Its name, its type and its default. Without a default its value is empty.
    pub parameter: Parameter,
    /// Whether it has a default.
    pub has_default: bool,
}

impl Declaration {
    /// With the parameter's value as its default, if that is valid and fits on a line.
    pub fn of(parameter: Parameter) -> Self {
        let is_one_line = |item: &Parameter| {
            !item.value.as_deref().unwrap_or_default().contains(char::is_control)
        };
        let fits = parameter.items().is_ok_and(|items| items.iter().all(is_one_line));
        match fits && parameter.check().is_ok() {
            true => Self { parameter, has_default: true },
            false => Self::without_default(parameter),
        }
    }

    /// With only the parameter's name and type.
    pub fn without_default(parameter: Parameter) -> Self {
        Self {
            parameter: Parameter { value: Some(String::new()), ..parameter },
            has_default: false,
        }
    }
}

impl Header {
    /// Reads the header of `text`. It fails on a line that is meant for the header but is wrong,
    /// since the query could then mean something else.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = line::read(text);
        match (1..).zip(&lines).find_map(|(number, line)| Some((number, line.fault.as_ref()?))) {
            Some((number, fault)) => Err(Error::Invalid(format!("Line {number}: {fault}"))),
            None => Ok(Self::of_lines(lines)),
        }
    }

    /// As much of the header of `text` as can be made out, for an editor to show.
    pub fn parse_leniently(text: &str) -> Self {
        Self::of_lines(line::read(text))
    }

    /// The first of the comments above the code that is no part of the header.
    pub fn first_comment(text: &str) -> Option<&str> {
        let lines =
            line::read(text).into_iter().filter(|it| it.entry.is_none() && it.fault.is_none());
        lines.filter_map(|it| it.comment).find(|comment| comment.contains(char::is_alphabetic))
    }

    /// `text` with a header that names `connection`.
    pub fn with_connection(text: &str, connection: &str) -> String {
        Self { connection: Some(connection.into()), ..Self::parse_leniently(text) }.write_into(text)
    }

    /// `text` with a third dash on each comment that was not written for a header but would be read
    /// as a part of one. The declarations of parameters stay.
    pub fn disarm(text: &str) -> String {
        let lines = line::read(text);
        let code = &text[lines.iter().map(|line| line.text.len()).sum()..];
        let disarm = |line: Line| match (&line.entry, &line.fault) {
            (None | Some(Entry::Parameter(_)), None) => line.text.into(),
            _ => line.text.replacen("--", "---", 1),
        };
        lines.into_iter().map(disarm).collect::<String>() + code
    }

    /// The state that it gives on a connection, whose own context stands in for a missing one.
    pub fn state_on(&self, connection: Option<&Connection>) -> SessionState {
        let mut state = self.state.clone();
        if let Some(connection) = connection.filter(|_| state.context.is_empty()) {
            state.context.clone_from(&connection.context);
        }
        state
    }

    /// The declaration of `@name`.
    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.parameters.iter().find(|declared| declared.parameter.is_named(name))
    }

    /// `text` with this header. Only the lines that say something else are touched.
    pub fn write_into(&self, text: &str) -> String {
        let lines = line::read(text);
        let code = &text[lines.iter().map(|line| line.text.len()).sum()..];
        let mut missing = self.entries();
        let mut written: Vec<(Option<Entry>, String)> = Vec::new();
        for Line { text, entry, .. } in lines {
            let Some(old) = entry else {
                written.push((None, text.into()));
                continue;
            };
            if let Some(new) = missing.extract_if(.., |new| new.key() == old.key()).next() {
                let text = if new == old { text.into() } else { new.line() };
                written.push((Some(new), text));
            }
        }
        for entry in missing {
            let goes_before = |other: &Entry| other.key().0 <= entry.key().0;
            let after = written.iter().rposition(|(it, _)| it.as_ref().is_some_and(goes_before));
            let first = || written.iter().position(|(it, _)| it.is_some()).unwrap_or_default();
            let at = after.map_or_else(first, |at| at + 1);
            if let Some((_, above)) = written[..at].last_mut().filter(|(_, it)| !it.ends_with('\n'))
            {
                above.push('\n');
            }
            written.insert(at, (Some(entry.clone()), entry.line()));
        }
        written.into_iter().map(|(_, line)| line).collect::<String>() + code
    }

    fn of_lines(lines: Vec<Line>) -> Self {
        let mut header = Self::default();
        for entry in lines.into_iter().filter_map(|line| line.entry) {
            match entry {
                Entry::Connection(name) => header.connection = Some(name),
                Entry::Context(context) => header.state.context = context,
                Entry::TimeZone(zone) => header.state.time_zone = Some(zone),
                Entry::Property(name, value) => _ = header.state.properties.insert(name, value),
                Entry::Version(source, it) => _ = header.state.references.insert(source, it),
                Entry::Parameter(declared) => header.parameters.push(declared),
            }
        }
        header
    }

    fn entries(&self) -> Vec<Entry> {
        let SessionState { context, time_zone, properties, references, .. } = self.state.clone();
        let mut entries = Vec::from_iter(self.connection.clone().map(Entry::Connection));
        entries.extend((!context.is_empty()).then_some(Entry::Context(context)));
        entries.extend(time_zone.map(Entry::TimeZone));
        entries.extend(properties.into_iter().map(|(name, value)| Entry::Property(name, value)));
        entries.extend(references.into_iter().map(|(source, it)| Entry::Version(source, it)));
        entries.extend(self.parameters.iter().cloned().map(Entry::Parameter));
        entries
    }
}
