//! Opening a result, loading its rows and releasing them.

use super::tasks::Task;
use crate::{
    Result,
    protocol::*,
    workbench::{Answer, Workbench},
};

impl Answer for OpenResult {
    async fn answer(self, bench: &Workbench) -> Result<OpenedResult> {
        let shown = bench.open_result(&self.job).await?;
        let (columns, view) = (shown.results.columns().to_vec(), shown.arranged().view.clone());
        Ok(OpenedResult { columns, view, state: shown.state() })
    }
}

impl Answer for ReleaseResult {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.release_results(&self.job);
        Ok(())
    }
}

impl Answer for FetchRows {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.shown(&self.job).map(|shown| shown.fetch(bench, self.rows))
    }
}

impl Answer for RetryRows {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.shown(&self.job).map(|shown| shown.retry(bench))
    }
}

impl Answer for LoadRows {
    async fn answer(self, bench: &Workbench) -> Result<ResultState> {
        let load = async |task: &Task| {
            task.load(0..self.rows, |_| Ok(())).await.map(|()| task.shown.state())
        };
        bench.task_on(&self.job, self.task, load).await
    }
}
