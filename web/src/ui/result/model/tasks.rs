//! Calls that may take long: each shows its progress and can be stopped.

use std::sync::atomic::{AtomicU32, Ordering};

use jobdeck_core::{Result, result::WorkStage};
use jobdeck_workbench::protocol::{Call, CancelTask, LoadRows, TaskProgress};
use leptos::prelude::*;

use super::ResultModel;
use crate::ui::kit::format::count;

/// What a task is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    ChangeView,
    Load,
    Sum,
    Compare,
    Export,
    ListValues,
    Profile,
    Pivot,
    OpenCell,
    Chart,
    Copy,
}

impl TaskKind {
    fn title(self) -> &'static str {
        match self {
            Self::ChangeView => "Updating the view",
            Self::Load => "Loading",
            Self::Sum => "Summing",
            Self::Compare => "Comparing",
            Self::Export => "Exporting",
            Self::ListValues => "Listing values",
            Self::Profile => "Profiling",
            Self::Pivot => "Pivoting",
            Self::OpenCell => "Finding the rows",
            Self::Chart => "Charting",
            Self::Copy => "Copying",
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct RunningTask {
    pub task: u32,
    kind: TaskKind,
    progress: Option<TaskProgress>,
}

impl RunningTask {
    pub fn text(&self) -> String {
        let Some(TaskProgress { stage, done, total, .. }) = self.progress else {
            return format!("{}…", self.kind.title());
        };
        let verb = match stage {
            WorkStage::Loading => "loaded",
            WorkStage::Writing => "written",
            WorkStage::Filtering => return "Filtering…".into(),
            WorkStage::Sorting => return "Sorting…".into(),
            WorkStage::Matching => return "Matching rows…".into(),
            WorkStage::Comparing => return "Comparing cells…".into(),
            WorkStage::Reading => return format!("{}…", self.kind.title()),
        };
        let of = total.map(|total| format!(" of {}", count(total))).unwrap_or_default();
        format!("{}: {}{of} rows {verb}", self.kind.title(), count(done))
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
        kind: TaskKind,
        call: impl FnOnce(u32) -> C,
        done: impl FnOnce(Result<C::Reply>) + 'static,
    ) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let task = NEXT.fetch_add(1, Ordering::Relaxed);
        let reply = self.backend.call(call(task));
        self.running.write().push(RunningTask { task, kind, progress: None });
        self.tasks.spawn(async move {
            let reply = reply.await;
            self.running.write().retain(|running| running.task != task);
            done(reply);
        });
        task
    }

    /// Like [`Self::start`], for an answer that only the current component or effect wants.
    pub fn ask<C: Call<Reply: Send + Sync>>(
        self,
        kind: TaskKind,
        call: impl FnOnce(u32) -> C,
        answer: RwSignal<Option<Result<C::Reply>>>,
    ) -> u32 {
        let wanted = StoredValue::new(());
        let task = self.start(kind, call, move |reply| {
            if !wanted.is_disposed() {
                answer.set(Some(reply));
            }
        });
        on_cleanup(move || self.stop(task));
        task
    }

    pub fn stop(self, task: u32) {
        let is_running = |all: &Vec<RunningTask>| all.iter().any(|running| running.task == task);
        if self.running.try_with_untracked(is_running) == Some(true) {
            self.backend.send(CancelTask { task });
        }
    }

    /// Loads the first `rows` rows, and goes on with `then` if that worked.
    pub fn load(self, rows: u64, then: impl FnOnce() + 'static) {
        let call = |task| LoadRows { result: self.id(), task, rows };
        self.start(TaskKind::Load, call, move |reply| {
            if let Some(state) = self.report(reply) {
                self.take_state(state);
                then();
            }
        });
    }

    pub fn is_changing_view(self) -> bool {
        untrack(|| self.view_task()).is_some()
    }

    /// The latest task that changes the view, while there is one.
    pub fn view_task(self) -> Option<u32> {
        let running = self.running.read();
        Some(running.iter().rfind(|running| running.kind == TaskKind::ChangeView)?.task)
    }

    pub(super) fn take_progress(self, progress: TaskProgress) {
        let index = self.running.read_untracked().iter().position(|it| it.task == progress.task);
        if let Some(index) = index {
            self.running.write()[index].progress = Some(progress);
        }
    }
}
