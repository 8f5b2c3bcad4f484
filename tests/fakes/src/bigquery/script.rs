//! Scripts, whose statements become child jobs, and named parameters.

use serde_json::{Value, json};

use crate::Scenario;
use crate::fake::Context;
use crate::job::{Job, Parent};
use crate::statement::code;
use crate::wire::Refusal;

const SCALARS: &str =
    "STRING BYTES INT64 FLOAT64 NUMERIC BIGNUMERIC BOOL DATE TIME DATETIME TIMESTAMP";

pub(super) fn check_parameters(sql: &str, query: &Value) -> Result<(), Refusal> {
    let given = query["queryParameters"].as_array().map_or(&[][..], Vec::as_slice);
    for parameter in given {
        let is_scalar = SCALARS.split(' ').any(|name| parameter["parameterType"]["type"] == name);
        let value = &parameter["parameterValue"]["value"];
        if is_scalar && !value.is_string() && !value.is_null() || query["parameterMode"].is_null() {
            return Err(Refusal::invalid(format!("Invalid query parameter: {parameter}")));
        }
    }
    for used in code(sql).replace("@@", "").split('@').skip(1) {
        let name =
            used.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let is_it =
            |it: &Value| it["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name));
        if !name.is_empty() && !given.iter().any(is_it) {
            return Err(Refusal::new(
                400,
                "invalidQuery",
                format!("Query parameter '{name}' not found"),
            ));
        }
    }
    Ok(())
}

/// Adds a job, and before it a child for each statement of a script up to the one that fails.
pub(super) fn add(context: &mut Context, mut job: Job) -> usize {
    let children = children(&job);
    job.children = children.iter().map(|child| (child.created_at, child.scenario.bytes)).collect();
    children.into_iter().for_each(|child| _ = context.jobs.add(child));
    context.jobs.add(job)
}

/// The bytes that a dry run of a script counts, which stops at DDL, a call or a control statement.
pub(super) fn dry_run_bytes(script: &Job) -> Option<u64> {
    let statements = statements(script);
    let is_checked = |job: &&Job| {
        let verb = job.sql.split_whitespace().next().unwrap_or_default().to_uppercase();
        ["SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "SET"].contains(&verb.as_str())
    };
    let checked = statements.iter().take_while(is_checked);
    (!statements.is_empty()).then(|| checked.map(|job| job.scenario.bytes).sum())
}

fn children(script: &Job) -> Vec<Job> {
    let Some(loops) = script.scenario.loops else { return statements(script) };
    let all: Vec<_> = (0..loops).flat_map(|_| statements(script)).collect();
    let count = all.len() as u64;
    let spread = |(job, index): (Job, u64)| Job {
        id: format!("script_job_{}_{index}", script.id),
        created_at: script.created_at + script.scenario.run_ms * index / count,
        ..job
    };
    all.into_iter().zip(0..).map(spread).collect()
}

fn statements(script: &Job) -> Vec<Job> {
    let code = code(&script.sql);
    let parts = || code.split(';');
    if parts().filter(|part| !part.trim().is_empty()).count() < 2 {
        return Vec::new();
    }
    let (mut children, mut next) = (Vec::new(), 0);
    for part in parts() {
        let (start, end) = (next + part.len() - part.trim_start().len(), next + part.len());
        next = end + 1;
        let verb = part.split_whitespace().next().unwrap_or("END").to_uppercase();
        if ["DECLARE", "END"].contains(&verb.as_str()) {
            continue;
        }
        let (before, sql) = (&script.sql[..start], script.sql[start..end].trim_end());
        let own = Scenario::from_directives("", sql).unwrap_or_default();
        let fails = own.fail.is_some();
        children.push(Job {
            id: format!("script_job_{}_{}", script.id, children.len()),
            project: script.project.clone(),
            location: script.location.clone(),
            user: script.user.clone(),
            sql: sql.into(),
            configuration: json!({ "query": { "query": sql, "useLegacySql": false } }),
            scenario: Scenario { queue_ms: 0, run_ms: 0, ..own },
            created_at: script.created_at,
            parent: Some(Parent {
                id: script.id.clone(),
                statistics: json!({
                    "evaluationKind": if verb == "SET" { "EXPRESSION" } else { "STATEMENT" },
                    "stackFrames": [{
                        "startLine": before.split('\n').count(),
                        "startColumn": before.chars().rev().take_while(|c| *c != '\n').count() + 1,
                        "text": sql,
                    }],
                }),
            }),
            ..Job::default()
        });
        if fails {
            return children;
        }
    }
    // A script that fails as a whole, as on a syntax error, has run nothing.
    if script.scenario.fail.is_some() { Vec::new() } else { children }
}
