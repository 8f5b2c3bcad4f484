//! Asking before a connection is removed, and about its jobs that have not ended.

use jobdeck_core::Error;
use jobdeck_workbench::protocol::{EditorTab, RemoveConnection};
use leptos::prelude::*;

use super::ask_to_sign_in;
use crate::ui::{
    kit::{Alert, Button, Dialog, Look, Notice, Tone, format, when},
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
    let connection = StoredValue::new(connection);
    let jobs = Memo::new(move |_| {
        let unfinished = app.jobs.unfinished.read();
        let own = unfinished.iter().filter(|job| job.connection == *connection.read_value());
        own.filter(|job| job.part_of.is_none() && !job.is_foreign)
            .map(|job| job.summary().title)
            .collect::<Vec<_>>()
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

    let warning = Signal::derive(move || match count.get() {
        1 => "1 job has not ended. Unless you cancel it, it may go on running on the server, and \
              its outcome will be unknown."
            .to_owned(),
        count => format!(
            "{} have not ended. Unless you cancel them, they may go on running on the server, and \
             their outcome will be unknown.",
            format::counted(count as u64, "job")
        ),
    });
    let is_in_transaction = |tab: &EditorTab| {
        tab.connection == *connection.read_value() && tab.state.transaction.is_some()
    };
    let lost_transaction = app.tabs.contents().into_iter().find(is_in_transaction).map(|tab| {
        let text =
            format!("The transaction that is open in “{}” can then not be committed.", tab.title);
        view! { <Notice tone=Tone::Warning text /> }
    });
    let failure = move |error: Error| {
        let sign_in = move || ask_to_sign_in(app, connection.get_value(), move || remove(true));
        let is_signed_out = move || app.connections.needs_sign_in(&connection.read_value());
        view! {
            <Alert error>
                {when(is_signed_out, move || view! { <Button label="Sign in" on_click=sign_in /> })}
            </Alert>
        }
    };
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
            <p>"Its settings, sign-in and stored results are deleted, pinned ones too. Its history and the text of its tabs stay."</p>
            {when(move || count.get() > 0, about_jobs)}
            {lost_transaction}
            {move || error.get().map(failure)}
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
