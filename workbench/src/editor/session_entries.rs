//! A session's state as a list that the user can read and take things out of.

use jobdeck_core::job::{Definition, ServerSession, SessionObject, SessionState};

/// One thing in a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionEntry {
    /// What it is.
    pub part: SessionPart,
    /// Its name on screen.
    pub label: String,
    /// Its value on screen.
    pub value: String,
}

/// Names one thing in a state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its part of the state")]
pub enum SessionPart {
    Context,
    TimeZone,
    Reference(String),
    Property(String),
    Object(SessionObject),
    Transaction,
    ServerSession,
}

impl SessionPart {
    /// Takes it out of `state`.
    pub fn remove_from(&self, state: &mut SessionState) {
        match self {
            Self::Context => state.context.clear(),
            Self::TimeZone => state.time_zone = None,
            Self::Reference(source) => _ = state.references.remove(source),
            Self::Property(name) => _ = state.properties.remove(name),
            Self::Object(object) => state.remove_object(object),
            Self::Transaction => state.transaction = None,
            Self::ServerSession => state.leave_server_session(),
        }
    }
}

/// All that `state` holds.
pub fn session_entries(state: &SessionState) -> Vec<SessionEntry> {
    let mut entries = Vec::new();
    let mut add = |part, label: &str, value: &str| {
        entries.push(SessionEntry { part, label: label.into(), value: value.into() });
    };
    if !state.context.is_empty() {
        let parts: Vec<_> = state.context.iter().filter(|part| !part.is_empty()).cloned().collect();
        add(SessionPart::Context, "Context", &parts.join("."));
    }
    if let Some(zone) = &state.time_zone {
        add(SessionPart::TimeZone, "Time zone", zone);
    }
    for (source, reference) in &state.references {
        let label = capitalized(&format!("{} of {source}", reference.kind.word()));
        add(SessionPart::Reference(source.clone()), &label, &reference.name);
    }
    for (name, value) in &state.properties {
        add(SessionPart::Property(name.clone()), name, value);
    }
    for object in &state.objects {
        let value = match &object.definition {
            Some(Definition::Value { text, .. }) => {
                format!("{} = {}", object.name, text.as_deref().unwrap_or("NULL"))
            }
            Some(Definition::Sql(sql)) => format!("{} = {sql}", object.name),
            None if object.has_ended => format!("{} (ended)", object.name),
            None => object.name.clone(),
        };
        add(SessionPart::Object(object.clone()), &capitalized(object.kind.noun()), &value);
    }
    if let Some(transaction) = &state.transaction {
        add(
            SessionPart::Transaction,
            "Transaction",
            if transaction.has_failed { "Failed or ended" } else { "Open" },
        );
    }
    match &state.server_session {
        Some(ServerSession::Requested) => add(SessionPart::ServerSession, "Session", "A new one"),
        Some(ServerSession::Open { id, .. }) => add(SessionPart::ServerSession, "Session", id),
        None => {}
    }
    entries
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
