//! Asking for a statement's plan.

use jobdeck_core::job::{ExplainMode, JobSpec, Phase};
use jobdeck_workbench::{
    editor::{Extent, RunRequest},
    protocol::PrepareExplain,
};
use leptos::prelude::*;

use super::run::{ask_for_value, can_run, run_request, selected};
use crate::ui::{
    kit::{ConfirmDialog, Look},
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
    if !estimates && has_just_run(app, &request) {
        return app.results.show_plan(true);
    }
    submit_for_plan(app, request, if estimates { mode } else { ExplainMode::Analyze });
}

/// Explains a job that has run, under the state that it had.
pub fn explain_job(app: App, job: &Job, mode: ExplainMode) {
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let spec = JobSpec { max_bytes_billed: None, ..job.spec.clone() };
    submit_for_plan(app, RunRequest::again(&tab, job.connection.clone(), spec), mode);
}

/// Whether the job on screen has the plan already, so that it need not be paid for again.
fn has_just_run(app: App, request: &RunRequest) -> bool {
    app.results.shown.get().and_then(|key| app.jobs.get(&key)?).is_some_and(|job| {
        let [asked, ran] = [&request.spec, &job.spec]
            .map(|spec| (spec.sql.trim().trim_end_matches(';'), &spec.parameters, &spec.state));
        let has_plan = matches!(job.state().phase(), Phase::Running | Phase::Completed)
            && job.status.stats.cache_hit != Some(true);
        has_plan && job.connection == request.connection && asked == ran
    })
}

fn submit_for_plan(app: App, request: RunRequest, mode: ExplainMode) {
    let RunRequest { connection, spec, .. } = request.clone();
    let is_billed = untrack(|| app.cost_guard(&connection)).is_some();
    let reply = app.backend.call(PrepareExplain { connection, spec, mode });
    app.tasks.spawn(async move {
        match reply.await.map(|spec| RunRequest { spec, is_for_plan: true, ..request }) {
            Ok(request) if is_billed && mode == ExplainMode::Analyze => confirm(app, request),
            Ok(request) => submit::run(app, request, None),
            Err(error) => app.overlays.tell(error.to_string()),
        }
    });
}

fn confirm(app: App, request: RunRequest) {
    let name = untrack(|| app.connections.name(&request.connection));
    app.overlays.dialog(move |close| {
        let request = request.clone();
        let text = format!(
            "{name} has a plan only of a query that it runs. This one will run without the cache, \
             and be billed as usual within the cost cap."
        );
        let on_confirm = move || submit::run(app, request.clone(), None);
        view! {
            <ConfirmDialog title="Run the query to get its plan?" action="Run and explain" look=Look::Primary on_confirm close>
                <p>{text}</p>
            </ConfirmDialog>
        }
    });
}
