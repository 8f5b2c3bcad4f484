//! The results that are kept in the browser, with ways to open, pin and delete them.

use jobdeck_core::{Result, job::Problem};
use jobdeck_workbench::{
    id::JobKey,
    protocol::{
        DeleteStoredResults, Event, GetJob, ListStoredResults, PinResult, SetResultBudget,
        StoredResult, StoredResultList,
    },
};
use leptos::prelude::*;

use super::{
    kit::{
        Alert, Button, ConfirmDialog, Dialog, Empty, IconButton, Loading, Look, SelectField, Tasks,
        format, icons, restarting, when,
    },
    state::App,
};

const BUDGETS: [u64; 6] = [100 << 30, 20 << 30, 5 << 30, 1 << 30, 100 << 20, 0];

/// What the parts of the dialog share.
#[derive(Clone, Copy)]
struct StoredView {
    app: App,
    tasks: Tasks,
    close: Callback<()>,
    list: Memo<StoredResultList>,
    /// Why the last action did not work.
    problem: RwSignal<Option<Problem>>,
    /// The budget that the user is being asked about.
    proposed_budget: RwSignal<Option<Option<u64>>>,
}

pub fn show_stored_results(app: App) {
    app.overlays.dialog(move |close| {
        let reply = RwSignal::new(None::<Result<StoredResultList>>);
        let changed = Trigger::new();
        app.backend.subscribe(move |event| {
            if matches!(event, Event::StoredResults(_)) {
                changed.notify();
            }
        });
        restarting(move || {
            changed.track();
            let list = app.backend.call(ListStoredResults {});
            Some(async move { reply.set(Some(list.await)) })
        });
        let list = Memo::new(move |_| reply.get().and_then(Result::ok).unwrap_or_default());
        let (problem, proposed_budget) = Default::default();
        let stored =
            StoredView { app, tasks: Tasks::here(), close, list, problem, proposed_budget };

        let status = Memo::new(move |_| reply.get().map(|list| list.map(drop)));
        let content = move || match status.get() {
            None => view! { <Loading text="Measuring…" /> }.into_any(),
            Some(Err(error)) => view! { <Alert error /> }.into_any(),
            Some(Ok(())) => stored.content().into_any(),
        };
        let unpinned = Signal::derive(move || -> Vec<_> {
            let list = list.read();
            list.results.iter().filter(|it| !it.is_pinned).map(|it| it.job.clone()).collect()
        });
        view! {
            <Dialog title="Stored results" wide=true on_close=close>
                {content}
                {move || problem.get().map(|error| view! { <Alert error /> })}
                <div class="actions">
                    <Button
                        label="Delete all unpinned…"
                        disabled=Signal::derive(move || unpinned.read().is_empty())
                        on_click=move || stored.confirm_delete(unpinned)
                    />
                    <Button label="Done" look=Look::Primary on_click=close />
                </div>
            </Dialog>
        }
    });
}

impl StoredView {
    fn content(self) -> impl IntoView {
        let list = self.list;
        let usage = move || {
            let list = list.read();
            let used = format::bytes(used_bytes(&list));
            format!(
                "Results take {used} of a budget of {}. The longest unused go first, unless they are pinned or in a tab.",
                format::bytes(list.budget)
            )
        };
        let budgets = Signal::derive(move || {
            let default = format!("Default ({})", format::bytes(list.read().default_budget));
            let label = |bytes| if bytes == 0 { "Store none".into() } else { format::bytes(bytes) };
            let fixed = BUDGETS.map(|bytes| (bytes.to_string(), label(bytes)));
            [(String::new(), default)].into_iter().chain(fixed).collect()
        });
        let budget = Signal::derive(move || {
            let chosen = self.proposed_budget.get().unwrap_or(list.read().chosen_budget);
            chosen.map(|bytes| bytes.to_string()).unwrap_or_default()
        });
        let set_budget = move |bytes: String| self.set_budget(bytes.parse().ok());
        let results = Memo::new(move |_| list.read().results.clone());
        let jobs = move || results.read().iter().map(|it| it.job.clone()).collect::<Vec<_>>();
        let row = move |job: JobKey| {
            let find = move || results.read().iter().find(|result| result.job == job).cloned();
            self.row(Memo::new(move |_| find()))
        };
        let nothing = || {
            let hint = "Rows are kept here as they arrive, and are back after a reload.";
            view! { <Empty icon=icons::LuArchive title="No results are stored" hint /> }
        };
        view! {
            <div class="stored-usage">
                <p>{usage}</p>
                <SelectField label="Budget" options=budgets value=budget on_change=set_budget />
            </div>
            {when(move || results.read().is_empty(), nothing)}
            <ul class="stored-results" aria-label="Stored results" hidden=move || results.read().is_empty()>
                <For each=jobs key=JobKey::clone children=row />
            </ul>
        }
    }

    /// It follows its result, so that a pin keeps the focus.
    fn row(self, result: Memo<Option<StoredResult>>) -> Option<impl IntoView> {
        let StoredResult { job, title, .. } = result.get_untracked()?;
        let job = StoredValue::new(job);
        let is_pinned = Signal::derive(move || result.get().is_some_and(|it| it.is_pinned));
        let pin = move || {
            let call = PinResult { job: job.get_value(), is_pinned: !is_pinned.get_untracked() };
            self.act(self.app.backend.call(call));
        };
        let delete = move || match is_pinned.get_untracked() {
            true => self.confirm_delete(vec![job.get_value()].into()),
            false => self.delete(vec![job.get_value()]),
        };
        Some(view! {
            <li>
                <button type="button" class="stored-result" title=title.clone() on:click=move |_| self.open(job.get_value())>
                    <span class="mono truncate">{title.clone()}</span>
                    <small class="truncate">{move || result.get().map(|result| facts(&result))}</small>
                </button>
                <span>{move || result.get().map(|result| format::bytes(result.bytes))}</span>
                <IconButton icon=icons::LuPin label="Pin result" pressed=is_pinned on_click=pin />
                <IconButton icon=icons::LuTrash2 label="Delete stored rows" on_click=delete />
            </li>
        })
    }

    fn open(self, job: JobKey) {
        let reply = self.app.backend.call(GetJob { job });
        self.tasks.spawn(async move {
            match reply.await {
                Ok(Some(record)) => {
                    self.app.show_job(record);
                    self.close.run(());
                }
                Ok(None) => self.problem.set(Some(Problem::new("That job has been deleted."))),
                Err(error) => self.problem.set(Some(error.into())),
            }
        });
    }

    /// `jobs` may change while it asks, as when another browser tab pins one.
    fn confirm_delete(self, jobs: Signal<Vec<JobKey>>) {
        let count = format::counted(jobs.read_untracked().len() as u64, "stored result");
        let asked = jobs.get_untracked();
        self.confirm(format!("Delete {count}?"), "Delete", move || {
            let mut jobs = jobs.try_get_untracked().unwrap_or_default();
            jobs.retain(|job| asked.contains(job));
            self.delete(jobs);
        });
    }

    /// It asks first if results would have to go.
    fn set_budget(self, bytes: Option<u64>) {
        let set = move || self.act(self.app.backend.call(SetResultBudget { bytes }));
        let list = self.list.read_untracked();
        if bytes.unwrap_or(list.default_budget) >= used_bytes(&list) {
            return set();
        }
        self.proposed_budget.set(Some(bytes));
        self.confirm("Delete the results that no longer fit?".into(), "Lower the budget", set);
    }

    fn confirm(
        self,
        title: String,
        action: &'static str,
        on_confirm: impl Fn() + Clone + Send + Sync + 'static,
    ) {
        self.app.overlays.dialog(move |close| {
            on_cleanup(move || _ = self.proposed_budget.try_set(None));
            view! {
                <ConfirmDialog title=title.clone() action on_confirm=on_confirm.clone() close>
                    <p>"The history keeps the jobs. Rows that their engine no longer has come back only by running the query again."</p>
                </ConfirmDialog>
            }
        });
    }

    fn delete(self, jobs: Vec<JobKey>) {
        self.act(self.app.backend.call(DeleteStoredResults { jobs }));
    }

    fn act(self, reply: impl Future<Output = Result<()>> + 'static) {
        self.problem.set(None);
        self.tasks.spawn(async move {
            if let Err(error) = reply.await {
                self.problem.set(Some(error.into()));
            }
        });
    }
}

fn used_bytes(list: &StoredResultList) -> u64 {
    list.results.iter().map(|result| result.bytes).sum()
}

fn facts(result: &StoredResult) -> String {
    let rows = format::counted(result.rows, "row");
    let rows = if result.is_whole { rows } else { format!("{rows}, only a part") };
    let place = if result.is_in_tab { " · in a tab" } else { "" };
    format!("{} · {} · {rows}{place}", result.connection, format::moment(result.produced_at))
}
