//! Scripts. A script is a job, and so is each of its statements.
//!
//! An engine that runs scripts gets the whole text, and is asked for the statements' jobs at the
//! end. For any other we submit one statement after the other. A statement's key follows from its
//! script's, so whoever takes over after a restart finds those that have begun, and repeats none.

use std::{rc::Rc, time::Duration};

use jobdeck_core::{
    Error, Millis, Result,
    engine::Capabilities,
    job::{self, *},
    sql,
    sync::until,
};

use super::{Job, Jobs, submit::SEND_WITHIN};
use crate::{
    id::JobKey,
    protocol::GetStatements,
    record::{JobRecord, Script, Submission},
};

/// How long a script waits to learn whether a statement that got no answer has started.
const SETTLE_WITHIN: Duration = Duration::from_secs(60);

/// The script that `spec` is, if we have to run its statements one by one.
pub(super) fn stepwise(spec: &JobSpec, engine: Capabilities) -> Result<Option<Script>> {
    let statements = stepwise_statements(spec, engine)?;
    Ok(statements.map(|all| Script { statements: all.len() as u32, stepwise: true, note: None }))
}

impl Jobs {
    pub(crate) async fn get_statements(
        self: &Rc<Self>,
        call: GetStatements,
    ) -> Result<Vec<JobRecord>> {
        let mut begun = Vec::new();
        while let Ok(record) = self.record(&call.job.statement(begun.len() as u32)).await {
            begun.push(record);
        }
        Ok(begun)
    }

    /// Like `ended`, but a job that is still being looked for may yet turn up and go on.
    async fn settled(self: &Rc<Self>, key: &JobKey) -> Option<JobRecord> {
        let is_confirmed = |record: &JobRecord| record.submission != Submission::Unconfirmed;
        let ended = self.ended(key).await?;
        if !is_confirmed(&ended) {
            until(self.context.sleep(SETTLE_WITHIN), self.when(key, is_confirmed)).await;
            return self.ended(key).await;
        }
        Some(ended)
    }

    /// Why a statement that has just been saved must not be sent: if the store has its script but
    /// not the statement, the next start would run it again.
    pub(super) async fn unsafe_to_send(&self, record: &JobRecord) -> Option<Error> {
        let script = &record.part_of.as_ref()?.script;
        let problem = self.store.problem()?;
        let would_resume = self.connections.client_for(record).ok()?.capabilities().finds_jobs
            && self.store.may_be_stored::<JobRecord>(&script.0).await;
        would_resume.then_some(problem)
    }
}

impl Job {
    /// Runs the statements that have not run yet, until one does not succeed.
    pub(crate) async fn run_statements(self: &Rc<Self>, client: &Client) {
        let script = self.record();
        let dialect = client.capabilities().dialect;
        let stats = JobStats { started_at: Some(script.submitted_at), ..JobStats::default() };
        self.on_status(JobStatus { state: JobState::Running, stats, ..JobStatus::default() });
        let statements = sql::statements(&script.spec.sql, dialect);
        let session = script.spec.session.clone().or(Some(script.key.to_string()));
        let mut shared = JobSpec { sql: String::new(), session, ..script.spec.clone() };
        let changes_session =
            |it: &sql::Statement| sql::changes_session(&script.spec.sql[it.text.clone()], dialect);
        let last_change = statements.iter().rposition(changes_session);
        let last_definition = statements
            .iter()
            .rposition(|it| sql::may_define(&script.spec.sql[it.text.clone()], dialect));
        // Statements are numbered as in the whole text, of which this may be the rest.
        let before = script.spec.statements_before;
        let count = before as usize + statements.len();
        let mut outcome = Outcome::Succeeded;
        let mut active_at = script.submitted_at;
        let mut notes = Vec::new();
        let was_interrupted = !self.is_prepared() && !self.waits_to_begin().await;

        for (index, statement) in (0..).zip(&statements) {
            let key = script.key.statement(index);
            let text = &script.spec.sql[statement.text.clone()];
            let place = before.saturating_add(index);
            if self.owner.record(&key).await.is_err() {
                if let Some(why) =
                    self.reason_to_stop(client, &key, active_at, was_interrupted).await
                {
                    outcome = stopped_before(place, count, why);
                    break;
                }
                let spec = statement_spec(&shared, text, place, dialect);
                let mut record =
                    script.statement(index, statement.text.start, spec, self.owner.context.now());
                record.set_status(JobStatus::default(), self.owner.context.now());
                self.owner.begin(record).await;
            }
            let ended = until(self.pass_on_cancel(&key), self.owner.settled(&key)).await.flatten();
            let Some(ended) = ended else { return self.conclude(Outcome::Canceled(None)) };
            shared.state = ended.final_state().clone();
            self.update(|record| {
                record.set_final_state(shared.state.clone());
                let is_to_come = |last| last > Some(index as usize);
                let has_temporary = shared.state.temporary_tables().next().is_some();
                // Any statement can fail a transaction, and DDL can rename a temporary table.
                record.may_change_state = is_to_come(last_change)
                    || shared.state.transaction.is_some()
                    || has_temporary && is_to_come(last_definition);
            });
            // That a write may have run twice must not wait for a look at its own result.
            if ended.handle().is_some_and(|handle| !handle.duplicates.is_empty()) {
                let placed =
                    |warning: &Problem| format!("Statement {}: {}", place + 1, warning.message);
                notes.extend(ended.status.warnings.iter().map(placed));
                self.update(|record| {
                    if let Some(script) = &mut record.script {
                        script.note = Some(notes.join(" "));
                    }
                });
            }
            // It may have ended long before we heard of it, and the engine's clock may be behind.
            active_at = ended.submitted_at.saturating_add(ended.elapsed(self.owner.context.now()));
            active_at = active_at.max(ended.status.stats.ended_at.unwrap_or_default());
            if let JobState::Ended(end) = ended.status.state
                && end != Outcome::Succeeded
            {
                outcome = stopped_at(place, count, end);
                break;
            }
        }
        if script.spec.session.is_none() {
            client.end_session(&script.key.0).await;
        }
        self.note_cancel();
        self.update(|record| {
            record.status.stats.ended_at = Some(active_at.min(self.owner.context.now()));
            record.conclude(outcome, self.owner.context.now());
        });
    }

    /// Whether its first statement is still to be sent, as it is until the user signs in.
    async fn waits_to_begin(&self) -> bool {
        let first = self.owner.record(&self.key().statement(0)).await;
        first.is_ok_and(|first| first.submission.is_unsent())
    }

    async fn reason_to_stop(
        &self,
        client: &Client,
        next: &JobKey,
        active_at: Millis,
        was_interrupted: bool,
    ) -> Option<Stop> {
        // Only the workbench that made the script knows all that it has sent.
        let is_ours = self.is_prepared();
        let is_unclear =
            !is_ours && self.owner.store.is_stored::<JobRecord>(&next.0).await != Ok(false);
        self.note_cancel();
        Some(if self.read(|record| record.cancel_requested) {
            Stop::Canceled
        } else if was_interrupted && !client.capabilities().finds_jobs {
            Stop::Because(
                "The page closed in the middle of the script, and this connection cannot resume a job.",
            )
        } else if client.since(active_at) >= SEND_WITHIN {
            Stop::Because(
                "The script was interrupted for more than 15 minutes, so it did not go on unasked.",
            )
        } else if is_unclear {
            Stop::Because("The browser's storage does not tell how far the script had come.")
        } else {
            return None;
        })
    }

    /// Records the jobs that the engine ran for the statements of a script that has ended.
    pub(crate) async fn adopt_statements(&self, client: &Client, handle: &JobHandle) -> Result<()> {
        let (script, engine) = (self.record(), client.capabilities());
        if !engine.runs_scripts || !sql::is_script(&script.spec.sql, engine.dialect) {
            return Ok(());
        }
        let (jobs, note) = match client.statements(handle).await {
            Ok(listed) => (listed.jobs, listed.note),
            Err(Error::SignInNeeded) => return Err(Error::SignInNeeded),
            Err(error) => {
                let note = format!(
                    "Only the last result is shown, as the statements could not be listed. {error}"
                );
                (Vec::new(), Some(note))
            }
        };
        let statements = jobs.len() as u32;
        for (index, (details, position)) in (0..).zip(jobs) {
            let start = position.and_then(|at| Some(job::locate(&script.spec, engine, at)?.start));
            let began = details.status.stats.started_at.unwrap_or(script.submitted_at);
            let earlier = &script.spec.sql[..start.unwrap_or_default()];
            let state = SessionState {
                server_session: script.final_state().server_session.clone(),
                ..script.spec.state.after_script(earlier, engine.dialect)
            };
            let own = details.spec.unwrap_or_default();
            let parameters =
                sql::used_parameters(&own.sql, &script.spec.parameters, engine.dialect);
            let spec = JobSpec { state, parameters, ..own };
            let mut record = script.statement(index, start.unwrap_or_default(), spec, began);
            record.submission = Submission::Accepted(details.handle);
            record.set_status(details.status, self.owner.context.now());
            self.owner.adopt(record);
        }
        if statements > 0 || note.is_some() {
            self.update(|record| {
                record.script = Some(Script { statements, stepwise: false, note })
            });
        }
        Ok(())
    }
}

enum Stop {
    Canceled,
    Because(&'static str),
}

fn stopped_before(index: u32, count: usize, why: Stop) -> Outcome {
    let so_far = job::stopped_before(index, count);
    match why {
        Stop::Canceled => Outcome::Canceled(Some(so_far)),
        Stop::Because(message) => {
            Outcome::Failed(Problem { advice: Some(so_far), ..Problem::new(message) })
        }
    }
}

/// The outcome of a script whose statement `index` ended in this way.
fn stopped_at(index: u32, count: usize, end: Outcome) -> Outcome {
    let place = job::stopped_at(index, count);
    let placed = |problem: Problem| Problem {
        advice: Some(problem.advice.map_or(place.clone(), |advice| format!("{place} {advice}"))),
        // That is a place in the statement, whose own record has it.
        position: None,
        ..problem
    };
    match end {
        Outcome::Failed(problem) => Outcome::Failed(placed(problem)),
        Outcome::Unknown(problem) => Outcome::Unknown(placed(problem)),
        Outcome::Canceled(_) | Outcome::Succeeded => Outcome::Canceled(Some(place)),
    }
}
