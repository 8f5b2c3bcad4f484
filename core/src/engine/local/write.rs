//! What goes before and after a statement that writes. Nothing after its commit can fail the job.

use super::{
    action::Action, clock::macros_for_definition, execution::Execution, instance::LocalSession,
    rows::text_rows, storage::is_stored,
};
use crate::{Error, Result, model::Problem, result::Page};

/// While this lives, the session's writes leave room for the workspace and for a `DROP`.
pub(super) struct Headroom<'a>(&'a LocalSession);

impl<'a> Headroom<'a> {
    pub(super) async fn keep(session: &'a LocalSession) -> Result<Self> {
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
    /// Does what `sql` needs around `statement`, which runs it.
    pub(super) async fn perform(
        &self,
        session: &LocalSession,
        sql: &str,
        statement: impl Future<Output = Result<Page>>,
    ) -> Result<Page> {
        let action = Action::of(sql);
        match &action {
            Action::Reads => return statement.await,
            Action::Vacuums => {
                self.instance.storage().await?.vacuum(&|| self.is_canceled()).await?;
                return Ok(Page::no_table());
            }
            Action::Attaches { path, name, read_only } if is_stored(path) => {
                // It stays attached over a reload, after which the user's script attaches it again.
                let storage = self.instance.storage().await?;
                if storage.attachments().await?.iter().any(|other| {
                    (&other.path, other.read_only) == (path, *read_only)
                        && name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&other.name))
                }) {
                    return Ok(Page::no_table());
                }
                // Opening makes the file, which a database that is only read must not.
                if !read_only || storage.has_database(path).await? {
                    let opened = session.connection.open_database(path).await;
                    opened.map_err(|error| session.failure(error))?;
                }
            }
            Action::Refused(reason) => return Err(Error::Invalid((*reason).into())),
            Action::Commits => session.refuse_aborted_commit().await?,
            _ => {}
        }

        let headroom = match action {
            Action::Drops | Action::Deletes | Action::RollsBack => None,
            _ => Some(Headroom::keep(session).await?),
        };
        if let Some(macros) = macros_for_definition(sql).filter(|_| !session.has_icu) {
            // If there is no room for them, there is none for the statement.
            _ = self.instance.storage().await?.run(&macros).await;
        }
        let ends_transaction = matches!(action, Action::Commits | Action::RollsBack);
        let write = async {
            match &action {
                Action::ChangesColumn(change) => {
                    self.change_column(session, sql, change, statement).await
                }
                Action::Commits if session.commits_by_checkpoint.get() => {
                    self.commit_by_checkpoint(session, sql).await
                }
                _ => statement.await,
            }
        };
        let page = self.unless_in_doubt(session, write).await;
        if ends_transaction && session.commits_by_checkpoint.get() {
            session.commits_by_checkpoint.set(session.is_in_transaction().await);
        }
        drop(headroom);
        if page.is_err() {
            session.connection.discard_outputs();
        } else if let Ok(outputs) = session.connection.take_outputs().await {
            self.add_outputs(outputs);
        }
        self.after_write(session, &action, page.is_ok()).await;
        page
    }

    /// If DuckDB stops during `commit`, nobody can tell whether that was done.
    pub(super) async fn unless_in_doubt<T>(
        &self,
        session: &LocalSession,
        commit: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let outcome = commit.await;
        let is_refusal =
            |error: &Error| matches!(error, Error::Failed(problem) if problem.reason.is_some());
        if outcome.as_ref().is_err_and(|error| !is_refusal(error)) && session.connection.is_lost() {
            self.is_in_doubt.set(true);
        }
        outcome
    }

    /// Tidies the storage. A write that failed may have left blocks behind too.
    pub(super) async fn after_write(
        &self,
        session: &LocalSession,
        action: &Action,
        has_succeeded: bool,
    ) {
        if let Err(error) = self.tidy(session, action).await
            && has_succeeded
        {
            let warning =
                Problem::new(format!("The change is saved, but this followed it: {error}"));
            self.report(|status| status.warnings.push(warning));
        }
    }

    async fn tidy(&self, session: &LocalSession, action: &Action) -> Result<()> {
        if session.connection.is_lost() {
            return Ok(());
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
}

impl LocalSession {
    /// Outside a transaction each query has a new id. In one that has failed, no query runs.
    pub(super) async fn is_in_transaction(&self) -> bool {
        let id =
            async || text_rows::<1>(&*self.connection, "SELECT current_transaction_id()").await;
        id().await == id().await
    }

    pub(super) async fn has_failed_transaction(&self) -> bool {
        self.run("SELECT 1").await.is_err()
    }

    /// DuckDB answers the `COMMIT` of a transaction that has failed with success, and a rollback.
    async fn refuse_aborted_commit(&self) -> Result<()> {
        if !self.has_failed_transaction().await {
            return Ok(());
        }
        self.commits_by_checkpoint.set(false);
        self.run("ROLLBACK").await?;
        Err(Error::Invalid(
            "Nothing was saved: an earlier statement of this transaction failed or was canceled, so \
             it was rolled back."
                .into(),
        ))
    }
}
