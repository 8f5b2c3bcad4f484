//! Asking the user to sign in.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error,
    connection::{Auth, Connection, USER},
};
use jobdeck_workbench::{
    import::{Load, LoadSource},
    protocol::ConnectionInfo,
};
use leptos::prelude::*;

use super::credentials::Credentials;
use crate::ui::{
    browser::dom,
    kit::{Button, Dialog, LatestTask, Look, Notice, Tone, alert_for, format, keyed, when},
    state::{App, app},
};

/// Opens the dialog, and calls `then` if the sign-in succeeds.
pub fn ask_to_sign_in(
    app: App,
    connection: String,
    then: impl Fn() + Clone + Send + Sync + 'static,
) {
    let Some(info) = untrack(|| app.connections.find(&connection)) else { return };
    app.dialog_on(connection, move |close| {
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
    let ConnectionInfo { connection, server, token_rejected, .. } = info;
    let title = format!("Sign in to {}", connection.name);
    let auth = RwSignal::new(connection.auth);
    let usual = connection.auth;
    let rejected = "The last sign-in has expired, or the server no longer accepts it.";
    let credentials =
        Credentials::new(RwSignal::new(connection.setting(USER).unwrap_or_default().into()));
    let (error, busy) = (RwSignal::new(None::<Error>), RwSignal::new(false));
    // A new attempt ends the last, whose window the user may have closed.
    let attempt = LatestTask::here();
    let submit = move || {
        let connection = Connection { auth: auth.get_untracked(), ..connection.clone() };
        let credential = credentials.obtain(&connection);
        error.set(None);
        busy.set(!connection.auth.uses_page());
        let sign_in = async move {
            let credential = credential.await?.ok_or(Error::SignInNeeded)?;
            app.connections.sign_in(connection.id, credential).await
        };
        attempt.replace(async move {
            match sign_in.await {
                Ok(()) => {
                    close.run(());
                    then.run(());
                }
                Err(failure) => {
                    error.set(Some(failure));
                    dom::select_last("dialog input[type=password]");
                }
            }
            busy.set(false);
        });
    };
    let label = Signal::derive(move || match auth.get() {
        _ if busy.get() => "Checking…".to_owned(),
        Auth::Google => "Continue with Google".to_owned(),
        Auth::OAuth2 => "Continue with single sign-on".to_owned(),
        _ => "Sign in".to_owned(),
    });
    let use_token = move || {
        credentials.clear();
        auth.set(Auth::Token);
    };
    view! {
        <Dialog title on_close=close on_submit=submit>
            {when(move || token_rejected && error.read().is_none(), move || view! { <Notice text=rejected /> })}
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

/// One line for each connection whose jobs are paused until the user signs in. The dialog never
/// opens unasked, since it would take the keys of a user who is typing.
#[component]
pub fn SignInBanners() -> impl IntoView {
    let app = app();
    let waiting = Memo::new(move |_| {
        let mut counts = BTreeMap::<String, u64>::new();
        let jobs = app.jobs.unfinished.read();
        for job in jobs.iter().filter(|job| job.blocked_by == Some(Error::SignInNeeded)) {
            *counts.entry(job.connection.clone()).or_default() += 1;
        }
        // A load waits for the rows of its source, unless it is that job itself which waits.
        for source in jobs.iter().filter_map(|job| source_of(app, job.load.as_ref()?)) {
            if app.connections.find(&source).is_some_and(|info| info.token_rejected) {
                counts.entry(source).or_insert(1);
            }
        }
        counts
    });
    let banner = move |(connection, count): (String, u64)| {
        let name = app.connections.name(&connection);
        let jobs = format::counted(count, "job");
        if !app.connections.needs_sign_in(&connection) {
            // Jobs that can go on here do so in a moment.
            let text = format!(
                "Sign in to {name} in the other browser tab to go on with {jobs} that it runs."
            );
            return view! { <div class="delayed"><Notice tone=Tone::Warning text /></div> }
                .into_any();
        }
        let sign_in = move || ask_to_sign_in(app, connection.clone(), || {});
        view! {
            <Notice tone=Tone::Warning text=format!("Sign in to {name} to go on with {jobs}.")>
                <Button label="Sign in" on_click=sign_in />
            </Notice>
        }
        .into_any()
    };
    view! { <div aria-live="polite">{move || waiting.get().into_iter().map(banner).collect_view()}</div> }
}

/// The connection whose rows `load` reads.
fn source_of(app: App, load: &Load) -> Option<String> {
    match &load.source {
        LoadSource::Files(..) => None,
        LoadSource::Result(result) => Some(app.jobs.get(result.job()?)??.connection.clone()),
        LoadSource::Refresh(origin) => Some(origin.connection.clone()),
    }
}
