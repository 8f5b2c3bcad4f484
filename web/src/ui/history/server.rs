//! The server's own list of jobs, and opening one by its id.

use jobdeck_core::{
    Error,
    job::{JobSummary, Phase, ServerJobList},
};
use jobdeck_workbench::{
    protocol::{Event, JobSource, ListServerJobs},
    record::JobRecord,
};
use leptos::prelude::*;

use super::{
    list::{JobList, Row},
    opener::Opener,
    table::DEFAULT_DAYS,
};
use crate::ui::{
    actions::navigation::open_job_table,
    connections::ask_to_sign_in,
    kit::{
        Button, Checkbox, Empty, IconButton, Loading, Look, Select, Tasks, alert_for, format,
        icons, keyed, when,
    },
    state::app,
};

#[component]
pub fn ServerList() -> impl IntoView {
    let app = app();
    let options = Memo::new(move |_| {
        app.connections.options(|info| info.capabilities.finds_jobs || info.capabilities.lists_jobs)
    });
    let picked = RwSignal::new(app.tabs.connection.get_untracked());
    let connection = Memo::new(move |_| {
        let options = options.read();
        let found = options.iter().find(|(name, _)| *name == *picked.read());
        found.or(options.first()).map(|(name, _)| name.clone()).unwrap_or_default()
    });
    let can = move || app.connections.capabilities(&connection.read());
    let (all_users, refreshes) = (RwSignal::new(false), RwSignal::new(0_u32));
    let id = RwSignal::new(String::new());
    let opener = Opener::here();
    let open_by_id = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        opener.open(connection.get(), id.read().trim().into(), None);
    };
    let controls = move || {
        view! {
            <div class="server-controls">
                <div>
                    <Select
                        label="Server to list"
                        options
                        value=connection
                        on_change=move |name| picked.set(name)
                    />
                    {when(
                        move || can().lists_all_users,
                        move || view! { <Checkbox label="All users" value=all_users /> },
                    )}
                    <IconButton
                        icon=icons::LuRefreshCw
                        label="Refresh the list"
                        on_click=move || *refreshes.write() += 1
                    />
                </div>
                <form on:submit=open_by_id hidden=move || !can().finds_jobs>
                    <input
                        aria-label="Job id"
                        placeholder="Job id"
                        spellcheck="false"
                        on:input=move |event| id.set(event_target_value(&event))
                    />
                    <Button
                        label="Open"
                        disabled=Signal::derive(move || id.read().trim().is_empty())
                    />
                </form>
            </div>
        }
    };
    let wanted = move || {
        let id = connection.get();
        let state = (can().lists_jobs, app.connections.needs_sign_in(&id), refreshes.get());
        let destination = app.connections.destination(&id);
        Some((id, all_users.get() && can().lists_all_users, state, destination))
    };
    let body = move |(connection, all_users, (lists, needs_sign_in, _), _): (
        String,
        bool,
        (bool, bool, u32),
        _,
    )| {
        let empty = |title: &str, hint: &str| {
            view! { <Empty icon=icons::LuServer title hint /> }.into_any()
        };
        if connection.is_empty() {
            empty("No server yet", "Add a connection to see the jobs that its server knows.")
        } else if needs_sign_in {
            let sign_in = move || ask_to_sign_in(app, connection.clone(), || {});
            view! {
                <Empty icon=icons::LuKeyRound title="Not signed in">
                    <Button label="Sign in" on_click=sign_in />
                </Empty>
            }
            .into_any()
        } else if lists {
            view! { <Pages connection all_users opener /> }.into_any()
        } else {
            empty("This server lists no jobs", "You can still open one by its id.")
        }
    };
    (when(move || !connection.read().is_empty(), controls), opener.progress(), keyed(wanted, body))
}

#[component]
fn Pages(connection: String, all_users: bool, opener: Opener) -> impl IntoView {
    let (app, tasks) = (app(), Tasks::here());
    let connection = StoredValue::new(connection);
    let (list, loading) = (RwSignal::new(ServerJobList::default()), RwSignal::new(false));
    let next = Memo::new(move |_| list.read().next_page().map(String::from));
    let error = RwSignal::new(None::<Error>);
    let load = move || {
        loading.set(true);
        error.set(None);
        let call = ListServerJobs {
            connection: connection.get_value(),
            all_users,
            page: next.get_untracked(),
        };
        tasks.spawn(async move {
            match app.backend.call(call).await {
                Ok(page) => list.write().extend(page),
                Err(failure) => error.set(Some(failure)),
            }
            loading.set(false);
        });
    };
    load();
    // The list is as of when it was read, but the jobs that we follow are known as of now.
    app.backend.subscribe(move |event| {
        if let Event::Job(record) = event
            && record.connection == *connection.read_value()
        {
            list.maybe_update(|list| catch_up(list, record));
        }
    });
    let total = Signal::derive(move || list.read().jobs().len() as u32);
    let job = move |index: u32| list.read().jobs().get(index as usize).cloned();
    let as_table = move || {
        let connection = connection.get_value();
        open_job_table(app, JobSource::Server { connection, all_users, days: DEFAULT_DAYS });
    };
    let row = Callback::new(move |index| {
        job(index).map(|job| Row {
            id: job.id,
            summary: job.summary,
            origin: job.user.unwrap_or_default(),
            color: None,
            shown: false,
        })
    });
    let on_open = Callback::new(move |index| {
        if let Some(job) = job(index) {
            opener.open(connection.get_value(), job.id, Some(job.sql));
        }
    });
    let in_place_of_rows = move || match (total.get(), loading.get(), error.read().is_some()) {
        (0, true, _) => view! { <Loading text="Asking the server…" /> }.into_any(),
        (0, false, false) => {
            view! { <Empty icon=icons::LuServer title="The server lists no jobs" /> }.into_any()
        }
        _ => ().into_any(),
    };
    view! {
        <div class="inset">{alert_for(move || error.get())}</div>
        {in_place_of_rows}
        {when(
            move || total.get() > 0,
            move || view! { <JobList label="Jobs on the server" total row on_open /> },
        )}
        {when(
            move || total.get() > 0 || next.read().is_some(),
            move || {
                view! {
                    <div class="list-footer">
                        {move || format::counted(total.get().into(), "job")} <span class="spacer" />
                        {when(
                            move || next.read().is_some(),
                            move || {
                                view! {
                                    <Button
                                        label="Load older"
                                        repeats=true
                                        look=Look::Quiet
                                        disabled=loading
                                        on_click=load
                                    />
                                }
                            },
                        )}
                        <IconButton icon=icons::LuTable2 label="Open the server’s jobs as a table" on_click=as_table />
                    </div>
                }
            },
        )}
    }
}

/// Whether the line of the job of `record` has changed.
fn catch_up(list: &mut ServerJobList, record: &JobRecord) -> bool {
    let Some(handle) = record.handle().filter(|_| record.state().phase() != Phase::Unknown) else {
        return false;
    };
    let Some(listed) = list.summary_mut(handle) else { return false };
    let summary = JobSummary { submitted_at: listed.submitted_at, ..record.summary() };
    std::mem::replace(listed, summary) != *listed
}
