//! jobs.insert and jobs.query.

use serde_json::{Value, json};

use super::{BigQuery, LongPoll, integer, resource, script};
use crate::Millis;
use crate::fake::{Answer, Context};
use crate::job::Job;
use crate::wire::{self, Call, Refusal};

const REQUEST_ID_MS: Millis = 15 * 60_000;
const MAX_SQL_BYTES: usize = 1024 * 1024;

pub(super) fn insert(call: &Call, context: &mut Context, project: &str) -> Result<Value, Refusal> {
    let body = call.json()?;
    if body["configuration"]["dryRun"] == true {
        let job = prepare(context, project, &body["jobReference"], &body["configuration"])?;
        return resource::dry_run(&job, context);
    }
    let index = add(&body, context, project)?;
    Ok(resource::job(&context.jobs.all[index], context))
}

/// Starts the job that `body` describes, and gives its index.
pub(super) fn add(body: &Value, context: &mut Context, project: &str) -> Result<usize, Refusal> {
    let job = prepare(context, project, &body["jobReference"], &body["configuration"])?;
    if let Some(first) = context.jobs.find(project, &job.id) {
        let name = resource::full_id(&context.jobs.all[first]);
        return Err(Refusal::new(409, "duplicate", format!("Already Exists: Job {name}")));
    }
    Ok(script::add(context, job))
}

impl BigQuery {
    pub(super) fn query(
        &mut self,
        call: &Call,
        context: &mut Context,
        project: &str,
    ) -> Result<Answer, Refusal> {
        let body = call.json()?;
        let request_id = body["requestId"].as_str();
        if request_id.is_some_and(|id| id.len() > 36 || !id.is_ascii()) {
            return Err(Refusal::invalid("requestId must be at most 36 ASCII characters"));
        }
        let configuration = json!({
            "query": {
                "query": body["query"],
                "useLegacySql": body["useLegacySql"],
                "maximumBytesBilled": body["maximumBytesBilled"],
                "defaultDataset": body["defaultDataset"],
                "parameterMode": body["parameterMode"],
                "queryParameters": body["queryParameters"],
            },
            "labels": body["labels"],
            "jobTimeoutMs": body["jobTimeoutMs"],
        });
        let reference = json!({ "location": body["location"] });
        let job = prepare(context, project, &reference, &configuration)?;
        if body["dryRun"] == true {
            let estimate = resource::dry_run(&job, context)?;
            let reply = json!({
                "kind": "bigquery#queryResponse",
                "schema": estimate["statistics"]["query"]["schema"],
                "jobReference": estimate["jobReference"],
                "totalBytesProcessed": estimate["statistics"]["totalBytesProcessed"],
                "jobComplete": true,
                "cacheHit": false,
                "totalBytesBilled": "0",
                "location": job.location,
                "creationTime": estimate["statistics"]["creationTime"],
                "endTime": estimate["statistics"]["endTime"],
            });
            return Ok(Answer::Now(wire::json(200, reply)));
        }

        // The service is free to ignore the id of a query that only reads.
        let known = request_id.filter(|_| job.statement() != "SELECT");
        let earlier = known.and_then(|id| self.requests.get(id)).filter(|(first, job)| {
            *first == body && context.now < context.jobs.all[*job].created_at + REQUEST_ID_MS
        });
        let index = earlier.map_or(context.jobs.all.len(), |(_, job)| *job);
        let poll = LongPoll::from_body(&body, index, context)?;
        if earlier.is_none() {
            context.jobs.add(job);
            self.requests.extend(request_id.map(|id| (id.into(), (body.clone(), index))));
        }
        poll.answer(context)
    }
}

pub(crate) fn plain_job(context: &Context, project: &str, sql: &str) -> Result<Job, Refusal> {
    let configuration = json!({ "query": { "query": sql, "useLegacySql": false } });
    prepare(context, project, &Value::Null, &configuration)
}

/// Checks a request and works out the job that it would start.
fn prepare(
    context: &Context,
    project: &str,
    reference: &Value,
    configuration: &Value,
) -> Result<Job, Refusal> {
    let id = match reference["jobId"].as_str() {
        Some(id) if is_job_id(id) => id.into(),
        Some(id) => return Err(Refusal::invalid(format!("Invalid job ID \"{id}\"."))),
        None => format!("job_{}", context.jobs.new_id()),
    };
    if reference["projectId"].as_str().is_some_and(|named| named != project) {
        return Err(Refusal::invalid("The job's project differs from the one in the URL."));
    }
    let query = &configuration["query"];
    let sql = match resource::kinds(configuration).collect::<Vec<_>>()[..] {
        ["query"] => sql_of(query)?,
        [_] => "",
        _ => return Err(Refusal::invalid("A job must have exactly one kind of configuration.")),
    };
    let scenario = context.jobs.scenario(&context.settings.directives, sql)?;
    let location = reference["location"].as_str().or(scenario.location.as_deref());
    let mut job = Job {
        id,
        project: project.into(),
        location: location.unwrap_or("US").into(),
        user: context.settings.user.clone(),
        sql: sql.into(),
        configuration: configuration.clone(),
        scenario,
        created_at: context.now,
        ..Job::default()
    };
    script::check_parameters(sql, query)?;
    check_destination(&job, query)?;
    check_properties(query)?;
    super::session::check(&job, context)?;
    let load = &configuration["load"];
    let has_names = matches!(load["sourceFormat"].as_str(), None | Some("CSV" | "PARQUET"));
    if !load["columnNameCharacterMap"].is_null() && !has_names {
        return Err(Refusal::invalid("columnNameCharacterMap is only for CSV and Parquet."));
    }
    if configuration["copy"]["writeDisposition"] == "WRITE_TRUNCATE_DATA" {
        return Err(Refusal::invalid("A copy cannot have the disposition WRITE_TRUNCATE_DATA."));
    }
    apply_limits(&mut job, configuration)?;
    Ok(job)
}

fn is_job_id(id: &str) -> bool {
    (1..=1024).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn sql_of(query: &Value) -> Result<&str, Refusal> {
    if query["useLegacySql"] != false {
        return Err(Refusal::invalid("Legacy SQL is not available. Set useLegacySql to false."));
    }
    match query["query"].as_str() {
        None | Some("") => {
            Err(Refusal::new(400, "required", "Required parameter is missing: query"))
        }
        Some(sql) if sql.len() > MAX_SQL_BYTES => Err(Refusal::invalid("The query is too large.")),
        Some(sql) => Ok(sql),
    }
}

/// Refuses what a careless re-run copies from the configuration that the server filled in.
fn check_destination(job: &Job, query: &Value) -> Result<(), Refusal> {
    match query["destinationTable"]["datasetId"].as_str() {
        Some(resource::ANONYMOUS_DATASET) => {
            Err(Refusal::invalid("Cannot explicitly modify anonymous table"))
        }
        dataset
            if (!job.returns_rows() || job.statement() == "SCRIPT")
                && (dataset.is_some() || query["writeDisposition"].is_string()) =>
        {
            Err(Refusal::invalid("Cannot set a destination in jobs with DML or DDL statements"))
        }
        _ => Ok(()),
    }
}

fn check_properties(query: &Value) -> Result<(), Refusal> {
    let all = query["connectionProperties"].as_array().map_or(&[][..], Vec::as_slice);
    let is_repeated = |at: usize| all[..at].iter().any(|it| it["key"] == all[at]["key"]);
    if (0..all.len()).any(is_repeated) {
        return Err(Refusal::invalid("Duplicate connection property."));
    }
    Ok(())
}

/// Makes the job fail if it runs in the wrong place, would cost too much or takes too long.
fn apply_limits(job: &mut Job, configuration: &Value) -> Result<(), Refusal> {
    let billed = resource::bytes_billed(&job.scenario);
    let cap = integer(&configuration["query"], "maximumBytesBilled")?;
    let scenario = &mut job.scenario;
    let elsewhere = |data: &String| !data.eq_ignore_ascii_case(&job.location);
    let failure = if scenario.location.as_ref().is_some_and(elsewhere) {
        Some(("notFound", format!("Not found: Dataset was not found in location {}", job.location)))
    } else {
        cap.filter(|&cap| billed > cap).map(|cap| {
            let mut message = format!("Query exceeded limit for bytes billed: {cap}.");
            if !scenario.row_security {
                message += &format!(" {billed} or higher required.");
            }
            ("bytesBilledLimitExceeded", message)
        })
    };
    if let Some((reason, message)) = failure {
        (scenario.fail, scenario.message) = (Some(reason.into()), Some(message));
        (scenario.run_ms, scenario.line) = (0, None);
    }
    if let Some(limit) = integer(configuration, "jobTimeoutMs")?.filter(|&ms| ms < scenario.run_ms)
    {
        scenario.run_ms = limit;
        scenario.killed = Some(format!("Job timed out after {} sec", limit / 1000));
    }
    Ok(())
}
