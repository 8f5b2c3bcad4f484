//! What the tests' databases share: they store nothing, and are always open.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_ipc::writer::FileWriter;

/// The answer to Local's questions about its databases: the main one is attached, and has no log.
pub fn storage_reply(sql: &str) -> Vec<u8> {
    let paths = sql.contains("SELECT path FROM").then_some("jobdeck.duckdb");
    let paths: ArrayRef = Arc::new(StringArray::from_iter_values(paths));
    let rows = RecordBatch::try_from_iter([("path", paths)]).unwrap();
    let mut writer = FileWriter::try_new(Vec::new(), rows.schema_ref()).unwrap();
    writer.write(&rows).unwrap();
    writer.into_inner().unwrap()
}

/// Implements `DatabaseStorage` for a database that has no files.
macro_rules! without_files {
    ($database:ty) => {
        const _: () = {
            use jobdeck_core::port::{Checkpoint, DatabaseError, DatabaseFile, DatabaseStorage};
            type Reply<T> = Result<T, DatabaseError>;

            #[async_trait::async_trait(?Send)]
            impl DatabaseStorage for $database {
                async fn checkpoint(&self, _: &str) -> Reply<Checkpoint> {
                    Ok(Checkpoint::Done)
                }
                async fn commit_by_checkpoint(
                    &self,
                    _: &str,
                    _: &std::collections::BTreeMap<String, String>,
                ) -> Reply<bool> {
                    Ok(true)
                }
                async fn try_lock(&self) -> Reply<bool> {
                    Ok(true)
                }
                fn unlock(&self) {}
                async fn download_extension(&self, _: &str) -> Reply<()> {
                    Err(DatabaseError::Sql("there is no repository".into()))
                }
                async fn list_databases(&self) -> Reply<Vec<String>> {
                    Ok(Vec::new())
                }
                async fn open_database(&self, _: &str) -> Reply<()> {
                    Ok(())
                }
                async fn close_database(&self, _: &str) -> Reply<()> {
                    Ok(())
                }
                async fn replace_database(&self, _: &str) -> Reply<()> {
                    Ok(())
                }
                async fn remove_database(&self, _: &str) -> Reply<()> {
                    Ok(())
                }
                async fn database_files(&self, _: &str) -> Reply<Vec<DatabaseFile>> {
                    Ok(Vec::new())
                }
                async fn clear_log(&self, _: &str) -> Reply<()> {
                    Ok(())
                }
                async fn keep_headroom(&self) -> Reply<()> {
                    Ok(())
                }
                fn release_headroom(&self) {}
                async fn take_outputs(&self) -> Reply<Vec<DatabaseFile>> {
                    Ok(Vec::new())
                }
                fn unsaved(&self) -> Option<String> {
                    None
                }
            }
        };
    };
}
pub(crate) use without_files;
