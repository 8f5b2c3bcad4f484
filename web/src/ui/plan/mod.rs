//! A job's plan, in place of its rows.

mod tree;

use jobdeck_core::{
    job::{ExplainMode, Phase},
    sql,
};
use jobdeck_workbench::id::JobKey;
use leptos::prelude::*;

use super::{
    actions::explain::explain_job,
    details::{describe, reflections},
    kit::{Button, Empty, IconButton, Loading, Look, TabList, format, icons},
    state::{App, Job, app},
};

#[component]
pub fn PlanView(key: JobKey, job: Memo<Option<Job>>) -> impl IntoView {
    let app = app();
    let (details, problem) = describe(app, key, job);
    let plan =
        Memo::new(move |_| details.read().as_ref().map(|it| it.plan.clone()).unwrap_or_default());
    let has_tree = Memo::new(move |_| !plan.read().nodes.is_empty());
    let has_plan = Memo::new(move |_| has_tree.get() || plan.read().text.is_some());
    let wants_text = RwSignal::new(false);
    let shows_text = Memo::new(move |_| !has_tree.get() || wants_text.get());
    let is_explain = move || job.get().is_some_and(|job| sql::explained(&job.spec.sql).is_some());
    let is_measured =
        Memo::new(move |_| plan.read().nodes.iter().any(|node| node.micros.is_some()));
    let about = move || {
        let plan = plan.read();
        match plan.costliest().map(|at| &plan.nodes[at]) {
            Some(node) => {
                let (label, total) = (&plan.time_label, format::micros(plan.total_micros()));
                format!("{label}: {total} in all. The costliest step is {}.", node.name)
            }
            None if has_tree.get() && is_explain() && !is_measured.get() => {
                "These are the planner’s estimates. The statement has not run.".into()
            }
            None => String::new(),
        }
    };
    let text = move || plan.read().text.clone().unwrap_or_default();
    let whole = move || {
        let titles =
            Signal::derive(move || if has_tree.get() { vec!["Tree", "Text"] } else { vec![] });
        let chosen = Signal::derive(move || usize::from(shows_text.get()));
        let copy = move || app.copy(untrack(text), "Copied the plan.".into());
        // An engine that has told only of stages can tell more.
        let further = move || {
            job.get().filter(|_| !(is_explain() && is_measured.get())).map(|job| {
                let estimates = app.connections.capabilities(&job.connection).estimates_plans;
                estimates.then(|| offer(app, job, ExplainMode::Analyze, Look::Quiet))
            })
        };
        view! {
            <div class="toolbar plan-bar">
                <TabList label="Form of the plan" titles chosen on_choose=move |at: usize| wants_text.set(at == 1) />
                <span class="muted truncate">{about}</span>
                <span class="spacer" />
                {further}
                <IconButton icon=icons::LuClipboard label="Copy the engine’s text" on_click=copy />
            </div>
            <div class="plan-body">
                <div class="plan-main" role="group" aria-label="Query plan" tabindex="0">
                    {move || match shows_text.get() {
                        true => view! { <pre class="mono">{text}</pre> }.into_any(),
                        false => view! { <tree::Tree plan /> }.into_any(),
                    }}
                </div>
                <div class="details">{move || details.read().as_ref().map(reflections)}</div>
            </div>
        }
        .into_any()
    };
    let absent = move || {
        let job = job.get()?;
        let has_answer = details.read().as_ref().is_some_and(|it| it.status.state.has_ended())
            || problem.read().is_some();
        if !job.state().has_ended() || !has_answer {
            return Some(view! { <Loading text="Waiting for the plan…" /> }.into_any());
        }
        let hint = match (problem.get(), job.state().phase()) {
            (_, Phase::Failed | Phase::Canceled) => {
                "It ended before the engine told of one.".into()
            }
            (Some(error), _) => error.to_string(),
            _ if job.status.stats.cache_hit == Some(true) => {
                "Its result came from the cache.".into()
            }
            _ => "The engine tells a plan only when it is asked.".to_owned(),
        };
        let offers = [ExplainMode::Estimate, ExplainMode::Analyze]
            .map(|mode| offer(app, job.clone(), mode, Look::Plain));
        Some(view! { <Empty icon=icons::LuWorkflow title="This job has no plan" hint><div class="plan-offers">{offers}</div></Empty> }.into_any())
    };
    move || if has_plan.get() { whole() } else { absent.into_any() }
}

/// The button that explains the job's statement, if its engine can do so in this `mode`.
fn offer(app: App, job: Job, mode: ExplainMode, look: Look) -> impl IntoView + use<> {
    let engine = app.connections.capabilities(&job.connection);
    let statement = sql::explained(&job.spec.sql).unwrap_or(&job.spec.sql);
    let reads = sql::effect(statement, engine.dialect) == sql::Effect::Reads;
    let (is_offered, label) = match mode {
        ExplainMode::Estimate => (engine.estimates_plans, "Explain"),
        ExplainMode::Analyze => (engine.analyzes_plans && reads, "Measure (executes the query)"),
    };
    is_offered
        .then(|| view! { <Button label look on_click=move || explain_job(app, &job, mode) /> })
}
