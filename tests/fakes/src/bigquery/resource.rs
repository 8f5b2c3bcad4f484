//! The job resource.

use serde_json::{Value, json};

use super::{TimestampFormat, plan, script, self_link, status_of};
use crate::data::Table;
use crate::fake::Context;
use crate::job::Job;
use crate::wire::Refusal;
use crate::{Millis, Outcome, Scenario};

pub(super) const ANONYMOUS_DATASET: &str = "_8d1f0c5e7a2b4c69";
const MEBIBYTE: u64 = 1 << 20;

pub(super) fn job(job: &Job, context: &Context) -> Value {
    json!({
        "kind": "bigquery#job",
        "etag": "fake",
        "id": full_id(job),
        "selfLink": self_link(&format!("{}/jobs/{}?location={}", job.project, job.id, job.location)),
        "user_email": email(job),
        "principal_subject": format!("user:{}", email(job)),
        "jobCreationReason": { "code": "REQUESTED" },
        "configuration": configuration(job),
        "jobReference": reference(job),
        "statistics": statistics(job, context.now),
        "status": status(job, context),
    })
}

fn email(job: &Job) -> String {
    format!("{}@example.com", job.user)
}

/// A dry run finds the faults that show before a query runs, and has no job id.
pub(super) fn dry_run(job: &Job, context: &Context) -> Result<Value, Refusal> {
    if let Some(reason @ ("invalidQuery" | "notFound" | "accessDenied")) =
        job.scenario.fail.as_deref()
    {
        return Err(scripted_failure(job, reason));
    }
    let script_bytes = script::dry_run_bytes(job);
    let is_hidden = job.scenario.row_security;
    let bytes = (!is_hidden).then(|| script_bytes.unwrap_or(job.scenario.bytes).to_string());
    let format = TimestampFormat::Seconds;
    let schema = || json!({ "fields": Table::of(&job.scenario, &format).fields(&format) });
    Ok(json!({
        "kind": "bigquery#job",
        "etag": "fake",
        "id": format!("{}:{}.", job.project, job.location),
        "selfLink": self_link(&format!("{}/jobs/?location={}", job.project, job.location)),
        "user_email": email(job),
        "principal_subject": format!("user:{}", email(job)),
        "configuration": configuration(job),
        "jobReference": { "projectId": job.project, "location": job.location },
        "statistics": {
            "creationTime": context.now.to_string(),
            "endTime": context.now.to_string(),
            "totalBytesProcessed": bytes,
            "rowLevelSecurityStatistics": is_hidden.then(|| json!({ "rowLevelSecurityApplied": true })),
            "query": {
                "totalBytesProcessed": bytes,
                "totalBytesBilled": "0",
                "totalBytesProcessedAccuracy": job.scenario.accuracy,
                "cacheHit": false,
                "referencedTables": [table(job, "sales", "orders")],
                "schema": (job.returns_rows() || job.is_dml()).then(schema),
                "statementType": if script_bytes.is_some() { "SCRIPT" } else { job.statement() },
            },
        },
        "status": { "state": "DONE" },
    }))
}

pub(super) fn full_id(job: &Job) -> String {
    format!("{}:{}.{}", job.project, job.location, job.id)
}

pub(super) fn reference(job: &Job) -> Value {
    json!({ "projectId": job.project, "jobId": job.id, "location": job.location })
}

pub(super) fn kinds(configuration: &Value) -> impl Iterator<Item = &'static str> {
    ["query", "load", "extract", "copy"].into_iter().filter(|kind| configuration[kind].is_object())
}

pub(super) fn kind(job: &Job) -> &'static str {
    kinds(&job.configuration).next().expect("a job is checked when it is inserted")
}

pub(super) fn bytes_processed(scenario: &Scenario) -> u64 {
    if scenario.cache_hit { 0 } else { scenario.bytes }
}

/// Billing rounds up to whole mebibytes, and starts at ten.
pub(super) fn bytes_billed(scenario: &Scenario) -> u64 {
    match bytes_processed(scenario) {
        0 => 0,
        bytes => bytes.next_multiple_of(MEBIBYTE).max(10 * MEBIBYTE),
    }
}

/// Why the job did not succeed, once that is known.
pub(super) fn failure(job: &Job, now: Millis) -> Option<Refusal> {
    match job.outcome(now) {
        Outcome::Failed => job.scenario.fail.as_ref().map(|reason| scripted_failure(job, reason)),
        Outcome::Canceled => {
            let by_server = job.scenario.killed.as_deref().filter(|_| job.stopped_at().is_none());
            let why = by_server.unwrap_or("User requested cancellation");
            let message = format!("Job execution was cancelled: {why}");
            Some(Refusal::new(status_of("stopped"), "stopped", message))
        }
        _ => None,
    }
}

fn scripted_failure(job: &Job, reason: &str) -> Refusal {
    let place = job.scenario.line.map(|line| format!(" at [{line}:{}]", job.scenario.column));
    Refusal::new(status_of(reason), reason, job.failure_message() + &place.unwrap_or_default())
}

pub(super) fn warning(job: &Job) -> Option<Value> {
    job.scenario.warn.as_ref().map(|message| json!({ "reason": "invalid", "message": message }))
}

pub(super) fn status(job: &Job, context: &Context) -> Value {
    let outcome = job.outcome(context.now);
    let state = context.odd_state(job).unwrap_or(match outcome {
        Outcome::Queued => "PENDING",
        Outcome::Running => "RUNNING",
        _ => "DONE",
    });
    let fatal = failure(job, context.now)
        .map(|failure| json!({ "reason": failure.reason, "message": failure.message }));
    let warning = warning(job).filter(|_| outcome.is_final());
    let errors: Vec<_> = fatal.iter().chain(&warning).collect();
    json!({ "errorResult": fatal, "errors": (!errors.is_empty()).then_some(errors), "state": state })
}

fn table(job: &Job, dataset: &str, table: &str) -> Value {
    json!({ "projectId": job.project, "datasetId": dataset, "tableId": table })
}

/// The configuration as sent, with what the server fills in.
fn configuration(job: &Job) -> Value {
    let mut configuration = job.configuration.clone();
    configuration["jobType"] = kind(job).to_uppercase().into();
    if let Some(query) = configuration.get_mut("query").and_then(Value::as_object_mut) {
        query.entry("priority").or_insert("INTERACTIVE".into());
        if job.statement() == "EXPORT_DATA" {
            // It writes to no table.
        } else if !job.returns_rows() {
            query.insert("destinationTable".into(), table(job, "sales", "orders"));
        } else if query.get("destinationTable").is_none_or(Value::is_null) {
            let name = format!("anon{}", job.id.replace('-', "_"));
            query.insert("destinationTable".into(), table(job, ANONYMOUS_DATASET, &name));
            query.insert("writeDisposition".into(), "WRITE_TRUNCATE".into());
        }
    }
    if let Some(extract) = configuration.get_mut("extract") {
        extract["destinationUri"] = extract["destinationUris"][0].clone();
    }
    configuration
}

fn statistics(job: &Job, now: Millis) -> Value {
    let outcome = job.outcome(now);
    let mut statistics = json!({
        "creationTime": job.created_at.to_string(),
        "startTime": (outcome != Outcome::Queued)
            .then(|| job.runs_at(now).min(job.ends_at()).to_string()),
        "endTime": job.ended_at(now).map(|at| at.to_string()),
        "finalExecutionDurationMs": job.ended_at(now).map(|_| job.elapsed(now).to_string()),
        "reservation_id": (kind(job) != "query").then_some("default-pipeline"),
        "numChildJobs": (!job.children.is_empty())
            .then(|| job.children_bytes(now).count().to_string()),
        "sessionInfo": super::session::id(job).map(|id| json!({ "sessionId": id })),
        "parentJobId": job.parent.as_ref().map(|parent| &parent.id),
        "scriptStatistics": job.parent.as_ref().map(|parent| &parent.statistics),
    });
    let (bytes, rows) = (job.scenario.bytes.to_string(), job.scenario.affected.to_string());
    statistics[kind(job)] = match (kind(job), outcome) {
        ("query", _) => query_statistics(job, now),
        ("load", Outcome::Succeeded) => {
            let bad = job.scenario.bad_rows.to_string();
            json!({ "inputFiles": "1", "inputFileBytes": bytes, "outputRows": rows, "badRecords": bad })
        }
        ("extract", Outcome::Succeeded) => {
            json!({ "destinationUriFileCounts": ["1"], "inputBytes": bytes })
        }
        ("copy", Outcome::Succeeded) => json!({ "copiedRows": rows, "copiedLogicalBytes": bytes }),
        _ => Value::Null,
    };
    for total in ["totalBytesProcessed", "totalSlotMs"] {
        statistics[total] = statistics["query"][total].clone();
    }
    statistics
}

fn query_statistics(job: &Job, now: Millis) -> Value {
    let scenario = &job.scenario;
    let mut query = plan::statistics(job, now);
    query["statementType"] = job.statement().into();
    if job.outcome(now) == Outcome::Succeeded {
        query["totalBytesProcessed"] = bytes_processed(scenario).to_string().into();
        query["totalBytesBilled"] = bytes_billed(scenario).to_string().into();
        if scenario.loops.is_some() {
            let total = job.children_bytes(now).sum::<u64>().to_string();
            query["totalBytesProcessed"] = total.as_str().into();
            query["totalBytesBilled"] = total.into();
        }
        query["cacheHit"] = scenario.cache_hit.into();
        query["referencedTables"] = json!([table(job, "sales", "orders")]);
        if !scenario.cache_hit {
            query["estimatedBytesProcessed"] = scenario.bytes.to_string().into();
            query["totalPartitionsProcessed"] = "0".into();
            query["billingTier"] = 1.into();
            query["transferredBytes"] = "0".into();
        }
        if job.statement() == "EXPORT_DATA" {
            let rows = scenario.affected.to_string();
            query["exportDataStatistics"] = json!({ "fileCount": "1", "rowCount": rows });
        }
        if job.is_dml() {
            let count = match job.statement() {
                "INSERT" => "insertedRowCount",
                "DELETE" | "TRUNCATE_TABLE" => "deletedRowCount",
                _ => "updatedRowCount",
            };
            query["numDmlAffectedRows"] = scenario.affected.to_string().into();
            query["dmlStats"] = json!({ count: scenario.affected.to_string() });
        }
    }
    query
}
