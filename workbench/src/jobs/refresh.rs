//! Running a kept table's query again, as a job of its own with its place in the history.

use std::rc::Rc;

use async_trait::async_trait;
use jobdeck_core::{
    Error, Result,
    connection::LOCAL,
    data::{RowSink, unique_names},
    engine::RowProducer,
    job::{JobSpec, JobState, Outcome, Problem},
};

use super::{Jobs, kept_rows::ResultRows};
use crate::{
    id::{JobKey, ResultId},
    import::Origin,
    protocol::Run,
    record::JobRecord,
};

const REFRESH_CANCELED: &str = "The table's query was canceled.";

pub(super) struct RefreshedRows {
    pub jobs: Rc<Jobs>,
    pub table: String,
    pub origin: Origin,
}

/// What a refresh must not lose of the table.
struct Replaced {
    columns: Vec<String>,
    is_whole: bool,
}

#[async_trait(?Send)]
impl RowProducer for RefreshedRows {
    /// It fails unless the query succeeds.
    async fn write_to(&self, sink: &mut dyn RowSink) -> Result<Vec<String>> {
        let Self { jobs, origin, .. } = self;
        origin.check_refreshable()?;
        self.replaced().await?;
        let run = Run { connection: origin.connection.clone(), spec: origin.spec.clone() };
        let key = jobs.run(run).await?.key;
        let _cancel = CancelOnDrop(jobs, &key);
        // Where rows are produced as they are read, a query ends only once someone has read them.
        let is_due = |record: &JobRecord| record.state().has_ended() || record.has_rows();
        check_not_stopped(jobs.when(&key, is_due).await)?;
        let rows = ResultRows { jobs: jobs.clone(), id: key.clone().into() };
        let write = async {
            let Replaced { columns, is_whole } = self.replaced().await?;
            self.check_no_column_is_lost(&rows.id, columns).await?;
            let notes = rows.write_to(sink).await?;
            self.check_no_row_is_lost(&rows.id, is_whole).await?;
            Ok(notes)
        };
        let notes = write.await.map_err(|error| match error {
            Error::Canceled => keeps_old_rows(REFRESH_CANCELED.into()),
            error => keeps_old_rows(error.to_string()),
        })?;
        check_not_stopped(jobs.ended(&key).await)?;
        Ok(notes)
    }
}

impl RefreshedRows {
    /// The table that has the name now. It fails if that is another query's.
    async fn replaced(&self) -> Result<Replaced> {
        let local = self.jobs.connections.client(LOCAL)?;
        let mut path = local.home();
        let mut entries = local.children(&path, None).await?.entries.into_iter();
        let Some(entry) = entries.find(|it| it.name.eq_ignore_ascii_case(&self.table)) else {
            return Ok(Replaced { columns: Vec::new(), is_whole: false });
        };
        path.push(entry.name);
        let table = local.describe_entry(&path).await?;
        let origin = table.comment.as_deref().and_then(Origin::from_comment);
        let Some(origin) = origin.filter(|origin| self.asks_the_same(origin)) else {
            return Err(Error::Invalid(format!(
                "The table that is now called {} was not kept from this query, so it was left alone.",
                self.table
            )));
        };
        let columns = table.fields.into_iter().map(|field| field.name).collect();
        Ok(Replaced { columns, is_whole: origin.truncation.is_none() })
    }

    /// A connection that is gone may have been replaced by its namesake.
    fn asks_the_same(&self, kept: &Origin) -> bool {
        let asked = |Origin { connection, spec, .. }: &Origin| {
            let name = self.jobs.connections.name(connection);
            let JobSpec { sql, parameters, settings, state, .. } = spec.clone();
            let defined: Vec<_> =
                state.objects.iter().filter(|it| it.definition.is_some()).cloned().collect();
            (name, sql, parameters, settings, state.settings(), defined)
        };
        asked(kept) == asked(&self.origin)
    }

    /// Only a table that its engine had cut short before may be replaced by rows that it cuts short.
    async fn check_no_row_is_lost(&self, result: &ResultId, was_whole: bool) -> Result<()> {
        let progress = self.jobs.open_result(result).await?.rows.progress();
        match progress.truncation {
            Some(note) if progress.is_incomplete || was_whole => Err(Error::Invalid(note)),
            _ => Ok(()),
        }
    }

    async fn check_no_column_is_lost(&self, result: &ResultId, columns: Vec<String>) -> Result<()> {
        let given = unique_names(self.jobs.open_result(result).await?.rows_to_keep()?.columns());
        let mut lost = columns;
        lost.retain(|name| !given.iter().any(|it| it.eq_ignore_ascii_case(name)));
        if lost.is_empty() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "The query does not give all the columns of {}. If you can do without {}, drop that \
             with ALTER TABLE and refresh again.",
            self.table,
            lost.join(", ")
        )))
    }
}

/// Fails if the query of a refresh has ended without success.
fn check_not_stopped(record: Option<JobRecord>) -> Result<()> {
    match record.map(|record| record.status.state) {
        Some(JobState::Ended(Outcome::Failed(problem) | Outcome::Unknown(problem))) => {
            Err(keeps_old_rows(problem.message))
        }
        Some(JobState::Ended(Outcome::Canceled(_))) | None => {
            Err(keeps_old_rows(REFRESH_CANCELED.into()))
        }
        Some(_) => Ok(()),
    }
}

fn keeps_old_rows(message: String) -> Error {
    let advice = Some("The table keeps its old rows.".into());
    Error::Failed(Box::new(Problem { advice, ..Problem::new(message) }))
}

/// A refresh that stops takes its query with it, unless that has ended.
struct CancelOnDrop<'a>(&'a Jobs, &'a JobKey);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.press_cancel(self.1);
    }
}
