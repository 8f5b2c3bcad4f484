//! Trino's client protocol: a statement is posted, and then its `nextUri` is followed to the end.

mod all_types;
mod query;
mod reply;
mod rows;
mod system;

use serde_json::json;

use self::query::{Link, Query, Resource};
use crate::fake::{Answer, Context};
use crate::job::Job;
use crate::wire::{self, Call, Refusal};
use crate::{JobReport, Millis, Response};

/// Every query that was ever posted, oldest first.
#[derive(Debug, Default)]
pub(crate) struct Trino(Vec<Query>);

/// A request for a `nextUri`, which the server holds until it has news.
#[derive(Debug)]
pub(crate) struct Fetch {
    query: usize,
    link: Link,
    max_bytes: usize,
    origin: String,
}

impl Trino {
    pub fn route(&mut self, call: &Call, context: &mut Context) -> Result<Answer, Refusal> {
        let (path, now) = (call.path(), context.now);
        // Trino asks nobody who they are at a `nextUri`: its slug is the secret.
        let is_link = matches!(path[..], ["v1", "statement", _, ..]);
        if !is_link || context.settings.auth_proxy {
            admit(call, context, is_link)?;
        }
        let response = match (call.method(), &path[..]) {
            ("POST", ["v1", "statement"]) => self.submit(call, context)?,
            ("GET", ["v1", "statement", link @ ..]) => {
                let (query, link) = self.follow(link, now)?;
                let fetch =
                    Fetch { query, link, max_bytes: page_size(call)?, origin: origin(call) };
                let until = self.0[query].receive(link, context)?;
                return Ok(Answer::Fetching(until, fetch));
            }
            ("HEAD", ["v1", "statement", link @ ..]) => {
                let (query, link) = self.follow(link, now)?;
                self.0[query].receive(link, context)?;
                wire::empty(200)
            }
            ("DELETE", ["v1", "statement", link @ ..]) => {
                let (query, _) = self.follow(link, now)?;
                self.0[query].cancel(now);
                wire::empty(204)
            }
            ("GET", ["v1", "query", id]) => {
                let query = self.started(id, now).ok_or_else(gone)?;
                let error = query.error(now).map(|error| json!({ "name": error.name }));
                let info = json!({ "queryId": id, "state": query.state(now), "errorCode": error });
                wire::json(200, info)
            }
            ("DELETE", ["v1", "query", id]) => {
                if let Some(query) = self.started(id, now) {
                    query.cancel(now);
                }
                wire::empty(204)
            }
            _ => return Err(Refusal::not_found("Not Found")),
        };
        Ok(Answer::Now(response))
    }

    pub fn answer(&mut self, fetch: &Fetch, context: &Context) -> Result<Answer, Refusal> {
        let query = &mut self.0[fetch.query];
        let step = query.step(fetch.link, fetch.max_bytes, context)?;
        Ok(Answer::Now(reply::write(query, &step, &fetch.origin, context)))
    }

    /// Posts a statement and polls it once, as another client would. Gives the query's id.
    pub fn add_job(&mut self, sql: &str, context: &mut Context) -> Result<String, Refusal> {
        let query = self.add(sql, context)?;
        query.receive(Link::FIRST, context)?;
        Ok(query.job.id.clone())
    }

    /// A query that was never polled never ran, and Trino does not list it either.
    pub fn reports(&self, now: Millis) -> Vec<JobReport> {
        self.0.iter().filter(|query| query.is_started).map(|query| query.report(now)).collect()
    }

    fn submit(&mut self, call: &Call, context: &mut Context) -> Result<Response, Refusal> {
        let sql = String::from_utf8_lossy(call.request.body());
        if sql.is_empty() {
            return Err(Refusal::invalid("SQL statement is empty"));
        }
        let query = self.add(&sql, context)?;
        let step = query.posted(context.now);
        Ok(reply::write(query, &step, &origin(call), context))
    }

    fn add(&mut self, sql: &str, context: &mut Context) -> Result<&mut Query, Refusal> {
        let index = self.0.len();
        let mut scenario = context.jobs.scenario(&context.settings.directives, sql)?;
        if sql.contains("FROM system.runtime.queries") {
            scenario.data = Some(system::queries(&self.0, context));
        }
        self.0.push(Query::new(Job {
            id: format!("20240101_000000_{index:05}_fake0"),
            sql: sql.into(),
            scenario,
            created_at: context.now,
            ..Job::default()
        }));
        Ok(&mut self.0[index])
    }

    fn find(&self, id: &str, now: Millis) -> Option<usize> {
        self.0.iter().position(|query| query.job.id == id && !query.is_forgotten(now))
    }

    fn started(&mut self, id: &str, now: Millis) -> Option<&mut Query> {
        let index = self.find(id, now)?;
        Some(&mut self.0[index]).filter(|query| query.is_started)
    }

    /// Reads the end of a `nextUri`, which must be one that the server could have given.
    fn follow(&self, path: &[&str], now: Millis) -> Result<(usize, Link), Refusal> {
        let (resource, id, token) = match path {
            ["queued", id, _, token] => (Resource::Queued, id, token),
            ["executing", id, _, token] => (Resource::Executing, id, token),
            _ => return Err(Refusal::not_found("Not Found")),
        };
        let link = Link { resource, token: token.parse().map_err(|_| not_found())? };
        let query = self.find(id, now).filter(|_| link.path(id) == path.join("/"));
        Ok((query.ok_or_else(not_found)?, link))
    }
}

fn admit(call: &Call, context: &mut Context, is_link: bool) -> Result<(), Refusal> {
    let token = call.authorization().and_then(|value| value.strip_prefix("Bearer "));
    if !context.admits(token) {
        return Err(Refusal::new(401, "", "Unauthorized"));
    }
    let has_name = context.settings.require_token || call.header("x-trino-user").is_some();
    if !has_name && !is_link {
        let message = "Basic authentication or X-Trino-Original-User or X-Trino-User must be sent";
        return Err(Refusal::new(401, "", message));
    }
    Ok(())
}

/// Links name the host that was asked, and know nothing of a proxy's path.
fn origin(call: &Call) -> String {
    let host = call.header("host").or(call.request.uri().host());
    format!("http://{}", host.unwrap_or("localhost"))
}

fn page_size(call: &Call) -> Result<usize, Refusal> {
    let size = call.param("targetResultSize").unwrap_or("1MB");
    let megabytes = size.strip_suffix("MB").and_then(|number| number.parse::<u16>().ok());
    let megabytes = megabytes.ok_or_else(|| Refusal::invalid(format!("Not a size: {size}")))?;
    Ok(usize::from(megabytes).clamp(1, 128) << 20)
}

fn not_found() -> Refusal {
    Refusal::not_found("Query not found")
}

fn gone() -> Refusal {
    Refusal::new(410, "", "Gone")
}

pub(crate) fn error_response(refusal: &Refusal) -> Response {
    match refusal.status {
        410 => wire::html(410, "HTTP ERROR 410 Gone"),
        status => wire::respond(status, "text/plain", refusal.message.clone().into()),
    }
}
