//! Temporary tables and functions. They cannot be made again, and hide permanent namesakes.

use super::{Readiness, Step, needs_lost};
use crate::{
    Error, Result,
    engine::local::rows::text_rows,
    model::{ObjectKind, SessionObject, unrestorable},
    sql::{self, Dialect::DuckDb, SessionStatement, quote_name, quote_text},
};

/// Each table and view, as its name, its word in SQL and whether it is temporary. DuckDB's own flag
/// for that is lost in an `ALTER`.
const TABLES: &str = "(SELECT table_name AS name, 'TABLE' AS word, database_name = 'temp' AS temporary \
    FROM duckdb_tables() UNION ALL \
    SELECT view_name, 'VIEW', database_name = 'temp' FROM duckdb_views() WHERE NOT internal)";

fn is_temporary(object: &SessionObject) -> bool {
    matches!(object.kind, ObjectKind::TemporaryTable | ObjectKind::TemporaryFunction)
}

impl Step<'_> {
    pub(super) async fn check_temporaries(&mut self) -> Result<Readiness> {
        let applied = self.session.applied.borrow().clone();
        for extra in applied.objects.iter().filter(|object| is_temporary(object)) {
            if self.state.object(extra).is_none() && self.mentions(extra) > 0 {
                self.meet_extra(extra).await?;
            }
        }
        let mut lost = self.state.objects.clone();
        lost.retain(|object| is_temporary(object) && applied.object(object).is_none());
        for object in lost {
            let is_dropped = |name: &String| name.to_lowercase() == object.name.to_lowercase();
            if self.session.is_held_elsewhere(&object).await? {
                if self.mentions(&object) > 0 {
                    return Err(Error::Invalid(format!(
                        "This was not run, because the {} {} is in another browser tab. Use it there.",
                        object.kind.noun(),
                        object.name
                    )));
                }
            } else if self.makes(&object) {
                self.state.remove_object(&object);
            } else if matches!(&self.change, Some(SessionStatement::Drop(name)) if is_dropped(name))
            {
                // Run now, it would drop a permanent namesake.
                self.state.remove_object(&object);
                return Ok(Readiness::Done);
            } else if !self.may_have_namesake(&object).await? {
                self.state.remove_object(&object);
                self.lost.push(object);
            } else if self.mentions(&object) > 0 {
                return Err(needs_lost(&object));
            }
        }
        Ok(Readiness::Ready)
    }

    /// The statement names something temporary that its state does not have, as when an earlier job
    /// is run again.
    async fn meet_extra(&mut self, extra: &SessionObject) -> Result<()> {
        if self.makes(extra) {
            let word = match extra.kind {
                ObjectKind::TemporaryFunction => "MACRO".into(),
                _ => self.tables_named(extra, true).await?.concat(),
            };
            let name = quote_name(&extra.name, DuckDb);
            self.session.run(&format!("DROP {word} IF EXISTS temp.main.{name}")).await?;
            self.session.applied.borrow_mut().remove_object(extra);
            self.session.announce_held().await;
            return Ok(());
        }
        self.state.put_object(extra.clone());
        if extra.kind == ObjectKind::TemporaryTable && self.may_have_namesake(extra).await? {
            return Err(unrestorable(
                format!(
                    "This was not run, because a temporary table {} now hides the table that it meant.",
                    extra.name
                ),
                "Drop the temporary table, or press Run to use it.",
            ));
        }
        Ok(())
    }

    /// DuckDB takes long to list its functions, so any of those may have one.
    async fn may_have_namesake(&self, object: &SessionObject) -> Result<bool> {
        Ok(object.kind == ObjectKind::TemporaryFunction
            || !self.tables_named(object, false).await?.is_empty())
    }

    /// The word in SQL of each table or view with the name of `object`.
    async fn tables_named(
        &self,
        object: &SessionObject,
        is_temporary: bool,
    ) -> Result<Vec<String>> {
        let name = quote_text(&object.name, DuckDb);
        let sql = format!(
            "SELECT word FROM {TABLES} WHERE temporary = {is_temporary} AND lower(name) = lower({name})"
        );
        Ok(text_rows::<1>(&*self.session.connection, &sql).await?.concat())
    }

    pub(super) async fn read_temporaries(&mut self, has_ended_transaction: bool) -> Result<()> {
        let before = self.session.applied.borrow().clone();
        let mut after = before.clone();
        let has_tables =
            before.objects.iter().any(|object| object.kind == ObjectKind::TemporaryTable);
        let verb = sql::tokens(self.sql, DuckDb).find(|token| token.is_code());
        // A rollback can bring back the only one.
        let mut lists_tables = has_ended_transaction
            || has_tables && verb.is_some_and(|it| it.is_any(&["drop", "alter"]));
        match self.change.clone() {
            Some(SessionStatement::CreateTemporary { name, is_function }) => {
                after.put_object(SessionObject::temporary(name, is_function));
                lists_tables = !is_function;
            }
            // A macro stays listed if a rollback could bring it back.
            Some(SessionStatement::Drop(name)) if self.state.transaction.is_none() => {
                after.remove_object(&SessionObject::temporary(name, true))
            }
            _ => {}
        }
        if lists_tables {
            let sql = format!("SELECT name FROM {TABLES} WHERE temporary");
            let names = text_rows(&*self.session.connection, &sql).await?;
            after.objects.retain(|object| object.kind != ObjectKind::TemporaryTable);
            after
                .objects
                .extend(names.into_iter().map(|[name]| SessionObject::temporary(name, false)));
        }
        self.state.apply_change(&before, &after);
        if self.session.applied.replace(after.clone()) != after {
            self.session.announce_held().await;
        }
        Ok(())
    }
}
