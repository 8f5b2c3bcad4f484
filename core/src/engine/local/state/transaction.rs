//! The open transaction, which lasts only as long as its connection.

use super::{Readiness, Step};
use crate::{
    Error, Result,
    model::{Transaction, failed_transaction, unrestorable},
    sql::SessionStatement,
};

impl Step<'_> {
    /// `None` if the statement can run like any other.
    pub(super) async fn check_transaction(&mut self) -> Result<Option<Readiness>> {
        let open = self.session.applied.borrow().transaction.clone();
        let Some(wanted) = &self.state.transaction else {
            let Some(open) = open else { return Ok(None) };
            self.state.transaction = Some(open);
            return Err(unrestorable(
                "This was not run, because it was meant for outside the transaction that is open."
                    .into(),
                "Commit or roll back, or run it again to go on inside the transaction.",
            ));
        };
        let is_open = open.is_some_and(|open| open.id == wanted.id);
        if is_open && !self.session.has_failed_transaction().await {
            return Ok(None);
        }
        let failure = |error| self.session.failure(error);
        if !is_open && self.session.connection.is_held(&wanted.id).await.map_err(failure)? {
            return Err(Error::Invalid(
                "This was not run, because its transaction is open in another browser tab. Commit \
                 or roll back there."
                    .into(),
            ));
        }
        match self.change {
            // Nothing can be restored in a transaction that has failed, and these need nothing.
            Some(SessionStatement::Commit | SessionStatement::Rollback) if is_open => {
                Ok(Some(Readiness::Ready))
            }
            Some(SessionStatement::Begin) => {
                if is_open {
                    self.session.set_transaction(None).await;
                    self.session.commits_by_checkpoint.set(false);
                    self.session.run("ROLLBACK").await?;
                    self.read_temporaries(true).await?;
                }
                self.state.transaction = None;
                Ok(None)
            }
            Some(SessionStatement::Rollback) => {
                self.state.transaction = None;
                Ok(Some(Readiness::Done))
            }
            Some(SessionStatement::Commit) => {
                self.state.transaction = None;
                Err(Error::Invalid(
                    "Nothing was saved by this: the transaction had ended with its session.".into(),
                ))
            }
            _ => {
                self.state.fail_transaction();
                Err(failed_transaction())
            }
        }
    }

    pub(super) async fn read_transaction(&mut self, has_succeeded: bool) {
        use SessionStatement::{Begin, Commit, Rollback};
        let may_have_failed = !has_succeeded && self.state.transaction.is_some();
        if !may_have_failed && !matches!(self.change, Some(Begin | Commit | Rollback)) {
            return;
        }
        let id = self.state.transaction.take().map_or(self.job_id.into(), |open| open.id);
        if self.session.is_in_transaction().await {
            let has_failed = self.session.has_failed_transaction().await;
            self.state.transaction = Some(Transaction { id, has_failed });
        }
        self.session.set_transaction(self.state.transaction.clone()).await;
    }
}
