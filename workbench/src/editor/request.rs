//! What a tab asks to have run.

use std::ops::Range;

use jobdeck_core::{
    engine::Capabilities,
    job::{JobSpec, Phase, SessionState, Transaction},
    sql::{self, Dialect},
};

use super::excerpt::statement_hashes;
use crate::{id::JobKey, protocol::EditorTab, record::JobRecord};

/// A job that is about to be submitted from a tab.
#[derive(Clone, Debug, PartialEq)]
pub struct RunRequest {
    /// The id of the tab.
    pub tab: String,
    /// The name of the connection.
    pub connection: String,
    /// The job.
    pub spec: JobSpec,
    /// The byte of the tab's text at which its SQL begins.
    pub origin: usize,
    /// The results that stay under the tab, ahead of its own.
    pub earlier_jobs: Vec<JobKey>,
    /// The user has just agreed to what it writes, and is not to be asked again.
    pub is_confirmed: bool,
    /// It is run for its plan rather than its rows.
    pub is_for_plan: bool,
}

impl RunRequest {
    /// A request whose SQL need not come from the tab's text.
    pub fn new(tab: String, connection: String, spec: JobSpec) -> Self {
        let spec = JobSpec { session: Some(tab.clone()), ..spec };
        Self {
            tab,
            connection,
            spec,
            origin: 0,
            earlier_jobs: Vec::new(),
            is_confirmed: false,
            is_for_plan: false,
        }
    }

    /// A request for these `bytes` of the tab's text. A parameter that has no value is left out.
    pub fn of_tab(tab: &EditorTab, bytes: Range<usize>, dialect: Dialect) -> Self {
        let text = &tab.sql[bytes.clone()];
        let spec = JobSpec {
            parameters: sql::used_parameters(text, &tab.parameters, dialect),
            state: tab.state.clone(),
            ..JobSpec::query(text)
        };
        Self { origin: bytes.start, ..Self::new(tab.id.clone(), tab.connection.clone(), spec) }
    }

    /// A request to run an earlier job again, under the state that it had. It joins the tab's
    /// transaction, unless it ran in another: that has ended, so the job will be refused.
    pub fn again(tab: &EditorTab, connection: String, mut spec: JobSpec) -> Self {
        let open = tab.state.transaction.as_ref().filter(|_| tab.connection == connection);
        join_transaction(&mut spec.state, open);
        if open.is_some() {
            spec.state.server_session = tab.state.server_session.clone();
        }
        Self::new(tab.id.clone(), connection, spec)
    }

    /// Keeps those of the tab's `results` that completed, and whose statements its `text` still
    /// holds, in their order, ahead of the part that is run. Gives the byte at which each of
    /// them ends.
    pub(super) fn keep_earlier_results<'a>(
        &mut self,
        text: &str,
        results: impl IntoIterator<Item = &'a JobRecord>,
        Capabilities { dialect, runs_scripts, .. }: Capabilities,
    ) -> Vec<usize> {
        let text = &text[..self.origin];
        let (statements, hashes) =
            (sql::statements(text, dialect), statement_hashes(text, dialect));
        let end_of = |sql: &str, from: usize| {
            let wanted = statement_hashes(sql, dialect);
            let mut later = statements.iter().zip(&hashes).filter(|(it, _)| it.code.start >= from);
            let whole = later.find(|(_, hash)| wanted == [**hash]).map(|(it, _)| it.code.end);
            // It may be one of the statements inside a block.
            let code = sql::without_leading_comments(sql).trim();
            whole.or_else(|| {
                Some(from + text[from..].find(code).filter(|_| runs_scripts)? + code.len())
            })
        };
        let mut ends = Vec::new();
        for job in results {
            if job.state().phase() == Phase::Completed
                && job.connection == self.connection
                && let Some(end) = end_of(&job.spec.sql, ends.last().copied().unwrap_or(0))
            {
                ends.push(end);
                self.earlier_jobs.push(job.key.clone());
            }
        }
        ends
    }

    /// The first parameter of its SQL that has no value.
    pub fn missing_parameter(&self, dialect: Dialect) -> Option<&str> {
        let has_value = |name: &str| self.spec.parameters.iter().any(|given| given.is_named(name));
        sql::parameter_names(&self.spec.sql, dialect).into_iter().find(|name| !has_value(name))
    }

    /// Whether both ask the same of the same engine.
    pub fn is_like(&self, other: &Self) -> bool {
        self.connection == other.connection && self.spec == other.spec
    }

    /// Whether the user is still waiting for the same query as `job`, so that this second press
    /// is a slip. They no longer wait once it shows rows, or once they have pressed Cancel.
    pub fn repeats(&self, job: &JobRecord) -> bool {
        let is_same = job.connection == self.connection
            && job.spec.sql == self.spec.sql
            && job.spec.parameters == self.spec.parameters;
        let is_awaited = !job.state().has_ended()
            && job.status.stats.rows_returned.is_none()
            && !job.cancel_requested;
        is_same && is_awaited
    }
}

/// Puts SQL that had `state` into the transaction that is `open` now, unless it belongs in another.
pub(super) fn join_transaction(state: &mut SessionState, open: Option<&Transaction>) {
    match &state.transaction {
        Some(own) if open.is_none_or(|open| open.id != own.id) => state.fail_transaction(),
        _ => state.transaction = open.cloned(),
    }
}
