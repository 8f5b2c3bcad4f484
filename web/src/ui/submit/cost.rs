//! The confirmation for one job above its connection's byte cap.

use jobdeck_core::{
    job::{Accuracy, Cost, JobState, Outcome},
    sql,
};
use jobdeck_workbench::{editor::RunRequest, id::JobKey, protocol::Writes, record::JobRecord};
use leptos::prelude::*;

use super::send;
use crate::ui::{
    kit::{Button, ConfirmDialog, Dialog, Look, Notice, Tone, fact, format},
    state::App,
};

/// Asks whether the job may cost this much. `repeats_writes` warns that it ran in part before.
pub fn confirm(app: App, request: RunRequest, cost: Cost, repeats_writes: bool) {
    if cost.is_over_ceiling {
        return refuse(app, &request.connection, cost);
    }
    app.dialog_on(request.connection.clone(), move |close| {
        let info = untrack(|| app.connections.find(&request.connection));
        let cap =
            info.as_ref().and_then(|info| info.cost_guard).map(|guard| guard.max_bytes_billed);
        let project = info.and_then(|info| info.billing_project);
        let mut raised = request.clone();
        raised.spec.max_bytes_billed = cost.raised_cap;
        let agree = move || send(app, raised.clone());
        let repeat_warning = "This job may change data. Statements that ran before the cap stopped it \
                              will run again.";
        let (before_bytes, before_price) = match cost.accuracy {
            Accuracy::Exact => ("", "about"),
            Accuracy::AtLeast => ("At least ", "costing at least"),
            Accuracy::AtMost => ("At most ", "costing at most"),
            Accuracy::Unknown => ("Perhaps ", "about"),
        };
        view! {
            <ConfirmDialog title="This query is over the cost cap" action="Run anyway" look=Look::Primary on_confirm=agree close>
                <p class="cost">
                    {before_bytes}
                    <strong>{format::bytes(cost.bytes)}</strong>
                    {format!(" to process, {before_price} ")}
                    <strong>{format::price(cost.usd)}</strong>
                </p>
                <dl class="facts">
                    {fact("Billing project", project)} {fact("Usual cap", cap.map(format::bytes))}
                    {fact("Cap for this job", cost.raised_cap.map(format::bytes))}
                </dl>
                {repeats_writes
                    .then(|| view! { <Notice tone=Tone::Warning text=repeat_warning /> })}
            </ConfirmDialog>
        }
    });
}

fn refuse(app: App, connection: &str, cost: Cost) {
    let ceiling = untrack(|| app.cost_guard(connection)).and_then(|guard| guard.ceiling);
    let needed = (cost.accuracy.is_bounded())
        .then(|| format!("{} · {}", format::bytes(cost.bytes), format::price(cost.usd)));
    app.overlays.dialog(move |close| {
        let needed = needed.clone();
        view! {
            <Dialog title="This query is over the cost ceiling" on_close=close>
                <p>"No confirmation can raise this connection’s ceiling. Narrow the query, for example to fewer columns or partitions."</p>
                <dl class="facts">{fact("This query", needed)} {fact("Ceiling", ceiling.map(format::bytes))}</dl>
                <div class="actions">
                    <Button label="Back to the query" look=Look::Primary on_click=close />
                </div>
            </Dialog>
        }
    });
}

/// Offers the confirmation unasked if the cap stops a job that the user is still waiting for.
pub async fn review_if_stopped_by_cap(app: App, key: JobKey) {
    let Some(job) = app.jobs.ended(&key).await else { return };
    let over_cap =
        matches!(job.state(), JobState::Ended(Outcome::Failed(why)) if why.over_byte_cap);
    if over_cap && app.tabs.job.get_untracked() == Some(key) && app.may_interrupt() {
        review_cost(app, &job);
    }
}

/// Offers to run the active tab's job, which its cap stopped, with a higher one.
pub fn review_cost(app: App, job: &JobRecord) {
    let JobState::Ended(Outcome::Failed(problem)) = job.state() else { return };
    let Some(guard) = untrack(|| app.cost_guard(&job.connection)) else { return };
    let (connection, cost) = (job.connection.clone(), guard.cost_of_stopped(&job.spec, problem));
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let request = RunRequest::again(&tab, connection, app.connections.spec_to_repeat(job));
    app.tasks.spawn(async move {
        let RunRequest { connection, spec, .. } = request.clone();
        let is_script = sql::is_script(
            &spec.sql,
            untrack(|| app.connections.capabilities(&connection).dialect),
        );
        // The cap refuses a single statement before it has done anything.
        let writes =
            is_script && app.backend.call(Writes { connection, spec }).await.unwrap_or(true);
        if !app.overlays.has_dialog() {
            confirm(app, request, cost, writes);
        }
    });
}
