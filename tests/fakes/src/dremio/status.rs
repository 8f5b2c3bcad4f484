//! A job's status, in the first API model and in today's.

use serde_json::{Value, json};

use super::{catalog, results};
use crate::data::civil;
use crate::fake::Context;
use crate::job::{Job, without_header};
use crate::{Millis, Outcome};

const FIRST_WAITING_STATES: &[&str] = &["NOT_SUBMITTED", "ENQUEUED", "STARTING"];
const WAITING_STATES: &[&str] = &[
    "PENDING",
    "METADATA_RETRIEVAL",
    "PLANNING",
    "QUEUED",
    "ENGINE_START",
    "EXECUTION_PLANNING",
    "STARTING",
];

pub(super) fn state<'a>(job: &'a Job, context: &'a Context) -> &'a str {
    let now = context.now;
    context.odd_state(job).unwrap_or_else(|| match job.outcome(now) {
        Outcome::Succeeded => "COMPLETED",
        Outcome::Failed => "FAILED",
        Outcome::Canceled => "CANCELED",
        _ if job.cancel_at.is_some() => "CANCELLATION_REQUESTED",
        Outcome::Running => "RUNNING",
        Outcome::Queued => {
            let first_model = context.settings.first_model;
            let states = if first_model { FIRST_WAITING_STATES } else { WAITING_STATES };
            let waited = now.saturating_sub(job.attempt_at(now));
            states[(waited * states.len() as u64 / job.scenario.queue_ms.max(1)) as usize]
        }
    })
}

/// The line that a failure points at, in the text as it was sent.
pub(super) fn failure_line(job: &Job) -> Option<u32> {
    let header_lines = u32::from(without_header(&job.sql) != job.sql);
    job.scenario.line.map(|line| line + header_lines)
}

/// Only the parser's messages tell the place.
pub(super) fn failure_message(job: &Job) -> String {
    let message = job.failure_message();
    match failure_line(job).filter(|_| job.scenario.fail.as_deref() == Some("parse")) {
        Some(line) => format!("{message} at line {line}, column {}.", job.scenario.column),
        None => message,
    }
}

pub(super) fn cancellation_reason(job: &Job, now: Millis) -> Option<String> {
    let by_server = job.scenario.killed.clone().filter(|_| job.stopped_at().is_none());
    (job.outcome(now) == Outcome::Canceled)
        .then(|| by_server.unwrap_or_else(|| format!("Query cancelled by user '{}'", job.user)))
}

pub(super) fn status(job: &Job, context: &Context) -> Value {
    let now = context.now;
    let outcome = job.outcome(now);
    let succeeded = outcome == Outcome::Succeeded;
    // The routes of Dremio's own UI hide an attempt that failed. This one does not.
    let (word, error) = if job.is_between_attempts(now) {
        ("FAILED", Some("New schema found and recorded. Please reattempt the query.".into()))
    } else {
        (state(job, context), (outcome == Outcome::Failed).then(|| failure_message(job)))
    };
    let acceleration = |name: &str| {
        (succeeded && job.scenario.reflections).then(|| json!({ name: catalog::relationships() }))
    };
    if context.settings.first_model {
        return json!({
            "jobState": word,
            "rowCount": succeeded.then(|| results::row_count(job)),
            "errorMessage": error,
            "startedAt": time(job.attempt_at(now)),
            "endedAt": time(job.ended_at(now).unwrap_or(0)),
            "queryType": "REST",
            "acceleration": acceleration("relationships"),
        });
    }
    let row_count = match outcome {
        Outcome::Queued => None,
        Outcome::Running => {
            Some(results::row_count(job) * job.elapsed(now) / job.scenario.run_ms.max(1))
        }
        Outcome::Succeeded => Some(results::row_count(job)),
        Outcome::Failed | Outcome::Canceled => Some(0),
    };
    let scheduled = job.runs_at(now) <= now.min(job.ends_at());
    json!({
        "jobState": word,
        "rowCount": row_count,
        "errorMessage": error.unwrap_or_default(),
        "startedAt": time(job.attempt_at(now)),
        "endedAt": job.ended_at(now).map(time),
        "acceleration": acceleration("reflectionRelationships"),
        "queryType": "REST",
        "queueName": scheduled.then_some("SMALL"),
        "queueId": scheduled.then_some("SMALL"),
        "resourceSchedulingStartedAt": scheduled.then(|| time(job.attempt_at(now))),
        "resourceSchedulingEndedAt": scheduled.then(|| time(job.runs_at(now))),
        "cancellationReason": cancellation_reason(job, now).unwrap_or_default(),
    })
}

fn time(at: Millis) -> String {
    format!("{:.3}Z", civil(at as i64 * 1000))
}
