//! Previews of loads, and the results that loads keep.

use std::rc::{Rc, Weak};

use async_trait::async_trait;

use super::{Answer, Parts, Workbench};
use crate::{
    Error, Result,
    connection::LOCAL,
    import::{Origin, Preview, ResultSource, Source, preview},
    job::{JobKey, JobSpec, JobState, Outcome, Problem},
    protocol::*,
    result::Results,
};

impl Answer for PreviewFile {
    async fn answer(self, bench: &Workbench) -> Result<Preview> {
        preview(&bench.host.platform, &self.file, &self.options).await
    }
}

impl Answer for PreviewKeep {
    async fn answer(self, bench: &Workbench) -> Result<Preview> {
        let results = &bench.open_result(&self.job).await?.results;
        let mut preview = Preview::default();
        preview.describe(results.columns());
        preview.notes.extend(results.progress().cap);
        Ok(preview)
    }
}

impl Answer for ListLocalTables {
    async fn answer(self, bench: &Workbench) -> Result<Vec<String>> {
        let engine = bench.client(LOCAL)?.engine;
        let entries = engine.children(&engine.home(), None).await?.entries;
        Ok(entries.into_iter().map(|entry| entry.name.to_lowercase()).collect())
    }
}

impl Workbench {
    pub(super) fn result_source(&self) -> Rc<dyn ResultSource> {
        Rc::new(JobResults(Rc::downgrade(&self.0)))
    }

    /// Runs a kept table's query as a job of its own, with its place in the history.
    async fn run_again(&self, origin: &Origin) -> Result<JobKey> {
        let run = Run { connection: origin.connection.clone(), spec: origin.spec.clone() };
        let key = run.answer(self).await?.key;
        let cancel = CancelOnDrop(self, &key);
        self.followed.until_ended(&key).await;
        std::mem::forget(cancel);
        let problem = match self.record(&key).await?.status.state {
            JobState::Ended(Outcome::Failed(problem) | Outcome::Unknown(problem)) => problem,
            JobState::Ended(Outcome::Succeeded) => return Ok(key),
            _ => Problem::new("The table's query was canceled."),
        };
        let advice = Some("The table keeps its old rows.".into());
        Err(Error::Failed(Box::new(Problem { advice, ..Problem::new(problem.message) })))
    }
}

/// A refresh that is canceled takes its query with it.
struct CancelOnDrop<'a>(&'a Workbench, &'a JobKey);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.followed.cancel(self.1);
    }
}

struct JobResults(Weak<Parts>);

#[async_trait(?Send)]
impl ResultSource for JobResults {
    async fn results(&self, source: &Source) -> Result<(Origin, Results)> {
        let bench = Workbench(self.0.upgrade().ok_or(Error::Canceled)?);
        let key = match source {
            Source::Result(key) => key.clone(),
            Source::Refresh(origin) => bench.run_again(origin).await?,
            Source::File(..) => return Err(Error::Invalid("A file is no job's result.".into())),
        };
        let record = bench.record(&key).await?;
        // The session was an editor tab's, and a raised cap was agreed for one job only.
        let spec = JobSpec { session: None, max_bytes_billed: None, ..record.spec };
        let origin = Origin { connection: record.connection, spec, at: record.submitted_at };
        Ok((origin, bench.open_result(&key).await?.results.clone()))
    }
}
