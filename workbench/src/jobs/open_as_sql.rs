//! A result's view as a query in a new editor tab.

use std::rc::Rc;

use arrow_array::RecordBatch;
use jobdeck_core::{Error, Result, result::view_as_sql, sql::quote_path};

use super::Jobs;
use crate::{
    id::ResultId,
    protocol::{EditorTab, OpenAsSql},
};

impl Jobs {
    pub(crate) async fn open_as_sql(self: &Rc<Self>, call: OpenAsSql) -> Result<EditorTab> {
        let result = self.open_result(&call.result).await?;
        let source = match call.result {
            ResultId::Job(key) => {
                let record = self.record(&key).await?;
                EditorTab::for_query(record.connection.clone(), self.spec_to_repeat(&record))
            }
            ResultId::Preview { connection, path, .. } => {
                let sql = format!("SELECT * FROM {}", quote_path(&path, result.dialect));
                EditorTab { connection, sql, ..EditorTab::default() }
            }
            ResultId::JobList(_) => {
                return Err(Error::Invalid("No engine has this list of jobs.".into()));
            }
            ResultId::Pivot(_) => {
                return Err(Error::Invalid("No engine has a pivot’s rows.".into()));
            }
            ResultId::Differences(_) => {
                return Err(Error::Invalid(
                    "No engine has the differences of a comparison.".into(),
                ));
            }
        };
        let (rows, hidden) = (&result.rows, result.hidden());
        let sample = RecordBatch::new_empty(rows.schema().clone());
        let sql =
            view_as_sql(&source.sql, rows.columns(), &sample, &call.view, &hidden, result.dialect)?;
        Ok(EditorTab { sql, ..source })
    }
}
