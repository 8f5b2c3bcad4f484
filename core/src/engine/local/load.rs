//! Making a table from rows that the caller supplies, in one transaction.

use std::{ops::ControlFlow, rc::Rc};

use arrow_array::RecordBatch;
use async_trait::async_trait;

use super::{
    action::Action, append, execution::Execution, inserts::Inserts, instance::LocalSession,
    write::Headroom,
};
use crate::{
    Error, Result,
    data::{Column, DuckDbColumns, RowSink},
    display::count,
    engine::{IfExists, NewTable},
    model::Problem,
    result::Page,
    sql::{Dialect::DuckDb, quote_name, quote_text},
};

/// How many of the new table's rows are shown as the job's result.
const SHOWN_ROWS: u64 = 1000;
const INCOMPLETE: &str = "The table has only the rows that its source gave.";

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
            is_incomplete: false,
            target: None,
            rows: 0,
            inserts: Inserts::new(session.clone(), destination(table)),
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
        let is_replaced = table.if_exists == IfExists::Replace;
        let action = if is_replaced { Action::Deletes } else { Action::Writes };
        self.after_write(&session, &action, filled.is_ok()).await;
        let notes = filled?;

        let rows = writer.rows;
        self.report(|status| {
            status.stats.rows_affected = Some(rows);
            status.warnings.extend(notes.into_iter().map(Problem::new));
        });
        // The table is committed, even if this preview fails.
        let sql = format!("FROM {} LIMIT {SHOWN_ROWS}", quote_name(&table.name, DuckDb));
        let preview = Execution::new(self.instance.clone(), self.clock.clone());
        let page = preview.first_page(&session, &sql).await.unwrap_or_else(|_| Page::no_table());
        let shown = page.rows.num_rows() as u64;
        let may_have_more = table.if_exists == IfExists::Append && shown == SHOWN_ROWS;
        let truncation = (shown < rows || may_have_more).then(|| {
            format!("These are the table's first {} rows. Query it for all.", count(shown))
        });
        let truncation = truncation.or(writer.is_incomplete.then(|| INCOMPLETE.into()));
        Ok(Page { total_rows: Some(shown), truncation, ..page })
    }
}

struct Writer<'a> {
    job: &'a Execution,
    session: Rc<LocalSession>,
    table: &'a NewTable,
    comment: Option<String>,
    is_incomplete: bool,
    /// Absent until the transaction has begun.
    target: Option<DuckDbColumns>,
    rows: u64,
    inserts: Inserts,
}

impl Writer<'_> {
    async fn fill(&mut self) -> Result<Vec<String>> {
        let mut notes = self.table.rows.write_to(self).await?;
        self.inserts.finish().await?;
        if let Some(comment) = &self.comment {
            let (table, comment) =
                (quote_name(&self.table.name, DuckDb), quote_text(comment, DuckDb));
            self.session.run(&format!("COMMENT ON TABLE {table} IS {comment}")).await?;
        }
        let target = self.target.take().ok_or_else(no_columns)?;
        if self.table.if_exists == IfExists::Append {
            notes.extend(append::finish(&self.session, &self.table.name, &target).await?);
        }
        notes.extend(target.notes);
        Ok(notes)
    }
}

#[async_trait(?Send)]
impl RowSink for Writer<'_> {
    fn set_comment(&mut self, comment: String) {
        self.comment = Some(comment);
    }

    fn mark_incomplete(&mut self) {
        self.is_incomplete = true;
    }

    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        if columns.is_empty() {
            return Err(no_columns());
        }
        self.inserts.finish().await?;
        let target = DuckDbColumns::new(columns, self.session.has_icu);
        let modifier = match self.table.if_exists {
            IfExists::Fail => "",
            IfExists::Replace => "OR REPLACE",
            IfExists::Append => {
                append::check_names(&self.session, &self.table.name, &target).await?;
                "TEMP"
            }
        };
        let table = quote_name(destination(self.table), DuckDb);
        let undo = if self.target.is_some() { "ROLLBACK;" } else { "" };
        let sql =
            format!("{undo} BEGIN; CREATE {modifier} TABLE {table} ({})", target.definition());
        self.target = Some(target);
        self.rows = 0;
        self.session.run(&sql).await
    }

    async fn write(&mut self, rows: RecordBatch, done: Option<f32>) -> Result<ControlFlow<()>> {
        let target = self.target.as_ref().ok_or_else(no_columns)?;
        self.inserts.add(&target.convert(&rows)?).await?;
        self.rows += rows.num_rows() as u64;
        self.job.report(|status| status.stats.progress = done);
        Ok(ControlFlow::Continue(()))
    }
}

/// The table that the rows are written to.
fn destination(table: &NewTable) -> &str {
    match table.if_exists {
        IfExists::Append => append::STAGING,
        _ => &table.name,
    }
}

fn no_columns() -> Error {
    Error::Invalid("There are no columns to make a table of.".into())
}
