//! What jobs do to the state of their session.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    engine::Capabilities,
    job::{Client, JobHandle, JobSpec, JobStatus, Reference},
    sql,
};

use super::{Job, Jobs};
use crate::protocol::{EndSession, IsTransactionLost, ListReferences};

/// Whether a later job could mean something else once that of `spec` has run.
pub(super) fn may_change_state(spec: &JobSpec, engine: Capabilities) -> bool {
    if spec.state.server_session.is_some() {
        true
    } else if engine.runs_scripts {
        // All but its settings ends with such a script.
        spec.state.after_script(&spec.sql, engine.dialect).settings() != spec.state.settings()
    } else {
        // DDL can rename a temporary table.
        let has_temporary = spec.state.temporary_tables().next().is_some();
        sql::changes_session(&spec.sql, engine.dialect)
            || has_temporary && sql::may_define(&spec.sql, engine.dialect)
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

    pub(crate) async fn is_transaction_lost(&self, call: IsTransactionLost) -> Result<bool> {
        self.connections.client(&call.connection)?.is_transaction_lost(&call.transaction).await
    }

    pub(crate) async fn list_references(&self, call: ListReferences) -> Result<Vec<Reference>> {
        self.connections.client(&call.connection)?.list_references(&call.source).await
    }
}
