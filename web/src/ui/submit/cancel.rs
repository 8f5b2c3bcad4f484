//! The Cancel button.

use jobdeck_workbench::protocol::Cancel;
use leptos::prelude::*;

use super::is_sending;
use crate::ui::{
    kit::ConfirmDialog,
    state::{App, Attempt, Job},
};

pub fn can_cancel(app: App) -> bool {
    let can_stop = |job: Job| {
        let finds_jobs = || app.connections.capabilities(&job.connection).finds_jobs;
        !job.state().has_ended() || job.may_still_run() && finds_jobs()
    };
    is_sending(app) || app.tabs.job.get().and_then(|key| app.jobs.get(&key)?).is_some_and(can_stop)
}

/// Cancels the active tab's job, also if the worker has yet to name it.
pub fn cancel(app: App) {
    let Some(key) = untrack(|| app.tabs.active(|tab| tab.content.job.clone())) else {
        return app.tabs.annotate(&app.tabs.active_id.get_untracked(), |tab| {
            if let Some(Attempt::Sending { canceled }) = &mut tab.attempt {
                *canceled = true;
            }
        });
    };
    match untrack(|| app.jobs.get(&key)).flatten().filter(|job| job.is_foreign) {
        Some(job) => confirm(app, job),
        None => app.perform(Cancel { job: key }),
    }
}

fn confirm(app: App, job: Job) {
    app.overlays.dialog(move |close| {
        let text = match &job.status.stats.user {
            Some(user) => format!("It runs as {user}, and was not submitted from this browser."),
            None => "It was not submitted from this browser, and may be someone else’s.".into(),
        };
        let key = job.key.clone();
        let on_confirm = move || app.perform(Cancel { job: key.clone() });
        view! {
            <ConfirmDialog title="Stop a job that was started elsewhere?" action="Stop the job" on_confirm close>
                <p>{text}</p>
            </ConfirmDialog>
        }
    });
}
