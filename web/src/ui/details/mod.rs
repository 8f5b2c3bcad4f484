//! The pane on the right: all that is known of the active tab's job.

mod account;
mod overview;

use jobdeck_core::{Error, job::JobDetails};
use jobdeck_workbench::{id::JobKey, protocol::Describe};
use leptos::prelude::*;

pub use self::account::reflections;
use super::{
    browser::attention,
    kit::{Empty, IconButton, Notice, Tone, icons, keyed, restarting, sleep, when},
    state::{App, Job, app},
};

const REFRESH_MILLIS: u32 = 2000;
const SLOWEST_REFRESH_MILLIS: u32 = 30_000;

#[component]
pub fn Details() -> impl IntoView {
    let app = app();
    let shown = app.result_output();
    let job = Memo::new(move |_| shown.read().job());
    let hide = move || {
        app.layout.write().details.open = false;
        app.editor.focus.notify();
    };
    let hint = "Submit a query, or pick one from the history.";
    view! {
        <div class="pane-header">
            <h2>"Job details"</h2>
            <span class="spacer" />
            <IconButton icon=icons::LuX label="Hide details" on_click=hide />
        </div>
        {when(
            move || job.read().is_none(),
            move || view! { <Empty icon=icons::LuInfo title="No job to describe" hint /> },
        )}
        {keyed(move || Some(job.get()?.key.clone()), move |key| view! { <Sections key job /> })}
    }
}

#[component]
fn Sections(key: JobKey, job: Memo<Option<Job>>) -> impl IntoView {
    let app = app();
    let (details, problem) = describe(app, key, job);
    let overview = move || {
        let job = job.get()?;
        let project = app.connections.find(&job.connection).and_then(|info| info.billing_project);
        Some(overview::view(
            &job,
            app.connections.label(&job.connection),
            details.read().as_ref(),
            project,
            app.cost_guard(&job.connection),
        ))
    };
    let part = move |text: fn(&JobDetails) -> Option<String>| {
        Memo::new(move |_| text(details.read().as_ref()?))
    };
    let sql = Memo::new(move |_| Some(job.get()?.spec.sql.clone()).filter(|sql| !sql.is_empty()));
    let stages = move || {
        details
            .read()
            .as_ref()
            .map(|details| account::stages(details, app.jobs.clock.get_untracked()))
    };
    let unavailable = |error: Error| {
        view! {
            <div class="inset">
                <Notice
                    tone=Tone::Warning
                    text=format!("The engine’s account is not available. {error}")
                />
            </div>
        }
    };
    view! {
        <div class="details" tabindex="0">
            {overview}
            {move || problem.get().map(unavailable)}
            {stages}
            {move || details.read().as_ref().map(account::reflections)}
            {folded_text("SQL", sql)}
            {folded_text("Raw job JSON", part(|details| details.raw.clone()))}
        </div>
    }
}

/// Asks for the engine's account at each change of phase, and now and then while the job runs.
pub fn describe(
    app: App,
    key: JobKey,
    job: Memo<Option<Job>>,
) -> (RwSignal<Option<JobDetails>>, RwSignal<Option<Error>>) {
    let (details, problem) = (RwSignal::new(None), RwSignal::new(None));
    let moment = Memo::new(move |_| {
        let job = job.get().filter(|job| job.handle().is_some() && job.blocked_by.is_none())?;
        let signed_out = app.connections.needs_sign_in(&job.connection);
        Some((job.state().phase(), job.state().has_ended(), signed_out))
    });
    restarting(move || {
        let ((_, has_ended, _), key) = (moment.get()?, key.clone());
        Some(async move {
            let mut pause = REFRESH_MILLIS;
            loop {
                let answer = app.backend.call(Describe { job: key.clone() }).await;
                // Only stages change between one state and the next.
                let has_stages = answer.as_ref().is_ok_and(|answer| !answer.plan.nodes.is_empty());
                problem.set(answer.map(|answer| details.set(Some(answer))).err());
                if has_ended {
                    return;
                }
                pause = if has_stages {
                    REFRESH_MILLIS
                } else {
                    (pause * 2).min(SLOWEST_REFRESH_MILLIS)
                };
                sleep(pause).await;
                while !attention::is_visible() {
                    sleep(REFRESH_MILLIS).await;
                }
            }
        })
    });
    (details, problem)
}

fn section(title: &'static str, body: impl IntoView + 'static) -> AnyView {
    view! {
        <section>
            <h3>{title}</h3>
            {body.into_any()}
        </section>
    }
    .into_any()
}

/// Long text under a heading that unfolds.
fn folded_text(title: &'static str, text: Memo<Option<String>>) -> AnyView {
    when(
        move || text.read().is_some(),
        move || {
            let open = RwSignal::new(false);
            view! {
                <details on:toggle=move |_| open.set(true)>
                    <summary>{title}</summary>
                    <pre tabindex="0">{move || text.get().filter(|_| open.get())}</pre>
                </details>
            }
        },
    )
}
