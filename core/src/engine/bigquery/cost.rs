//! What a query would cost, and enforcing the byte cap on a script.
//!
//! BigQuery refuses a statement that would bill more than `maximumBytesBilled`. It does not promise
//! to add up a script's statements, so we do: by a dry run before, and by its child jobs meanwhile.

use super::{
    api::Api,
    configuration,
    status::{as_placed_failure, problem},
    wire::{Int64, Job},
};
use crate::{
    Error, Result,
    engine::transport::escaped,
    model::{Accuracy, JOB_ID_PREFIX, JobHandle, JobSpec, Problem},
    sql::{self, Dialect::GoogleSql},
};

/// The first words of the statements that a script's dry run gets past. It stops at DDL, a call,
/// dynamic SQL and any control statement.
const DRY_RUN_STATEMENTS: &[&str] =
    &["select", "with", "from", "(", "insert", "update", "delete", "merge", "declare", "set"];
const PARTLY_RUN: &str = "The statements that had ended have run and were billed. Narrow the \
                          script, or confirm its cost.";

impl Api {
    pub(super) async fn dry_run(&self, spec: &JobSpec) -> Result<Job> {
        let mut configuration = configuration::from_spec(spec, None)?;
        configuration.insert("dryRun".into(), true.into());
        // A dry run must not leave a session behind.
        if let Some(query) = configuration.get_mut("query").and_then(|it| it.as_object_mut()) {
            query.shift_remove("createSession");
        }
        let job = self
            .insert(None, super::session::location(&spec.state), configuration)
            .await
            .map_err(as_placed_failure)?;
        let status = job.status.as_ref().ok_or_else(|| Error::malformed("it is no dry run"))?;
        if let Some(error) = &status.error_result {
            return Err(Error::Failed(Box::new(problem(error))));
        }
        Ok(job)
    }

    pub(super) async fn estimate(&self, spec: &JobSpec) -> Result<(u64, Accuracy)> {
        Ok(self.dry_run(spec).await?.estimate(&spec.sql))
    }

    /// Refuses a script whose statements are known to pass `byte_cap` together, before any has run.
    pub(super) async fn check_script_cost(&self, spec: &JobSpec, byte_cap: u64) -> Result<()> {
        if !sql::is_script(&spec.sql, GoogleSql) {
            return Ok(());
        }
        match self.estimate(spec).await {
            Ok((bytes, accuracy)) if bytes > byte_cap => Err(Error::Failed(Box::new(Problem {
                advice: Some("Nothing was billed. Narrow the script, or confirm its cost.".into()),
                over_byte_cap: true,
                bytes_needed: Some(bytes),
                accuracy,
                ..Problem::new("The script’s statements together are over the cost cap.")
            }))),
            Err(error) if error.is_transient() => Err(error),
            // A script that runs well can fail its dry run.
            _ => Ok(()),
        }
    }

    pub(super) async fn job_with_total(&self, handle: &JobHandle) -> Result<Job> {
        Ok(self.with_total(self.job(handle).await?).await)
    }

    /// Gives a script of ours that has not succeeded what its statements have billed so far.
    pub(super) async fn with_total(&self, mut job: Job) -> Job {
        if job.script_cap().is_some()
            && !job.has_succeeded()
            && let Ok(handle) = job.handle()
            && let Ok(total) = self.billed_by_children(&handle).await
        {
            let total = total.max(job.billed()).min(i64::MAX as u64);
            let query = job.statistics.get_or_insert_default().query.get_or_insert_default();
            query.total_bytes_billed = Some(Int64(total as i64));
        }
        job
    }

    async fn billed_by_children(&self, script: &JobHandle) -> Result<u64> {
        let fields = escaped("nextPageToken,jobs/statistics/query/totalBytesBilled");
        let query = format!("maxResults=1000&parentJobId={}&fields={fields}", escaped(&script.id));
        let mut total = 0;
        let mut page = None;
        loop {
            let list = self.list(script.project.as_deref(), &query, page.as_deref()).await?;
            let children = list.jobs.unwrap_or_default();
            total = children.iter().map(Job::billed).fold(total, u64::saturating_add);
            page = list.next_page_token.filter(|_| !children.is_empty());
            if page.is_none() {
                return Ok(total);
            }
        }
    }
}

impl Job {
    /// What this dry run of `sql` says.
    fn estimate(&self, sql: &str) -> (u64, Accuracy) {
        let stats = self.stats();
        let security =
            self.statistics.as_ref().and_then(|all| all.row_level_security_statistics.as_ref());
        let is_hidden = security.is_some_and(|it| it.row_level_security_applied == Some(true));
        let word =
            self.query_statistics().and_then(|it| it.total_bytes_processed_accuracy.as_deref());
        // Temporary functions and one query are no script to BigQuery.
        let is_partial = stats.query_type.as_deref() != Some("SELECT") && stops_dry_run(sql);
        let accuracy = match (word.unwrap_or("PRECISE"), is_partial) {
            _ if is_hidden => Accuracy::Unknown,
            ("PRECISE", false) => Accuracy::Exact,
            ("UPPER_BOUND", false) => Accuracy::AtMost,
            ("PRECISE" | "LOWER_BOUND", _) => Accuracy::AtLeast,
            _ => Accuracy::Unknown,
        };
        match (stats.bytes_processed, accuracy) {
            (None, _) | (Some(0), Accuracy::AtLeast) => (0, Accuracy::Unknown),
            (Some(bytes), _) => (bytes, accuracy),
        }
    }

    pub(super) fn is_script_over_cap(&self) -> bool {
        self.script_cap().is_some_and(|byte_cap| self.billed() > byte_cap)
    }

    /// Why a script that is over its cap was stopped.
    pub(super) fn stopped_at_cap(&self) -> Problem {
        Problem {
            advice: Some(PARTLY_RUN.into()),
            over_byte_cap: true,
            bytes_needed: Some(self.billed()),
            accuracy: Accuracy::AtLeast,
            ..Problem::new("The script was stopped: its statements together passed the cost cap.")
        }
    }

    /// A statement's refusal at the cap, as a problem of the script that it is in.
    pub(super) fn for_whole_script(&self, problem: Problem) -> Problem {
        if !problem.over_byte_cap || !self.is_script() {
            return problem;
        }
        Problem {
            advice: Some(PARTLY_RUN.into()),
            bytes_needed: problem.bytes_needed.map(|bytes| bytes.saturating_add(self.billed())),
            accuracy: Accuracy::AtLeast,
            ..problem
        }
    }

    /// For a script that was too quick to be stopped.
    pub(super) fn cap_warning(&self) -> Option<Problem> {
        const WARNING: &str = "The script’s statements together billed more than the cost cap. It \
                               ended before it could be stopped.";
        (self.has_succeeded() && self.is_script_over_cap()).then(|| Problem::new(WARNING))
    }

    /// The cap of a script that we submitted. Other clients' scripts are not ours to stop.
    fn script_cap(&self) -> Option<u64> {
        let id = self.job_reference.as_ref()?.job_id.as_ref()?;
        let byte_cap = self.configuration.as_ref()?.get("query")?.get("maximumBytesBilled")?;
        let byte_cap = Int64::try_from(byte_cap.clone()).ok()?.count();
        (id.starts_with(JOB_ID_PREFIX) && self.is_script()).then_some(byte_cap)
    }

    fn is_script(&self) -> bool {
        let sql = self.configuration.as_ref().and_then(|all| all.get("query")?["query"].as_str());
        sql.is_some_and(|sql| sql::is_script(sql, GoogleSql))
    }

    fn has_succeeded(&self) -> bool {
        self.status.as_ref().is_some_and(|status| {
            status.state.as_deref() == Some("DONE") && status.error_result.is_none()
        })
    }

    fn billed(&self) -> u64 {
        self.query_statistics().and_then(|query| query.total_bytes_billed).map_or(0, Int64::count)
    }
}

/// Whether `sql` is a script with a statement that its dry run does not get past.
fn stops_dry_run(sql: &str) -> bool {
    let is_counted = |statement: &str| {
        sql::tokens(statement, GoogleSql)
            .next()
            .is_some_and(|first| first.is_any(DRY_RUN_STATEMENTS))
    };
    sql::is_script(sql, GoogleSql) && !sql::split(sql, GoogleSql).all(|at| is_counted(&sql[at]))
}
