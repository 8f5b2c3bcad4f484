//! Sessions, and what a script leaves behind with and without one.

use std::ops::Range;

use async_trait::async_trait;

use super::BigQuery;
use crate::{
    Error, Result,
    engine::SessionTracker,
    model::*,
    sql::{self, Dialect::GoogleSql, SessionStatement},
};

const USE_A_SESSION: &str =
    "Run the whole script, or turn on Session so that such things last from run to run.";

/// Refuses a job that would not do what it says, for want of a session.
pub(super) fn check(spec: &JobSpec) -> Result<()> {
    check_restorable(spec).and_then(|()| check_transaction_ends(spec))
}

/// Refuses a job that needs what only a session could have kept. A bare name would otherwise be
/// looked up among the permanent tables.
fn check_restorable(spec: &JobSpec) -> Result<()> {
    let state = &spec.state;
    let is_open = matches!(state.server_session, Some(ServerSession::Open { .. }));
    if is_open {
        let has_failed = state.has_failed_transaction();
        let commits = SessionStatement::of(&spec.sql, GoogleSql) == Some(SessionStatement::Commit);
        if has_failed && commits {
            return Err(failed_transaction());
        }
    } else if state.transaction.is_some() {
        let message =
            "This was not run, because it belongs in a transaction that ended with its script.";
        return Err(unrestorable(message.into(), USE_A_SESSION));
    }
    let made = SessionState::default().after_script(&spec.sql, GoogleSql);
    let is_needed = |object: &&SessionObject| {
        let names_it = |text: &str| sql::count_mentions(text, &object.name, GoogleSql) > 0;
        let is_used = object.name.starts_with("@@")
            || names_it(&spec.sql)
            || sql::executed_texts(&spec.sql, GoogleSql).into_iter().any(names_it);
        is_used && (object.has_ended || !is_open) && made.object(object).is_none()
    };
    match state.objects.iter().find(is_needed) {
        Some(SessionObject { kind, name, has_ended: true, .. }) => Err(unrestorable(
            format!(
                "This was not run, because the {} {name} belongs to another session, or to one that has ended.",
                kind.noun()
            ),
            "Make it again, or take it out of the session to go on without it.",
        )),
        Some(SessionObject { kind, name, .. }) => {
            let message = format!(
                "This was not run, because the {} {name} ended with its script.",
                kind.noun()
            );
            Err(unrestorable(message, USE_A_SESSION))
        }
        None => Ok(()),
    }
}

/// Without a session, BigQuery rolls back a transaction that a script leaves open, and calls the
/// script a success.
fn check_transaction_ends(spec: &JobSpec) -> Result<()> {
    let begins = |at: &Range<usize>| {
        SessionStatement::of(&spec.sql[at.clone()], GoogleSql) == Some(SessionStatement::Begin)
    };
    let at_top = sql::split(&spec.sql, GoogleSql).filter(begins).last().map(|at| at.start);
    // One in a block counts too, unless that may be a procedure's body, which does not run.
    let code: Vec<_> = sql::tokens(&spec.sql, GoogleSql).filter(|it| it.is_code()).collect();
    let is_begin =
        |pair: &&[sql::Token]| pair[0].is_any(&["begin"]) && pair[1].is_any(&["transaction"]);
    let in_block = code.windows(2).rfind(is_begin).map(|pair| pair[0].start);
    let in_block = in_block.filter(|_| !code.iter().any(|token| token.is_any(&["procedure"])));
    let Some(begin) = at_top.max(in_block) else { return Ok(()) };
    // A handler does not run if all goes well.
    let mut handlers = sql::exception_handlers(&spec.sql, GoogleSql);
    handlers.retain(|handler| handler.start > begin);
    let may_end = |token: &sql::Token| {
        token.start > begin
            && token.is_any(&["commit", "rollback", "call", "execute"])
            && !handlers.iter().any(|handler| handler.contains(&token.start))
    };
    if spec.state.server_session.is_some()
        || code.iter().any(may_end)
        || sql::writes(&spec.sql[begin..], GoogleSql).is_empty()
    {
        return Ok(());
    }
    Err(Error::Failed(Box::new(Problem {
        advice: Some("End it with COMMIT or ROLLBACK.".into()),
        ..Problem::new(
            "This was not run, because BigQuery would roll back the transaction that it leaves open.",
        )
    })))
}

/// Adds the way on to BigQuery's refusal of a session that it no longer has.
pub(super) fn explain_refusal(error: Error, state: &SessionState) -> Error {
    match (&state.server_session, &error) {
        (Some(ServerSession::Open { id, .. }), Error::Failed(problem))
            if problem.message.contains(id) =>
        {
            let advice = "Turn Session off and on for a new one, and make its temporary tables and variables again.";
            unrestorable(problem.message.clone(), advice)
        }
        _ => error,
    }
}

/// The location that a job under `state` has to run in.
pub(super) fn location(state: &SessionState) -> Option<&str> {
    match &state.server_session {
        Some(ServerSession::Open { location, .. }) => location.as_deref(),
        _ => None,
    }
}

#[async_trait(?Send)]
impl SessionTracker for BigQuery {
    async fn state_after(
        &self,
        spec: &JobSpec,
        handle: &JobHandle,
        status: &JobStatus,
    ) -> Result<SessionState> {
        let has_completed = status.state.phase() == Phase::Completed;
        let mut state = spec.state.after_script(part_that_ran(&spec.sql, &status.state), GoogleSql);
        let begins =
            |at| SessionStatement::of(&spec.sql[at], GoogleSql) == Some(SessionStatement::Begin);
        if let Some(statement) = self.last_transaction_statement(spec, handle).await? {
            state = state.after_script(&statement, GoogleSql);
        } else if status.state.phase() == Phase::Canceled
            && sql::split(&spec.sql, GoogleSql).any(begins)
        {
            // Where it stopped may not be known, so a transaction that it begins may be open.
            state = state.after_script("BEGIN", GoogleSql);
        }
        if !has_completed {
            // One that it may have made must not pass for a permanent table later.
            let whole = SessionState::default().after_script(&spec.sql, GoogleSql);
            for table in whole.temporary_tables().map(|it| SessionObject::temporary(it, false)) {
                if state.object(&table).is_none() {
                    state.put_object(table);
                }
            }
            state.fail_transaction();
            if SessionStatement::of(&spec.sql, GoogleSql) == Some(SessionStatement::Rollback) {
                state.transaction = None;
            }
        }
        if let Some(project) = state.context.first_mut().filter(|project| project.is_empty()) {
            project.clone_from(&self.api.project);
        }
        if state.server_session == Some(ServerSession::Requested) {
            let statistics = self.api.job(handle).await?.statistics.unwrap_or_default();
            if let Some(id) = statistics.session_info.and_then(|info| info.session_id) {
                state.server_session =
                    Some(ServerSession::Open { id, location: handle.location.clone() });
            }
        }
        if !matches!(state.server_session, Some(ServerSession::Open { .. })) {
            state.objects.clone_from(&spec.state.objects);
            state.transaction = None;
        }
        Ok(state)
    }
}

impl BigQuery {
    /// The last `BEGIN`, `COMMIT` or `ROLLBACK` that a script in a session is known to have run.
    /// Only its jobs tell how far it came, and what its branches and procedures did.
    async fn last_transaction_statement(
        &self,
        spec: &JobSpec,
        handle: &JobHandle,
    ) -> Result<Option<String>> {
        use SessionStatement::{Begin, Commit, Rollback};

        if spec.state.server_session.is_none() || !sql::is_script(&spec.sql, GoogleSql) {
            return Ok(None);
        }
        let jobs = match self.api.statements(handle).await {
            Ok(listed) => listed.jobs,
            Err(error) if error.is_transient() || error == Error::SignInNeeded => {
                return Err(error);
            }
            // Not every user may list jobs.
            Err(_) => return Ok(None),
        };
        let completed =
            jobs.into_iter().filter(|(job, _)| job.status.state.phase() == Phase::Completed);
        let mut statements = completed.filter_map(|(job, _)| Some(job.spec?.sql));
        Ok(statements.rfind(|sql| {
            matches!(SessionStatement::of(sql, GoogleSql), Some(Begin | Commit | Rollback))
        }))
    }
}

/// The statements of a script that are known to have run.
fn part_that_ran<'a>(sql: &'a str, state: &JobState) -> &'a str {
    match state {
        JobState::Ended(Outcome::Succeeded) => sql,
        JobState::Ended(Outcome::Failed(problem))
            if !problem.message.starts_with("Syntax error") =>
        {
            let at = problem.position.and_then(|position| position.byte_in(sql));
            let failed = at.and_then(|at| sql::statement_at(sql, at, GoogleSql));
            &sql[..failed.map_or(0, |statement| statement.text.start)]
        }
        _ => "",
    }
}
