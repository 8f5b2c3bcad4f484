//! What is said under the grid: how much it covers, and what went wrong.

use gloo_timers::callback::Timeout;
use jobdeck_core::{Error, result::View};
use jobdeck_workbench::protocol::{ResultState, RetryRows};
use leptos::prelude::*;

use super::{
    export::ExportNotice,
    figures::SelectionFigures,
    model::{Popup, ResultModel},
    open_as_sql::OpenAsSqlButton,
    sign_in::SignInToLoad,
    stored::{ReconnectButton, StoredLabel, StoredNotice},
    task_bar::TaskBar,
};
use crate::ui::kit::{
    Alert, Anchor, Button, IconButton, Look, Notice, Tone,
    format::{count, counted},
    icons, watch, when,
};

const ANNOUNCEMENT_MS: u32 = 4000;

#[component]
pub fn Notices(model: ResultModel, on_rerun: Callback<()>) -> impl IntoView {
    let cap = Memo::new(move |_| model.state.read().truncation.clone());
    let failure = Memo::new(move |_| {
        model.state.read().failure.clone().filter(|error| *error != Error::SignInNeeded)
    });
    let alert = move |error: Error, is_action: bool| {
        let retry = move || {
            model.error.set(None);
            model.backend.send(RetryRows { result: model.id() });
            model.focus();
        };
        let offer = match error {
            Error::MemoryLimit { .. } => Some(view! { <ExportOffer model /> }.into_any()),
            Error::ResultsGone(_) => Some(remedy(&error, retry, on_rerun)),
            _ => (!is_action).then(|| remedy(&error, retry, on_rerun)),
        };
        let failed_view = model.failed_view.get_value().filter(|(cause, _)| *cause == error);
        let dismiss = move || model.error.set(None);
        view! {
            <Alert error>
                {failed_view.map(|(_, view)| view! { <OpenAsSqlButton model view /> })}
                {offer}
                {is_action.then(|| view! { <IconButton icon=icons::LuX label="Dismiss" on_click=dismiss /> })}
            </Alert>
        }
    };
    let action_error =
        move || model.error.get().filter(|error| failure.read().as_ref() != Some(error));
    view! {
        <div class="result-notices">
            {move || cap.get().map(|text| view! { <Notice text tone=Tone::Warning><ReconnectButton model /></Notice> })}
            <StoredNotice model />
            {move || failure.get().map(|error| alert(error, false).into_any())}
            {move || action_error().map(|error| alert(error, true).into_any())}
            <SignInToLoad model />
            <ExportNotice model />
        </div>
    }
}

#[component]
fn ExportOffer(model: ResultModel) -> impl IntoView {
    view! {
        <button
            type="button"
            class="button"
            aria-haspopup="menu"
            on:click=move |event| model.toggle(Popup::Export, Anchor::of(&event_target(&event)))
        >
            "Export to a file"
        </button>
    }
}

#[component]
pub fn Footer(model: ResultModel) -> impl IntoView {
    let columns = Memo::new(move |_| model.sheet.read().extent().columns as u64);
    let text = move || {
        let rows = coverage(&model.state.read(), &model.view.read());
        format!("{rows} · {}", counted(columns.get(), "column"))
    };
    let is_idle = Memo::new(move |_| model.running.read().is_empty());
    let can_load = move || {
        model.state.with(|state| state.total_rows.is_none() && !state.loading) && is_idle.get()
    };
    let load = move || model.load(u64::MAX, || ());
    let tasks = move || model.running.read().iter().map(|running| running.task).collect::<Vec<_>>();

    let forget = StoredValue::new_local(None::<Timeout>);
    watch(move || {
        let is_fresh = !model.announcement.read().is_empty();
        forget.set_value(
            is_fresh.then(|| {
                Timeout::new(ANNOUNCEMENT_MS, move || model.announcement.set(String::new()))
            }),
        );
    });
    view! {
        <div class="result-footer">
            <span class="result-coverage truncate">{text}</span>
            {when(can_load, move || view! { <Button label="Load all" look=Look::Quiet on_click=load /> })}
            <span class="result-news truncate" aria-live="polite">{model.announcement}</span>
            <For each=tasks key=|&task| task children=move |task| view! { <TaskBar model task /> } />
            <SelectionFigures model />
            <StoredLabel model />
        </div>
    }
}

/// How many rows there are, and how many of them the view stands on.
pub fn coverage(state: &ResultState, view: &View) -> String {
    let Some(total) = state.total_rows else {
        let more = if state.loading { "loading more" } else { "there may be more" };
        return format!("First {} ({more})", counted(state.rows, "row"));
    };
    let mut rows = counted(total, "row");
    if state.is_incomplete {
        rows += " (incomplete)";
    }
    let all = match state.truncation {
        Some(_) if state.is_incomplete => "these rows only",
        Some(_) => "the rows that the engine returned",
        None => "all rows",
    };
    match (view.narrows(), view.sort.is_empty()) {
        (true, true) => format!("{} of {rows} · filtered over {all}", count(state.rows)),
        (true, false) => {
            format!("{} of {rows} · filtered and sorted over {all}", count(state.rows))
        }
        (false, false) => format!("{rows} · sorted over {all}"),
        (false, true) if state.loaded_rows < total => {
            format!("{rows} ({} loaded)", count(state.loaded_rows))
        }
        (false, true) => rows,
    }
}

/// The button that gets past a failure to load rows.
pub fn remedy(
    error: &Error,
    retry: impl Fn() + Send + Sync + 'static,
    on_rerun: Callback<()>,
) -> AnyView {
    match error {
        Error::ResultsGone(_) => {
            view! { <Button label="Submit again" on_click=on_rerun /> }.into_any()
        }
        _ => view! { <Button label="Retry" on_click=retry /> }.into_any(),
    }
}
