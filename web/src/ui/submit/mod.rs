//! From a press of Run to a job under a tab, with the questions that may come between.

mod cost;
mod errors;

use futures::future::LocalBoxFuture;
use jobdeck_core::{
    Error,
    job::{Cost, Problem},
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
    cost::review_cost,
    errors::{go_to_error, underline_errors},
};
use super::{
    browser::storage,
    connections::ask_to_sign_in,
    state::{App, Attempt, Job},
};

/// Submits, after a sign-in if one is needed and a confirmation if `estimate` is over the cap.
pub fn run(app: App, request: RunRequest, estimate: Option<Cost>) {
    app.tabs.typed_at.set_value(None);
    if untrack(|| is_under_way(app, &request)) {
        app.overlays.tell("This query has been submitted and has not ended yet.");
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

/// Makes a table on Local, as a job under `tab`.
pub fn run_load(app: App, tab: String, load: Load) {
    clear_output(app, &tab, Vec::new());
    show_job(app, tab, app.backend.call(RunLoad { load }));
}

fn send(app: App, RunRequest { tab, connection, spec, origin, earlier_jobs }: RunRequest) {
    clear_output(app, &tab, earlier_jobs);
    app.tabs.edit(&tab, |tab| tab.excerpt = tab.find_excerpt(&spec.sql, origin));
    show_job(app, tab, app.backend.call(Run { connection, spec }));
}

/// The old job leaves the tab first, so that its result is never taken for the new one's.
fn clear_output(app: App, tab: &str, earlier_jobs: Vec<JobKey>) {
    storage::ask_to_persist();
    app.layout.write().output.open = true;
    app.tabs.annotate(tab, |tab| {
        tab.chosen_result = None;
        tab.attempt = Some(Attempt::Sending { canceled: false });
    });
    app.tabs.edit(tab, |tab| {
        tab.job = None;
        tab.earlier_jobs = earlier_jobs.clone();
    });
}

/// Puts the job under `tab` once the worker has taken it.
fn show_job(app: App, tab: String, reply: LocalBoxFuture<'static, Result<JobRecord, Error>>) {
    app.tasks.spawn(async move {
        let mut attempt = None;
        let reply = reply.await;
        app.tabs.annotate(&tab, |tab| attempt = tab.attempt.take());
        match reply {
            Ok(record) => {
                let key = record.key.clone();
                app.jobs.learn(record);
                app.tabs.edit(&tab, |tab| tab.job = Some(key.clone()));
                if attempt == Some(Attempt::Sending { canceled: true }) {
                    cancel_job(app, key.clone());
                }
                cost::review_if_stopped_by_cap(app, key.clone()).await;
                if app.tabs.job.get_untracked() == Some(key) {
                    errors::land_on_error(app);
                }
            }
            Err(error) => {
                app.tabs.annotate(&tab, |tab| tab.attempt = Some(Attempt::Refused(refusal(error))));
            }
        }
    });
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

pub fn can_cancel(app: App) -> bool {
    is_sending(app) || unfinished_job(app).is_some()
}

/// Cancels the active tab's job, also if the worker has yet to name it.
pub fn cancel(app: App) {
    match app.tabs.job.get_untracked() {
        Some(job) => cancel_job(app, job),
        None => app.tabs.annotate(&app.tabs.active_id.get_untracked(), |tab| {
            if let Some(Attempt::Sending { canceled }) = &mut tab.attempt {
                *canceled = true;
            }
        }),
    }
}

fn cancel_job(app: App, job: JobKey) {
    app.perform(Cancel { job });
}
