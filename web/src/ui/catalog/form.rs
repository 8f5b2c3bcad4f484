//! The dialog for any action that an engine declares. It shows what would happen before it does.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Result,
    catalog::{Action, Answers, Control, Form, Plan, Purpose},
    job::{FilledForm, JobSpec},
    sql,
};
use jobdeck_workbench::{
    editor::RunRequest,
    protocol::{ApplyForm, EditorTab, GetForm, ListActions, PlanForm},
    record::JobRecord,
};
use leptos::{html, prelude::*};

use super::inputs::{field, shown_answers};
use crate::ui::{
    browser::dom,
    kit::{
        Alert, Button, Dialog, DialogActions, Loading, Look, Notice, Progress, SessionEntries,
        Tasks, Tone, alert_for, keyed, restarting, when,
    },
    state::{App, Place, app},
    submit,
};

/// What a form starts with: values in place of its own, and the job whose state and parameters it keeps.
#[derive(Clone)]
struct Prefill {
    values: BTreeMap<String, String>,
    spec: JobSpec,
}

pub(super) fn open_form(app: App, place: Place, action: Action) {
    show(app, place, action, None);
}

/// Opens the form that made `job`, as it was filled in.
pub fn reopen_form(app: App, job: &JobRecord) {
    let Some(FilledForm { action, path, values }) = job.spec.form.as_deref().cloned() else {
        return;
    };
    let connection = job.connection.clone();
    let prefill = Some(Prefill { values, spec: app.connections.spec_to_repeat(job) });
    app.tasks.spawn(async move {
        let actions = app.backend.call(ListActions { connection: connection.clone() }).await;
        match actions.map(|all| all.into_iter().find(|offered| offered.id == action)) {
            Ok(Some(action)) => show(app, Place { connection, path }, action, prefill),
            Ok(None) => app.overlays.tell("This connection no longer offers that form."),
            Err(error) => app.overlays.report(error),
        }
    });
}

fn show(app: App, place: Place, action: Action, prefill: Option<Prefill>) {
    app.dialog_on(place.connection.clone(), move |close| {
        view! { <FormDialog place=place.clone() action=action.clone() prefill=prefill.clone() close /> }
    });
}

/// The active tab's query with all that it means there, if the form takes one.
fn query_for(app: App, place: &Place, purpose: Purpose) -> Result<JobSpec> {
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    if purpose != Purpose::SaveQuery || tab.connection != place.connection {
        return Ok(JobSpec::default());
    }
    tab.check_header()?;
    tab.check_header_connection(&app.connections.all.read_untracked())?;
    let EditorTab { sql, state, parameters, .. } = tab;
    Ok(JobSpec { sql, state: state.for_another_session(), parameters, ..JobSpec::default() })
}

/// It opens at once, since the form may have to wait for the server.
#[component]
fn FormDialog(
    place: Place,
    action: Action,
    prefill: Option<Prefill>,
    close: Callback<()>,
) -> impl IntoView {
    let Place { connection, path } = place.clone();
    let reply = app().backend.call(GetForm { connection, action: action.id.clone(), path });
    let (title, form) = (RwSignal::new(action.title.clone()), RwSignal::new(None));
    Tasks::here().spawn(async move {
        let reply = reply.await;
        if let Ok(form) = &reply {
            title.set(form.title.clone());
        }
        form.set(Some(reply));
    });
    let on_submit = StoredValue::new(None::<Callback<()>>);
    let submit = move || {
        if let Some(on_submit) = on_submit.get_value() {
            on_submit.run(());
        }
    };
    let body = move |_| {
        match form.get_untracked() {
        None => view! { <Loading text="Asking the server…" /> }.into_any(),
        Some(Err(error)) => view! { <Alert error /> }.into_any(),
        Some(Ok(form)) => view! {
            <FormBody place=place.clone() action=action.clone() form prefill=prefill.clone() on_submit close />
        }
        .into_any(),
    }
    };
    view! {
        <Dialog title on_close=close on_submit=submit>
            {keyed(move || Some(form.read().is_some()), body)}
        </Dialog>
    }
}

#[component]
fn FormBody(
    place: Place,
    action: Action,
    mut form: Form,
    prefill: Option<Prefill>,
    /// Gets what its dialog does on a submit.
    on_submit: StoredValue<Option<Callback<()>>>,
    close: Callback<()>,
) -> impl IntoView {
    let (app, purpose) = (app(), action.purpose);
    let fresh = || Ok(Prefill { values: BTreeMap::new(), spec: query_for(app, &place, purpose)? });
    let Prefill { values, spec: source } = match prefill.map_or_else(fresh, Ok::<_, Error>) {
        Ok(start) => start,
        Err(error) => return view! { <Alert error /> }.into_any(),
    };
    let state = source.state.clone();
    for input in &mut form.inputs {
        if let Some(value) =
            values.get(&input.key).or((input.control == Control::Query).then_some(&source.sql))
        {
            input.initial.clone_from(value);
        }
    }
    let values =
        form.inputs.iter().map(|input| (input.key.clone(), input.initial.clone())).collect();
    let answers = RwSignal::new(Answers { values, file: None });
    let origin = StoredValue::new((place, action.id, form.clone(), source));
    let filled = move || {
        let (Place { connection, path }, action, form, _) = origin.get_value();
        PlanForm { connection, action, path, answers: shown_answers(&form.inputs, &answers.read()) }
    };

    let (plan, error) = (RwSignal::new(None::<Plan>), RwSignal::new(None::<Error>));
    let busy = RwSignal::new(false);
    restarting(move || {
        let reply = app.backend.call(filled());
        error.set(None);
        Some(async move { plan.set(reply.await.ok()) })
    });
    let start = move || {
        if busy.get_untracked() {
            return;
        }
        busy.set(true);
        let (filled, (_, _, Form { title, .. }, source)) = (untrack(filled), origin.get_value());
        // The outcome must be told even if the dialog is closed meanwhile.
        app.tasks.spawn(async move {
            let outcome = carry_out(app, filled, purpose, &title, source).await;
            let is_closed = busy.try_set(false).is_some();
            match outcome {
                Ok(stage) if is_closed => app.overlays.tell(format!("{stage}: {title}.")),
                Ok(_) => close.run(()),
                Err(failure) if is_closed => app.overlays.report(failure),
                Err(failure) => error.set(Some(failure)),
            }
        });
    };

    let submit = move |()| {
        let (Place { connection, .. }, _, form, _) = origin.get_value();
        submit::before_write(app, &connection, form.title, start);
    };
    on_submit.set_value(Some(Callback::new(submit)));
    let warning = Memo::new(move |_| plan.read().as_ref()?.warning.clone());
    let is_grave = Memo::new(move |_| purpose == Purpose::Delete || warning.read().is_some());
    let Form { verb, inputs, .. } = form;
    let button = move || {
        let look = if is_grave.get() { Look::Danger } else { Look::Primary };
        view! { <Button label=verb.clone() look disabled=busy /> }
    };
    let body = NodeRef::<html::Div>::new();
    body.on_load(|body| dom::focus_first(&body));
    view! {
        <div node_ref=body class="stack">
            <div class="form-fields" spellcheck="false">
                {inputs.into_iter().map(|input| field(input, answers)).collect_view()}
            </div>
            <SessionEntries state />
            {move || plan.get().and_then(|plan| plan.job).map(job_text)}
            {move || warning.get().map(|text| view! { <Notice tone=Tone::Warning text /> })}
            {alert_for(move || error.get())}
            {when(move || busy.get(), || view! { <Progress label="Waiting for the server" /> })}
            <DialogActions close is_sent=busy>
                {button}
            </DialogActions>
        </div>
    }
    .into_any()
}

/// Makes the change, or starts its job under the state and with the parameters of `source`. Gives
/// the word for how far it has come.
async fn carry_out(
    app: App,
    filled: PlanForm,
    purpose: Purpose,
    title: &str,
    JobSpec { state, parameters, .. }: JobSpec,
) -> Result<&'static str> {
    let job = app.backend.call(filled.clone()).await?.job;
    let PlanForm { connection, action, path, answers } = filled;
    if let Some(spec) = job {
        let dialect = untrack(|| app.connections.capabilities(&connection).dialect);
        let parameters = sql::used_parameters(&spec.sql, &parameters, dialect);
        // Run in that tab may only read, so it is named after its SQL and not after the form.
        let title = if purpose == Purpose::SaveQuery { "" } else { title };
        run_in_new_tab(app, connection, title.into(), JobSpec { state, parameters, ..spec });
        return Ok("Opened in a new tab");
    }
    app.backend.call(ApplyForm { connection, action, path: path.clone(), answers }).await?;
    if purpose == Purpose::Delete {
        app.catalogs.page.update(|page| _ = page.take_if(|it| it.path.starts_with(&path)));
    }
    Ok("Done")
}

/// What is sent: the SQL where that is all, and otherwise the settings, for those who look.
fn job_text(JobSpec { sql, settings, .. }: JobSpec) -> AnyView {
    let text = |label, text| {
        view! { <pre class="code-block" role="note" tabindex="0" aria-label=label>{text}</pre> }
    };
    if settings.is_empty() {
        return text("SQL that will run", sql).into_any();
    }
    view! {
        <details>
            <summary>"Job settings"</summary>
            {text("Settings that will be sent", settings)}
        </details>
    }
    .into_any()
}

fn run_in_new_tab(app: App, connection: String, title: String, spec: JobSpec) {
    let JobSpec { sql, state, parameters, .. } = spec.clone();
    let content = EditorTab {
        title,
        connection: connection.clone(),
        state,
        sql,
        parameters,
        ..EditorTab::default()
    };
    // The form has shown what it destroys.
    let request = RunRequest::new(app.tabs.add(content), connection, spec);
    submit::run(app, RunRequest { is_confirmed: true, ..request }, None);
}
