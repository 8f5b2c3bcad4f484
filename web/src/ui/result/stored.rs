//! What is said of a result's copy in the browser's storage.

use jobdeck_core::Error;
use jobdeck_workbench::protocol::{
    GetResult, PinResult, ReleaseResult, ResultState, StoredState, UseStoredRows,
};
use leptos::prelude::*;

use super::model::{OpenState, ResultModel};
use crate::ui::{
    kit::{
        Button, IconButton, Notice,
        format::{count, counted, moment},
        icons, when,
    },
    state::App,
};

impl ResultModel {
    /// Opens the result again if it was missing, or was only a part, when another browser tab was
    /// still storing it. What is shown stays until there is more.
    pub fn look_for_more_stored_rows(self) {
        let state = self.state.get_untracked();
        let is_part = state.is_incomplete && state.stored.is_some_and(|it| it.is_reopened);
        if !is_part && !matches!(self.open_state.get_untracked(), OpenState::Failed(_)) {
            return;
        }
        let reply = self.backend.call(GetResult { result: self.id() });
        self.tasks.spawn(async move {
            if let Ok(opened) = reply.await {
                self.take_opened(opened);
            }
        });
    }

    fn pin(self, is_pinned: bool) {
        let Some(job) = self.id().job().cloned() else { return };
        let reply = self.backend.call(PinResult { job, is_pinned });
        self.tasks.spawn(async move { _ = self.report(reply.await) });
    }

    fn use_stored_rows(self) {
        let Some(job) = self.id().job().cloned() else { return };
        let reply = self.backend.call(UseStoredRows { job });
        self.tasks.spawn(async move {
            if self.report(reply.await).is_some() {
                self.open();
            }
        });
    }
}

/// Whether the rows are stored and when they were produced, with the pin.
#[component]
pub fn StoredLabel(model: ResultModel) -> impl IntoView {
    let stored = Memo::new(move |_| model.state.read().stored.clone());
    let text = Memo::new(move |_| stored.read().as_ref().map(label));
    let has = move |test: fn(&StoredState) -> bool| stored.read().as_ref().is_some_and(test);
    let is_pinned = Signal::derive(move || has(|stored| stored.is_pinned));
    let pin = move || {
        let toggle = move || model.pin(!is_pinned.get_untracked());
        view! { <IconButton icon=icons::LuPin label="Pin result" pressed=is_pinned on_click=toggle /> }
    };
    view! {
        <span class="result-stored" class:reopened=move || has(|stored| stored.is_reopened)>
            <span class="truncate" title=move || stored.read().as_ref().and_then(|it| it.problem.clone())>{text}</span>
            {when(move || has(|stored| stored.is_whole || stored.rows > 0), pin)}
        </span>
    }
}

fn label(stored: &StoredState) -> String {
    let state = match stored {
        StoredState { is_whole: true, .. } => "Stored",
        StoredState { is_writing: true, .. } => "Storing…",
        StoredState { rows: 0, .. } => "Not stored",
        _ => "Partly stored",
    };
    match stored.is_reopened {
        true => format!("{state} · produced {}", moment(stored.produced_at)),
        false => state.into(),
    }
}

/// Says so where a reload would not find, or has not found, all the rows that the grid counts.
#[component]
pub fn StoredNotice(model: ResultModel) -> impl IntoView {
    let text = Memo::new(move |_| shortfall(&model.state.read()));
    let is_reopened = Memo::new(move |_| {
        model.state.read().stored.as_ref().is_some_and(|it| it.is_reopened && it.rows > 0)
    });
    let offer = move || {
        view! {
            <Button label="Fetch the rest" on_click=move || model.load(u64::MAX, || ()) />
            <Button label="Use only the stored rows" on_click=move || model.use_stored_rows() />
        }
    };
    when(
        move || text.read().is_some(),
        move || {
            let text = Signal::derive(move || text.get().unwrap_or_default());
            view! { <Notice text>{when(move || is_reopened.get(), offer)}</Notice> }
        },
    )
}

/// The way back from **Use only the stored rows**.
#[component]
pub fn ReconnectButton(model: ResultModel) -> impl IntoView {
    let app = use_context::<App>();
    let may_have_more = move || {
        let state = model.state.read();
        let is_part = state.is_incomplete && state.stored.as_ref().is_some_and(|it| it.is_reopened);
        let finds_jobs = |app: App| {
            let job = app.jobs.get(model.id().job()?)??;
            Some(app.connections.capabilities(&job.connection).finds_jobs)
        };
        is_part && app.and_then(finds_jobs).unwrap_or_default()
    };
    let reopen = move || {
        model.backend.send(ReleaseResult { result: model.id() });
        model.open();
    };
    when(
        may_have_more,
        move || view! { <Button label="Ask the engine for the rest" on_click=reopen /> },
    )
}

fn shortfall(state: &ResultState) -> Option<String> {
    let stored = state.stored.as_ref().filter(|it| it.rows > 0 && !it.is_whole)?;
    let total = state.total_rows.unwrap_or(state.rows);
    let cause = match &stored.problem {
        _ if stored.rows >= total => return None,
        Some(problem) => problem,
        None if matches!(state.failure, Some(Error::ResultsGone(_))) => {
            "The engine no longer has the others."
        }
        None if stored.is_reopened => "The others are fetched from the engine, while it has them.",
        None => return None,
    };
    Some(format!("Only {} of {} are stored. {cause}", count(stored.rows), counted(total, "row")))
}
