//! The state that jobs run under, from one job to the next.

use std::{pin::pin, time::Duration};

use futures::TryStreamExt;

use super::{Client, Waited, retry::RetryPolicy};
use crate::{Error, Result, data::cell_text, model::*, sql::SessionStatement};

impl Client {
    /// The state that the job of `spec` has left, now that it has ended or begun to stream in this
    /// `status`. That is what a job that follows it should run under.
    pub async fn state_after(
        &self,
        spec: &JobSpec,
        handle: &JobHandle,
        status: &JobStatus,
    ) -> Result<SessionState> {
        let Some(tracker) = self.engine.parts().session_tracker else {
            return Ok(spec.state.clone());
        };
        self.retry(RetryPolicy::Brief, async || tracker.state_after(spec, handle, status).await)
            .await
    }

    /// Lets go of a [`session`](JobSpec::session), and rolls back what is open on its connection.
    pub async fn end_session(&self, session: &str) {
        if let Some(tracker) = self.engine.parts().session_tracker {
            tracker.end_session(session).await;
        }
    }

    /// Whether a transaction is known to have gone with its session, though no job has ended it.
    pub async fn is_transaction_lost(&self, transaction: &Transaction) -> Result<bool> {
        match self.engine.parts().session_tracker {
            Some(tracker) => tracker.is_lost(transaction).await,
            None => Ok(false),
        }
    }

    /// The branches and tags of a versioned source. It runs a query for each kind.
    pub async fn list_references(&self, source: &str) -> Result<Vec<Reference>> {
        let tracker = self.engine.parts().session_tracker;
        let mut references = Vec::new();
        for (kind, sql) in tracker.map(|it| it.reference_queries(source)).unwrap_or_default() {
            let results = match self.query(&sql, Duration::from_secs(60)).await? {
                Waited::Succeeded(success) => success.results().await?,
                Waited::Failed(problem) => return Err(Error::Failed(problem.into())),
                Waited::Canceled(_) | Waited::Pending(_) => return Err(Error::Canceled),
            };
            let column =
                results.columns().get(1).ok_or_else(|| Error::malformed("it has no names"))?;
            let mut batches = pin!(results.stream(0));
            while let Some(batch) = batches.try_next().await? {
                let names =
                    (0..batch.num_rows()).filter_map(|row| cell_text(column, batch.column(1), row));
                references.extend(names.map(|name| Reference { kind, name }));
            }
        }
        Ok(references)
    }

    /// Refuses a job whose state the engine would ignore, or whose transaction has failed.
    pub(super) fn check_state(&self, spec: &JobSpec) -> Result<()> {
        let capabilities = self.capabilities();
        let (state, has) = (&spec.state, capabilities.session);
        let parts = [
            ("a time zone", state.time_zone.is_some() && !has.time_zone),
            ("properties", !state.properties.is_empty() && !has.properties),
            ("a branch or tag", !state.references.is_empty() && !has.references),
            ("a session on the server", state.server_session.is_some() && !has.server_session),
        ];
        if let Some((part, _)) = parts.into_iter().find(|(_, is_ignored)| *is_ignored) {
            let message =
                format!("The job is to run with {part}, which this connection cannot set.");
            return Err(unrestorable(message, "Take that out of the session."));
        }
        // `BEGIN` takes the place of a transaction that has failed.
        let ends_transaction = matches!(
            SessionStatement::of(&spec.sql, capabilities.dialect),
            Some(SessionStatement::Begin | SessionStatement::Commit | SessionStatement::Rollback)
        );
        if state.has_failed_transaction() && !ends_transaction {
            return Err(failed_transaction());
        }
        Ok(())
    }
}
