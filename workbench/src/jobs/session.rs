//! What jobs do to the state of their session.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    engine::Capabilities,
    job::{Client, JobHandle, JobSpec, JobStatus, Problem, Reference},
    sql::{self, Dialect},
};

use super::{Job, Jobs};
use crate::protocol::{EndSession, ListReferences};

/// Whether a later job could mean something else once that of `spec` has run.
pub(super) fn may_change_state(spec: &JobSpec, engine: Capabilities) -> bool {
    if spec.state.server_session.is_some() {
        true
    } else if engine.runs_scripts {
        // All but its settings ends with such a script.
        spec.state.after_script(&spec.sql, engine.dialect).settings() != spec.state.settings()
    } else {
        sql::changes_session(&spec.sql, engine.dialect)
    }
}

/// Says so if the engine complains of a name that only the job's context has.
pub(super) fn point_at_context(problem: &mut Problem, spec: &JobSpec, dialect: Dialect) {
    let Some(name) = spec.state.context.last().filter(|name| !name.is_empty()) else { return };
    let message = problem.message.to_lowercase();
    let is_named = message.contains(&name.to_lowercase())
        && sql::count_mentions(&spec.sql, name, dialect) == 0;
    let is_missing =
        ["not found", "not exist", "unable to find"].iter().any(|words| message.contains(words));
    if is_named && is_missing && problem.advice.is_none() {
        let context = spec.state.context.join(".");
        problem.advice = Some(format!(
            "The job ran in the context {context}. If that is wrong or gone, clear it or choose another."
        ));
    }
}

impl Job {
    /// Records the state that the job has left. That comes before its end is told, so that whatever
    /// follows it has that state.
    pub(super) async fn note_state(
        &self,
        client: &Client,
        handle: &JobHandle,
        status: &JobStatus,
    ) -> Result<()> {
        let state = client.state_after(&self.record().spec, handle, status).await?;
        self.update(|record| record.set_final_state(state));
        Ok(())
    }
}

impl Jobs {
    pub(crate) async fn end_session(self: &Rc<Self>, call: EndSession) -> Result<()> {
        let followed: Vec<_> = self.followed.borrow().values().map(|job| job.record()).collect();
        for job in followed.iter().filter(|job| job.spec.session.as_ref() == Some(&call.session)) {
            self.ended(&job.key).await;
        }
        for client in self.connections.clients() {
            client.end_session(&call.session).await;
        }
        Ok(())
    }

    pub(crate) async fn list_references(&self, call: ListReferences) -> Result<Vec<Reference>> {
        self.connections.client(&call.connection)?.list_references(&call.source).await
    }
}
