//! Changing a column so that it is the same after a restart.
//!
//! The log holds an `ALTER TABLE` itself, and not the values that it computed. Replayed, `now()`
//! and `uuid()` give others, and a session's own macros and search path are gone. So such a
//! statement never enters the log: it is committed by a checkpoint, or else rewritten as an update.

use super::{
    action::ColumnChange, clock::is_clock_word, execution::Execution, instance::LocalSession,
    rows::text_rows, storage::in_use,
};
use crate::{
    Error, Result,
    result::Page,
    sql::{Dialect::DuckDb, quote_text},
};

/// What replaying a statement from the log would do, from harmless to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Replay {
    Same,
    OtherValues,
    /// It names a type or macro that a replay may not find.
    Fails,
}

impl Execution {
    /// `statement` runs `sql` in the ordinary way.
    pub(super) async fn change_column(
        &self,
        session: &LocalSession,
        sql: &str,
        change: &ColumnChange,
        statement: impl Future<Output = Result<Page>>,
    ) -> Result<Page> {
        let replay = session.replay_of(change).await?;
        if replay == Replay::Same {
            return statement.await;
        }
        if session.is_in_transaction().await {
            let page = statement.await?;
            session.commits_by_checkpoint.set(true);
            return Ok(page);
        }
        if replay == Replay::OtherValues && change.default.is_some() {
            if session.is_without_effect(change).await {
                return statement.await;
            }
            let is_done = self.try_commit_by_checkpoint(session, sql).await?
                || self.add_by_update(session, change).await?;
            if is_done {
                return Ok(Page::no_table());
            }
        }
        self.commit_by_checkpoint(session, sql).await
    }

    /// Runs `sql`, which commits, once nothing else is open. It waits some seconds for that.
    pub(super) async fn commit_by_checkpoint(
        &self,
        session: &LocalSession,
        sql: &str,
    ) -> Result<Page> {
        let storage = self.instance.storage().await?;
        let attempt = async || self.try_commit_by_checkpoint(session, sql).await;
        if storage.retry_while_busy(attempt, |is_done| !is_done).await? {
            Ok(Page::no_table())
        } else {
            Err(in_use("This change of a column can be saved only while nothing else is open."))
        }
    }

    async fn try_commit_by_checkpoint(&self, session: &LocalSession, sql: &str) -> Result<bool> {
        let checkpoints = self.instance.storage().await?.checkpoint_statements().await?;
        self.stop_if_canceled(session)?;
        let done = session.connection.commit_by_checkpoint(sql, &checkpoints).await;
        done.map_err(|error| session.failure_in(sql, error))
    }

    /// Adds the column empty and then fills it. DuckDB refuses that for a table that has an index or
    /// is named by a foreign key, and then this gives `false`.
    async fn add_by_update(&self, session: &LocalSession, change: &ColumnChange) -> Result<bool> {
        let ColumnChange { table, column, default: Some((type_name, default)), .. } = change else {
            return Ok(false);
        };
        let steps = [
            "BEGIN".into(),
            format!("ALTER TABLE {table} ADD COLUMN {column} {type_name}"),
            format!("ALTER TABLE {table} ALTER COLUMN {column} SET DEFAULT {default}"),
            format!("UPDATE {table} SET {column} = DEFAULT"),
            "COMMIT".into(),
        ];
        for step in steps {
            let Err(mut error) = self.run_unread(session, &step).await else { continue };
            _ = session.run("ROLLBACK").await;
            if let Error::Failed(problem) = &mut error {
                if problem.message.starts_with("Dependency Error") {
                    return Ok(false);
                }
                // That is a place in SQL that the user did not write.
                problem.position = None;
            }
            return Err(error);
        }
        Ok(true)
    }
}

impl LocalSession {
    async fn replay_of(&self, change: &ColumnChange) -> Result<Replay> {
        let reads_session = |name: &str| is_clock_word(name) || name == "getvariable";
        let (of_session, others): (Vec<_>, Vec<_>) =
            change.names.iter().partition(|name| reads_session(name));
        let names: Vec<_> = others.iter().map(|name| quote_text(name, DuckDb)).collect();
        // A new column is logged with its type, and a changed one with only the type's name.
        let changes_type = !change.adds;
        let query = format!(
            "SELECT true FROM duckdb_types()
            WHERE {changes_type} AND NOT internal AND lower(type_name) IN [{names}]
            UNION SELECT NOT internal AND database_name NOT IN ('temp', current_database())
            FROM duckdb_functions() WHERE lower(function_name) IN [{names}]
                AND (stability <> 'CONSISTENT' OR NOT internal)",
            names = names.join(", ")
        );
        let found = text_rows(&*self.connection, &query).await?;
        let found = found
            .iter()
            .map(|[fails]| if fails == "true" { Replay::Fails } else { Replay::OtherValues });
        let least = if of_session.is_empty() { Replay::Same } else { Replay::OtherValues };
        Ok(found.fold(least, Replay::max))
    }

    /// Whether the column is there already or its table is not, as `IF EXISTS` allows.
    async fn is_without_effect(&self, ColumnChange { table, column, .. }: &ColumnChange) -> bool {
        let reads = async |what: &str| {
            self.run(&format!("SELECT {what} FROM {table} LIMIT 0")).await.is_ok()
        };
        !reads("1").await || reads(&format!("* EXCLUDE ({column}), 1")).await
    }
}
