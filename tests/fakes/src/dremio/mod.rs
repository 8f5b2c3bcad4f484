//! Dremio's REST API: Software, with the routes of its own UI, and Cloud.

mod all_types;
mod catalog;
mod entities;
mod history;
mod limits;
mod results;
mod status;
mod system;

use serde::Deserialize;
use serde_json::{Value, json};

pub use results::dremio_workload_page;

use crate::Response;
use crate::fake::Context;
use crate::job::Job;
use crate::wire::{self, Call, Refusal};

#[derive(Debug)]
pub(crate) enum Dremio {
    Software,
    Cloud(limits::RateLimits),
}

/// The body of a submit. Parsing it refuses unknown fields and wrong types.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[expect(dead_code, reason = "a scripted job does not depend on where it runs")]
struct Submit {
    sql: String,
    context: Option<Vec<String>>,
    references: Option<std::collections::BTreeMap<String, Reference>>,
    engine_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, tag = "type", content = "value", rename_all = "UPPERCASE")]
#[expect(dead_code, reason = "a scripted job does not depend on where it runs")]
enum Reference {
    Branch(String),
    Tag(String),
    Commit(String),
}

impl Dremio {
    pub fn route(&mut self, call: &Call, context: &mut Context) -> Result<Response, Refusal> {
        let header = call.authorization();
        let bearer = header.and_then(|value| value.strip_prefix("Bearer "));
        match (self, call.path().as_slice()) {
            (Self::Software, ["apiv2", "login"]) if call.method() == "POST" => login(call, context),
            (Self::Software, path @ (["api", "v3", ..] | ["apiv2", ..])) => {
                let token = bearer.or(header.and_then(|value| value.strip_prefix("_dremio")));
                admit(context, token)?;
                match (call.method(), path) {
                    (_, ["api", "v3", rest @ ..]) => api(call, context, "", rest),
                    ("GET", ["apiv2", "login"]) => Ok(wire::json(200, true.into())),
                    ("DELETE", ["apiv2", "login"]) => {
                        context.tokens.add(token.unwrap_or_default(), 0);
                        Ok(wire::empty(204))
                    }
                    ("GET", [_, rest @ ..]) => {
                        Ok(wire::json(200, history::route(call, context, rest)?))
                    }
                    _ => Err(no_route()),
                }
            }
            (Self::Cloud(limits), ["v0", "projects", project, rest @ ..]) => {
                limits.admit(rest, context.now)?;
                admit(context, bearer)?;
                if !context.settings.has_project(project) {
                    return Err(Refusal::not_found(format!("Project {project} was not found")));
                }
                api(call, context, project, rest)
            }
            _ => Err(no_route()),
        }
    }
}

/// The routes that Software and Cloud share.
fn api(
    call: &Call,
    context: &mut Context,
    project: &str,
    path: &[&str],
) -> Result<Response, Refusal> {
    let body = match (call.method(), path) {
        ("POST", ["sql"]) => submit(call, context, project)?,
        ("GET", ["job", id]) => status::status(find(context, project, id)?, context),
        ("GET", ["job", id, "results"]) => {
            return results::page(call, find(context, project, id)?, context);
        }
        ("POST", ["job", id, "cancel"]) => return cancel(context, project, id),
        ("GET", ["catalog"]) => catalog::root(&context.settings.user),
        ("GET", ["catalog", "by-path", path @ ..]) => entities::by_path(call, context, path)?,
        ("GET", ["catalog", id]) => catalog::dataset(id)?,
        ("GET", ["reflection", id]) => catalog::reflection(id)?,
        _ => return Err(no_route()),
    };
    Ok(wire::json(200, body))
}

fn admit(context: &mut Context, token: Option<&str>) -> Result<(), Refusal> {
    if context.admits(token) { Ok(()) } else { Err(Refusal::new(401, "", "")) }
}

fn login(call: &Call, context: &mut Context) -> Result<Response, Refusal> {
    let (body, settings) = (call.json()?, context.settings);
    let user = body["userName"].as_str().unwrap_or_default();
    if user != settings.user || body["password"] != settings.password {
        let message = format!("Login failed: Invalid username or password, user {user}");
        let body = json!({ "errorMessage": message, "moreInfo": "", "stackTrace": [] });
        return Ok(wire::json(401, body));
    }
    let expires = context.now + settings.token_ms;
    let token = context.tokens.issue(expires);
    let body = json!({ "token": token, "userName": user, "expires": expires, "version": "25.2.0" });
    Ok(wire::json(200, body))
}

fn submit(call: &Call, context: &mut Context, project: &str) -> Result<Value, Refusal> {
    let body = call.json()?;
    let submit = Submit::deserialize(&body).map_err(|error| Refusal::invalid(error.to_string()))?;
    let mut job = Job { configuration: body, ..plain_job(context, project, &submit.sql)? };
    system::check_access(&mut job, context);
    let reply = json!({ "id": job.id });
    context.jobs.add(job);
    Ok(reply)
}

pub(crate) fn plain_job(context: &Context, project: &str, sql: &str) -> Result<Job, Refusal> {
    Ok(Job {
        id: context.jobs.new_id(),
        project: project.into(),
        user: context.settings.user.clone(),
        sql: sql.into(),
        scenario: context.jobs.scenario(&context.settings.directives, sql)?,
        created_at: context.now,
        ..Job::default()
    })
}

/// A finished job is refused in the same words as one that never was.
fn cancel(context: &mut Context, project: &str, id: &str) -> Result<Response, Refusal> {
    let index = context.jobs.find(project, id).ok_or_else(|| no_job(id))?;
    let job = &mut context.jobs.all[index];
    job.cancel_at.get_or_insert(context.now);
    if job.ended_at(context.now).is_some() && job.stopped_at() != Some(context.now) {
        return Err(no_job(id));
    }
    Ok(wire::empty(204))
}

fn find<'a>(context: &'a Context, project: &str, id: &str) -> Result<&'a Job, Refusal> {
    context.jobs.find(project, id).map(|index| &context.jobs.all[index]).ok_or_else(|| no_job(id))
}

fn no_job(id: &str) -> Refusal {
    Refusal::not_found(format!("Could not find a job with id [{id}]"))
}

fn no_route() -> Refusal {
    Refusal::not_found("HTTP 404 Not Found")
}

pub(crate) fn error_response(refusal: &Refusal) -> Response {
    match refusal.status {
        401 => wire::empty(401),
        status => wire::json(status, json!({ "errorMessage": refusal.message, "moreInfo": "" })),
    }
}
