//! Submitting an earlier job again, after the user has had the chance to edit it.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error,
    job::{JobKind, JobSpec},
};
use jobdeck_workbench::{
    editor::{
        ParameterInput, RunRequest, SessionPart, named_connection, parameter_uses, set_parameter,
    },
    protocol::{EditorTab, PrepareRerun, Writes},
};
use leptos::prelude::*;

use crate::ui::{
    kit::{
        Alert, Button, ConfirmDialog, Dialog, DialogActions, Loading, Look, Notice, SessionEntries,
        Tasks, Tone, alert_for, when,
    },
    local,
    sql_inputs::{Document, ParameterFields, SqlEditor},
    state::{App, Job, app},
    submit::{run, unconfirmed_writes},
};

/// Opens the dialog for the active tab's job.
pub fn rerun(app: App) {
    let Some(job) = untrack(|| app.jobs.get(&app.results.job.get()?)?) else { return };
    if local::reopen(app, &job) {
        return;
    }
    let tab = app.tabs.active_id.get_untracked();
    app.dialog_on(job.connection.clone(), move |close| {
        let (job, tab) = (job.clone(), tab.clone());
        let prepared = RwSignal::new(None);
        let reply = app.backend.call(PrepareRerun { job: job.key.clone() });
        Tasks::here().spawn(async move { prepared.set(Some(reply.await)) });
        let title = format!("Re-run on {}", untrack(|| app.connections.label(&job.connection)));
        let body = move || match prepared.get() {
            None => view! { <Loading text="Getting the job…" /> }.into_any(),
            Some(Err(error)) => view! { <Alert error /> }.into_any(),
            Some(Ok(spec)) => {
                view! { <Form job=job.clone() tab=tab.clone() spec close /> }.into_any()
            }
        };
        view! {
            <Dialog title wide=true on_close=close>
                {body}
            </Dialog>
        }
    });
}

#[component]
fn Form(job: Job, tab: String, spec: JobSpec, close: Callback<()>) -> impl IntoView {
    let (app, tasks) = (app(), Tasks::here());
    let is_query = spec.kind == JobKind::Query;
    let show_settings = !spec.settings.is_empty();
    let dialect = untrack(|| app.connections.capabilities(&job.connection).dialect);
    let content = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let has_header = content.has_header && content.excerpt.is_none_or(|part| part.before == 0);
    let spec = RwSignal::new(RunRequest::again(&content, job.connection.clone(), spec).spec);
    let state = Memo::new(move |_| spec.read().state.clone());
    let on_remove =
        Callback::new(move |part: SessionPart| part.remove_from(&mut spec.write().state));
    let ended_transaction = || {
        let text = "It ran inside a transaction that has failed or ended. Take that out to run it by itself.";
        view! { <Notice tone=Tone::Warning text /> }
    };
    let error = RwSignal::new(None::<Error>);
    let busy = RwSignal::new(false);

    let origin = StoredValue::new((job, tab));
    let submit = move |spec: JobSpec| {
        let (job, tab) = origin.get_value();
        // The edit goes into the tab too, unless the tab has other text by now.
        app.tabs.edit_with_connections(&tab, |tab, all| {
            if tab.sql == job.spec.sql {
                tab.set_text(spec.sql.clone(), all);
                for parameter in &spec.parameters {
                    set_parameter(&mut tab.parameters, parameter.clone());
                }
            }
        });
        close.run(());
        run(app, RunRequest::new(tab, job.connection.clone(), spec), None);
    };
    let check = move || {
        let (connection, spec) = (origin.read_value().0.connection.clone(), spec.get_untracked());
        let all = app.connections.all.get_untracked();
        let tab = EditorTab {
            connection: connection.clone(),
            has_header: has_header || named_connection(&spec.sql, &all).is_some(),
            sql: spec.sql.clone(),
            ..EditorTab::default()
        };
        if let Err(mistake) = tab.check_header().and_then(|()| tab.check_header_connection(&all)) {
            return error.set(Some(mistake));
        }
        // One question is enough.
        let policy_asks = !unconfirmed_writes(app, &connection, &spec).is_empty();
        busy.set(true);
        tasks.spawn(async move {
            let writes = app
                .backend
                .call(Writes { connection: connection.clone(), spec: spec.clone() })
                .await;
            busy.set(false);
            match writes {
                Ok(true) if !policy_asks => {
                    confirm_write(app, connection, move || submit(spec.clone()))
                }
                Ok(_) => submit(spec),
                Err(failure) => error.set(Some(failure)),
            }
        });
    };
    let document =
        Signal::derive(move || Document { id: String::new(), text: spec.get().sql, dialect });
    let uses = Memo::new(move |_| parameter_uses(&spec.read().sql, dialect));
    let states = RwSignal::new(BTreeMap::new());
    // An edit of the header counts as it does in a tab, which its job holds on its connection.
    let on_edit = Callback::new(move |edited: Document| {
        let (job, JobSpec { sql, state, parameters, .. }) =
            (origin.get_value().0, spec.get_untracked());
        let mut tab = EditorTab {
            connection: job.connection.clone(),
            awaited_job: Some(job.key.clone()),
            input_states: states.get_untracked(),
            has_header,
            sql,
            state,
            parameters,
            ..EditorTab::default()
        };
        tab.set_text(edited.text, &app.connections.all.read_untracked());
        let EditorTab { sql, state, parameters, input_states, .. } = tab;
        states.set(input_states);
        spec.set(JobSpec { sql, state, parameters, ..spec.get_untracked() });
    });
    let input = Callback::new(move |used| {
        ParameterInput::find(&used, &spec.read().parameters, &states.read())
    });
    let on_change = Callback::new(move |changed: ParameterInput| {
        changed.store(&mut spec.write().parameters, &mut states.write());
    });
    view! {
        {is_query
            .then(|| {
                view! { <SqlEditor label="SQL to submit" document on_edit focus=Trigger::new() /> }
            })}
        <ParameterFields uses input on_change />
        <SessionEntries state on_remove />
        {when(move || state.read().has_failed_transaction(), ended_transaction)}
        <details open=show_settings>
            <summary>"Job settings"</summary>
            <textarea
                class="mono"
                rows="7"
                spellcheck="false"
                aria-label="Job settings as JSON"
                placeholder="A JSON object in the engine’s own terms"
                prop:value=spec.get_untracked().settings
                on:input=move |event| spec.write().settings = event_target_value(&event)
            />
        </details>
        {alert_for(move || error.get())}
        <DialogActions close>
            <Button label="Submit as a new job" look=Look::Primary disabled=busy on_click=check />
        </DialogActions>
    }
}

fn confirm_write(app: App, connection: String, submit: impl Fn() + Clone + Send + Sync + 'static) {
    app.dialog_on(connection, move |close| {
        let text = "Submitting it again repeats any changes: rows may be added twice, or replaced.";
        view! {
            <ConfirmDialog title="This job may change data" action="Write again" on_confirm=submit.clone() close>
                <Notice tone=Tone::Warning text />
            </ConfirmDialog>
        }
    });
}
