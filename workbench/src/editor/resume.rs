//! Running the rest of a script, so that it means what it would in the whole.

use std::ops::Range;

use jobdeck_core::{
    Error, Result,
    engine::Capabilities,
    job::{JobState, Outcome, Phase, SESSION_REASON, ServerSession, SessionState},
    sql::{self, Dialect, SessionStatement},
};

use super::{
    RunRequest,
    excerpt::{running_hashes, statement_hashes},
    request::join_transaction,
};
use crate::{protocol::EditorTab, record::JobRecord};

impl RunRequest {
    /// A request for these `bytes` of the tab's text, under the state that the statements
    /// before them have left. `last` is the tab's job, and `results` are the jobs on show under it.
    pub fn from_here(
        tab: &EditorTab,
        bytes: Range<usize>,
        engine: Capabilities,
        last: Option<&JobRecord>,
        results: &[&JobRecord],
    ) -> Result<Self> {
        let start = bytes.start;
        let mut request = Self::of_tab(tab, bytes, engine.dialect);
        request.spec.statements_before =
            sql::statements(&tab.sql[..start], engine.dialect).len() as u32;
        let completed = request.keep_earlier_results(&tab.sql, results.iter().copied(), engine);
        let last = last.filter(|job| job.connection == tab.connection);
        if engine.runs_scripts {
            request.spec.state = replayed_state(tab, start, engine.dialect, last);
            return Ok(request);
        }
        let previous = results.iter().find(|job| request.earlier_jobs.last() == Some(&job.key));
        let mut settled = 0;
        if let (Some(previous), Some(last)) = (previous, last) {
            // What the last run began below is in its state, or was left out on purpose.
            let hashes = statement_hashes(&tab.sql[..start], engine.dialect);
            settled = count_above_last_run(tab, &hashes).unwrap_or(0);
            request.spec.state = with_changes_since(previous.final_state(), last, tab);
            request.spec.state.transaction = previous.final_state().transaction.clone();
            join_transaction(&mut request.spec.state, tab.state.transaction.as_ref());
        }
        check_skipped(&tab.sql[..start], settled, &completed, &request.spec.state, engine.dialect)?;
        Ok(request)
    }
}

/// `recorded`, with what the user has changed in the tab since its `last` job.
fn with_changes_since(recorded: &SessionState, last: &JobRecord, tab: &EditorTab) -> SessionState {
    let mut state = recorded.clone();
    state.apply_change(last.final_state(), &tab.state);
    state
}

/// The state at `start` on an engine that runs a script as one job, which only the text tells.
fn replayed_state(
    tab: &EditorTab,
    start: usize,
    dialect: Dialect,
    last: Option<&JobRecord>,
) -> SessionState {
    let above = sql::statements(&tab.sql[..start], dialect);
    let began_earlier = |job: &&JobRecord| {
        let is_above = match job.spec.statements_before {
            0 => tab.excerpt.map_or(0, |excerpt| excerpt.before) < start,
            count => (count as usize) < above.len(),
        };
        is_above && sql::is_script(&job.spec.sql, dialect)
    };
    let base = match last.filter(began_earlier) {
        Some(last) => with_changes_since(&last.spec.state, last, tab),
        None => tab.state.clone(),
    };
    let ended = tab.state.objects.iter().filter(|object| object.has_ended).cloned().collect();
    let mut state =
        SessionState { objects: ended, ..base.settings() }.after_script(&tab.sql[..start], dialect);
    state.server_session = tab.state.server_session.clone();
    if let Some(ServerSession::Open { .. }) = state.server_session {
        state.objects = tab.state.objects.clone();
        join_transaction(&mut state, tab.state.transaction.as_ref());
    }
    state
}

/// Refuses to pass over a statement of `text` that changes the session, unless it is among the
/// first `settled` or ends at one of the bytes `completed`.
fn check_skipped(
    text: &str,
    settled: usize,
    completed: &[usize],
    state: &SessionState,
    dialect: Dialect,
) -> Result<()> {
    for (number, statement) in (1..).zip(sql::statements(text, dialect)).skip(settled) {
        let sql = &text[statement.code.clone()];
        let is_in_force = matches!(
            SessionStatement::of(sql, dialect),
            Some(SessionStatement::Use(path)) if path.join(".").eq_ignore_ascii_case(&state.context.join("."))
        );
        if !completed.contains(&statement.code.end)
            && sql::changes_session(sql, dialect)
            && !is_in_force
        {
            return Err(Error::Invalid(format!(
                "Nothing was run: statement {number} changes what the rest means, and the last run did \
                 not complete it as it stands. Run from there."
            )));
        }
    }
    Ok(())
}

/// Where a script that has stopped can go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResumePoint {
    /// The bytes of the tab's text from that statement to the end of what was submitted.
    pub bytes: Range<usize>,
    /// The statement is the `BEGIN` of a transaction that has failed, and not the statement that did.
    pub is_begin: bool,
}

impl ResumePoint {
    /// The point for `job`, whose `statements` have jobs of their own. `None` unless the tab is still
    /// on its connection and has the text before it, and that is not the whole script or none of it.
    pub fn of(
        tab: &EditorTab,
        job: &JobRecord,
        statements: &[&JobRecord],
        engine: Capabilities,
    ) -> Option<Self> {
        let excerpt = tab.excerpt.unwrap_or_default();
        if job.connection != tab.connection || excerpt.is_absent {
            return None;
        }
        let ran = &job.spec.sql[..stopped_at(job, statements, engine.dialect)?];
        let mut all = sql::statements(&tab.sql, engine.dialect);
        let mut hashes = statement_hashes(&tab.sql, engine.dialect);
        // What was below a selection must not run now either.
        let below = running_hashes(hashes.iter().rev()).position(|it| it == excerpt.code_after)?;
        hashes.truncate(hashes.len() - below);
        let end = all.drain(hashes.len()..).next().map_or(tab.sql.len(), |it| it.piece.start);
        let done = find_run(tab, &hashes, &statement_hashes(ran, engine.dialect))?;

        // A block can only start again as a whole, and what it has saved must not be repeated.
        let completed_from = |start: usize| {
            let completed = statements.iter().filter(move |it| {
                it.state().phase() == Phase::Completed
                    && it.part_of.as_ref().is_some_and(|part| part.start >= start)
            });
            completed.map(|it| it.spec.sql.as_str())
        };
        let has_failed = match engine.runs_scripts {
            true => job.spec.state.after_script(ran, engine.dialect).transaction.is_some(),
            false => job.final_state().has_failed_transaction(),
        };
        if has_failed {
            let is = |sql: &str, change| SessionStatement::of(sql, engine.dialect) == Some(change);
            let last_begin = |text: &str, all: &[sql::Statement]| {
                let begin =
                    all.iter().rfind(|it| is(&text[it.code.clone()], SessionStatement::Begin));
                begin.map(|begin| begin.text.start)
            };
            let began = last_begin(ran, &sql::statements(ran, engine.dialect)).unwrap_or(0);
            if completed_from(began).any(|sql| is(sql, SessionStatement::Commit)) {
                return None;
            }
            // Further up, there may be statements that were left out on purpose.
            let begin = last_begin(&tab.sql, &all[done.start.saturating_sub(1)..done.end])?;
            return Some(Self { bytes: begin..end, is_begin: true });
        }
        // What the rest of such a script lacks, only the whole can make.
        if engine.runs_scripts && lacks_state(job)
            || completed_from(ran.len()).any(|sql| !sql::writes(sql, engine.dialect).is_empty())
        {
            return None;
        }
        let statement = all.get(done.end).filter(|_| done.end > 0)?;
        Some(Self { bytes: statement.text.start..end, is_begin: false })
    }
}

/// How many of the statements with these `hashes` were above the tab's last run, if they are unchanged.
fn count_above_last_run(tab: &EditorTab, hashes: &[u64]) -> Option<usize> {
    let above = tab.excerpt.unwrap_or_default().code_before;
    running_hashes(hashes.iter()).position(|hash| hash == above)
}

/// Which of `all` the tab's statements are those that `ran`. Comments and layout may have changed
/// since, but it is `None` if their place is in doubt.
fn find_run(tab: &EditorTab, all: &[u64], ran: &[u64]) -> Option<Range<usize>> {
    let is_start = |at: &usize| *at < all.len() && all[*at..].starts_with(ran);
    let mut starts = (0..all.len()).filter(is_start);
    let start = match count_above_last_run(tab, all).filter(is_start) {
        Some(start) => start,
        None => starts.next().filter(|_| !ran.is_empty() && starts.next().is_none())?,
    };
    Some(start..start + ran.len())
}

fn lacks_state(job: &JobRecord) -> bool {
    matches!(
        job.state(),
        JobState::Ended(Outcome::Failed(problem)) if problem.reason.as_deref() == Some(SESSION_REASON)
    )
}

/// The byte of its SQL at which the first statement starts that `job` did not complete.
fn stopped_at(job: &JobRecord, statements: &[&JobRecord], dialect: Dialect) -> Option<usize> {
    let JobState::Ended(Outcome::Failed(problem)) = job.state() else { return None };
    let sql = &job.spec.sql;
    let has_completed = |it: &&&JobRecord| it.state().phase() == Phase::Completed;
    if job.is_stepwise() {
        let completed = statements.iter().filter(has_completed).count();
        return Some(sql::statements(sql, dialect).get(completed)?.text.start);
    }
    if job.script.is_none() {
        // It is the rest of a script by itself, or nothing of it ran.
        return (job.spec.statements_before > 0).then_some(0);
    }
    let failed =
        statements.last().filter(|it| !has_completed(it)).and_then(|it| it.part_of.as_ref());
    let at = failed.map(|part| part.start).or(problem.position.and_then(|at| at.byte_in(sql)))?;
    Some(sql::statement_at(sql, at, dialect)?.text.start)
}

/// The number of each of a tab's results: that of its statement in the whole script. An engine that
/// runs scripts itself does not tell that, so its results count on from the one before.
pub fn result_numbers<'a>(
    results: impl Iterator<Item = &'a JobRecord>,
) -> impl Iterator<Item = u32> {
    results.scan(0, |number: &mut u32, job| {
        *number = job.spec.statements_before.max(*number).saturating_add(1);
        Some(*number)
    })
}
