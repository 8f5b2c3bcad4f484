//! Getting a new token from Google before the old one expires.

use jobdeck_core::{
    Error, Millis,
    connection::{AuthSession, Connection},
};
use leptos::prelude::*;

use super::google;
use crate::ui::{
    browser::now,
    kit::{Button, LatestTask, Notice, Tasks, alert_for, sleep, when},
    state::app,
};

/// Timers stand still while the computer sleeps, so the clock is read this often.
const LOOK_EVERY_MILLIS: Millis = 15_000;

/// Renews each sign-in that is about to expire, and asks for a click where that takes a window.
#[component]
pub fn Renewals() -> impl IntoView {
    let connections = app().connections;
    let renewal = move |(id, session): (String, AuthSession)| {
        let due = session.renew_at()?;
        let connection = untrack(|| connections.find(&id))?.connection;
        Some(view! { <Renewal connection due account=session.user().map(String::from) /> })
    };
    let expiring = move || {
        let mut sessions = connections.sessions.get();
        sessions.retain(|(id, _)| connections.find(id).is_some());
        sessions
    };
    view! {
        <div aria-live="polite">
            <For each=expiring key=|(id, session)| (id.clone(), session.renew_at()) children=renewal />
        </div>
    }
}

#[component]
fn Renewal(connection: Connection, due: Millis, account: Option<String>) -> impl IntoView {
    let connections = app().connections;
    let (needs_click, error) = (RwSignal::new(false), RwSignal::new(None::<Error>));
    let (connection, account) = (StoredValue::new(connection), StoredValue::new(account));
    let id = move || connection.read_value().id.clone();
    Tasks::here().spawn(async move {
        while now() < due {
            sleep((due - now()).clamp(0, LOOK_EVERY_MILLIS) as u32).await;
        }
        // Without an account to name, Google could answer for another.
        if let Some(account) = account.get_value()
            && let Some(credential) =
                google::renew_silently(&connection.get_value(), &account).await
            && connections.sign_in(id(), credential).await.is_ok()
        {
            return;
        }
        needs_click.set(true);
    });

    let attempt = LatestTask::here();
    let renew = move || {
        error.set(None);
        let credential = google::sign_in(&connection.read_value(), account.read_value().as_deref());
        attempt.replace(async move {
            let renewed = async { connections.sign_in(id(), credential.await?).await };
            if let Err(failure) = renewed.await {
                error.set(Some(failure));
            }
        });
    };
    let banner = move || {
        let text = format!("Your sign-in to {} is about to expire.", connections.name(&id()));
        view! {
            <Notice text>
                <Button label="Stay signed in" on_click=renew />
            </Notice>
            {alert_for(move || error.get())}
        }
    };
    when(move || needs_click.get(), banner)
}
