//! The results under the active tab: one for a query, and one for each statement of a script.

use jobdeck_core::{job::JobKind, sql};
use jobdeck_workbench::{
    editor::result_numbers,
    id::JobKey,
    protocol::{EarlierRun, GetStatements, OpenedResult},
};
use leptos::prelude::*;

use super::{Job, Jobs, Tabs, ViewSlot};
use crate::ui::{
    backend::Backend,
    kit::{Tasks, restarting, sleep, watch},
};

#[derive(Clone, Copy)]
pub struct Results {
    tabs: Tabs,
    tasks: Tasks,
    /// A result that was opened for the view that is about to be drawn.
    offered: StoredValue<Option<(JobKey, OpenedResult)>>,
    /// The run that is shown in place of the latest.
    pub earlier_run: Memo<Option<EarlierRun>>,
    /// The job of the run that is shown.
    pub job: Memo<Option<JobKey>>,
    pub all: Memo<Vec<JobKey>>,
    /// The one that the user chose, else the latest.
    pub shown: Memo<Option<JobKey>>,
    /// Whether its plan is shown in place of its rows, as that of an `EXPLAIN` is at first.
    pub is_plan_shown: Memo<bool>,
}

impl Results {
    pub(super) fn new(backend: Backend, tabs: Tabs, jobs: Jobs) -> Self {
        let earlier_run = Memo::new(move |_| tabs.active(|tab| tab.shown_run.clone()));
        let run_job = Memo::new(move |_| {
            tabs.active(|tab| match &tab.shown_run {
                Some(run) => Some(run.job.clone()),
                None => tab.content.job.clone(),
            })
        });
        let earlier = Memo::new(move |_| {
            tabs.active(|tab| match &tab.shown_run {
                Some(run) => run.earlier_jobs.clone(),
                None => tab.content.earlier_jobs.clone(),
            })
        });
        let script = Memo::new(move |_| {
            let job = jobs.get(&run_job.get()?)??;
            job.script.as_ref().filter(|script| script.statements > 0).map(|_| job.key.clone())
        });
        let all = Memo::new(move |_| {
            let mut all = earlier.get();
            all.retain(|key| jobs.get(key).flatten().is_some());
            match script.get() {
                Some(script) => all.extend(jobs.statements(&script)),
                None => all.extend(run_job.get()),
            }
            all
        });
        let chosen = Memo::new(move |_| tabs.active(|tab| tab.chosen_result.clone()));
        let shown = Memo::new(move |_| {
            let all = all.read();
            let latest = all.last().filter(|key| !earlier.read().contains(key)).cloned();
            chosen.get().filter(|key| all.contains(key)).or(latest).or(run_job.get())
        });
        watch(move || {
            backend.restarts();
            for job in earlier.get().into_iter().chain(run_job.get()) {
                jobs.load(job);
            }
            jobs.forget_all_but(&tabs.jobs());
        });
        restarting(move || {
            backend.restarts();
            let reply = backend.call(GetStatements { job: script.get()? });
            Some(async move {
                for job in reply.await.unwrap_or_default() {
                    jobs.learn(job);
                }
            })
        });
        let is_plan_shown = Memo::new(move |_| {
            let job = shown.get().and_then(|key| jobs.get(&key)?);
            let chosen = tabs.active(|tab| tab.shows_plan);
            job.is_some_and(|job| {
                job.spec.kind == JobKind::Query
                    && chosen.unwrap_or_else(|| sql::explained(&job.spec.sql).is_some())
            })
        });
        let (tasks, offered) = (Tasks::here(), StoredValue::new(None));
        Self { tabs, tasks, offered, earlier_run, job: run_job, all, shown, is_plan_shown }
    }

    /// Saves a view of `job` that is drawn right now from asking. For a later one it would be stale.
    pub fn offer_opened(self, job: JobKey, opened: OpenedResult) {
        self.offered.set_value(Some((job, opened)));
        self.tasks.spawn(async move {
            sleep(0).await;
            self.offered.set_value(None);
        });
    }

    pub fn take_opened(self, job: &JobKey) -> Option<OpenedResult> {
        self.offered.write_value().take_if(|(key, _)| key == job).map(|(_, opened)| opened)
    }

    /// The records of all.
    pub fn records(self, jobs: Jobs) -> Vec<Job> {
        self.all.read().iter().filter_map(|key| jobs.get(key)?).collect()
    }

    pub fn show_plan(self, is_shown: bool) {
        let id = self.tabs.active_id.get_untracked();
        self.tabs.annotate(&id, |tab| tab.shows_plan = Some(is_shown));
    }

    pub fn choose(self, job: JobKey) {
        let id = self.tabs.active_id.get_untracked();
        self.tabs.annotate(&id, |tab| tab.chosen_result = Some(job));
    }

    /// Shows an earlier run of the active tab, or with `None` its latest.
    pub fn show_run(self, run: Option<EarlierRun>) {
        self.tabs.annotate(&self.tabs.active_id.get_untracked(), |tab| {
            tab.shown_run = run;
            tab.chosen_result = None;
            tab.shows_plan = None;
        });
    }

    /// Where the view of the shown result is stored.
    pub fn view_slot(self, jobs: Jobs) -> ViewSlot {
        let number = self.shown.get().and_then(|key| self.number_of(&key, jobs));
        ViewSlot { tab: self.tabs.active_id.get(), number: number.unwrap_or(1), is_pivot: false }
    }

    /// The N of `Result N`, if the job is among all.
    pub fn number_of(self, key: &JobKey, jobs: Jobs) -> Option<u32> {
        let records = self.records(jobs);
        let place = records.iter().position(|job| job.key == *key)?;
        result_numbers(records.iter().map(|job| &**job)).nth(place)
    }

    /// The place of the shown result among all.
    pub fn index(self) -> Option<usize> {
        let (all, shown) = (self.all.get(), self.shown.get()?);
        all.iter().position(|key| *key == shown)
    }

    /// Shows the result `by` places further on, or the first or last if there is none.
    pub fn step(self, by: isize) {
        let all = self.all.get_untracked();
        let at = untrack(|| self.index()).unwrap_or(all.len()).saturating_add_signed(by);
        if let Some(job) = all.get(at).or(all.last()) {
            self.choose(job.clone());
        }
    }
}
