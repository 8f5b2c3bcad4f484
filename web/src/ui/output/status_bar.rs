//! The line that says which job is shown and how far it has come.

use jobdeck_core::{Error, job::Phase};
use jobdeck_workbench::{id::JobKey, record::JobRecord};
use leptos::prelude::*;

use super::{announce::LONG_JOB, earlier_runs::EarlierRunsButton};
use crate::ui::{
    actions::{
        navigation::{show_details, toggle_plan},
        rerun,
    },
    browser::attention,
    kit::{
        Button, IconButton, Look, PhaseIcon, Progress, color_mark, format, icons, phase_word, when,
    },
    state::{Attempt, TabOutput, app},
};

#[component]
pub fn StatusBar(shown: Memo<TabOutput>) -> impl IntoView {
    let app = app();
    let job = move || shown.read().job();
    let phase = Memo::new(move |_| shown.read().phase());
    let is_busy = move || matches!(phase.get(), Some(Phase::Queued | Phase::Running));
    let text = Memo::new(move |_| status_text(&shown.read()));
    let elapsed = move || job().map(|job| job.elapsed(app.jobs.clock.get()));
    let time = move || {
        let show = if is_busy() { format::running_time } else { format::duration };
        elapsed().map(|elapsed| format!(" · {}", show(elapsed)))
    };
    let sql = Memo::new(move |_| job().map(|job| job.summary().title));
    // An earlier run has a notice of its own.
    let latest_job = move || job().filter(|_| app.results.earlier_run.read().is_none());
    let is_stale = move || {
        latest_job()
            .filter(|job| !job.spec.sql.is_empty())
            .is_some_and(|job| app.tabs.active(|tab| !tab.content.still_holds(&job.spec.sql)))
    };
    let has_other_values = move || {
        let now = app.tabs.active(|tab| tab.content.parameters.clone());
        !is_stale()
            && latest_job()
                .is_some_and(|job| job.spec.parameters.iter().any(|it| !now.contains(it)))
    };
    let statements = move || {
        let (job, results) = (job()?, app.results);
        let total = job.script.as_ref().filter(|script| script.statements > 0)?.statements;
        let is_own = |key: &&JobKey| **key > job.key && **key <= job.key.statement(total);
        Some(match results.all.read().iter().filter(is_own).count() as u32 {
            begun if is_busy() && job.is_stepwise() => {
                format!(" · statement {} of {total}", begun.max(1))
            }
            begun if begun < total => format!(" · {begun} of {total} statements"),
            _ => format!(" · {}", format::counted(total.into(), "statement")),
        })
    };
    let may_ask = RwSignal::new(attention::may_ask_to_notify());
    let ask_to_notify = move || {
        may_ask.set(false);
        app.tasks.spawn(attention::ask_to_notify());
    };
    let progress = Signal::derive(move || job()?.status.stats.progress);
    view! {
        <div class="toolbar status-bar">
            <div class="job-status" role="status" aria-label="Job status">
                {move || phase.get().map(|phase| view! { <PhaseIcon phase /> })}
                <strong>{move || text.get().0}</strong>
                // Hidden while it ticks, or a screen reader would say every tenth of a second.
                <span aria-hidden=move || {
                    is_busy().then_some("true")
                }>
                    {time}
                </span>
                <span>{statements} {move || text.get().1}</span>
            </div>
            {move || job().map(|job| view! { <span class="badge connection-badge truncate" title=app.connections.label(&job.connection)>{color_mark(app.connections.color(&job.connection))}{app.connections.label(&job.connection)}</span> })}
            <code class="job-sql truncate" role="note" aria-label="Submitted SQL" title=sql>
                {sql}
            </code>
            {when(
                is_stale,
                || {
                    view! {
                        <span
                            class="badge warning"
                            title="The editor no longer holds the text that this job was given."
                        >
                            "Text has changed"
                        </span>
                    }
                },
            )}
            {when(has_other_values, || view! { <span class="badge warning">"Values have changed"</span> })}
            {when(
                move || may_ask.get() && is_busy() && elapsed() >= Some(LONG_JOB),
                move || {
                    view! {
                        <Button
                            label="Notify me"
                            icon=icons::LuBell
                            look=Look::Quiet
                            on_click=ask_to_notify
                        />
                    }
                },
            )}
            <EarlierRunsButton />
            <IconButton
                icon=icons::LuWorkflow
                label="Plan"
                pressed=app.results.is_plan_shown
                disabled=Signal::derive(move || job().is_none_or(|job| job.spec.sql.is_empty()))
                on_click=move || toggle_plan(app)
            />
            <IconButton
                icon=icons::LuRotateCw
                label="Submit again…"
                disabled=Signal::derive(move || is_busy() || job().is_none())
                on_click=move || rerun(app)
            />
            {when(
                move || !app.layout.read().details.open,
                move || {
                    view! {
                        <Button
                            label="Details"
                            look=Look::Quiet
                            on_click=move || show_details(app)
                        />
                    }
                },
            )}
            {when(is_busy, move || view! { <Progress label="Job progress" value=progress /> })}
        </div>
    }
}

/// The word that the status starts with, and what follows the elapsed time.
fn status_text(shown: &TabOutput) -> (&'static str, String) {
    let word = match shown.phase() {
        Some(Phase::Unknown) => "Failed to confirm: outcome unknown",
        phase => phase.map_or("", phase_word),
    };
    let remarks = match shown {
        TabOutput::Attempt(Attempt::Sending { canceled: true }) => vec!["stopping…".into()],
        TabOutput::Job(job) => remarks(job),
        _ => Vec::new(),
    };
    (word, remarks.iter().flat_map(|remark| [" · ", remark]).collect())
}

pub(super) fn remarks(job: &JobRecord) -> Vec<String> {
    let (stats, is_busy) = (&job.status.stats, !job.state().has_ended());
    let cause = job.blocked_by.as_ref().filter(|_| is_busy).map(|cause| match cause {
        Error::SignInNeeded => "waiting for sign-in".into(),
        Error::Invalid(_) => "paused".into(),
        _ => "retrying".into(),
    });
    let remarks = [
        (is_busy && job.cancel_requested).then(|| "stopping…".into()),
        cause,
        stats.rows_affected.map(|rows| format!("{} affected", format::counted(rows, "row"))),
        match stats.cache_hit {
            Some(true) => Some("from cache".into()),
            _ => stats.bytes_billed.map(|bytes| format!("{} billed", format::bytes(bytes))),
        },
    ];
    remarks.into_iter().flatten().collect()
}
