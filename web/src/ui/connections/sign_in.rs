//! Asking the user to sign in.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error,
    connection::{Auth, Connection},
    job::Phase,
};
use jobdeck_workbench::protocol::ConnectionInfo;
use leptos::prelude::*;

use super::credentials::{Credentials, USER};
use crate::ui::{
    kit::{Button, Dialog, LatestTask, Look, Notice, Tone, alert_for, format, keyed, watch, when},
    state::{App, app},
};

/// Opens the dialog, and calls `then` if the sign-in succeeds.
pub fn ask_to_sign_in(
    app: App,
    connection: String,
    then: impl Fn() + Clone + Send + Sync + 'static,
) {
    let Some(info) = untrack(|| app.connections.find(&connection)) else { return };
    app.overlays.dialog(move |close| {
        view! { <SignInDialog info=info.clone() close then=then.clone() /> }
    });
}

#[component]
fn SignInDialog(
    info: ConnectionInfo,
    close: Callback<()>,
    #[prop(into)] then: Callback<()>,
) -> impl IntoView {
    let app = app();
    let ConnectionInfo { connection, server, .. } = info;
    let title = format!("Sign in to {}", connection.name);
    let auth = RwSignal::new(connection.auth);
    let usual = connection.auth;
    let was_rejected = app.connections.sessions().iter().any(|(name, _)| *name == connection.name);
    let rejected = "The last sign-in has expired, or the server did not accept it.";
    let credentials =
        Credentials::new(RwSignal::new(connection.setting(USER).unwrap_or_default().into()));
    let (error, busy) = (RwSignal::new(None::<Error>), RwSignal::new(false));
    // A new attempt ends the last, whose window the user may have closed.
    let attempt = LatestTask::here();
    let submit = move || {
        let connection = Connection { auth: auth.get_untracked(), ..connection.clone() };
        let credential = credentials.obtain(&connection);
        error.set(None);
        busy.set(connection.auth != Auth::Google);
        let sign_in = async move {
            let credential = credential.await?.ok_or(Error::SignInNeeded)?;
            app.connections.sign_in(connection.name, credential).await
        };
        attempt.replace(async move {
            match sign_in.await {
                Ok(()) => {
                    close.run(());
                    then.run(());
                }
                Err(failure) => error.set(Some(failure)),
            }
            busy.set(false);
        });
    };
    let label = Signal::derive(move || match auth.get() {
        Auth::Google => "Continue with Google".to_owned(),
        _ => "Sign in".to_owned(),
    });
    let use_token = move || {
        credentials.clear();
        auth.set(Auth::Token);
    };
    view! {
        <Dialog title on_close=close on_submit=submit>
            {was_rejected.then(|| view! { <Notice text=rejected /> })}
            {server
                .map(|server| {
                    view! {
                        <p class="muted">"Your sign-in is sent only to "<code>{server}</code>"."</p>
                    }
                })}
            {keyed(
                move || Some(auth.get() == usual),
                move |_| credentials.fields(auth.get_untracked(), true),
            )}
            {alert_for(move || error.get())}
            <div class="actions">
                <Button label look=Look::Primary disabled=busy />
                {when(
                    move || auth.get() != Auth::Token,
                    move || {
                        view! {
                            <span class="first">
                                <Button
                                    label="Paste a token instead"
                                    look=Look::Quiet
                                    on_click=use_token
                                />
                            </span>
                        }
                    },
                )}
            </div>
        </Dialog>
    }
}

/// How many jobs of each connection are paused until the user signs in.
fn waiting_jobs(app: App) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    let jobs = app.jobs.unfinished.read();
    for job in jobs.iter().filter(|job| job.blocked_by == Some(Error::SignInNeeded)) {
        *counts.entry(job.connection.clone()).or_default() += 1;
    }
    counts
}

/// Opens the dialog once each time that a connection begins to hold up jobs.
pub fn ask_when_jobs_wait_for_sign_in(app: App) {
    let asked = StoredValue::new(Vec::new());
    watch(move || {
        let names = waiting_jobs(app).into_keys();
        let waiting: Vec<_> = names.filter(|name| app.connections.needs_sign_in(name)).collect();
        let news = waiting.iter().find(|name| !asked.read_value().contains(*name)).cloned();
        asked.set_value(waiting);
        if let Some(connection) = news.filter(|_| app.may_interrupt()) {
            ask_to_sign_in(app, connection, || {});
        }
    });
}

/// One line for each connection whose jobs are paused until the user signs in.
#[component]
pub fn SignInBanners() -> impl IntoView {
    let app = app();
    let waiting = Memo::new(move |_| {
        let mut counts = waiting_jobs(app);
        // A finished job's rows wait for the sign-in too.
        let shown = app.results.shown.get().and_then(|key| app.jobs.get(&key)?);
        let completed = shown.filter(|job| job.state().phase() == Phase::Completed);
        if let Some(job) = completed.filter(|job| app.connections.needs_sign_in(&job.connection)) {
            counts.entry(job.connection.clone()).or_default();
        }
        counts
    });
    let banner = move |(connection, count): (String, u64)| {
        let text = match count {
            0 => format!("Sign in to {connection} to read this job’s rows."),
            _ => {
                format!("Sign in to {connection} to go on with {}.", format::counted(count, "job"))
            }
        };
        let sign_in = move || ask_to_sign_in(app, connection.clone(), || {});
        view! {
            <Notice tone=Tone::Warning text>
                <Button label="Sign in" on_click=sign_in />
            </Notice>
        }
    };
    move || waiting.get().into_iter().map(banner).collect_view()
}
