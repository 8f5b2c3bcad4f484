//! A result's rows on their way into a Local table, which remembers the query that gave them.

use std::{pin::pin, rc::Rc};

use async_trait::async_trait;
use futures::TryStreamExt;
use jobdeck_core::{
    Result,
    data::RowSink,
    engine::RowProducer,
    job::{Client, JobSpec, SessionState},
    sql,
};

use super::Jobs;
use crate::{id::ResultId, import::Origin};

/// Rows that are fetched for a table stay in their result too, while that is smaller than this and
/// they are not stored.
const KEPT_BYTES: usize = 1 << 30;

impl Jobs {
    /// The query that would give a result again, if it came from one.
    async fn origin(&self, id: &ResultId) -> Result<Option<Origin>> {
        let Some(job) = id.job() else { return Ok(None) };
        let record = self.record(job).await?;
        // The session was an editor tab's, and any project may be billed by the time of a refresh.
        let spec = record.spec_to_repeat(None);
        let state = state_for_refresh(&spec, self.connections.client_for(&record).ok());
        let spec = JobSpec { state, session: None, statements_before: 0, ..spec };
        let is_query = !spec.sql.is_empty();
        Ok(is_query.then_some(Origin {
            connection: record.connection,
            spec,
            at: record.submitted_at,
            truncation: None,
        }))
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

pub(super) struct ResultRows {
    pub jobs: Rc<Jobs>,
    pub id: ResultId,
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
        if progress.truncation.is_some() {
            sink.mark_incomplete();
        }
        if let Some(origin) = origin {
            sink.set_comment(
                Origin { truncation: progress.truncation.clone(), ..origin }.into_comment(),
            );
        }
        Ok(progress.truncation.into_iter().collect())
    }
}
