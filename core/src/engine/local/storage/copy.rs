//! Copying a database into a new file, and showing that the copy is the same.

use super::{Attached, Storage, checked};
use crate::{
    Error, Result,
    port::{COPY_PATH, Checkpoint, Fetched},
    sql::{Dialect::DuckDb, quote_name, quote_path, quote_text},
};

/// The copy's name in SQL.
pub(super) const COPY: &str = "jobdeck_copy";

/// Everything in a database but its rows. A sequence's SQL starts at its next value.
const DEFINITIONS: &str = "
    SELECT database_name, schema_name, NULL AS sql, comment FROM duckdb_schemas()
    UNION ALL SELECT database_name, schema_name, sql, comment FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, sql, comment FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name, sql, comment FROM duckdb_indexes()
    UNION ALL SELECT database_name, schema_name, sql, comment FROM duckdb_sequences()
    UNION ALL SELECT database_name, schema_name, [table_name, column_name]::VARCHAR, comment
        FROM duckdb_columns() WHERE comment IS NOT NULL
    UNION ALL SELECT database_name, schema_name, concat(type_name, logical_type, labels::VARCHAR), comment
        FROM duckdb_types() WHERE NOT internal
    UNION ALL SELECT database_name, schema_name, concat(function_name, parameters::VARCHAR, macro_definition), comment
        FROM duckdb_functions() WHERE NOT internal";

struct Table {
    original: String,
    copy: String,
    /// All but the generated ones, as a list for SQL.
    stored_columns: String,
}

impl Storage {
    /// Leaves the copy attached, also after an error.
    pub(super) async fn copy(&self, database: &Attached, cancel: &dyn Fn() -> bool) -> Result<()> {
        let name = &database.attachment.name;
        self.attach_empty_copy(database).await?;
        // Tables come before macros, so the original's macros must be in reach.
        let original = quote_name(name, DuckDb);
        self.run(&format!("USE {original}; COPY FROM DATABASE {original} TO {COPY} (SCHEMA)"))
            .await?;
        let tables = self.tables(name).await?;
        self.copy_rows(&tables, cancel).await?;
        if checked(self.connection.checkpoint(&format!("CHECKPOINT {COPY}")).await)?
            != Checkpoint::Done
        {
            return Err(Error::Invalid("The browser’s storage has no room for them.".into()));
        }
        self.compare_definitions(name).await?;
        for table in &tables {
            self.compare_rows(table, cancel).await?;
        }
        Ok(())
    }

    async fn attach_empty_copy(
        &self,
        Attached { attachment, block_size, .. }: &Attached,
    ) -> Result<()> {
        let version = format!(
            "SELECT rtrim(tags['storage_version'], '+') FROM duckdb_databases()
            WHERE database_name = {} AND NOT encrypted",
            quote_text(&attachment.name, DuckDb)
        );
        let Some([version]) = self.rows(&version).await?.pop() else {
            return Err(Error::Invalid("The database is encrypted.".into()));
        };
        checked(self.connection.open_database(COPY_PATH).await)?;
        let options = format!("BLOCK_SIZE {block_size}, STORAGE_VERSION '{version}'");
        self.run(&format!("ATTACH '{COPY_PATH}' AS {COPY} ({options})")).await
    }

    async fn tables(&self, database: &str) -> Result<Vec<Table>> {
        let columns = format!(
            "SELECT schema_name, table_name, column_name, column_default IS NOT NULL
            FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, table_oid)
            WHERE database_name = {} ORDER BY table_oid, column_index",
            quote_text(database, DuckDb)
        );
        let mut tables = Vec::new();
        for columns in self.rows::<4>(&columns).await?.chunk_by(|a, b| a[..2] == b[..2]) {
            let [schema, table, ..] = &columns[0];
            let [original, copy] =
                [database, COPY].map(|name| quote_path(&[name, schema, table], DuckDb));
            let mut stored = Vec::new();
            for [_, _, column, has_default] in columns {
                let column = quote_name(column, DuckDb);
                // The catalog does not tell a generated column from one with a default.
                let probe = format!("EXPLAIN INSERT INTO {copy} ({column}) VALUES (NULL)");
                if has_default == "false" || self.run(&probe).await.is_ok() {
                    stored.push(column);
                }
            }
            tables.push(Table { original, copy, stored_columns: stored.join(", ") });
        }
        Ok(tables)
    }

    /// DuckDB's own copy of rows ignores foreign keys. Here a table that fails waits for the others.
    async fn copy_rows(&self, tables: &[Table], cancel: &dyn Fn() -> bool) -> Result<()> {
        let mut waiting: Vec<_> = tables.iter().collect();
        while !waiting.is_empty() {
            let count = waiting.len();
            let mut failure = Ok(());
            for table in std::mem::take(&mut waiting) {
                let Table { original, copy, stored_columns: columns } = table;
                let insert =
                    format!("INSERT INTO {copy} ({columns}) SELECT {columns} FROM {original}");
                match self.run_until(cancel, &insert).await {
                    Err(error) if error.to_string().contains("foreign key") => {
                        waiting.push(table);
                        failure = Err(error);
                    }
                    inserted => inserted?,
                }
            }
            if waiting.len() == count {
                return failure;
            }
        }
        Ok(())
    }

    async fn compare_definitions(&self, database: &str) -> Result<()> {
        self.run(&format!(
            "SELECT error('the copy differs in ' || coalesce(sql, schema_name)) FROM ({DEFINITIONS})
            WHERE database_name IN ({}, '{COPY}') GROUP BY schema_name, sql, comment
            HAVING count(*) <> 2 * count_if(database_name = '{COPY}')",
            quote_text(database, DuckDb)
        ))
        .await
    }

    async fn compare_rows(&self, table: &Table, cancel: &dyn Fn() -> bool) -> Result<()> {
        let Table { original, copy, stored_columns: columns } = table;
        let digest = |table| format!("(SELECT (count(*), sum(hash({columns}))) FROM {table})");
        let message = quote_text(&format!("the copy differs in the rows of {original}"), DuckDb);
        let before = digest(original);
        let after = digest(copy);
        let check = format!("SELECT error({message}) WHERE {before} IS DISTINCT FROM {after}");
        self.run_until(cancel, &check).await
    }

    /// Runs a statement in steps, between which it can be canceled.
    async fn run_until(&self, cancel: &dyn Fn() -> bool, sql: &str) -> Result<()> {
        let mut schema = checked(self.connection.start(sql).await)?;
        while schema.is_none() {
            if cancel() {
                self.connection.abandon();
                return Err(Error::Canceled);
            }
            schema = checked(self.connection.poll().await)?;
        }
        while checked(self.connection.fetch().await)? != Fetched::End {}
        Ok(())
    }
}
