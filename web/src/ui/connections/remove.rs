//! Asking before a connection is removed, and about its jobs that have not ended.

use jobdeck_core::Error;
use jobdeck_workbench::protocol::RemoveConnection;
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, Dialog, Look, Notice, Tone, alert_for, format, when},
    state::{App, app},
};

const MOST_LISTED: usize = 5;

/// Opens the dialog, and calls `then` once the connection is gone.
pub fn confirm_removal(app: App, connection: String, then: Callback<()>) {
    app.overlays
        .dialog(move |close| view! { <RemoveDialog connection=connection.clone() close then /> });
}

#[component]
fn RemoveDialog(connection: String, close: Callback<()>, then: Callback<()>) -> impl IntoView {
    let app = app();
    let name = untrack(|| app.connections.name(&connection));
    let title = format!("Remove “{name}”?");
    let runs_unattended = untrack(|| app.connections.capabilities(&connection)).finds_jobs;
    let connection = StoredValue::new(connection);
    let jobs = Memo::new(move |_| {
        let unfinished = app.jobs.unfinished.read();
        let own = unfinished.iter().filter(|job| job.connection == *connection.read_value());
        own.filter(|job| job.part_of.is_none()).map(|job| job.summary().title).collect::<Vec<_>>()
    });
    let count = Memo::new(move |_| jobs.read().len());
    let error = RwSignal::new(None::<Error>);
    let is_canceling = RwSignal::new(false);
    let remove = move |cancel_jobs: bool| {
        error.set(None);
        is_canceling.set(cancel_jobs);
        let name = untrack(|| app.connections.name(&connection.read_value()));
        let call = RemoveConnection { connection: connection.get_value(), cancel_jobs };
        let reply = app.backend.call(call);
        // The outcome is told even if the dialog is closed meanwhile.
        app.tasks.spawn(async move {
            match reply.await {
                Ok(()) => {
                    close.try_run(());
                    then.try_run(());
                    app.overlays.tell(format!("Removed “{name}”."));
                }
                Err(failure) if error.is_disposed() => app.overlays.report(failure),
                Err(failure) => {
                    error.set(Some(failure));
                    is_canceling.set(false);
                }
            }
        });
    };

    let them = move || if count.get() == 1 { "it" } else { "them" };
    let warning = Signal::derive(move || {
        let (jobs, have) = match count.get() {
            1 => ("1 job".into(), "has"),
            count => (format::counted(count as u64, "job"), "have"),
        };
        let fate = match runs_unattended {
            true => "what the server has begun runs on, and Jobdeck will not learn the outcome",
            false => {
                "what the server has begun may still finish, and Jobdeck will not learn the outcome"
            }
        };
        format!("{jobs} {have} not ended. Unless you cancel {}, {fate}.", them())
    });
    let listed = move || {
        let item = |title| view! { <li class="truncate mono">{title}</li> };
        let more = count.get().saturating_sub(MOST_LISTED);
        view! {
            {jobs.get().into_iter().take(MOST_LISTED).map(item).collect_view()}
            {(more > 0).then(|| view! { <li class="muted">{format!("and {more} more")}</li> })}
        }
    };
    let about_jobs = move || {
        view! {
            <Notice tone=Tone::Warning text=warning />
            <ul class="unfinished-jobs" aria-label="Jobs that have not ended">{listed}</ul>
        }
    };
    let label = Signal::derive(move || match (is_canceling.get(), count.get()) {
        (true, _) => "Canceling…".into(),
        (false, 0) => "Remove it".into(),
        (false, 1) => "Cancel the job and remove".into(),
        (false, _) => "Cancel the jobs and remove".to_owned(),
    });
    let leave_jobs = move || view! { <Button label="Only remove" disabled=is_canceling on_click=move || remove(false) /> };
    view! {
        <Dialog title on_close=close>
            <p>"Its settings and sign-in are forgotten. Its history and the text of its tabs stay."</p>
            {when(move || count.get() > 0, about_jobs)}
            {alert_for(move || error.get())}
            <div class="actions">
                <Button label="Not now" disabled=is_canceling on_click=close />
                {when(move || count.get() > 0, leave_jobs)}
                <Button
                    label
                    look=Look::Danger
                    disabled=is_canceling
                    on_click=move || remove(count.get_untracked() > 0)
                />
            </div>
        </Dialog>
    }
}
