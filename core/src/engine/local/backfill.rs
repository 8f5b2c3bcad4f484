//! Putting the values of a computed column into the log.
//!
//! The log holds an `ALTER TABLE` itself, and not the values that it computed. Replayed, `now()`,
//! `uuid()` and `nextval()` give others. So where no checkpoint follows, they are written once more.

use super::{action::ComputedColumn, instance::Session, rows::text_rows};
use crate::{Error, Result, engine::Dialect::DuckDb, sql::quote_text};

const SAVED: &str = "jobdeck_backfill";
/// Texts among which every plain type can read two.
const SAMPLES: &str = "['0', '1', '2000-01-01', '2000-01-02', '00:00:01', '00:00:02',
    '00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000002']";

impl Session {
    /// Call this outside a transaction.
    pub(super) async fn backfill(&self, column: &ComputedColumn) -> Result<()> {
        if !self.may_vary(&column.names).await? {
            return Ok(());
        }
        let done = self.rewrite(column).await;
        if done.is_err() {
            _ = self.run("ROLLBACK").await;
        }
        done
    }

    /// Whether an expression with these names can give another value another time.
    async fn may_vary(&self, names: &[String]) -> Result<bool> {
        let reads_session = |name: &String| {
            ["current_", "localtime", "getvariable"].iter().any(|start| name.starts_with(start))
        };
        if names.is_empty() || names.iter().any(reads_session) {
            return Ok(!names.is_empty());
        }
        let names: Vec<_> = names.iter().map(|name| quote_text(name, DuckDb)).collect();
        let varying = format!(
            "SELECT 1 FROM duckdb_functions() WHERE lower(function_name) IN ({})
            AND (stability <> 'CONSISTENT' OR NOT internal)",
            names.join(", ")
        );
        Ok(!text_rows::<1>(&*self.connection, &varying).await?.is_empty())
    }

    async fn rewrite(&self, ComputedColumn { table, column, .. }: &ComputedColumn) -> Result<()> {
        let digest = format!("SELECT sum(hash(*COLUMNS(*))) FROM {table}");
        self.run("BEGIN").await?;
        let before = text_rows::<1>(&*self.connection, &digest).await?;
        self.run(&format!(
            "CREATE TEMP TABLE {SAVED} AS SELECT rowid AS id, {column} AS value FROM {table};
            UPDATE {table} SET {column} = {column}"
        ))
        .await?;
        // A list is updated by inserting its row anew, which is all that is needed.
        let in_place =
            format!("SELECT 1 FROM {table} WHERE rowid IN (SELECT id FROM {SAVED}) LIMIT 1");
        if !text_rows::<1>(&*self.connection, &in_place).await?.is_empty() {
            // An update in place is logged only for a row whose value it has changed.
            let others = self.two_values().await?.map(|text| quote_text(&text, DuckDb));
            for other in ["NULL", &others[0], &others[1]] {
                self.run(&format!("UPDATE {table} SET {column} = {other}")).await?;
            }
            self.run(&format!(
                "UPDATE {table} AS target SET {column} = saved.value
                FROM {SAVED} AS saved WHERE target.rowid = saved.id"
            ))
            .await?;
        }
        if text_rows::<1>(&*self.connection, &digest).await? != before {
            return Err(Error::Invalid("Its rows cannot be told apart.".into()));
        }
        self.run(&format!("DROP TABLE {SAVED}; COMMIT")).await
    }

    /// Two different values of the saved column's type, as text.
    async fn two_values(&self) -> Result<[String; 2]> {
        let query = format!(
            "SELECT min(other), max(other) FROM (
                SELECT try(cast_to_type(text, value)) AS other
                FROM (FROM {SAVED} LIMIT 1), unnest({SAMPLES}) samples(text)
                UNION ALL SELECT value FROM {SAVED})
            HAVING min(other) <> max(other)"
        );
        let values = text_rows(&*self.connection, &query).await?.pop();
        values.ok_or_else(|| Error::Invalid("Its type is not supported for that.".into()))
    }
}
