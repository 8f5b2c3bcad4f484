//! Jobs that make a table on Local, from a file or a result.

use std::{pin::pin, rc::Rc};

use async_trait::async_trait;
use futures::TryStreamExt;
use jobdeck_core::{
    Error, Result,
    connection::LOCAL,
    data::RowSink,
    engine::{NewTable, RowProducer},
    job::{Client, JobKind, JobSpec, JobState, Outcome, Problem, SessionState},
    sql,
};

use super::Jobs;
use crate::{
    id::{JobKey, ResultId},
    import::{FileRows, Load, LoadSource, Origin, Preview},
    protocol::{PreviewFiles, PreviewKeep, Run, RunLoad},
    record::JobRecord,
};

/// Rows that are fetched for a table stay in their result too, while that is smaller than this and
/// they are not stored.
const KEPT_BYTES: usize = 1 << 30;
const REFRESH_CANCELED: &str = "The table's query was canceled.";

impl Jobs {
    pub(crate) async fn run_load(self: &Rc<Self>, call: RunLoad) -> Result<JobRecord> {
        let title = call.load.title(|id| self.connections.name(id));
        let spec = JobSpec { kind: JobKind::Load, title, ..JobSpec::default() };
        let record = JobRecord { load: Some(call.load), ..self.new_record(LOCAL, spec)? };
        Ok(self.begin(record).await)
    }

    pub(crate) async fn preview_keep(self: &Rc<Self>, call: PreviewKeep) -> Result<Preview> {
        let rows = self.open_result(&call.result).await?.rows_to_keep()?;
        let mut preview = Preview::default();
        preview.describe(rows.columns(), true);
        if self.lacks_time_zones_for(&preview).await? {
            preview = Preview::default();
            preview.describe(rows.columns(), false);
        }
        preview.notes.extend(rows.progress().truncation);
        Ok(preview)
    }

    pub(crate) async fn preview_files(self: &Rc<Self>, call: PreviewFiles) -> Result<Preview> {
        let readers = self.context.host.file_readers.clone();
        let rows = FileRows { readers, files: call.files, options: call.options };
        let preview = rows.preview(true).await?;
        if self.lacks_time_zones_for(&preview).await? {
            return rows.preview(false).await;
        }
        Ok(preview)
    }

    /// It waits for DuckDB's start only where the answer matters.
    async fn lacks_time_zones_for(&self, preview: &Preview) -> Result<bool> {
        Ok(preview.needs_time_zones()
            && !self.connections.client(LOCAL)?.storage()?.has_time_zones().await?)
    }

    pub(super) fn new_table(self: &Rc<Self>, load: Load) -> NewTable {
        let jobs = self.clone();
        let rows: Box<dyn RowProducer> = match load.source {
            LoadSource::Files(files, options) => Box::new(FileRows {
                readers: self.context.host.file_readers.clone(),
                files,
                options,
            }),
            LoadSource::Result(id) => Box::new(ResultRows { jobs, id, must_be_whole: false }),
            LoadSource::Refresh(origin) => Box::new(RefreshedRows { jobs, origin: *origin }),
        };
        NewTable { name: load.table, if_exists: load.if_exists, rows }
    }

    /// The query that would give a result again, if it came from one.
    async fn origin(&self, id: &ResultId) -> Result<Option<Origin>> {
        let Some(job) = id.job() else { return Ok(None) };
        let record = self.record(job).await?;
        // The session was an editor tab's, and a raised cap was agreed for one job only.
        let state = state_for_refresh(&record.spec, self.connections.client_for(&record).ok());
        let spec = JobSpec {
            state,
            session: None,
            max_bytes_billed: None,
            statements_before: 0,
            ..record.spec
        };
        let is_query = !spec.sql.is_empty();
        Ok(is_query.then_some(Origin {
            connection: record.connection,
            spec,
            at: record.submitted_at,
            truncation: None,
        }))
    }

    /// Runs a kept table's query as a job of its own, with its place in the history, and writes
    /// its rows to `sink`. It fails unless that job succeeds.
    async fn refresh(
        self: &Rc<Self>,
        origin: &Origin,
        sink: &mut dyn RowSink,
    ) -> Result<Vec<String>> {
        origin.check_refreshable()?;
        let run = Run { connection: origin.connection.clone(), spec: origin.spec.clone() };
        let key = self.run(run).await?.key;
        let _cancel = CancelOnDrop(self, &key);
        // Where rows are produced as they are read, a query ends only once someone has read them.
        let is_due = |record: &JobRecord| record.state().has_ended() || record.has_rows();
        check_not_stopped(self.when(&key, is_due).await)?;
        let rows = ResultRows { jobs: self.clone(), id: key.clone().into(), must_be_whole: true };
        let notes = rows.write_to(sink).await.map_err(|error| match error {
            Error::Canceled => keeps_old_rows(REFRESH_CANCELED.into()),
            error => keeps_old_rows(error.to_string()),
        })?;
        check_not_stopped(self.ended(&key).await)?;
        Ok(notes)
    }
}

/// The job's state without what its SQL does not need, so that a refresh can outlast its session.
fn state_for_refresh(spec: &JobSpec, client: Option<Client>) -> SessionState {
    let mut state = spec.state.clone();
    let Some(dialect) = client.map(|client| client.capabilities().dialect) else { return state };
    // A view or macro may read a variable that the SQL does not name.
    state.objects.retain(|object| {
        object.definition.is_some()
            || object.name.starts_with("@@")
            || sql::count_mentions(&spec.sql, &object.name, dialect) > 0
    });
    if state.objects.is_empty() {
        state.server_session = None;
    }
    state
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

struct ResultRows {
    jobs: Rc<Jobs>,
    id: ResultId,
    must_be_whole: bool,
}

#[async_trait(?Send)]
impl RowProducer for ResultRows {
    async fn write_to(&self, sink: &mut dyn RowSink) -> Result<Vec<String>> {
        let origin = self.jobs.origin(&self.id).await?;
        let rows = self.jobs.open_result(&self.id).await?.rows_to_keep()?;
        sink.start(rows.columns()).await?;
        let keep = || !rows.is_archiving() && rows.progress().bytes < KEPT_BYTES;
        let mut batches = pin!(rows.stream_rows(0..u64::MAX, keep));
        let mut written = 0;
        while let Some(batch) = batches.try_next().await? {
            let done = rows.progress().total_rows.map(|total| written as f32 / total.max(1) as f32);
            written += batch.num_rows();
            if sink.write(batch, done).await?.is_break() {
                break;
            }
        }
        let progress = rows.progress();
        if let Some(origin) = origin {
            sink.set_comment(
                Origin { truncation: progress.truncation.clone(), ..origin }.into_comment(),
            );
        }
        match progress.truncation {
            Some(note) if self.must_be_whole && progress.is_incomplete => Err(Error::Invalid(note)),
            note => Ok(note.into_iter().collect()),
        }
    }
}

struct RefreshedRows {
    jobs: Rc<Jobs>,
    origin: Origin,
}

#[async_trait(?Send)]
impl RowProducer for RefreshedRows {
    async fn write_to(&self, sink: &mut dyn RowSink) -> Result<Vec<String>> {
        self.jobs.refresh(&self.origin, sink).await
    }
}
