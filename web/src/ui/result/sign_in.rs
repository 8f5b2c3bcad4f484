//! What a result shows while its rows wait for a sign-in.

use jobdeck_core::Error;
use jobdeck_workbench::{
    id::ResultId,
    protocol::{RetryRows, StoredState},
};
use leptos::prelude::*;

use super::model::ResultModel;
use crate::ui::{
    connections::ask_to_sign_in,
    kit::{Button, Empty, Look, Notice, Tone, icons, keyed, watch},
    state::App,
};

/// Stands in for rows that could not be opened, and opens them after a sign-in.
#[component]
pub fn SignInToOpen(model: ResultModel) -> impl IntoView {
    let (app, signed_out) = signed_out_connection(model)?;
    watch(move || {
        if signed_out.read().is_none() {
            untrack(|| model.open());
        }
    });
    let prompt = move |connection: String| {
        let title = format!("Sign in to {} to see these rows", app.connections.name(&connection));
        view! {
            <Empty icon=icons::LuKeyRound title hint="They are fetched from the server. The job does not run again.">
                <Button
                    label="Sign in"
                    look=Look::Primary
                    on_click=move || ask_to_sign_in(app, connection.clone(), || {})
                />
            </Empty>
        }
    };
    Some(move || signed_out.get().map(prompt))
}

/// Says that more rows of an open result wait for a sign-in, and has them fetched after one.
#[component]
pub fn SignInToLoad(model: ResultModel) -> impl IntoView {
    let (app, signed_out) = signed_out_connection(model)?;
    let has_failed = move || model.state.read().failure == Some(Error::SignInNeeded);
    watch(move || {
        if signed_out.read().is_none() && untrack(has_failed) {
            model.backend.send(RetryRows { result: model.id() });
        }
    });
    let is_fetching = move || {
        let state = model.state.read();
        let is_stored = |stored: &StoredState| state.total_rows == Some(stored.rows);
        state.loading && !state.stored.as_ref().is_some_and(is_stored)
    };
    let waiting = move || signed_out.get().filter(|_| is_fetching() || has_failed());
    Some(keyed(waiting, move |connection| {
        let name = untrack(|| app.connections.name(&connection));
        view! {
            <Notice tone=Tone::Warning text=format!("Sign in to {name} to load the rest of the rows.")>
                <Button label="Sign in" on_click=move || ask_to_sign_in(app, connection.clone(), || {}) />
            </Notice>
        }
    }))
}

/// The connection that the rows come from, while it needs a sign-in.
fn signed_out_connection(model: ResultModel) -> Option<(App, Memo<Option<String>>)> {
    let app = use_context::<App>()?;
    let signed_out = Memo::new(move |_| {
        let connection = match model.id() {
            ResultId::Job(key) => app.jobs.get(&key)??.connection.clone(),
            ResultId::Preview { connection, .. } => connection,
            ResultId::Differences(_) | ResultId::Pivot(_) | ResultId::JobList(_) => return None,
        };
        app.connections.needs_sign_in(&connection).then_some(connection)
    });
    Some((app, signed_out))
}
