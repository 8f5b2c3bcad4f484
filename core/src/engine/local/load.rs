//! Making a table from rows that the caller supplies, in one transaction.

use std::{ops::ControlFlow, rc::Rc};

use arrow_array::RecordBatch;
use arrow_ipc::writer::StreamWriter;
use async_trait::async_trait;
use futures::{
    FutureExt,
    future::{LocalBoxFuture, OptionFuture},
};

use super::{action::Action, execution::Execution, instance::LocalSession, write::Headroom};
use crate::{
    Error, Result,
    data::{Column, DuckDbColumns, RowSink, arrays::arrow_error, rows_for_duckdb},
    engine::NewTable,
    model::Problem,
    result::Page,
    sql::{Dialect::DuckDb, quote_name, quote_text},
};

/// How many of the new table's rows are shown as the job's result.
const SHOWN_ROWS: u64 = 1000;

impl Execution {
    pub(super) async fn load(&self, table: &NewTable) -> Result<Page> {
        if table.name.trim().is_empty() || table.name.contains(char::is_control) {
            return Err(Error::Invalid("The table needs a name, on one line.".into()));
        }
        // A session of its own closes when this ends, which undoes what was not committed.
        let session = self.unless_canceled(self.instance.session(None)).await??;
        self.begin(&session);
        let mut writer = Writer {
            job: self,
            session: session.clone(),
            table,
            comment: None,
            columns: Vec::new(),
            notes: Vec::new(),
            rows: 0,
            inserting: None,
        };
        let filled = async {
            let _headroom = Headroom::keep(&session).await?;
            let notes = self.unless_canceled(writer.fill()).await??;
            self.unless_in_doubt(&session, session.run("COMMIT")).await.map(|()| notes)
        };
        let filled = filled.await;
        if filled.is_err() {
            _ = session.run("ROLLBACK").await;
        }
        let action = if table.replace { Action::Deletes } else { Action::Writes };
        self.after_write(&session, &action, filled.is_ok()).await;
        let notes = filled?;

        let rows = writer.rows;
        self.report(|status| {
            status.stats.rows_affected = Some(rows);
            status.warnings.extend(notes.into_iter().chain(writer.notes).map(Problem::new));
        });
        // The table is committed, even if this preview fails.
        let sql = format!("FROM {} LIMIT {SHOWN_ROWS}", quote_name(&table.name, DuckDb));
        let preview = Execution::new(self.instance.clone(), self.clock.clone());
        let page = preview.first_page(&session, &sql).await.unwrap_or_else(|_| Page::no_table());
        let shown = page.rows.num_rows() as u64;
        let truncation = (shown < rows)
            .then(|| format!("These are the table's first {shown} rows. Query it for all."));
        Ok(Page { total_rows: Some(shown), truncation, ..page })
    }
}

struct Writer<'a> {
    job: &'a Execution,
    session: Rc<LocalSession>,
    table: &'a NewTable,
    comment: Option<String>,
    /// Empty until the transaction has begun.
    columns: Vec<Column>,
    notes: Vec<String>,
    rows: u64,
    /// DuckDB takes in one batch while the next is being made.
    inserting: Option<LocalBoxFuture<'static, Result<()>>>,
}

impl Writer<'_> {
    async fn fill(&mut self) -> Result<Vec<String>> {
        let notes = self.table.rows.write_to(self).await?;
        self.finish_insert().await?;
        if let Some(comment) = &self.comment {
            let (table, comment) =
                (quote_name(&self.table.name, DuckDb), quote_text(comment, DuckDb));
            self.session.run(&format!("COMMENT ON TABLE {table} IS {comment}")).await?;
        }
        Ok(notes)
    }

    async fn finish_insert(&mut self) -> Result<()> {
        OptionFuture::from(self.inserting.take()).await.unwrap_or(Ok(()))
    }
}

#[async_trait(?Send)]
impl RowSink for Writer<'_> {
    fn set_comment(&mut self, comment: String) {
        self.comment = Some(comment);
    }

    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        if columns.is_empty() {
            return Err(Error::Invalid("There are no columns to make a table of.".into()));
        }
        self.finish_insert().await?;
        let target = DuckDbColumns::new(columns);
        let table = quote_name(&self.table.name, DuckDb);
        let undo = if self.columns.is_empty() { "" } else { "ROLLBACK;" };
        let replace = if self.table.replace { "OR REPLACE" } else { "" };
        let sql = format!("{undo} BEGIN; CREATE {replace} TABLE {table} ({})", target.definition());
        self.columns = columns.into();
        self.notes = target.notes;
        self.rows = 0;
        self.session.run(&sql).await
    }

    async fn write(&mut self, rows: RecordBatch, done: Option<f32>) -> Result<ControlFlow<()>> {
        let stream = encode(&rows_for_duckdb(&self.columns, &rows)?).map_err(arrow_error)?;
        let session = self.session.clone();
        let table = self.table.name.clone();
        let insert = async move {
            session.connection.insert(&table, stream).await.map_err(|error| session.failure(error))
        };
        // It is sent before the one ahead of it has ended, so that DuckDB never waits for us.
        let mut insert = insert.boxed_local();
        let ended = (&mut insert).now_or_never().transpose()?;
        self.finish_insert().await?;
        self.inserting = ended.is_none().then_some(insert);
        self.rows += rows.num_rows() as u64;
        self.job.report(|status| status.stats.progress = done);
        Ok(ControlFlow::Continue(()))
    }
}

fn encode(rows: &RecordBatch) -> Result<Vec<u8>, arrow_schema::ArrowError> {
    let mut writer = StreamWriter::try_new(Vec::new(), rows.schema_ref())?;
    writer.write(rows)?;
    writer.into_inner()
}
