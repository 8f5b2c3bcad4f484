//! What goes before and after a statement that writes. Nothing after its commit can fail the job.

use super::{
    action::Action,
    execution::Execution,
    instance::Session,
    rows::text_rows,
    storage::{MAIN, is_stored},
};
use crate::{Error, Result, engine::Page, job::Problem, port::COPY_PATH};

/// While this lives, the session's writes leave room for the workspace and for a `DROP`.
pub(super) struct Headroom<'a>(&'a Session);

impl<'a> Headroom<'a> {
    pub(super) async fn keep(session: &'a Session) -> Result<Self> {
        let headroom = Self(session);
        session.connection.keep_headroom().await.map_err(|error| session.failure(error))?;
        Ok(headroom)
    }
}

impl Drop for Headroom<'_> {
    fn drop(&mut self) {
        self.0.connection.release_headroom();
    }
}

impl Execution {
    /// Does what `action` needs around `statement`, which runs it.
    pub(super) async fn perform(
        &self,
        session: &Session,
        action: Action,
        statement: impl Future<Output = Result<Page>>,
    ) -> Result<Page> {
        match &action {
            Action::Reads => return statement.await,
            Action::Vacuums => {
                self.instance.storage().await?.vacuum(&|| self.is_canceled()).await?;
                return Ok(Page::no_table());
            }
            Action::Attaches { path, .. } if path == COPY_PATH => {
                return Err(Error::Invalid(format!(
                    "Local uses {path} itself. Choose another name."
                )));
            }
            Action::Attaches { path, name, read_only } if is_stored(path) => {
                // It stays attached over a reload, after which the user's script attaches it again.
                let attachments = self.instance.storage().await?.attachments().await?;
                if attachments.iter().any(|other| {
                    (&other.path, other.read_only) == (path, *read_only)
                        && name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&other.name))
                }) {
                    return Ok(Page::no_table());
                }
                let opened = session.connection.open_database(path).await;
                opened.map_err(|error| session.failure(error))?;
            }
            Action::UnseatsMain => {
                return Err(Error::Invalid(format!(
                    "{MAIN} holds Local’s tables, and stays attached."
                )));
            }
            Action::Commits => session.refuse_aborted_commit().await?,
            _ => {}
        }

        let headroom = match action {
            Action::Drops | Action::Deletes | Action::RollsBack => None,
            _ => Some(Headroom::keep(session).await?),
        };
        let page = self.unless_in_doubt(session, statement).await;
        drop(headroom);
        if let Ok(outputs) = session.connection.take_outputs().await
            && page.is_ok()
        {
            self.add_outputs(outputs);
        }
        self.after_write(session, action, page.is_ok()).await;
        page
    }

    /// If DuckDB stops during `commit`, nobody can tell whether that was done.
    pub(super) async fn unless_in_doubt<T>(
        &self,
        session: &Session,
        commit: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let outcome = commit.await;
        if outcome.is_err() && session.connection.is_lost() {
            self.is_in_doubt.set(true);
        }
        outcome
    }

    /// Tidies the storage. A write that failed may have left blocks behind too.
    pub(super) async fn after_write(&self, session: &Session, action: Action, has_succeeded: bool) {
        let is_checkpointed = match self.tidy(session, &action).await {
            Ok(is_checkpointed) => is_checkpointed,
            Err(error) if has_succeeded => {
                self.warn(format!("The change is saved, but this followed it: {error}"));
                false
            }
            Err(_) => false,
        };
        let has_committed = match action {
            Action::ComputesColumn(column) if has_succeeded => {
                session.computed_columns.borrow_mut().push(column);
                if session.is_in_transaction().await {
                    return;
                }
                true
            }
            Action::Commits => has_succeeded,
            Action::RollsBack => false,
            _ => return,
        };
        let columns = session.computed_columns.take();
        for column in columns.iter().filter(|_| has_committed && !is_checkpointed) {
            if let Err(error) = session.backfill(column).await {
                self.warn(format!(
                    "If the page closes while other queries or transactions are open, the values of \
                     {} are computed anew. Run VACUUM once they have ended. The cause: {error}",
                    column.column
                ));
            }
        }
    }

    /// Tells whether the logs are empty now.
    async fn tidy(&self, session: &Session, action: &Action) -> Result<bool> {
        if session.connection.is_lost() {
            return Ok(false);
        }
        let storage = self.instance.storage().await?;
        if let Action::Attaches { .. } | Action::Detaches | Action::Commits = action {
            storage.remember_attachments().await?;
        }
        match action {
            Action::Drops | Action::Deletes => {
                // A script can have thousands of deletes, so only a drop waits for other queries.
                let waits = *action == Action::Drops && !session.is_in_transaction().await;
                storage.free_space(waits, &|| self.is_canceled()).await
            }
            _ => storage.checkpoint().await,
        }
    }

    fn warn(&self, text: String) {
        self.report(|status| status.warnings.push(Problem::new(text)));
    }
}

impl Session {
    /// Outside a transaction each query has a new id. In one that has failed, no query runs.
    async fn is_in_transaction(&self) -> bool {
        let id =
            async || text_rows::<1>(&*self.connection, "SELECT current_transaction_id()").await;
        id().await == id().await
    }

    /// DuckDB answers the `COMMIT` of a transaction that has failed with success, and a rollback.
    async fn refuse_aborted_commit(&self) -> Result<()> {
        if self.run("SELECT 1").await.is_ok() {
            return Ok(());
        }
        self.computed_columns.take();
        self.run("ROLLBACK").await?;
        Err(Error::Invalid(
            "Nothing was saved: an earlier statement of this transaction failed or was canceled, so \
             it was rolled back."
                .into(),
        ))
    }
}
