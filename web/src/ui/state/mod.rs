//! What the panes share. It mirrors the worker's state and decides nothing about jobs.

mod batch;
mod catalogs;
mod closed_tabs;
mod connections;
mod drafts;
mod editor;
mod jobs;
mod layout;
mod overlays;
mod queries;
mod results;
mod tab_output;
mod tab_set;
mod tabs;
mod view_slot;

use std::sync::Arc;

use jobdeck_core::{Error, Millis, job::CostGuard};
use jobdeck_workbench::{
    protocol::{Call, JobSource},
    record::JobRecord,
};
use leptos::prelude::*;

use self::overlays::Toast;
pub use self::{
    batch::{Batch, Batches},
    catalogs::{Catalogs, Place},
    closed_tabs::ClosedTabs,
    connections::Connections,
    editor::EditorState,
    jobs::{Job, Jobs},
    layout::{Layout, Pane, SideList, Theme},
    overlays::Overlays,
    queries::SavedQueries,
    results::Results,
    tab_output::TabOutput,
    tab_set::{Attempt, Tab},
    tabs::Tabs,
    view_slot::ViewSlot,
};
use super::{
    backend::Backend,
    browser::{clipboard, now},
    kit::{Button, Tasks, watch},
};

const TYPING_PAUSE: Millis = 3000;

/// The state lives as long as the page, so views hold it by a plain reference.
pub type App = &'static State;

pub struct State {
    pub backend: Backend,
    /// For work that must go on when the view that began it has gone.
    pub tasks: Tasks,
    pub batches: Batches,
    pub connections: Connections,
    pub catalogs: Catalogs,
    pub jobs: Jobs,
    pub tabs: Tabs,
    pub closed_tabs: ClosedTabs,
    pub queries: SavedQueries,
    pub editor: EditorState,
    pub results: Results,
    /// The list of jobs that is shown as a result, over the output.
    pub job_table: RwSignal<Option<JobSource>>,
    pub layout: RwSignal<Layout>,
    pub overlays: Overlays,
    /// Why saving fails, while it does.
    pub storage_problem: RwSignal<Option<Error>>,
}

impl State {
    /// Makes the state and gives it to the views below.
    pub fn provide() -> App {
        let (backend, tasks, overlays) = (expect_context(), Tasks::here(), Overlays::new());
        let storage_problem = RwSignal::new(None);
        let batches = Batches::default();
        let (jobs, connections) = (Jobs::new(backend, batches), Connections::new(backend));
        let tabs = Tabs::new(backend, batches, connections, overlays, storage_problem);
        tabs.follow_state_changes(jobs);
        let app = Box::leak(Box::new(Self {
            backend,
            tasks,
            batches,
            connections,
            catalogs: Catalogs::new(backend),
            jobs,
            tabs,
            closed_tabs: ClosedTabs::new(backend),
            queries: SavedQueries::new(backend),
            editor: EditorState::new(),
            results: Results::new(backend, tabs, jobs),
            job_table: RwSignal::new(None),
            layout: Layout::remembered(),
            overlays,
            storage_problem,
        }));
        provide_context::<App>(app);
        app
    }

    /// Makes a call whose reply matters only if it is an error.
    pub fn perform<C: Call>(&'static self, call: C) {
        let reply = self.backend.call(call);
        self.tasks.spawn(async move {
            if let Err(error) = reply.await {
                self.overlays.report(error);
            }
        });
    }

    /// Opens a dialog that acts on a connection. It closes if another browser tab has that lead
    /// elsewhere, since what it shows and what the user agrees to would then be of the wrong place.
    pub fn dialog_on<V: IntoView + 'static>(
        &'static self,
        connection: String,
        view: impl Fn(Callback<()>) -> V + Send + Sync + 'static,
    ) {
        self.overlays.dialog(move |close| {
            self.close_once_redirected(connection.clone(), close);
            view(close)
        });
    }

    fn close_once_redirected(&'static self, connection: String, close: Callback<()>) {
        let shown = untrack(|| self.connections.destination(&connection));
        watch(move || {
            if self.connections.destination(&connection) != shown {
                let name = self.connections.name(&connection);
                close.run(());
                self.overlays
                    .tell(format!("The dialog was closed, because “{name}” has been changed."));
            }
        });
    }

    /// Says what was done to the thing with this `id`, beside a button that calls `undo`.
    pub fn offer_undo(&self, id: String, text: String, undo: impl Fn() + Send + Sync + 'static) {
        self.offer(id, text, "Undo", undo);
    }

    /// Says `text` beside a button for `action`, in place of an earlier offer with this `id`.
    pub fn offer(
        &self,
        id: String,
        text: String,
        label: &'static str,
        action: impl Fn() + Send + Sync + 'static,
    ) {
        let action = Arc::new(action);
        self.overlays.toast(id, move |close| {
            let action = action.clone();
            let on_click = move || {
                action();
                close.run(());
            };
            view! {
                <Toast text=text.clone() close>
                    <Button label on_click />
                </Toast>
            }
        });
    }

    /// Puts `text` on the clipboard, and then says `confirmation`.
    pub fn copy(&'static self, text: String, confirmation: String) {
        self.tasks.spawn(async move {
            match clipboard::write(text, None).await {
                Ok(()) => self.overlays.tell(confirmation),
                Err(error) => self.overlays.report(error),
            }
        });
    }

    /// Whether a dialog may open unasked. It would catch the keys of a user who is typing.
    pub fn may_interrupt(&self) -> bool {
        let typing = self.tabs.typed_at.get_value().is_some_and(|at| now() - at < TYPING_PAUSE);
        !typing && !self.overlays.has_dialog()
    }

    /// Brings a job on screen, in the tab that has it or a new one.
    pub fn show_job(&self, record: JobRecord) {
        self.tabs.show_job(&record);
        self.jobs.learn(record);
        self.uncover_output();
    }

    /// Opens the output pane, and closes any page that lies over it.
    pub fn uncover_output(&self) {
        self.catalogs.page.set(None);
        self.job_table.set(None);
        self.layout.update(|layout| {
            layout.uncover_editor();
            layout.output.open = true;
        });
    }

    /// Follows the job of the run that the active tab shows.
    pub fn job_output(&self) -> Memo<TabOutput> {
        TabOutput::follow(self.tabs, self.jobs, self.results.job)
    }

    /// Follows the job whose result is on screen, which may be one statement of a script.
    pub fn result_output(&self) -> Memo<TabOutput> {
        TabOutput::follow(self.tabs, self.jobs, self.results.shown)
    }

    pub fn cost_guard(&self, connection: &str) -> Option<CostGuard> {
        self.connections.find(connection)?.cost_guard
    }
}

pub fn app() -> App {
    expect_context()
}
