//! jobs.list and projects.list.

use serde_json::{Value, json};

use super::resource;
use super::results::{page_token, position_of};
use crate::Outcome;
use crate::fake::Context;
use crate::job::Job;
use crate::wire::{Call, Refusal};

pub(super) fn jobs(call: &Call, context: &Context, project: &str) -> Result<Value, Refusal> {
    let all_users = call.parsed("allUsers")?.unwrap_or(false);
    if all_users && !context.settings.owner && !context.settings.viewer {
        let message = format!(
            "Access Denied: Project {project}: User does not have bigquery.jobs.listAll permission."
        );
        return Err(Refusal::new(403, "accessDenied", message));
    }
    let full = match call.param("projection") {
        Some("full") => true,
        Some("minimal") | None => false,
        Some(other) => return Err(Refusal::invalid(format!("Invalid projection: {other}"))),
    };
    let created = call.parsed("minCreationTime")?.unwrap_or(0)
        ..=call.parsed("maxCreationTime")?.unwrap_or(u64::MAX);
    let states: Vec<_> = call.params("stateFilter").collect();
    let wanted = |job: &Job| {
        let state = match job.outcome(context.now) {
            Outcome::Queued => "pending",
            Outcome::Running => "running",
            _ => "done",
        };
        job.project == project
            && (all_users || job.user == context.settings.user)
            && created.contains(&job.created_at)
            && has_started(job, context)
            && (states.is_empty() || states.contains(&state))
            && call.param("parentJobId") == job.parent.as_ref().map(|parent| parent.id.as_str())
    };

    // A token counts from the oldest job, so that new jobs do not shift later pages.
    let before = call.param("pageToken").map(position_of).transpose()?.unwrap_or(u64::MAX);
    let newest_first = context.jobs.all.iter().enumerate().rev();
    let mut found = newest_first.filter(|&(at, job)| (at as u64) < before && wanted(job));
    let page = found.by_ref().take(call.parsed("maxResults")?.unwrap_or(50));
    let items: Vec<_> = page.map(|(_, job)| item(job, context, full)).collect();
    Ok(json!({
        "kind": "bigquery#jobList",
        "etag": "fake",
        "nextPageToken": found.next().map(|(at, _)| page_token(at as u64 + 1)),
        "jobs": (!items.is_empty()).then_some(items),
    }))
}

/// A script's child exists once the script has reached it.
fn has_started(job: &Job, context: &Context) -> bool {
    let script = job.parent.as_ref().and_then(|parent| context.jobs.find(&job.project, &parent.id));
    script
        .is_none_or(|script| job.created_at <= context.now.min(context.jobs.all[script].ends_at()))
}

fn item(job: &Job, context: &Context, full: bool) -> Value {
    let status = resource::status(job, context);
    let whole = resource::job(job, context);
    let is_redacted = job.user != context.settings.user && !context.settings.owner;
    let mut item = if is_redacted {
        json!({ "statistics": whole["statistics"] })
    } else if full {
        whole
    } else {
        let minimal = ["id", "kind", "jobReference", "statistics", "status"];
        minimal.into_iter().map(|member| (member, whole[member].clone())).collect()
    };
    item["state"] = status["state"].clone();
    item["errorResult"] = status["errorResult"].clone();
    item
}

/// Public data can be read without a role in its project, and so is never listed.
pub(super) fn projects(call: &Call, context: &Context) -> Result<Value, Refusal> {
    let all = context.settings.projects.iter().filter(|id| !id.contains("public"));
    super::warehouse::page(call, context, "projects", all.collect::<Vec<_>>().into_iter(), |id| {
        json!({
            "kind": "bigquery#project",
            "id": id,
            "numericId": "1",
            "projectReference": { "projectId": id },
            "friendlyName": format!("Project {}", id.to_uppercase()),
        })
    })
}
