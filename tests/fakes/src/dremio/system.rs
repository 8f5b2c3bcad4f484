//! What Dremio tells of itself: a source's branches and tags, a plan, and Cloud's tables of jobs.
//! `sys.project.jobs` has those that run, and `jobs_recent` the rest.

use serde_json::json;

use crate::data::Table;
use crate::fake::Context;
use crate::job::Job;

const RECENT: &str = "sys.project.jobs_recent";

fn reads_jobs(job: &Job) -> bool {
    job.sql.contains("FROM sys.project.jobs")
}

pub(super) fn check_access(job: &mut Job, context: &Context) {
    if job.sql.contains(RECENT) && !context.settings.jobs_recent {
        job.scenario.fail = Some("accessDenied".into());
    }
}

pub(super) fn table(query: &Job, context: &Context) -> Option<Table> {
    references(query).or_else(|| plan(query)).or_else(|| jobs(query, context))
}

/// The same plan for any statement.
fn plan(query: &Job) -> Option<Table> {
    query.sql.starts_with("EXPLAIN PLAN FOR ").then(|| {
        let operators = [
            ("00-00    Screen", "25.0"),
            ("00-01      HashJoin(condition=[=($0, $1)], joinType=[inner])", "25.0"),
            ("01-00  ----  TableFunction(table=[Sales.orders])", "1.5E7"),
            ("00-02        Values(tuples=[[{ 1 }]])", "1.0"),
        ];
        let line = |(operator, rows)| {
            format!("{operator} : rowType = RecordType(BIGINT id): rowcount = {rows}, cumulative cost = {{tiny}}, id = 7\n")
        };
        let row = json!({ "text": operators.map(line).concat() }).to_string();
        Table::Literal(json!([{ "name": "text", "type": { "name": "VARCHAR" } }]), [row].into())
    })
}

fn references(query: &Job) -> Option<Table> {
    let (kind, names) = match query.sql.split_once(" IN ")?.0 {
        "SHOW BRANCHES" => ("Branch", ["dev", "main"]),
        "SHOW TAGS" => ("Tag", ["v1", "v2"]),
        _ => return None,
    };
    let column = |name| json!({ "name": name, "type": { "name": "VARCHAR" } });
    let row = |name| json!({ "refType": kind, "refName": name, "commitHash": "0f" }).to_string();
    let columns = ["refType", "refName", "commitHash"].map(column);
    Some(Table::Literal(json!(columns), names.map(row).into()))
}

/// The `job_id` of each job whose SQL is `LIKE 'start%'`, as things stood when `query` ran.
fn jobs(query: &Job, context: &Context) -> Option<Table> {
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
