//! What Local keeps in the browser, with ways to free, download and delete it.

use jobdeck_core::{
    Result,
    catalog::{StorageUsage, StoredDatabase, StoredTable},
    connection::LOCAL,
    job::{JobSpec, JobState, Outcome, Problem},
};
use jobdeck_workbench::{
    id::JobKey,
    protocol::{Cancel, DeleteDatabase, DownloadDatabase, GetLocalStorage, Run},
};
use leptos::prelude::*;

use crate::ui::{
    browser::download,
    kit::{
        Alert, Button, ConfirmDialog, Dialog, IconButton, Loading, Look, Progress, Tasks, format,
        icons, restarting, watch, when,
    },
    state::App,
};

/// What the parts of the dialog share.
#[derive(Clone, Copy)]
struct StorageView {
    app: App,
    tasks: Tasks,
    /// Raised when the figures are out of date.
    changed: Trigger,
    /// Why the last action did not work.
    problem: RwSignal<Option<Problem>>,
    vacuum: RwSignal<Option<JobKey>>,
}

pub fn show_storage(app: App) {
    app.overlays.dialog(move |close| {
        let (problem, vacuum) = (RwSignal::new(None), RwSignal::new(None));
        let storage = StorageView { app, tasks: Tasks::here(), changed: Trigger::new(), problem, vacuum };
        let usage = RwSignal::new(None::<Result<StorageUsage>>);
        restarting(move || {
            storage.changed.track();
            let reply = app.backend.call(GetLocalStorage {});
            Some(async move { usage.set(Some(reply.await)) })
        });
        watch(move || storage.follow_vacuum());

        let content = move || match usage.get() {
            None => view! { <Loading text="Measuring…" /> }.into_any(),
            Some(Err(error)) => view! { <Alert error /> }.into_any(),
            Some(Ok(usage)) => storage.databases(usage),
        };
        let is_vacuuming = move || vacuum.read().is_some();
        let cannot_vacuum = Signal::derive(move || {
            is_vacuuming() || !matches!(&*usage.read(), Some(Ok(usage)) if usage.problem.is_none())
        });
        let stop = move || {
            if let Some(job) = vacuum.get_untracked() {
                app.perform(Cancel { job });
            }
        };
        view! {
            <Dialog title="Local’s storage" on_close=close>
                {content}
                {move || problem.get().map(|error| view! { <Alert error /> })}
                {when(is_vacuuming, || view! { <Progress label="Freeing space" /> })}
                <div class="actions">
                    {when(is_vacuuming, move || view! { <Button label="Stop" on_click=stop /> })}
                    <Button label="Free unused space" disabled=cannot_vacuum on_click=move || storage.start_vacuum() />
                    <Button label="Done" look=Look::Primary on_click=close />
                </div>
            </Dialog>
        }
    });
}

impl StorageView {
    fn databases(self, StorageUsage { databases, problem }: StorageUsage) -> AnyView {
        let total = format::bytes(databases.iter().map(|database| database.bytes).sum());
        let unused = match databases.iter().map(|database| database.free_bytes).sum() {
            0 => String::new(),
            bytes => format!(", of which about {} is unused", format::bytes(bytes)),
        };
        view! {
            {problem.map(|error| view! { <Alert error /> })}
            <p>{format!("Local takes {total} of this browser’s storage{unused}.")}</p>
            <ul class="stored-databases" aria-label="Stored databases">
                {databases.into_iter().map(|database| self.database(database)).collect_view()}
            </ul>
        }
        .into_any()
    }

    fn database(self, database: StoredDatabase) -> impl IntoView {
        let StoredDatabase { path, name, is_main, bytes, largest_tables, .. } = database;
        let role = match name {
            _ if is_main => "Local’s own tables".into(),
            Some(name) => format!("Attached as {name}"),
            None => "Not attached".to_owned(),
        };
        let table = |StoredTable { name, bytes }| {
            view! {
                <dt class="truncate" title=name.clone()>{name.clone()}</dt>
                <dd>{format::bytes(bytes)}</dd>
            }
        };
        let tables = (!largest_tables.is_empty()).then(|| {
            view! { <dl title="The largest tables">{largest_tables.into_iter().map(table).collect_view()}</dl> }
        });
        let stored = StoredValue::new(path.clone());
        view! {
            <li>
                <div class="stored-database">
                    <strong class="truncate" title=path.clone()>{path.clone()}</strong>
                    <span class="muted truncate">{role}</span>
                    <span class="stored-size">{format::bytes(bytes)}</span>
                    <IconButton icon=icons::LuDownload label=format!("Download {path}") on_click=move || self.download(stored.get_value()) />
                    <IconButton icon=icons::LuTrash2 label=format!("Delete {path}") on_click=move || self.confirm_delete(stored.get_value()) />
                </div>
                {tables}
            </li>
        }
    }

    fn download(self, path: String) {
        let reply = self.app.backend.call(DownloadDatabase { path });
        self.act(reply, |files| {
            for file in files {
                download(&file.address, &file.name);
            }
        });
    }

    fn confirm_delete(self, path: String) {
        self.app.overlays.dialog(move |close| {
            let call = DeleteDatabase { path: path.clone() };
            let delete = move || {
                self.act(self.app.backend.call(call.clone()), move |()| self.changed.notify());
            };
            view! {
                <ConfirmDialog title=format!("Delete {path}?") action="Delete" on_confirm=delete close>
                    <p>"Every table in it is lost, and this cannot be undone. Download it first to keep a copy."</p>
                </ConfirmDialog>
            }
        });
    }

    fn start_vacuum(self) {
        let run = Run { connection: LOCAL.into(), spec: JobSpec::query("VACUUM") };
        self.act(self.app.backend.call(run), move |job| self.vacuum.set(Some(job.key)));
    }

    fn follow_vacuum(self) {
        let Some(job) = self.vacuum.get().and_then(|key| self.app.jobs.get(&key)).flatten() else {
            return;
        };
        let JobState::Ended(outcome) = job.state() else { return };
        if let Outcome::Failed(problem) | Outcome::Unknown(problem) = outcome {
            self.problem.set(Some(problem.clone()));
        }
        self.vacuum.set(None);
        self.changed.notify();
    }

    fn act<T>(
        self,
        reply: impl Future<Output = Result<T>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        self.problem.set(None);
        self.tasks.spawn(async move {
            match reply.await {
                Ok(value) => then(value),
                Err(error) => self.problem.set(Some(error.into())),
            }
        });
    }
}
