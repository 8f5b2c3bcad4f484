//! All that decides what a job's SQL means, besides its text and its parameters.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Problem;
use crate::{
    Error,
    sql::{Dialect, Path, SessionStatement},
};

/// The [`Problem::reason`] of an error that a change to the session's state can mend.
pub const SESSION_REASON: &str = "sessionState";

/// The state that a job runs under. An engine keeps none of it from job to job by itself: give
/// each job what [`Client::state_after`](crate::job::Client::state_after) tells of the one before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The container in which bare table names are looked up. Empty for the engine's own default.
    pub context: Path,
    /// The zone that SQL's functions work in. `None` is UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// The engine's own settings that are not at their default.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
    /// The branch, tag or commit of each versioned source, by its name in lower case.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub references: BTreeMap<String, Reference>,
    /// What earlier statements have made that lasts only for the session.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<SessionObject>,
    /// The transaction that is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transaction: Option<Transaction>,
    /// Present if jobs run in a session that the server keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_session: Option<ServerSession>,
}

/// A version of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// What the name is of.
    pub kind: ReferenceKind,
    /// A branch's or tag's name, or a commit's hash.
    pub name: String,
}

/// What a [`Reference`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ReferenceKind {
    Branch,
    Tag,
    Commit,
}

impl ReferenceKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Branch, Self::Tag, Self::Commit];

    /// Its word in SQL, in lower case.
    pub fn word(self) -> &'static str {
        match self {
            Self::Branch => "branch",
            Self::Tag => "tag",
            Self::Commit => "commit",
        }
    }

    /// The kind with this [`word`](Self::word).
    pub fn of_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.word() == word)
    }
}

/// Something that lasts only for a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionObject {
    /// What it is.
    pub kind: ObjectKind,
    /// Its case does not matter.
    pub name: String,
    /// How to make it again. Without that, SQL that needs it is refused once its session has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<Definition>,
    /// It was in a session on the server that has been left, so its name means nothing any more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_ended: bool,
}

/// What a [`SessionObject`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ObjectKind {
    Variable,
    /// Or a temporary view.
    TemporaryTable,
    TemporaryFunction,
    PreparedStatement,
}

/// How to make a [`SessionObject`] again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Definition {
    /// A value, as `text` that casts to its type exactly. `None` is NULL.
    Value { type_name: String, text: Option<String> },
    /// A statement, as its engine gave it.
    Sql(String),
}

impl ObjectKind {
    /// What to call it inside a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::TemporaryTable => "temporary table",
            Self::TemporaryFunction => "temporary function",
            Self::PreparedStatement => "prepared statement",
        }
    }
}

impl SessionObject {
    /// An object that cannot be made again.
    pub fn new(kind: ObjectKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), definition: None, has_ended: false }
    }

    /// A temporary function or table.
    pub fn temporary(name: impl Into<String>, is_function: bool) -> Self {
        Self::new(
            if is_function { ObjectKind::TemporaryFunction } else { ObjectKind::TemporaryTable },
            name,
        )
    }

    /// Whether both have one kind and name.
    pub fn is_namesake(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name.to_lowercase() == other.name.to_lowercase()
    }
}

/// A transaction that has been neither committed nor rolled back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transaction {
    /// Tells it from any other.
    pub id: String,
    /// A statement in it has failed, or its session has ended, so it can only be rolled back.
    pub has_failed: bool,
}

/// A session that the server keeps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum ServerSession {
    /// The next job starts one.
    Requested,
    /// It has this `id`, and its jobs run in this `location`.
    Open { id: String, location: Option<String> },
}

impl SessionState {
    /// The names of the temporary tables and views that SQL can read.
    pub fn temporary_tables(&self) -> impl Iterator<Item = &str> {
        let is_one = |it: &&SessionObject| it.kind == ObjectKind::TemporaryTable && !it.has_ended;
        self.objects.iter().filter(is_one).map(|table| table.name.as_str())
    }

    /// The default state in a context.
    pub fn in_context(context: impl Into<Path>) -> Self {
        Self { context: context.into(), ..Self::default() }
    }

    /// What another session would start from to work alike: no objects and no transaction.
    pub fn settings(&self) -> Self {
        let server_session = self.server_session.as_ref().map(|_| ServerSession::Requested);
        Self { objects: Vec::new(), transaction: None, server_session, ..self.clone() }
    }

    /// The state for a copy of SQL that ran under this one. What cannot come along stays listed, so
    /// that its name does not pass to something permanent unseen.
    pub fn for_another_session(&self) -> Self {
        let mut state = self.clone();
        state.leave_server_session();
        Self { objects: state.objects, ..self.settings() }
    }

    /// Goes on without the session on the server. Its temporary tables and functions stay listed as
    /// ended, so that their names do not pass to permanent ones unseen.
    pub fn leave_server_session(&mut self) {
        if let Some(ServerSession::Open { .. }) = self.server_session.take() {
            self.transaction = None;
            self.objects.retain(|object| object.kind != ObjectKind::Variable);
            for object in &mut self.objects {
                object.has_ended = true;
            }
        }
    }

    /// The object with the kind and name of `wanted`.
    pub fn object(&self, wanted: &SessionObject) -> Option<&SessionObject> {
        self.objects.iter().find(|object| object.is_namesake(wanted))
    }

    /// Adds an object, in place of any namesake.
    pub fn put_object(&mut self, object: SessionObject) {
        match self.objects.iter_mut().find(|other| other.is_namesake(&object)) {
            Some(other) => *other = object,
            None => self.objects.push(object),
        }
    }

    /// Takes away the namesake of `object`.
    pub fn remove_object(&mut self, object: &SessionObject) {
        self.objects.retain(|other| !other.is_namesake(object));
    }

    /// Whether there is a transaction that can still be committed.
    pub fn can_commit(&self) -> bool {
        self.transaction.as_ref().is_some_and(|it| !it.has_failed)
    }

    /// Whether there is one that can only be rolled back.
    pub fn has_failed_transaction(&self) -> bool {
        self.transaction.as_ref().is_some_and(|it| it.has_failed)
    }

    /// Notes that the transaction, if there is one, can only be rolled back.
    pub fn fail_transaction(&mut self) {
        if let Some(transaction) = &mut self.transaction {
            transaction.has_failed = true;
        }
    }

    /// Notes that the statement `sql` has failed or was lost, where that aborts a transaction. After a
    /// `COMMIT` or `ROLLBACK`, none is left either way.
    pub fn apply_failure(&mut self, sql: &str, dialect: Dialect) {
        match SessionStatement::of(sql, dialect) {
            Some(SessionStatement::Commit | SessionStatement::Rollback) => self.transaction = None,
            _ => self.fail_transaction(),
        }
    }

    /// Makes the changes that led from `before` to `after`, and keeps all else.
    pub fn apply_change(&mut self, before: &Self, after: &Self) {
        let Self {
            context,
            time_zone,
            properties,
            references,
            objects,
            transaction,
            server_session,
        } = after;
        apply(&mut self.context, &before.context, context);
        apply(&mut self.time_zone, &before.time_zone, time_zone);
        let id = |state: &Self| state.transaction.as_ref().map(|it| it.id.clone());
        // The end of one transaction says nothing of another.
        if self.transaction.is_none() && id(before) != id(after) || id(self) == id(before) {
            apply(&mut self.transaction, &before.transaction, transaction);
        }
        apply(&mut self.server_session, &before.server_session, server_session);
        apply_to_entries(&mut self.properties, &before.properties, properties);
        apply_to_entries(&mut self.references, &before.references, references);
        for removed in before.objects.iter().filter(|object| after.object(object).is_none()) {
            self.remove_object(removed);
        }
        for changed in objects.iter().filter(|object| before.object(object) != Some(object)) {
            self.put_object(changed.clone());
        }
    }
}

fn apply<T: Clone + PartialEq>(value: &mut T, before: &T, after: &T) {
    if before != after {
        value.clone_from(after);
    }
}

fn apply_to_entries<T: Clone + PartialEq>(
    entries: &mut BTreeMap<String, T>,
    before: &BTreeMap<String, T>,
    after: &BTreeMap<String, T>,
) {
    entries.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (key, value) in after.iter().filter(|(key, value)| before.get(*key) != Some(value)) {
        entries.insert(key.clone(), value.clone());
    }
}

/// The refusal of a job whose state cannot be had. It has not run.
pub(crate) fn unrestorable(message: String, advice: &str) -> Error {
    Error::Failed(Box::new(Problem {
        reason: Some(SESSION_REASON.into()),
        advice: Some(advice.into()),
        ..Problem::new(message)
    }))
}

/// The refusal of a job in a transaction that can only be rolled back.
pub(crate) fn failed_transaction() -> Error {
    unrestorable(
        "This was not run, because its transaction has failed or ended.".into(),
        "Run the transaction again from its BEGIN, or roll it back.",
    )
}
