//! What follows when a job fails.

use std::time::Duration;

use crate::{
    engine::Capabilities,
    model::{JobSpec, Problem},
    sql::{self, Dialect},
};

/// How often a job is started anew after a transient fault of the service.
const MAX_RESTARTS: u32 = 3;

/// How long to wait before a job that failed is started anew under another id, if it should be.
/// It has been so `restarts` times before.
pub fn restart_delay(
    spec: &JobSpec,
    engine: Capabilities,
    problem: &Problem,
    restarts: u32,
) -> Option<Duration> {
    // A script may have failed half done.
    let is_safe = engine.own_job_ids && !sql::is_script(&spec.sql, engine.dialect);
    (problem.transient && is_safe && restarts < MAX_RESTARTS)
        .then(|| Duration::from_secs(1 << restarts))
}

/// Says so if the engine complains of a name that only the job's context has.
pub fn point_at_context(problem: &mut Problem, spec: &JobSpec, dialect: Dialect) {
    let Some(name) = spec.state.context.last().filter(|name| !name.is_empty()) else { return };
    let message = problem.message.to_lowercase();
    let is_named = message.contains(&name.to_lowercase())
        && sql::count_mentions(&spec.sql, name, dialect) == 0;
    let is_missing =
        ["not found", "not exist", "unable to find"].iter().any(|words| message.contains(words));
    if is_named && is_missing && problem.advice.is_none() {
        let context = spec.state.context.join(".");
        problem.advice = Some(format!(
            "The job ran in the context {context}. If that is wrong or gone, clear it or choose another."
        ));
    }
}
