//! What an engine can do with its catalog's entries, declared as forms for the page to draw.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::EntryKind;
use crate::{
    Error, Result,
    model::JobSpec,
    port::FileRef,
    sql::{self, Dialect, Effect},
};

/// Something that a connection offers to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    /// Tells it from the connection's other actions.
    pub id: String,
    /// Its name in a menu.
    pub title: String,
    /// What kind of thing it does.
    pub purpose: Purpose,
    /// The kinds of entry that it is offered on.
    pub on: Vec<EntryKind>,
}

impl Action {
    pub(crate) fn new(id: &str, title: &str, purpose: Purpose, on: &[EntryKind]) -> Self {
        Self { id: id.into(), title: title.into(), purpose, on: on.into() }
    }

    pub(crate) fn unknown(id: &str) -> Error {
        Error::Invalid(format!("This connection has no action \"{id}\" for this entry."))
    }
}

/// What kind of thing an [`Action`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Purpose {
    Load,
    Export,
    Copy,
    /// It writes a query's rows to a table, so it is also offered beside the editor.
    SaveQuery,
    Create,
    Edit,
    Delete,
}

/// The questions that an action asks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    /// Its heading.
    pub title: String,
    /// The label of the button that carries it out.
    pub verb: String,
    /// Its fields, in order.
    pub inputs: Vec<Input>,
}

/// One field of a [`Form`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Its key in the [`Answers`].
    pub key: String,
    /// Its name on screen.
    pub label: String,
    /// One sentence of help.
    pub hint: String,
    /// How it is filled in.
    pub control: Control,
    /// What it holds at first.
    pub initial: String,
    /// It is shown only while the input with this key has one of these values.
    pub only_if: Option<(String, Vec<String>)>,
    /// It takes half a row.
    pub short: bool,
}

/// How an [`Input`] is filled in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    /// A line of text.
    #[default]
    Line,
    /// Several lines.
    Lines,
    /// A query, which starts as the editor's text.
    Query,
    /// One of these values, each with its label.
    Choice(Vec<(String, String)>),
    /// One of the user's files.
    File,
}

impl Input {
    pub(crate) fn new(key: &str, label: &str, control: Control) -> Self {
        Self { key: key.into(), label: label.into(), control, ..Self::default() }
    }

    pub(crate) fn line(key: &str, label: &str, initial: &str) -> Self {
        Self { initial: initial.into(), ..Self::new(key, label, Control::Line) }
    }

    /// A choice that starts at its first option.
    pub(crate) fn choice(key: &str, label: &str, options: &[(&str, &str)]) -> Self {
        let initial = options.first().map(|(value, _)| *value).unwrap_or_default().into();
        Self { initial, ..Self::new(key, label, Control::Choice(labelled(options))) }
    }

    pub(crate) fn hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub(crate) fn short(self) -> Self {
        Self { short: true, ..self }
    }

    pub(crate) fn only_if(self, key: &str, values: &[&str]) -> Self {
        Self { only_if: Some((key.into(), values.iter().map(|&v| v.into()).collect())), ..self }
    }
}

pub(crate) fn labelled(options: &[(&str, &str)]) -> Vec<(String, String)> {
    options.iter().map(|&(value, label)| (value.into(), label.into())).collect()
}

/// What the user has filled in. Inputs that are not shown are absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers {
    /// The text of each input, by its key.
    pub values: BTreeMap<String, String>,
    /// The chosen file.
    pub file: Option<FileRef>,
}

impl Answers {
    pub(crate) fn get(&self, key: &str) -> &str {
        self.values.get(key).map_or("", |value| value.trim())
    }

    /// An answer that must be there. `what` ends the sentence "Enter …".
    pub(crate) fn required(&self, key: &str, what: &str) -> Result<&str> {
        let value = Some(self.get(key)).filter(|value| !value.is_empty());
        value.ok_or_else(|| Error::Invalid(format!("Enter {what}.")))
    }

    /// One of the values of `options`, and the first if there is no answer.
    pub(crate) fn choice<'a>(&self, key: &str, options: &[(&'a str, &str)]) -> Result<&'a str> {
        let answer = self.get(key);
        let found = options.iter().find(|(value, _)| answer.is_empty() || *value == answer);
        found.map(|(value, _)| *value).ok_or_else(|| {
            Error::Invalid(format!("\"{answer}\" is not one of the choices for {key}."))
        })
    }

    /// A single statement that only reads, without its semicolon.
    pub(crate) fn query(&self, key: &str, dialect: Dialect) -> Result<&str> {
        let text = self.required(key, "the query")?;
        match sql::split(text, dialect).collect::<Vec<_>>().as_slice() {
            [only] if sql::effect(text, dialect) == Effect::Reads => Ok(&text[..only.end]),
            _ => Err(Error::Invalid("Only a single SELECT can be saved as a table.".into())),
        }
    }
}

/// What a filled-in form would do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The job to run. Without one, the action is a plain call.
    pub job: Option<JobSpec>,
    /// Says which existing data it changes or destroys.
    pub warning: Option<String>,
}
