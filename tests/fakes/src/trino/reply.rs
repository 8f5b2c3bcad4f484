//! The JSON of a reply.

use serde_json::{Value, json};

use super::query::{Query, Resource, Step};
use super::rows::{self, Rows};
use crate::fake::Context;
use crate::job::Job;
use crate::{Effect, Response, wire};

pub(super) fn write(query: &Query, step: &Step, origin: &str, context: &Context) -> Response {
    let job = &query.job;
    let id = &job.id;
    let mut head = json!({
        "id": id,
        "infoUri": format!("{origin}/ui/query.html?{id}"),
        "nextUri": step.next.map(|link| format!("{origin}/v1/statement/{}", link.path(id))),
        "stats": stats(job, step, context),
        "warnings": [],
    });
    if let Some(error) = &step.error {
        let location = job
            .scenario
            .line
            .map(|line| json!({ "lineNumber": line, "columnNumber": job.scenario.column }));
        head["error"] =
            json!({ "message": error.message, "errorName": error.name, "errorLocation": location });
    }
    // The queue knows nothing of a statement, not even that it writes.
    if step.link.resource == Resource::Queued {
        return wire::json(200, head);
    }

    let table = rows::table(job);
    head["columns"] = table.fields(&Rows);
    head["updateType"] = update_type(job).into();
    if job.writes_rows() && step.rows.end > 0 {
        head["updateCount"] = job.scenario.affected.into();
    }
    if !step.rows.is_empty() {
        head["data"] = 0.into();
    }
    // The page was cut when the step was made, and must be the same each time that it is fetched.
    let damage = context.effect.filter(|effect| **effect == Effect::MalformedPage);
    let page = table.served_page(&Rows, step.rows.clone(), usize::MAX, &job.scenario, damage);
    wire::json_bytes(200, wire::with_rows(head, "data", &page.rows))
}

fn stats(job: &Job, step: &Step, context: &Context) -> Value {
    let is_queued = step.state == "QUEUED";
    let odd_state = context.odd_state(job).filter(|_| step.state == "RUNNING");
    let has_run = step.link.resource == Resource::Executing;
    let progress = match job.scenario.run_ms {
        _ if !has_run => 0.0,
        0 => 1.0,
        run_ms => job.elapsed(step.at) as f64 / run_ms as f64,
    };
    json!({
        "state": odd_state.unwrap_or(step.state),
        "queued": is_queued,
        "scheduled": has_run,
        "progressPercentage": has_run.then_some(100.0 * progress),
        "elapsedTimeMillis": step.at - job.created_at,
        "processedBytes": (job.scenario.bytes as f64 * progress) as u64,
    })
}

fn update_type(job: &Job) -> Option<String> {
    let words = job.statement().trim_end_matches("_AS_SELECT").replace('_', " ");
    (!job.returns_rows()).then_some(words)
}
