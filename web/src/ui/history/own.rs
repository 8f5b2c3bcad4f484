//! The jobs that this browser has submitted or opened.

use futures::{StreamExt, channel::mpsc};
use jobdeck_core::{Millis, Result};
use jobdeck_workbench::{
    id::JobKey,
    protocol::{
        DeleteHistory, DeleteJob, Event, GetJob, HistoryFilter, HistoryPage, JobSource,
        ListStoredResults, RestoreJobs, SearchHistory,
    },
};
use leptos::prelude::*;

use super::{
    filters::Filters,
    list::{JobList, Row},
};
use crate::ui::{
    actions::navigation::open_job_table,
    browser::now,
    kit::{
        Alert, ConfirmDialog, Empty, IconButton, Loading, Tasks, depend_on, format, icons, keyed,
        sleep, watch, when,
    },
    state::{App, app},
};

/// Rows are asked for in whole blocks around those in view, so most scrolling needs no call.
const BLOCK: u32 = 50;
/// A quick job changes several times, and its rows must not wait while each change is drawn.
const PAUSE_BEFORE_REFRESH: u32 = 50;

/// The answer to a search.
struct Found {
    filter: HistoryFilter,
    offset: u32,
    page: HistoryPage,
}

#[component]
pub fn History() -> impl IntoView {
    let app = app();
    let filter = RwSignal::new(HistoryFilter::default());
    let visible = RwSignal::new(0..0);
    let found = search(app, filter, visible);
    let read = move |part: &dyn Fn(&Found) -> u32| match &*found.read() {
        Some(Ok(found)) => part(found),
        _ => 0,
    };
    let total = Memo::new(move |_| read(&|found| found.page.total));
    let entry = move |index: u32| {
        let found = found.read();
        let Found { offset, page, .. } = found.as_ref()?.as_ref().ok()?;
        page.entries.get(index.checked_sub(*offset)? as usize).cloned()
    };
    let row = Callback::new(move |index| {
        let entry = entry(index)?;
        let shown = app.results.job.read().as_ref() == Some(&entry.job);
        Some(Row {
            id: entry.job.to_string(),
            summary: entry.summary,
            origin: app.connections.label(&entry.connection),
            color: app.connections.color(&entry.connection),
            shown,
        })
    });
    let on_open = Callback::new(move |index| {
        if let Some(entry) = entry(index) {
            open(app, entry.job);
        }
    });
    let on_delete = Callback::new(move |index| {
        if let Some(entry) = entry(index) {
            delete(app, entry.job);
        }
    });
    let in_place_of_rows = move || match &*found.read() {
        Some(Err(error)) => view! {
            <div class="inset">
                <Alert error=error.clone() />
            </div>
        }
        .into_any(),
        Some(Ok(found)) if found.page.total > 0 => ().into_any(),
        Some(Ok(found)) if found.page.complete => {
            let (title, hint) = match found.filter == HistoryFilter::default() {
                true => ("No jobs yet", "Every job that you submit is kept here."),
                false => ("No job matches", "Try fewer words or filters."),
            };
            view! { <Empty icon=icons::LuHistory title hint /> }.into_any()
        }
        _ => view! { <Loading text="Reading the history…" /> }.into_any(),
    };
    // A new search gets a new list, which starts at the top.
    let list_key = Memo::new(move |_| match &*found.read() {
        Some(Ok(found)) if found.page.total > 0 => Some(format!("{:?}", found.filter)),
        _ => None,
    });
    let billed = move || {
        let found = found.read();
        let page = &found.as_ref()?.as_ref().ok()?.page;
        let price = page.usd.map(|usd| format!(" · {}", format::price(usd))).unwrap_or_default();
        (page.bytes_billed > 0).then(|| format!(" · {}{price}", format::bytes(page.bytes_billed)))
    };
    let is_complete = move || read(&|found| found.page.complete.into()) > 0;
    view! {
        <Filters filter />
        {in_place_of_rows}
        {keyed(
            move || list_key.get(),
            move |_| view! { <JobList label="Job history" total row visible on_open on_delete /> },
        )}
        {when(
            move || total.get() > 0,
            move || {
                view! {
                    <div class="list-footer">
                        {move || format::counted(total.get().into(), "job")}
                        {move || (!is_complete()).then_some(" so far…")} <span class="truncate" title=billed>{billed}</span>
                        <span class="spacer" />
                        <IconButton
                            icon=icons::LuTable2
                            label="Open the listed jobs as a table"
                            on_click=move || open_job_table(app, JobSource::History(filter.get_untracked()))
                        />
                        <IconButton
                            icon=icons::LuTrash2
                            label="Delete the listed jobs…"
                            disabled=Signal::derive(move || !is_complete())
                            on_click=move || confirm_delete(
                                app,
                                filter.get_untracked(),
                                total.get_untracked(),
                            )
                        />
                    </div>
                }
            },
        )}
    }
}

/// Keeps the rows around `visible` loaded, with one search under way at a time.
fn search(
    app: App,
    filter: RwSignal<HistoryFilter>,
    visible: RwSignal<std::ops::Range<u32>>,
) -> RwSignal<Option<Result<Found>>> {
    let found = RwSignal::new(None);
    let blocks = Memo::new(move |_| {
        let rows = visible.get();
        (rows.start / BLOCK).saturating_sub(1) * BLOCK..(rows.end / BLOCK + 2) * BLOCK
    });
    // The channel holds one request, into which all that come during a search are merged. It says
    // how long to pause first.
    let (requests, mut requested) = mpsc::channel(0);
    let requests = StoredValue::new(requests);
    let request = move |pause| _ = requests.try_update_value(|requests| requests.try_send(pause));
    watch(move || {
        filter.track();
        depend_on(blocks);
        app.backend.restarts();
        request(None);
    });
    app.backend.subscribe(move |event| {
        if matches!(event, Event::HistoryChanged) {
            request(Some(PAUSE_BEFORE_REFRESH));
        }
    });
    Tasks::here().spawn(async move {
        while let Some(pause) = requested.next().await {
            if let Some(pause) = pause {
                sleep(pause).await;
            }
            let (filter, rows) = (filter.get_untracked(), blocks.get_untracked());
            let call = SearchHistory {
                filter: filter.clone(),
                offset: rows.start,
                limit: rows.end - rows.start,
            };
            let page = app.backend.call(call).await;
            found.set(Some(page.map(|page| Found { filter, offset: rows.start, page })));
        }
    });
    found
}

fn open(app: App, job: JobKey) {
    app.tasks.spawn(async move {
        match app.backend.call(GetJob { job }).await {
            Ok(Some(record)) => app.show_job(record),
            Ok(None) => app.overlays.tell("That job has been deleted."),
            Err(error) => app.overlays.report(error),
        }
    });
}

/// Undo brings back the entry but not its stored rows, so pinned ones need a confirmation.
fn delete(app: App, job: JobKey) {
    app.tasks.spawn(async move {
        let mut stored = app.backend.call(ListStoredResults {}).await.unwrap_or_default().results;
        stored.retain(|result| result.job.root() == job);
        if !stored.iter().any(|result| result.is_pinned) {
            return delete_now(app, job, !stored.is_empty()).await;
        }
        app.overlays.dialog(move |close| {
            let job = job.clone();
            let on_confirm = move || app.tasks.spawn(delete_now(app, job.clone(), true));
            view! {
                <ConfirmDialog title="Delete a job with a pinned result?" action="Delete" on_confirm close>
                    <p>"Its stored rows are deleted with it, and cannot be brought back."</p>
                </ConfirmDialog>
            }
        });
    });
}

async fn delete_now(app: App, job: JobKey, has_stored_rows: bool) {
    let records = match app.backend.call(DeleteJob { job: job.clone() }).await {
        Ok(records) => records,
        Err(error) => return app.overlays.report(error),
    };
    app.jobs.load(job.clone());
    let rows = if has_stored_rows { " Undo does not bring back its stored rows." } else { "" };
    let restore = move || app.perform(RestoreJobs { records: records.clone() });
    app.offer_undo(format!("{job:?}"), format!("Deleted the job from the history.{rows}"), restore);
}

fn confirm_delete(app: App, mut filter: HistoryFilter, total: u32) {
    // A job that starts while the dialog is open was not asked about.
    filter.until = Some(filter.until.unwrap_or(Millis::MAX).min(now() + 1));
    app.overlays.dialog(move |close| {
        let filter = filter.clone();
        let delete = move || {
            let tell = move |text: String| app.overlays.tell_of("history".into(), text);
            tell("Deleting…".into());
            let reply = app.backend.call(DeleteHistory { filter: filter.clone() });
            app.tasks.spawn(async move {
                match reply.await.map(|count| format::counted(count.into(), "job")) {
                    Ok(jobs) => tell(format!("Deleted {jobs}.")),
                    Err(error) => app.overlays.report(error),
                }
                if let Some(job) = app.results.job.get_untracked() {
                    app.jobs.load(job);
                }
            });
        };
        let title = format!("Delete {} from the history?", format::counted(total.into(), "job"));
        view! {
            <ConfirmDialog title action="Delete" on_confirm=delete close>
                <p>"This cannot be undone. Their stored rows go too, pinned or not. Unfinished jobs stay, and no server is affected."</p>
            </ConfirmDialog>
        }
    });
}
