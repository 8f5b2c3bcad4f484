//! Each job of Dremio's REST API has a session of its own, so what `USE` changes is worked out here
//! and sent with the next job.

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use super::Dremio;
use crate::{
    Error, Result,
    engine::{SessionTracker, transport::unless_missing},
    model::*,
    sql::{self, Dialect, Path, SessionStatement},
};

/// Adds `state` to the body of a submit.
pub(super) fn add_state(body: &mut Map<String, Value>, state: &SessionState) {
    if !state.context.is_empty() {
        body.insert("context".into(), state.context.clone().into());
    }
    if !state.references.is_empty() {
        let entry = |(source, reference): (&String, &Reference)| {
            let kind = reference.kind.word().to_uppercase();
            (source.clone(), json!({ "type": kind, "value": reference.name }))
        };
        body.insert("references".into(), state.references.iter().map(entry).collect());
    }
}

/// Refuses a statement that Dremio would accept, and whose effect no later job would have.
pub(super) fn check_lasting(sql: &str) -> Result<()> {
    let is_use = || {
        sql::tokens(sql, Dialect::Dremio)
            .find(|it| it.is_code())
            .is_some_and(|it| it.is_any(&["use"]))
    };
    let why = match SessionStatement::of(sql, Dialect::Dremio) {
        Some(SessionStatement::UseReference { kind, .. })
            if ReferenceKind::of_word(&kind).is_none() =>
        {
            "Dremio's API needs to know what kind of reference it is. Write USE BRANCH, USE TAG or USE COMMIT."
        }
        Some(SessionStatement::Other) if is_use() => {
            "This form of USE cannot be carried to later jobs. Write USE with a path, or with BRANCH, TAG or COMMIT and a name."
        }
        Some(
            SessionStatement::Other | SessionStatement::Set { .. } | SessionStatement::Reset(_),
        ) => {
            "This would have no effect, because Dremio's API gives each job a new session. An admin can set an option for all with ALTER SYSTEM."
        }
        _ => return Ok(()),
    };
    Err(Error::Invalid(why.into()))
}

#[async_trait(?Send)]
impl SessionTracker for Dremio {
    async fn state_after(
        &self,
        spec: &JobSpec,
        _: &JobHandle,
        status: &JobStatus,
    ) -> Result<SessionState> {
        let mut state = spec.state.clone();
        let change = SessionStatement::of(&spec.sql, Dialect::Dremio);
        match change.filter(|_| status.state.phase() == Phase::Completed) {
            Some(SessionStatement::Use(path)) => {
                state.context = self.resolve(&state.context, path).await?
            }
            Some(SessionStatement::UseReference { kind, name, source }) => {
                let source = source.or(state.context.first().cloned());
                if let (Some(kind), Some(source)) = (ReferenceKind::of_word(&kind), source) {
                    state.references.insert(source.to_lowercase(), Reference { kind, name });
                }
            }
            _ => {}
        }
        Ok(state)
    }

    fn reference_queries(&self, source: &str) -> Vec<(ReferenceKind, String)> {
        let source = sql::quote_name(source, Dialect::Dremio);
        vec![
            (ReferenceKind::Branch, format!("SHOW BRANCHES IN {source}")),
            (ReferenceKind::Tag, format!("SHOW TAGS IN {source}")),
        ]
    }
}

impl Dremio {
    /// The container that `USE path` went to. Dremio looks below the context, then from the root, and
    /// then takes the dots of a single quoted name for separators.
    async fn resolve(&self, context: &[String], path: Path) -> Result<Path> {
        let below = [context, &path].concat();
        if !context.is_empty() && !path.is_empty() && self.is_container(&below).await? {
            return Ok(below);
        }
        if let [name] = &path[..]
            && let Some(parts) = sql::unquote_path(name).filter(|parts| parts.len() > 1)
            && !self.is_container(&path).await?
        {
            return Ok(parts);
        }
        Ok(path)
    }

    async fn is_container(&self, path: &[String]) -> Result<bool> {
        let entry = unless_missing(self.api.describe_entry(path).await)?;
        Ok(entry.is_some_and(|entry| entry.kind.is_container()))
    }
}
