//! What the stored databases take, and their files for the user to download or delete.

use super::{Attached, MAIN_PATH, Storage, checked, compaction::MIN_BYTES_TO_FREE, in_use};
use crate::{
    Result,
    catalog::{StoredDatabase, StoredTable},
    port::DatabaseFile,
    sql::{Dialect::DuckDb, quote_path, quote_text},
};

const LARGEST_TABLES: usize = 8;

impl Storage {
    pub(crate) async fn databases(&self) -> Result<Vec<StoredDatabase>> {
        let attached = self.attached().await?;
        let mut databases = Vec::new();
        for path in checked(self.connection.list_databases().await)? {
            let bytes = self.files(&path).await?.iter().map(|file| file.size).sum();
            let is_main = path == MAIN_PATH;
            let mut database = StoredDatabase { path, is_main, bytes, ..StoredDatabase::default() };
            if let Some(found) = attached.iter().find(|it| it.attachment.path == database.path) {
                database.name = Some(found.attachment.name.clone());
                database.largest_tables = self.largest_tables(found).await?;
                if found.free_bytes >= MIN_BYTES_TO_FREE && !found.attachment.read_only {
                    database.free_bytes = found.free_bytes;
                }
            }
            databases.push(database);
        }
        databases.sort_by_key(|database| (!database.is_main, database.path.clone()));
        Ok(databases)
    }

    pub(crate) async fn has_database(&self, path: &str) -> Result<bool> {
        Ok(checked(self.connection.list_databases().await)?.iter().any(|other| other == path))
    }

    /// A database's file, and its log unless that is empty.
    pub(crate) async fn files(&self, path: &str) -> Result<Vec<DatabaseFile>> {
        let mut files = checked(self.connection.database_files(path).await)?;
        files.retain(|file| file.size > 0);
        Ok(files)
    }

    /// Deletes a database for good. The main one comes back empty.
    pub(crate) async fn delete(&self, path: &str) -> Result<()> {
        if !self.lock().await? {
            return Err(in_use("Nothing was deleted."));
        }
        let attachments = self.attachments().await?;
        match attachments.iter().find(|database| database.path == path) {
            Some(database) => self.detach(database).await?,
            None => checked(self.connection.close_database(path).await)?,
        }
        checked(self.connection.remove_database(path).await)?;
        if path == MAIN_PATH {
            self.open_main().await?;
        }
        self.unlock().await?;
        self.remember_attachments().await
    }

    async fn largest_tables(&self, database: &Attached) -> Result<Vec<StoredTable>> {
        let name = &database.attachment.name;
        // Measuring reads a table's metadata, so only the likely ones are measured.
        let likely = format!(
            "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = {}
            ORDER BY estimated_size * column_count DESC LIMIT {}",
            quote_text(name, DuckDb),
            4 * LARGEST_TABLES
        );
        let mut tables = Vec::new();
        for [schema, table] in self.rows(&likely).await? {
            let path = quote_text(&quote_path(&[name, &schema, &table], DuckDb), DuckDb);
            let blocks = format!(
                "SELECT count(DISTINCT block) FROM pragma_storage_info({path}),
                    unnest(list_append(additional_block_ids, block_id)) blocks(block) WHERE block >= 0"
            );
            let blocks = self.rows(&blocks).await?.pop().and_then(|[n]| n.parse::<u64>().ok());
            let name = if schema == "main" { table } else { format!("{schema}.{table}") };
            tables.push(StoredTable { name, bytes: blocks.unwrap_or(0) * database.block_size });
        }
        tables.retain(|table| table.bytes > 0);
        tables.sort_by_key(|table| std::cmp::Reverse(table.bytes));
        tables.truncate(LARGEST_TABLES);
        Ok(tables)
    }
}
