//! A job's figures, problems and timeline.

use jobdeck_core::job::{CostGuard, JobDetails, JobState, Outcome, Phase, Problem, SessionState};
use jobdeck_workbench::record::{JobRecord, StateChange};
use leptos::prelude::*;

use super::section;
use crate::ui::{
    browser::now,
    kit::{PhaseIcon, SessionEntries, fact, format, phase_word},
};

pub fn view(
    job: &JobRecord,
    connection_name: String,
    details: Option<&JobDetails>,
    billing_project: Option<String>,
    guard: Option<CostGuard>,
) -> AnyView {
    let fatal = match job.state() {
        JobState::Ended(Outcome::Failed(problem)) => Some(("Fatal error", problem)),
        JobState::Ended(Outcome::Unknown(problem)) => Some(("Why the outcome is unknown", problem)),
        _ => None,
    };
    let warnings = &job.status.warnings;
    let state = job.spec.state.clone();
    let figures = figures(job, connection_name, details, billing_project, guard);
    let facts = figures.into_iter().map(|(name, value)| fact(name, value)).collect_view();
    view! {
        <section>
            <dl class="facts">{facts}</dl>
        </section>
        {(state != SessionState::default()).then(|| section("Ran under", view! { <SessionEntries state /> }))}
        {fatal.map(|(title, fatal)| section(title, problem(fatal, "problem fatal")))}
        {(!warnings.is_empty())
            .then(|| {
                section(
                    "Non-fatal errors",
                    warnings.iter().map(|warning| problem(warning, "problem")).collect_view(),
                )
            })}
        {section(
            "Timeline",
            view! {
                <ol class="timeline">
                    {job.timeline.iter().map(|change| step(job, change)).collect_view()}
                </ol>
            },
        )}
    }
    .into_any()
}

fn figures(
    job: &JobRecord,
    connection_name: String,
    details: Option<&JobDetails>,
    billing_project: Option<String>,
    guard: Option<CostGuard>,
) -> Vec<(&'static str, Option<String>)> {
    // A long poll brings no figures, so the engine's account may know more than the record.
    let (ours, theirs) = (&job.status.stats, details.map(|details| &details.status.stats));
    macro_rules! figure {
        ($name:ident) => {
            ours.$name.as_ref().or(theirs.and_then(|stats| stats.$name.as_ref())).cloned()
        };
    }
    let handle = job.handle().cloned().unwrap_or_default();
    let billed = figure!(bytes_billed).map(|bytes| match guard {
        Some(guard) => {
            format!("{} · {}", format::bytes(bytes), format::price(guard.cost(bytes).usd))
        }
        None => format::bytes(bytes),
    });
    vec![
        ("State", Some(phase_word(job.state().phase()).into())),
        ("Connection", Some(connection_name)),
        ("User", figure!(user)),
        ("Job id", Some(handle.id).filter(|id| !id.is_empty())),
        ("Billing project", billing_project.map(|current| handle.project.unwrap_or(current))),
        ("Location", handle.location),
        ("Query type", figure!(query_type)),
        ("Submitted", Some(format::moment(job.submitted_at))),
        ("Started", figure!(started_at).map(format::moment)),
        ("Ended", figure!(ended_at).map(format::moment)),
        ("Duration", job.state().has_ended().then(|| format::duration(job.elapsed(now())))),
        ("Rows returned", figure!(rows_returned).map(format::count)),
        ("Rows affected", figure!(rows_affected).map(format::count)),
        ("Bytes processed", figure!(bytes_processed).map(format::bytes)),
        ("Bytes billed", billed),
        ("Cap for this job", job.spec.max_bytes_billed.map(format::bytes)),
        ("Cache hit", figure!(cache_hit).map(|hit| if hit { "Yes" } else { "No" }.into())),
        ("Started anew", (job.restarts > 0).then(|| format::counted(job.restarts.into(), "time"))),
    ]
}

fn problem(problem: &Problem, class: &'static str) -> AnyView {
    let reason = problem.reason.clone().map(|reason| view! { <code>{reason}</code> });
    view! { <p class=class>{reason}{problem.message.clone()}</p> }.into_any()
}

fn step(job: &JobRecord, change: &StateChange) -> AnyView {
    let is_current = job.timeline.last() == Some(change);
    let is_ours = change.phase == Phase::Queued && change.engine_state.is_empty();
    let word = if is_ours { "Submitted" } else { phase_word(change.phase) };
    let engine_word =
        Some(change.engine_state.clone()).filter(|own| !own.eq_ignore_ascii_case(word));
    view! {
        <li class:past=!is_current>
            <PhaseIcon phase=change.phase />
            {word}
            <code class="truncate">{engine_word}</code>
            <time title=format::moment(
                change.at,
            )>{format!("+{}", format::duration(change.at.saturating_sub(job.submitted_at)))}</time>
        </li>
    }
    .into_any()
}
