//! Sessions. One is known by the job that made it, and keeps nothing.

use serde_json::Value;

use crate::fake::Context;
use crate::job::Job;
use crate::wire::Refusal;

const IDLE_MS: u64 = 24 * 3_600_000;

/// The id of the session that `job` makes or runs in.
pub(super) fn id(job: &Job) -> Option<String> {
    let query = &job.configuration["query"];
    named(query)
        .map(String::from)
        .or((query["createSession"] == true).then(|| format!("session-{}", job.id)))
}

fn named(query: &Value) -> Option<&str> {
    let mut properties = query["connectionProperties"].as_array()?.iter();
    properties.find(|property| property["key"] == "session_id")?["value"].as_str()
}

/// Refuses a job for a session that has expired or is somewhere else.
pub(super) fn check(job: &Job, context: &Context) -> Result<(), Refusal> {
    let query = &job.configuration["query"];
    let Some(wanted) = named(query) else { return Ok(()) };
    if query["createSession"] == true {
        return Err(Refusal::invalid("A job cannot both create a session and name one."));
    }
    match context.jobs.all.iter().rfind(|other| id(other).as_deref() == Some(wanted)) {
        Some(last) if last.created_at + IDLE_MS < context.now => Err(Refusal::invalid(format!(
            "Session {wanted} has expired and is no longer available."
        ))),
        Some(last) if last.location == job.location => Ok(()),
        _ => Err(Refusal::new(404, "notFound", format!("Not found: Session {wanted}"))),
    }
}
