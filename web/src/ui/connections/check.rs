//! The connection check's button and report.

use jobdeck_core::{
    check::{Finding, Grade, Report},
    connection::Connection,
    job::Problem,
};
use jobdeck_workbench::protocol::CheckConnection;
use leptos::{html, prelude::*};

use crate::ui::{
    kit::{Alert, Button, Icon, LatestTask, Notice, icons},
    state::app,
};

pub const CHECKING: &str =
    "Checking… This can take a minute. It reads no table and writes nothing.";

#[component]
pub fn CheckButton(
    #[prop(into)] on_click: Callback<()>,
    #[prop(into)] is_busy: Signal<bool>,
) -> impl IntoView {
    let title = "Tries every type, paging, a failure, cancel, the job list and the catalog";
    view! { <Button label="Check connection" title disabled=is_busy on_click /> }
}

/// The check of a connection that has no form.
#[component]
pub fn BuiltInCheck(connection: Connection) -> impl IntoView {
    let (app, task) = (app(), LatestTask::here());
    let is_busy = RwSignal::new(false);
    let outcome = RwSignal::new(None::<Result<Report, Problem>>);
    let check = move || {
        let call = CheckConnection { connection: connection.clone(), credential: None };
        is_busy.set(true);
        outcome.set(None);
        task.replace(async move {
            outcome.set(Some(app.backend.call(call).await.map_err(Problem::from)));
            is_busy.set(false);
        });
    };
    let shown = move || match outcome.get() {
        Some(Ok(report)) => view! { <CheckReport report /> }.into_any(),
        Some(Err(error)) => view! { <Alert error /> }.into_any(),
        None => is_busy.get().then(|| view! { <Notice text=CHECKING /> }).into_any(),
    };
    view! {
        <div aria-live="polite">{shown}</div>
        <div class="actions"><CheckButton on_click=check is_busy /></div>
    }
}

#[component]
pub fn CheckReport(report: Report) -> impl IntoView {
    let (app, text) = (app(), report.to_string());
    let copy = move || app.copy(text.clone(), "Copied the report.".into());
    // It comes below a form that may fill the dialog.
    let section = NodeRef::<html::Section>::new();
    section.on_load(|section| section.scroll_into_view());
    view! {
        <section node_ref=section class="check-report" aria-label="Connection check">
            <header>
                <strong>{report.summary()}</strong>
                <Button label="Copy report" icon=icons::LuCopy on_click=copy />
            </header>
            <ul>{report.findings.into_iter().map(finding).collect_view()}</ul>
            <p class="muted">"The copy is safe to publish: it leaves out the server’s messages, and has no secret, address, name or data."</p>
        </section>
    }
}

fn finding(Finding { step, grade, detail, cause, .. }: Finding) -> impl IntoView {
    let (class, icon) = match grade {
        Grade::Passed => ("passed", icons::LuCircleCheck),
        Grade::Failed => ("failed", icons::LuCircleAlert),
        Grade::Skipped => ("skipped", icons::LuMinus),
    };
    let cause = cause.map(|Problem { message, advice, .. }| {
        view! { <p class="muted">{message} " " {advice}</p> }
    });
    view! {
        <li class=class>
            <span role="img" aria-label=class><Icon icon /></span>
            <strong>{step.title()}</strong>
            <div><p>{detail}</p>{cause}</div>
        </li>
    }
}
