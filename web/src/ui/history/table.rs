//! A list of jobs as an ordinary result. It lies over the output, as a table's page does.

use jobdeck_workbench::{
    id::ResultId,
    protocol::{HistoryFilter, JobSource, ReleaseResult, TabulateJobs},
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Alert, Button, Icon, IconButton, Loading, Select, icons, keyed, restarting, watch},
    result::ResultView,
    state::app,
};

pub(super) const DEFAULT_DAYS: u32 = 7;
const SPANS: [(u32, &str); 3] =
    [(1, "Last 24 hours"), (DEFAULT_DAYS, "Last 7 days"), (30, "Last 30 days")];

/// The list that is open, if one is. It gives way whenever the active tab has another job to show.
#[component]
pub fn JobTable() -> impl IntoView {
    let app = app();
    let attempt = Memo::new(move |_| app.tabs.active(|tab| tab.attempt.clone()));
    watch(move || {
        if app.tabs.job.read().is_some() | attempt.read().is_some() {
            app.job_table.set(None);
        }
    });
    keyed(move || app.job_table.get(), |source| view! { <Page source /> })
}

#[component]
fn Page(source: JobSource) -> impl IntoView {
    let app = app();
    let (table, again) = (RwSignal::new(None), Trigger::new());
    let (title, span) = match source.clone() {
        JobSource::History(filter) if filter == HistoryFilter::default() => {
            ("History".into(), None)
        }
        JobSource::History(_) => ("Filtered history".into(), None),
        JobSource::Server { connection, all_users, days } => {
            let whose = if all_users { "All users’ jobs" } else { "Jobs" };
            let title = format!("{whose} on {}", untrack(|| app.connections.name(&connection)));
            let options = SPANS.map(|(days, label)| (days.to_string(), label.to_owned())).to_vec();
            let on_change = move |days: String| {
                let (connection, days) = (connection.clone(), days.parse().unwrap_or(DEFAULT_DAYS));
                app.job_table.set(Some(JobSource::Server { connection, all_users, days }));
            };
            (
                title,
                Some(
                    view! { <Select label="Time span" options value=days.to_string() on_change /> },
                ),
            )
        }
    };
    restarting(move || {
        again.track();
        app.backend.restarts();
        table.set(None);
        let reply = app.backend.call(TabulateJobs { source: source.clone() });
        Some(async move { table.set(Some(reply.await)) })
    });
    let rows = move |id: ResultId| {
        let shown = id.clone();
        on_cleanup(move || app.backend.send(ReleaseResult { result: shown }));
        view! { <ResultView id on_rerun=move || again.notify() /> }
    };
    let in_place_of_rows = move || {
        match table.get() {
        None => view! { <Loading text="Listing the jobs…" /> }.into_any(),
        Some(Err(error)) => view! {
            <div class="inset"><Alert error><Button label="Retry" on_click=move || again.notify() /></Alert></div>
        }
        .into_any(),
        Some(Ok(_)) => ().into_any(),
    }
    };
    view! {
        <section class="entry-page" aria-label="Table of jobs">
            <div class="pane-header">
                <Icon icon=icons::LuHistory />
                <h2 class="truncate">{title}</h2>
                {span}
                <span class="spacer" />
                <IconButton icon=icons::LuRefreshCw label="List the jobs anew" on_click=move || again.notify() />
                <IconButton icon=icons::LuX label="Close the table of jobs" on_click=move || app.job_table.set(None) />
            </div>
            <div class="output-body">{in_place_of_rows} {keyed(move || table.get()?.ok(), rows)}</div>
        </section>
    }
}
