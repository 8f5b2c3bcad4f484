//! Asking for a statement's plan.

use jobdeck_core::{
    job::{Cost, ExplainMode, JobSpec, Phase},
    sql,
};
use jobdeck_workbench::{
    editor::{Extent, RunRequest},
    protocol::{Estimate, PrepareExplain},
};
use leptos::prelude::*;

use super::run::{ask_for_value, can_run, run_request, selected};
use crate::ui::{
    kit::{ConfirmDialog, Look, format},
    state::{App, Job},
    submit,
};

pub fn can_explain(app: App, mode: ExplainMode) -> bool {
    let engine = app.connections.capabilities(&app.tabs.connection.read());
    let estimates = mode == ExplainMode::Estimate && engine.estimates_plans;
    (estimates || engine.analyzes_plans) && can_run(app)
}

/// Explains the selection, else the statement at the cursor.
pub fn explain(app: App, mode: ExplainMode) {
    let has_selection = app.tabs.active(|tab| selected(app, &tab.content.sql).is_some());
    let extent = if has_selection { Extent::SelectionOrAll } else { Extent::Statement };
    let request = match run_request(app, extent) {
        Ok(request) => request,
        Err(error) => return app.overlays.tell(error.to_string()),
    };
    if let Some(name) = request.missing_parameter(app.tabs.dialect()) {
        return ask_for_value(app, name);
    }
    let estimates = app.connections.capabilities(&request.connection).estimates_plans;
    if !estimates && let Some(job) = just_run(app, &request) {
        app.results.choose(job.key.clone());
        app.results.show_plan(true);
        return app.uncover_output();
    }
    submit_for_plan(app, request, if estimates { mode } else { ExplainMode::Analyze });
}

/// Explains a job that has run, under the state that it had.
pub fn explain_job(app: App, job: &Job, mode: ExplainMode) {
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let spec = app.connections.spec_to_repeat(job);
    submit_for_plan(app, RunRequest::again(&tab, job.connection.clone(), spec), mode);
}

/// The tab's job that has the plan already, so that it need not be paid for again.
fn just_run(app: App, request: &RunRequest) -> Option<Job> {
    let dialect = app.tabs.dialect();
    let meaning = |spec: &JobSpec| {
        let statements = sql::statements(&spec.sql, dialect).into_iter();
        let code: Vec<_> =
            statements.map(|statement| spec.sql[statement.code].to_owned()).collect();
        (code, spec.parameters.clone(), spec.state.clone())
    };
    let asked = meaning(&request.spec);
    app.results.records(app.jobs).into_iter().rfind(|job| {
        let has_plan = matches!(job.state().phase(), Phase::Running | Phase::Completed)
            && job.status.stats.cache_hit != Some(true);
        has_plan
            && job.connection == request.connection
            && meaning(&app.connections.spec_to_repeat(job)) == asked
    })
}

fn submit_for_plan(app: App, request: RunRequest, mode: ExplainMode) {
    let RunRequest { connection, spec, .. } = request.clone();
    let is_billed =
        mode == ExplainMode::Analyze && untrack(|| app.cost_guard(&connection)).is_some();
    app.tasks.spawn(async move {
        let spec = match app
            .backend
            .call(PrepareExplain { connection: connection.clone(), spec, mode })
            .await
        {
            Ok(spec) => spec,
            Err(error) => return app.overlays.tell(error.to_string()),
        };
        let request = RunRequest { spec: spec.clone(), is_for_plan: true, ..request };
        if !is_billed {
            return submit::run(app, request, None);
        }
        match app.backend.call(Estimate { connection, spec }).await.ok() {
            // The question about the cap says that it runs, and what it costs.
            Some(cost) if cost.raised_cap.is_some() => submit::run(app, request, Some(cost)),
            cost => confirm(app, request, cost),
        }
    });
}

fn confirm(app: App, request: RunRequest, cost: Option<Cost>) {
    let name = untrack(|| app.connections.name(&request.connection));
    let bill = match cost.filter(|cost| cost.accuracy.is_bounded()) {
        Some(cost) => {
            format!("for up to {}, about {}", format::bytes(cost.bytes), format::price(cost.usd))
        }
        None => "within the cost cap".into(),
    };
    let text = format!(
        "{name} has a plan only of a query that it runs. This one will run without the cache, and be billed {bill}."
    );
    app.dialog_on(request.connection.clone(), move |close| {
        let (request, text) = (request.clone(), text.clone());
        let on_confirm = move || submit::run(app, request.clone(), None);
        view! {
            <ConfirmDialog title="Run the query to get its plan?" action="Run and explain" look=Look::Primary on_confirm close>
                <p>{text}</p>
            </ConfirmDialog>
        }
    });
}
