//! Tells a user who is not watching a job that it has ended.

use jobdeck_core::Millis;
use leptos::prelude::*;

use crate::ui::{
    browser::{attention, dom, now},
    kit::{format, phase_word, watch},
    state::{App, Job, app},
};

/// A job that takes this long is one that people stop watching.
pub const LONG_JOB: Millis = 10_000;
/// One that takes less would only make the page's title flicker.
const QUICK_JOB: Millis = 100;

pub fn announce_long_jobs(app: App) {
    let message = RwSignal::new(None);
    app.jobs.on_end(move |job| {
        if job.part_of.is_none() && now() - job.submitted_at >= LONG_JOB {
            let word = phase_word(job.state().phase());
            message.set(Some(word));
            if !attention::has_focus() {
                // No SQL: notifications show on locked screens.
                let name = app.connections.name(&job.connection);
                let body = format!("{name}, after {}", format::duration(job.elapsed(now())));
                attention::notify(
                    &format!("Job {}", word.to_lowercase()),
                    &body,
                    &job.key.to_string(),
                );
            }
        }
    });
    for event in ["pointerdown", "keydown"] {
        dom::on_window_event(event, move || {
            _ = message.try_maybe_update(|message| (message.take().is_some(), ()))
        });
    }
    let title = Memo::new(move |_| {
        let counts = |job: &&Job| {
            job.part_of.is_none() && app.jobs.clock.get() - job.submitted_at >= QUICK_JOB
        };
        let count = app.jobs.unfinished.read().iter().filter(counts).count();
        match (message.get(), count) {
            (Some(word), _) => format!("{word} · Jobdeck"),
            (None, 0) => "Jobdeck".into(),
            (None, count) => format!("({count}) Jobdeck"),
        }
    });
    watch(move || document().set_title(&title.read()));
}

/// Tells a screen reader of the jobs that the status line does not show.
#[component]
pub fn EndedOutOfSight() -> impl IntoView {
    let (app, message) = (app(), RwSignal::new(String::new()));
    app.jobs.on_end(move |job| {
        let is_in_sight = app.results.job.read().as_ref() == Some(&job.key)
            && app.layout.read().output.open
            && app.catalogs.page.read().is_none()
            && app.job_table.read().is_none();
        if job.part_of.is_none() && !is_in_sight {
            let (word, took) =
                (phase_word(job.state().phase()), format::duration(job.elapsed(now())));
            let name = app.connections.name(&job.connection);
            message.set(format!("Job on {name}: {}, after {took}", word.to_lowercase()));
        }
    });
    view! { <p class="visually-hidden" aria-live="polite">{message}</p> }
}
