//! From a press of Run to a job under a tab, with the questions that may come between.

mod cancel;
mod cost;
mod errors;
mod quick;
mod writes;

use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{
    Error,
    connection::LOCAL,
    job::{Cost, Problem, ServerSession, SessionState},
};
use jobdeck_workbench::{
    editor::RunRequest,
    id::JobKey,
    import::Load,
    protocol::{Cancel, Run, RunLoad},
    record::JobRecord,
};
use leptos::prelude::*;

pub use self::{
    cancel::{can_cancel, cancel},
    cost::review_cost,
    errors::{go_to_error, underline_errors},
    writes::{before_write, unconfirmed_writes},
};
use super::{
    browser::storage,
    connections::ask_to_sign_in,
    state::{App, Attempt, Job, Tab},
};

/// Submits, after a confirmation of its writes if the connection wants one, a sign-in if one is
/// needed, and a confirmation if `estimate` is over the cap.
pub fn run(app: App, request: RunRequest, estimate: Option<Cost>) {
    app.tabs.typed_at.set_value(None);
    let writes = unconfirmed_writes(app, &request.connection, &request.spec);
    if untrack(|| is_under_way(app, &request)) {
        app.overlays.tell("This query has been submitted and has not ended yet.");
    } else if untrack(|| is_state_changing(app)) {
        app.overlays.tell("Nothing was run: the job before can still change what this SQL means. Wait for it, cancel it, or use another tab.");
    } else if let Some(owner) = untrack(|| transaction_in_same_session(app, &request)) {
        app.overlays.tell(format!("Nothing was run: “{owner}” has a transaction open in the same session. Commit or roll back there."));
    } else if !writes.is_empty() && !request.is_confirmed {
        let confirmed = RunRequest { is_confirmed: true, ..request.clone() };
        writes::confirm(app, &request.connection, writes, move || {
            run(app, confirmed.clone(), estimate)
        });
    } else if untrack(|| app.connections.needs_sign_in(&request.connection)) {
        ask_to_sign_in(app, request.connection.clone(), move || send(app, request.clone()));
    } else if let Some(cost) = estimate.filter(|cost| cost.raised_cap.is_some()) {
        cost::confirm(app, request, cost, false);
    } else {
        send(app, request);
    }
}

/// Whether the tab is still waiting for this very job, so that a second press is a slip.
fn is_under_way(app: App, request: &RunRequest) -> bool {
    is_sending(app) || unfinished_job(app).is_some_and(|job| request.repeats(&job))
}

/// Whether the active tab's state is not yet known, because its job has still to change it.
fn is_state_changing(app: App) -> bool {
    let job = app
        .tabs
        .active(|tab| tab.content.awaited_job.clone())
        .and_then(|key| app.jobs.get(&key)?);
    job.filter(|job| job.connection == *app.tabs.connection.read())
        .is_some_and(|job| job.may_change_state && !job.state().has_ended())
}

/// The title of another tab whose transaction the job would join unseen, as one from the history may.
fn transaction_in_same_session(app: App, request: &RunRequest) -> Option<String> {
    let Some(ServerSession::Open { id, .. }) = &request.spec.state.server_session else {
        return None;
    };
    let is_owner = |tab: &Tab| {
        let SessionState { server_session, transaction, .. } = &tab.content.state;
        matches!(server_session, Some(ServerSession::Open { id: other, .. }) if other == id)
            && transaction.is_some()
    };
    if app.tabs.with(|set| set.get(&request.tab).is_some_and(is_owner)) {
        return None;
    }
    Some(app.tabs.content(&app.tabs.find(is_owner)?)?.title)
}

/// Submits without a question, and calls `then` once the job has ended.
pub fn run_then(app: App, request: RunRequest, then: impl FnOnce(&JobRecord) + 'static) {
    let shown = submit(app, request);
    app.tasks.spawn(async move {
        let Some(key) = shown.await else { return };
        if let Some(job) = app.jobs.ended(&key).await {
            then(&job);
        }
    });
}

/// Makes a table on Local, as a job under `tab`.
pub fn run_load(app: App, tab: String, load: Load) {
    clear_output(app, &tab, Vec::new());
    follow(app, show_job(app, tab, app.backend.call(RunLoad { load })));
}

fn send(app: App, request: RunRequest) {
    follow(app, submit(app, request));
}

fn submit(app: App, request: RunRequest) -> impl Future<Output = Option<JobKey>> {
    let batch = (request.connection == LOCAL).then(|| app.batches.begin());
    app.tabs.edit(&request.tab, |tab| tab.restore_state(&request));
    let RunRequest { tab, connection, spec, origin, earlier_jobs, is_for_plan, .. } = request;
    app.tabs.name_after(&tab, &spec.sql);
    clear_output(app, &tab, earlier_jobs);
    app.tabs.annotate(&tab, |tab| tab.shows_plan = is_for_plan.then_some(true));
    let dialect = untrack(|| app.connections.capabilities(&connection).dialect);
    app.tabs.edit(&tab, |tab| tab.excerpt = tab.find_excerpt(&spec.sql, origin, dialect));
    let mut reply = app.backend.call(Run { connection, spec });
    if let Some(batch) = batch {
        reply = quick::with_first_rows(app, batch, reply).boxed_local();
    }
    show_job(app, tab, reply)
}

/// Leads the user to what is wrong, if the job that is `shown` fails.
fn follow(app: App, shown: impl Future<Output = Option<JobKey>> + 'static) {
    app.tasks.spawn(async move {
        let Some(key) = shown.await else { return };
        cost::review_if_stopped_by_cap(app, key.clone()).await;
        // A quick job has ended before it is drawn.
        leptos::task::tick().await;
        if app.tabs.job.get_untracked() == Some(key) {
            errors::land_on_error(app);
        }
    });
}

/// The old job leaves the tab first, so that its result is never taken for the new one's.
fn clear_output(app: App, tab: &str, earlier_jobs: Vec<JobKey>) {
    storage::ask_to_persist();
    app.layout.write().output.open = true;
    app.tabs.annotate(tab, |tab| {
        tab.chosen_result = None;
        tab.shown_run = None;
        tab.attempt = Some(Attempt::Sending { canceled: false });
    });
    app.tabs.edit(tab, |tab| tab.begin_run(earlier_jobs.clone()));
}

/// Puts the job under `tab` once the worker has taken it.
async fn show_job(
    app: App,
    tab: String,
    reply: LocalBoxFuture<'static, Result<JobRecord, Error>>,
) -> Option<JobKey> {
    let reply = reply.await;
    let mut attempt = None;
    app.tabs.annotate(&tab, |tab| attempt = tab.attempt.take());
    let record = match reply {
        Ok(record) => record,
        Err(error) => {
            app.tabs.annotate(&tab, |tab| tab.attempt = Some(Attempt::Refused(refusal(error))));
            return None;
        }
    };
    let key = record.key.clone();
    app.jobs.learn(record);
    app.tabs.edit(&tab, |tab| {
        tab.job = Some(key.clone());
        tab.awaited_job = Some(key.clone());
    });
    if attempt == Some(Attempt::Sending { canceled: true }) {
        app.perform(Cancel { job: key.clone() });
    }
    Some(key)
}

fn refusal(error: Error) -> Problem {
    match error {
        Error::Stopped(_) => Problem {
            advice: Some(
                "If the job is in the history, it was submitted. Look there first.".into(),
            ),
            ..Problem::new("Jobdeck’s worker stopped while it was taking this job.")
        },
        error => error.into(),
    }
}

fn is_sending(app: App) -> bool {
    app.tabs.active(|tab| matches!(tab.attempt, Some(Attempt::Sending { .. })))
}

fn unfinished_job(app: App) -> Option<Job> {
    app.jobs.get(&app.tabs.job.get()?)?.filter(|job| !job.state().has_ended())
}
