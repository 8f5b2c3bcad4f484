//! The jobs that have not ended, kept in sight whatever the lists above show.

use jobdeck_core::{Error, Millis};
use jobdeck_workbench::id::JobKey;
use leptos::{html::Div, prelude::*};

use crate::ui::{
    browser::dom,
    kit::{PhaseIcon, aria, color_mark, format, when},
    state::app,
};

/// Quicker jobs would only make the section flash.
const SHOWN_AFTER: Millis = 1000;

#[component]
pub fn UnderWay() -> impl IntoView {
    let jobs = app().jobs;
    let keys = Memo::new(move |_| {
        let (unfinished, now) = (jobs.unfinished.read(), jobs.clock.get());
        let slow = unfinished
            .iter()
            .filter(|job| job.part_of.is_none() && job.elapsed(now) >= SHOWN_AFTER);
        slow.map(|job| job.key.clone()).collect::<Vec<_>>()
    });
    let section = move || {
        let list = NodeRef::<Div>::new();
        let on_key = move |event| {
            list.get_untracked()
                .map(|list| dom::rove(&event, &list, "[role=option]", ["ArrowUp", "ArrowDown"]));
        };
        view! {
            <section class="under-way">
                <h2>"Under way"</h2>
                <div node_ref=list role="listbox" aria-label="Jobs under way" on:keydown=on_key>
                    <For each=move || keys.get() key=JobKey::clone children=row />
                </div>
            </section>
        }
    };
    when(move || !keys.read().is_empty(), section)
}

fn row(key: JobKey) -> impl IntoView {
    let app = app();
    let wanted = key.clone();
    let job = Memo::new(move |_| app.jobs.get(&wanted).flatten());
    let phase = Memo::new(move |_| Some(job.get()?.state().phase()));
    let show = move || {
        if let Some(job) = job.get_untracked() {
            app.show_job((*job).clone());
        }
    };
    let remark = move || {
        job.get().map(|job| match job.blocked_by {
            Some(Error::SignInNeeded) => "needs sign-in".into(),
            Some(_) => "held up".into(),
            None => format::running_time(job.elapsed(app.jobs.clock.get())),
        })
    };
    view! {
        <div
            role="option"
            tabindex="0"
            aria-selected=move || aria(app.results.job.read().as_ref() == Some(&key))
            on:click=move |_| show()
            on:keydown=move |event| {
                if event.key() == "Enter" {
                    event.stop_propagation();
                    show();
                }
            }
        >
            {move || phase.get().map(|phase| view! { <PhaseIcon phase /> })}
            {move || job.get().map(|job| color_mark(app.connections.color(&job.connection)))}
            <code class="truncate">{move || job.get().map(|job| job.summary().title)}</code>
            <small aria-hidden="true">{remark}</small>
        </div>
    }
}
