//! A tab for each statement of a script, and a line about the chosen one.

use jobdeck_workbench::{editor::result_numbers, id::JobKey, record::JobRecord};
use leptos::{html::Div, prelude::*};
use web_sys::KeyboardEvent;

use super::status_bar::remarks;
use crate::ui::{
    browser::{dom, now},
    kit::{Icon, PhaseIcon, aria, format, icons, phase_word, watch, when},
    state::{App, TabOutput, app},
};

/// How many tabs are drawn on either side of the chosen one.
const NEIGHBOURS: usize = 40;

#[component]
pub fn ResultTabs(shown: Memo<TabOutput>) -> impl IntoView {
    let app = app();
    let results = app.results;
    let list = NodeRef::<Div>::new();
    let drawn = move || {
        let first = results.index().unwrap_or_default().saturating_sub(NEIGHBOURS);
        let records = results.records(app.jobs);
        let numbered = result_numbers(records.iter().map(|job| &**job)).zip(&records);
        let drawn = numbered.skip(first).take(2 * NEIGHBOURS + 1);
        drawn.map(|(number, job)| (number, job.key.clone())).collect::<Vec<_>>()
    };
    let on_key = move |event: KeyboardEvent| {
        results.step(match event.key().as_str() {
            "ArrowLeft" => -1,
            "ArrowRight" => 1,
            "Home" => isize::MIN,
            "End" => isize::MAX,
            _ => return,
        });
        event.prevent_default();
    };
    let about = Memo::new(move |_| {
        let job = shown.read().job()?;
        let took = job.state().has_ended().then(|| format::duration(job.elapsed(now())));
        let figures: Vec<_> = took.into_iter().chain(remarks(&job)).collect();
        Some((job.summary().title, figures.join(" · ")))
    });
    let outdated = move || {
        let name = changed_parameter(app, &*shown.read().job()?)?;
        Some(view! { <span class="badge warning">{format!("Ran with another @{name}")}</span> })
    };
    let sql = move || about.get().map(|(sql, _)| sql);
    view! {
        <div class="result-tabs">
            <div node_ref=list role="tablist" aria-label="Statements" on:keydown=on_key>
                <For
                    each=drawn
                    key=Clone::clone
                    children=move |(number, job)| view! { <ResultTab number job list /> }
                />
            </div>
            <code class="job-sql truncate" role="note" aria-label="Statement" title=sql>
                {sql}
            </code>
            {outdated}
            <small>{move || about.get().map(|(_, figures)| figures)}</small>
        </div>
    }
}

#[component]
fn ResultTab(number: u32, job: JobKey, list: NodeRef<Div>) -> impl IntoView {
    let app = app();
    let (key, element) = (StoredValue::new(job), NodeRef::<Div>::new());
    let job = move || app.jobs.get(&key.read_value()).flatten();
    let phase = Memo::new(move |_| Some(job()?.state().phase()));
    let changed = Memo::new(move |_| changed_parameter(app, &*job()?));
    let description = move || {
        let outdated = changed.get().map(|name| format!(", with another @{name}"));
        Some(format!("{}{}", phase_word(phase.get()?), outdated.unwrap_or_default()))
    };
    let is_shown = Memo::new(move |_| *app.results.shown.read() == Some(key.get_value()));
    watch(move || {
        if let (true, Some(element)) = (is_shown.get(), element.get()) {
            dom::scroll_into_row(&element);
            if list.get_untracked().is_some_and(|list| dom::has_focus(&list)) {
                dom::focus(&element);
            }
        }
    });
    view! {
        <div
            node_ref=element
            role="tab"
            aria-label=format!("Result {number}")
            aria-description=description
            title=untrack(|| job().map(|job| job.summary().title))
            aria-selected=move || aria(is_shown.get())
            tabindex=move || if is_shown.get() { "0" } else { "-1" }
            on:click=move |_| app.results.choose(key.get_value())
        >
            {move || phase.get().map(|phase| view! { <PhaseIcon phase /> })}
            {format!("Result {number}")}
            {when(move || changed.read().is_some(), || view! { <span class="outdated"><Icon icon=icons::LuHistory /></span> })}
        </div>
    }
}

/// The name of a parameter of `job` that has another value in the tab by now.
fn changed_parameter(app: App, job: &JobRecord) -> Option<String> {
    app.tabs.active(|tab| Some(tab.content.changed_parameter(job)?.name.clone()))
}
