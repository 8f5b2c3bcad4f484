//! Trino's list of queries, which holds those that run and the latest that have ended.

use async_trait::async_trait;

use super::{
    Trino, may_write,
    query::{STOPPED, stopped_write},
};
use crate::{Result, engine::JobDirectory, model::*};

/// It keeps the listing out of the list.
const MARK: &str = "/* jobdeck: list of queries */";

#[async_trait(?Send)]
impl JobDirectory for Trino {
    async fn list(&self, all_users: bool, _page: Option<&str>) -> Result<ServerJobs> {
        let millis = |column| format!("CAST(to_unixtime({column}) * 1000 AS bigint)");
        let sql = format!(
            "{MARK} SELECT query_id, \"user\", state, error_code, {}, {}, query \
             FROM system.runtime.queries WHERE NOT starts_with(query, '{MARK}'){} \
             ORDER BY created DESC",
            millis("created"),
            millis("\"end\""),
            if all_users { "" } else { " AND \"user\" = current_user" },
        );
        let jobs = self.texts(&sql).await?.into_iter().filter_map(listed).collect();
        Ok(ServerJobs { jobs, next: None })
    }
}

fn listed(row: Vec<String>) -> Option<ServerJob> {
    let [id, user, state, error, created, ended, sql] = row.try_into().ok()?;
    let state = match (state.as_str(), error.as_str()) {
        ("FINISHED", _) => JobState::Ended(Outcome::Succeeded),
        ("FAILED", _) if STOPPED.contains(&&*error) && may_write(&sql) => {
            JobState::Ended(Outcome::Unknown(stopped_write(Problem::new(error))))
        }
        ("FAILED", "USER_CANCELED") => JobState::Ended(Outcome::Canceled(None)),
        ("FAILED", _) => JobState::Ended(Outcome::Failed(Problem::new(error))),
        ("QUEUED" | "WAITING_FOR_RESOURCES" | "DISPATCHING", _) => JobState::Queued,
        _ => JobState::Running,
    };
    let started_at = created.parse().ok();
    let stats = JobStats { started_at, ended_at: ended.parse().ok(), ..JobStats::default() };
    let status = JobStatus { state, stats, ..JobStatus::default() };
    let spec = JobSpec::query(sql);
    let summary = JobSummary::new(&spec, &status, started_at);
    Some(ServerJob { id, user: Some(user), sql: spec.sql, summary })
}
