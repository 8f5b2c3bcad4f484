//! Asking for a statement's plan. That is a job like any other.

use futures::TryStreamExt;

use super::Client;
use crate::{
    Error, Result,
    data::cell_text,
    engine::{Explainer, unsupported},
    model::{ExplainMode, JobSpec, QueryPlan},
    result::Results,
    sql,
};

impl Client {
    /// The job that has the plan of the one statement of `spec`. It never writes.
    ///
    /// If its SQL is an `EXPLAIN`, [`read_plan`](Self::read_plan) gives the plan from its results.
    /// Otherwise [`describe`](Self::describe) does.
    pub fn explain(&self, spec: &JobSpec, mode: ExplainMode) -> Result<JobSpec> {
        let engine = self.capabilities();
        let refusal = |why: &str| Err(Error::Invalid(format!("Nothing was run: {why}.")));
        let statement = sql::explained(&spec.sql).unwrap_or(&spec.sql);
        let [only] = &sql::statements(statement, engine.dialect)[..] else {
            return refusal("a plan is of a single statement");
        };
        let spec = JobSpec { sql: statement[only.text.clone()].into(), ..spec.clone() };
        let job = match mode {
            ExplainMode::Estimate if !engine.estimates_plans => {
                return Err(unsupported("give a plan without running the query"));
            }
            ExplainMode::Analyze if !engine.analyzes_plans => {
                return Err(unsupported("measure a plan"));
            }
            _ => self.explainer()?.explain(spec, mode)?,
        };
        if self.writes(&job) {
            return refusal("measuring this statement would run it, and it may change data");
        }
        Ok(job)
    }

    /// The plan in the results of an `EXPLAIN`.
    pub async fn read_plan(&self, results: &Results) -> Result<QueryPlan> {
        let batches: Vec<_> = results.stream(usize::MAX).try_collect().await?;
        let Some(batch) = batches.iter().rfind(|batch| batch.num_rows() > 0) else {
            return Ok(QueryPlan::default());
        };
        let cells = results.columns().iter().zip(batch.columns());
        let row = cells.map(|(column, array)| cell_text(column, array, batch.num_rows() - 1));
        Ok(self.explainer()?.read_plan(row.map(Option::unwrap_or_default).collect()))
    }

    fn explainer(&self) -> Result<&dyn Explainer> {
        self.engine.parts().explainer.ok_or_else(|| unsupported("give a plan"))
    }
}
