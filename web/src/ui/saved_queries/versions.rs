//! The dialog that shows a query's earlier versions, and restores one.

use jobdeck_core::{Error, Result};
use jobdeck_workbench::protocol::{
    ListVersions, QueryId, QueryLink, QueryState, QueryVersion, SaveQuery,
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Alert, Button, Dialog, DialogActions, Loading, Look, Tasks, alert_for, aria, format},
    state::App,
};

pub fn show_versions(app: App, id: QueryId, name: String) {
    app.overlays.dialog(move |close| {
        let (versions, id) = (RwSignal::new(None::<Result<Vec<QueryVersion>>>), id.clone());
        let reply = app.backend.call(ListVersions { id: id.clone() });
        Tasks::here().spawn(async move { versions.set(Some(reply.await)) });
        let body = move || match versions.get() {
            None => view! { <Loading text="Reading the versions…" /> }.into_any(),
            Some(Err(error)) => view! { <Alert error /> }.into_any(),
            Some(Ok(versions)) => chooser(app, id.clone(), versions, close),
        };
        view! {
            <Dialog title=format!("Versions of {name}") wide=true on_close=close>
                {body}
            </Dialog>
        }
    });
}

fn chooser(app: App, id: QueryId, versions: Vec<QueryVersion>, close: Callback<()>) -> AnyView {
    let (tasks, error) = (Tasks::here(), RwSignal::new(None::<Error>));
    let chosen = RwSignal::new(usize::from(versions.len() > 1));
    let item = move |(at, version): (usize, &QueryVersion)| {
        view! {
            <button type="button" aria-current=move || aria(chosen.get() == at) on:click=move |_| chosen.set(at)>
                {format::moment(version.saved_at)}
                <small>{(at == 0).then_some("present")}</small>
            </button>
        }
    };
    let items = versions.iter().enumerate().map(item).collect_view();
    let versions = StoredValue::new(versions);
    let text_of = move |at: usize| {
        versions.read_value().get(at).map(|it| it.text.clone()).unwrap_or_default()
    };
    let restore = move || {
        let link = QueryLink::new(id.clone(), &text_of(0));
        let reply = app.backend.call(SaveQuery { link, text: text_of(chosen.get_untracked()) });
        tasks.spawn(async move {
            let changed =
                || Error::Invalid("The query has changed since this list was read.".into());
            match reply.await {
                Ok(QueryState::Unchanged(path)) => {
                    app.overlays.tell(format!(
                        "Restored “{path}”. The text that it had is now an earlier version."
                    ));
                    close.run(());
                }
                reply => error.set(Some(reply.err().unwrap_or_else(changed))),
            }
        });
    };
    view! {
        <div class="connections versions">
            <nav aria-label="Versions">{items}</nav>
            <pre class="code-block mono" role="region" tabindex="0" aria-label="Text of the version">
                {move || text_of(chosen.get())}
            </pre>
        </div>
        {alert_for(move || error.get())}
        <DialogActions close>
            <Button label="Restore" look=Look::Primary disabled=Signal::derive(move || chosen.get() == 0) on_click=restore />
        </DialogActions>
    }
    .into_any()
}
