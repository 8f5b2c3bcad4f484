//! BigQuery's REST API, version 2.

mod all_types;
mod encoding;
mod list;
mod plan;
mod resource;
mod results;
mod script;
mod session;
mod submit;
mod upload;
mod warehouse;

use std::collections::HashMap;

use serde_json::{Value, json};

pub use encoding::TimestampFormat;
pub(crate) use results::LongPoll;
pub use results::bigquery_workload_page;
pub(crate) use submit::plain_job;

use crate::fake::{Answer, Context};
use crate::wire::{self, Call, Refusal};
use crate::{Response, oauth};

#[derive(Debug, Default)]
pub(crate) struct BigQuery {
    /// The body and the job of each `requestId` that jobs.query has seen.
    requests: HashMap<String, (Value, usize)>,
    warehouse: warehouse::Warehouse,
    uploads: upload::Uploads,
}

impl BigQuery {
    pub fn route(&mut self, call: &Call, context: &mut Context) -> Result<Answer, Refusal> {
        let path = call.path();
        let path = match (call.method(), path.as_slice()) {
            ("GET", ["o", "oauth2", "v2", "auth"]) => {
                return Ok(Answer::Now(oauth::authorize(call, context)));
            }
            (_, ["bigquery", "v2", "projects", rest @ ..]) => rest,
            (_, ["upload", "bigquery", "v2", "projects", rest @ ..])
                if rest.ends_with(&["jobs"]) =>
            {
                rest
            }
            _ => return Ok(Answer::Now(wire::html(404, "Not Found"))),
        };
        if !context.admits(call.authorization().and_then(|value| value.strip_prefix("Bearer "))) {
            let message = "Request had invalid authentication credentials.";
            return Err(Refusal::new(401, "authError", message));
        }
        if let Some(project) = path.first().filter(|p| !context.settings.has_project(p)) {
            return Err(Refusal::not_found(format!("Not found: Project {project}")));
        }
        self.warehouse.catch_up(context);
        let body = match (call.method(), path) {
            (_, [project, "jobs"]) if call.path()[0] == "upload" => {
                return self.uploads.route(call, context, project).map(Answer::Now);
            }
            (_, [project, "datasets", rest @ ..]) => {
                return self.warehouse.route(call, context, project, rest).map(Answer::Now);
            }
            ("GET", []) => list::projects(call, context)?,
            ("GET", [project, "jobs"]) => list::jobs(call, context, project)?,
            ("POST", [project, "jobs"]) => submit::insert(call, context, project)?,
            ("POST", [project, "queries"]) => return self.query(call, context, project),
            ("GET", [project, "jobs", id]) => {
                let job = find(call, context, project, id)?;
                resource::job(&context.jobs.all[job], context)
            }
            ("POST", [project, "jobs", id, "cancel"]) => {
                let job = find(call, context, project, id)?;
                context.jobs.all[job].cancel_at.get_or_insert(context.now);
                let job = resource::job(&context.jobs.all[job], context);
                json!({ "kind": "bigquery#jobCancelResponse", "job": job })
            }
            ("GET", [project, "queries", id]) => {
                let job = find(call, context, project, id)?;
                return LongPoll::from_url(call, job, context)?.answer(context);
            }
            _ => return Ok(Answer::Now(wire::html(404, "Not Found"))),
        };
        Ok(Answer::Now(wire::json(200, body)))
    }
}

/// Finds a job, which outside the two multi-regions takes its location.
fn find(call: &Call, context: &Context, project: &str, id: &str) -> Result<usize, Refusal> {
    let visible = |&index: &usize| {
        let job = &context.jobs.all[index];
        let located = match call.param("location") {
            Some(location) => location.eq_ignore_ascii_case(&job.location),
            None => matches!(job.location.as_str(), "US" | "EU"),
        };
        located && context.now >= job.created_at + job.scenario.hidden_ms
    };
    let missing = || Refusal::not_found(format!("Not found: Job {project}:{id}"));
    context.jobs.find(project, id).filter(visible).ok_or_else(missing)
}

/// The address of what is at `path` below the projects.
fn self_link(path: &str) -> String {
    format!("https://bigquery.invalid/bigquery/v2/projects/{path}")
}

/// Reads an integer, which JSON may carry as a number or as a string.
fn integer(object: &Value, name: &str) -> Result<Option<u64>, Refusal> {
    let value = &object[name];
    match value.as_u64().or_else(|| value.as_str()?.parse().ok()) {
        None if !value.is_null() => Err(Refusal::invalid(format!("Invalid value at '{name}'"))),
        number => Ok(number),
    }
}

/// The HTTP status under which a job's failure is reported.
fn status_of(reason: &str) -> u16 {
    match reason {
        "accessDenied" | "quotaExceeded" | "billingNotEnabled" | "blocked" | "responseTooLarge"
        | "rateLimitExceeded" => 403,
        "notFound" => 404,
        "duplicate" => 409,
        "stopped" => 499,
        "backendError" | "internalError" => 500,
        "notImplemented" => 501,
        _ => 400,
    }
}

pub(crate) fn error_response(refusal: &Refusal) -> Response {
    let Refusal { status, reason, message, .. } = refusal;
    let word = match status {
        401 => "UNAUTHENTICATED",
        403 => "PERMISSION_DENIED",
        404 => "NOT_FOUND",
        409 => "ALREADY_EXISTS",
        429 => "RESOURCE_EXHAUSTED",
        499 => "CANCELLED",
        501 => "UNIMPLEMENTED",
        502..=504 => "UNAVAILABLE",
        500.. => "INTERNAL",
        _ => "INVALID_ARGUMENT",
    };
    let mut detail = json!({ "message": message, "domain": "global", "reason": reason });
    if reason == "invalidQuery" {
        detail["location"] = "q".into();
        detail["locationType"] = "parameter".into();
    }
    let errors = (!reason.is_empty()).then_some([detail]);
    let error = json!({ "code": status, "message": message, "errors": errors, "status": word });
    wire::json(*status, json!({ "error": error }))
}
