//! The job routes of Dremio's own UI, under `/apiv2`.

use serde_json::{Value, json};

use super::{catalog, find, no_route, results, status};
use crate::Outcome;
use crate::fake::Context;
use crate::job::Job;
use crate::wire::{Call, Refusal};

const LISTED_SQL_CHARS: usize = 32_000;

pub(super) fn route(call: &Call, context: &Context, path: &[&str]) -> Result<Value, Refusal> {
    match path {
        ["job", id, "summary"] => Ok(summary(find(context, "", id)?, context)),
        ["jobs-listing", "v1.0"] => listing(call, context),
        ["jobs-listing", "v1.0", id, "jobDetails"] => {
            let job = find(context, "", id)?;
            let succeeded = job.outcome(context.now) == Outcome::Succeeded;
            let mut details = summary(job, context);
            details["queryText"] = job.sql.as_str().into();
            details["queryUser"] = job.user.as_str().into();
            details["resultsAvailable"] = (succeeded && !job.results_expired(context.now)).into();
            if succeeded && job.scenario.reflections && call.param("detailLevel") == Some("1") {
                details["reflectionsUsed"] = catalog::reflections_used();
            }
            Ok(details)
        }
        _ => Err(no_route()),
    }
}

fn item(job: &Job, context: &Context) -> Value {
    let succeeded = job.outcome(context.now) == Outcome::Succeeded;
    json!({
        "id": job.id,
        "state": status::state(job, context),
        "user": job.user,
        "startTime": job.attempt_at(context.now),
        "endTime": job.ended_at(context.now),
        "queryType": "REST",
        "outputRecords": if succeeded { results::row_count(job) } else { 0 },
        "outputLimited": job.scenario.limited,
    })
}

fn summary(job: &Job, context: &Context) -> Value {
    let mut summary = item(job, context);
    if job.outcome(context.now) == Outcome::Failed {
        let column = job.scenario.column;
        let range = status::failure_line(job).map(|line| {
            json!({ "startLine": line, "startColumn": column, "endLine": line, "endColumn": column + 3 })
        });
        let message = status::failure_message(job);
        summary["failureInfo"] =
            json!({ "message": message, "errors": [{ "message": message, "range": range }] });
    }
    summary
}

fn listing(call: &Call, context: &Context) -> Result<Value, Refusal> {
    let offset = call.parsed("offset")?.unwrap_or(0);
    let limit = call.parsed("limit")?.unwrap_or(100);
    let filter = call.param("filter").unwrap_or_default();
    let mut jobs = Vec::new();
    for job in &context.jobs.all {
        if passes(filter, job, context)? {
            jobs.push(job);
        }
    }
    if call.param("order") == Some("DESCENDING") {
        jobs.reverse();
    }
    let describe = |job: &Job| {
        let mut item = item(job, context);
        item["queryText"] = job.sql.chars().take(LISTED_SQL_CHARS).collect::<String>().into();
        item
    };
    let page: Vec<_> = jobs.into_iter().skip(offset).take(limit).map(describe).collect();
    let next = (page.len() == limit).then(|| {
        let kept = ["sort", "order", "filter"].map(|name| Some((name, call.param(name)?)));
        let mut query = form_urlencoded::Serializer::new(String::new());
        let kept = query.extend_pairs(kept.into_iter().flatten()).finish();
        format!("/jobs-listing/v1.0?offset={}&limit={limit}&{kept}", offset + limit)
    });
    Ok(json!({ "jobs": page, "next": next }))
}

/// In a filter `;` means and, and `,` means or.
fn passes(filter: &str, job: &Job, context: &Context) -> Result<bool, Refusal> {
    let holds = |term: &str| {
        let (key, value) = term.trim_matches(['(', ')']).split_once("==").unwrap_or_default();
        let value = value.trim_matches('"');
        match key {
            "qt" => Ok(value == "REST"),
            "jst" => Ok(value == status::state(job, context)),
            "usr" => Ok(value == job.user),
            "sql" => Ok(job.sql.contains(value.trim_matches('*'))),
            _ => Err(Refusal::invalid(format!("Invalid filter: {term}"))),
        }
    };
    filter.split_terminator(';').try_fold(true, |all, choices| {
        Ok(all
            & choices
                .split(',')
                .try_fold(false, |any, term| Ok::<_, Refusal>(any | holds(term)?))?)
    })
}
