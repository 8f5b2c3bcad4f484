//! Making a connection agree with a job's state before each statement, and reading back what the
//! statement has changed.

mod settings;
mod temporaries;
mod transaction;
mod variables;

use super::instance::LocalSession;
use crate::{
    Error, Result,
    model::{ObjectKind, Problem, SessionObject, SessionState, unrestorable},
    sql::{self, Dialect::DuckDb, SessionStatement},
};

/// One statement under a state, which it may change.
pub(super) struct Step<'a> {
    session: &'a LocalSession,
    state: &'a mut SessionState,
    sql: &'a str,
    /// A transaction that the statement begins goes by this.
    job_id: &'a str,
    change: Option<SessionStatement>,
    /// The temporary tables that were found to have ended with their session.
    lost: Vec<SessionObject>,
}

/// Whether a statement has anything left to do.
#[derive(PartialEq)]
pub(super) enum Readiness {
    Ready,
    /// It would end what has ended already.
    Done,
}

impl<'a> Step<'a> {
    pub(super) fn new(
        session: &'a LocalSession,
        state: &'a mut SessionState,
        sql: &'a str,
        job_id: &'a str,
    ) -> Self {
        Self {
            session,
            state,
            sql,
            job_id,
            change: SessionStatement::of(sql, DuckDb),
            lost: Vec::new(),
        }
    }

    /// Restores the state, or refuses a statement that needs what cannot be restored.
    pub(super) async fn restore(&mut self) -> Result<Readiness> {
        if let Some(readiness) = self.check_transaction().await? {
            return Ok(readiness);
        }
        self.restore_settings().await?;
        self.restore_context().await?;
        self.restore_variables().await?;
        self.check_temporaries().await
    }

    /// Reads back what the statement has changed. It asks nothing after one that may have rows left,
    /// since a query would end those.
    pub(super) async fn read_back(&mut self, has_succeeded: bool) -> Result<()> {
        if self.session.connection.is_lost() {
            self.state.fail_transaction();
            return Ok(());
        }
        let had_transaction = self.state.transaction.is_some();
        self.read_transaction(has_succeeded).await;
        let has_ended = had_transaction && self.state.transaction.is_none();
        match self.change.clone().filter(|_| has_succeeded) {
            Some(SessionStatement::Use(_)) => self.read_context().await,
            Some(SessionStatement::Set { name, .. }) => self.read_setting(&name, true).await,
            Some(SessionStatement::Reset(name)) => self.read_setting(&name, false).await,
            Some(SessionStatement::SetVariable(name)) => self.read_variable(&name).await,
            _ if has_succeeded || has_ended => self.read_temporaries(has_ended).await,
            _ => Ok(()),
        }
    }

    /// Says which temporary tables are gone.
    pub(super) fn warnings(&self) -> impl Iterator<Item = Problem> {
        self.lost.iter().map(|object| Problem::new(is_elsewhere(object)))
    }

    /// Adds to DuckDB's error that a table which the statement names was a temporary one.
    pub(super) fn explain(&self, mut error: Error) -> Error {
        if let Error::Failed(problem) = &mut error
            && let Some(object) = self.lost.iter().find(|object| self.mentions(object) > 0)
        {
            problem.message = format!("{} {}", is_elsewhere(object), problem.message);
        }
        error
    }

    fn mentions(&self, object: &SessionObject) -> usize {
        sql::count_mentions(self.sql, &object.name, DuckDb)
    }

    /// Whether the statement makes `object` anew, without reading the one before.
    fn makes(&self, object: &SessionObject) -> bool {
        let made = match self.change.clone() {
            Some(SessionStatement::SetVariable(name)) => {
                SessionObject::new(ObjectKind::Variable, name)
            }
            Some(SessionStatement::CreateTemporary { name, is_function }) => {
                SessionObject::temporary(name, is_function)
            }
            _ => return false,
        };
        made.is_namesake(object) && self.mentions(object) == 1
    }
}

fn is_elsewhere(object: &SessionObject) -> String {
    format!(
        "The {} {} belongs to another session, or to one that has ended.",
        object.kind.noun(),
        object.name
    )
}

/// The refusal of a statement that would mean something else without `object`.
fn needs_lost(object: &SessionObject) -> Error {
    unrestorable(
        format!(
            "{} This was not run, because it would mean something else without it.",
            is_elsewhere(object)
        ),
        "Make it again, or take it out of the session to go on without it.",
    )
}
