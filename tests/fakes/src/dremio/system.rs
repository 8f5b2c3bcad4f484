//! Cloud's tables of jobs: `sys.project.jobs` has those that run, and `jobs_recent` the rest.

use serde_json::json;

use crate::data::Table;
use crate::fake::Context;
use crate::job::Job;

const RECENT: &str = "sys.project.jobs_recent";

pub(super) fn reads_jobs(job: &Job) -> bool {
    job.sql.contains("FROM sys.project.jobs")
}

pub(super) fn check_access(job: &mut Job, context: &Context) {
    if job.sql.contains(RECENT) && !context.settings.jobs_recent {
        job.scenario.fail = Some("accessDenied".into());
    }
}

/// The `job_id` of each job whose SQL is `LIKE 'start%'`, as things stood when `query` ran.
pub(super) fn table(query: &Job, context: &Context) -> Option<Table> {
    if !reads_jobs(query) {
        return None;
    }
    let start = query.sql.split_once(" LIKE '")?.1.split_once("%'")?.0;
    let at = query.ends_at();
    let is_listed = |job: &&Job| {
        job.project == query.project
            && job.sql.starts_with(start)
            && job.created_at <= at
            && (job.ended_at(at).is_none() || query.sql.contains(RECENT))
    };
    let rows = context.jobs.all.iter().filter(is_listed);
    let rows = rows.map(|job| json!({ "job_id": job.id }).to_string()).collect();
    Some(Table::Literal(json!([{ "name": "job_id", "type": { "name": "VARCHAR" } }]), rows))
}
