//! Calls that may take long: each shows its progress and can be stopped.

use std::sync::atomic::{AtomicU32, Ordering};

use jobdeck_core::{Result, result::WorkStage};
use jobdeck_workbench::protocol::{Call, CancelTask, LoadRows, TaskProgress};
use leptos::prelude::*;

use super::ResultModel;
use crate::ui::kit::format::count;

/// The title of the work that changes a view.
pub const CHANGING_VIEW: &str = "Updating the view";

#[derive(Clone, PartialEq)]
pub struct RunningTask {
    pub task: u32,
    title: &'static str,
    progress: Option<TaskProgress>,
}

impl RunningTask {
    pub fn text(&self) -> String {
        let Some(TaskProgress { stage, done, total, .. }) = self.progress else {
            return format!("{}…", self.title);
        };
        let verb = match stage {
            WorkStage::Loading => "loaded",
            WorkStage::Writing => "written",
            WorkStage::Filtering => return "Filtering…".into(),
            WorkStage::Sorting => return "Sorting…".into(),
            WorkStage::Matching => return "Matching rows…".into(),
            WorkStage::Comparing => return "Comparing cells…".into(),
            WorkStage::Reading => return format!("{}…", self.title),
        };
        let of = total.map(|total| format!(" of {}", count(total))).unwrap_or_default();
        format!("{}: {}{of} rows {verb}", self.title, count(done))
    }

    pub fn share(&self) -> Option<f32> {
        let TaskProgress { done, total, .. } = self.progress?;
        Some(done as f32 / total?.max(1) as f32)
    }
}

impl ResultModel {
    /// Sends the call that `call` makes for a new task, and gives its number.
    pub fn start<C: Call>(
        self,
        title: &'static str,
        call: impl FnOnce(u32) -> C,
        done: impl FnOnce(Result<C::Reply>) + 'static,
    ) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let task = NEXT.fetch_add(1, Ordering::Relaxed);
        let reply = self.backend.call(call(task));
        self.running.write().push(RunningTask { task, title, progress: None });
        self.tasks.spawn(async move {
            let reply = reply.await;
            self.running.write().retain(|work| work.task != task);
            done(reply);
        });
        task
    }

    /// Like [`Self::start`], for an answer that only the current component or effect wants.
    pub fn ask<C: Call<Reply: Send + Sync>>(
        self,
        title: &'static str,
        call: impl FnOnce(u32) -> C,
        answer: RwSignal<Option<Result<C::Reply>>>,
    ) -> u32 {
        let wanted = StoredValue::new(());
        let task = self.start(title, call, move |reply| {
            if !wanted.is_disposed() {
                answer.set(Some(reply));
            }
        });
        on_cleanup(move || self.stop(task));
        task
    }

    pub fn stop(self, task: u32) {
        let is_at_work = |work: &Vec<RunningTask>| work.iter().any(|work| work.task == task);
        if self.running.try_with_untracked(is_at_work) == Some(true) {
            self.backend.send(CancelTask { task });
        }
    }

    /// Loads the first `rows` rows, and goes on with `then` if that worked.
    pub fn load(self, rows: u64, then: impl FnOnce() + 'static) {
        let call = |task| LoadRows { result: self.id(), task, rows };
        self.start("Loading", call, move |reply| {
            if let Some(state) = self.report(reply) {
                self.take_state(state);
                then();
            }
        });
    }

    pub fn is_changing_view(self) -> bool {
        self.running.read_untracked().iter().any(|work| work.title == CHANGING_VIEW)
    }

    pub(super) fn take_progress(self, progress: TaskProgress) {
        self.running.maybe_update(|work| {
            let work = work.iter_mut().find(|work| work.task == progress.task);
            work.map(|work| work.progress = Some(progress)).is_some()
        });
    }
}
