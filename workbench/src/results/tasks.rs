//! Long calls: their progress, their cancellation and the rows that they need.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
    time::Duration,
};

use futures::future::{AbortHandle, Abortable};
use jobdeck_core::{
    Error, Millis, Result,
    result::{Table, Work, WorkStage},
    sync::{Lock, LockGuard},
};

use super::{OpenResult, OpenResults};
use crate::{
    id::ResultId,
    protocol::{CancelTask, Event, TaskProgress},
};

/// The least time between two events about one stage of a task.
const PROGRESS_GAP_MS: u64 = 50;

#[derive(Default)]
pub(crate) struct Tasks {
    running: RefCell<Vec<Rc<Running>>>,
    /// Held while sorting or filtering, so that only one task at a time takes the memory for it.
    turn: Lock,
}

struct Running {
    id: u32,
    result: ResultId,
    abort: AbortHandle,
}

/// Takes a task off the list when it ends, or is dropped with a task that it is part of.
struct Listed<'a>(&'a Tasks, Rc<Running>);

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.running.borrow_mut().retain(|other| !Rc::ptr_eq(other, &self.1));
    }
}

impl Tasks {
    pub(crate) fn is_busy(&self, result: &ResultId) -> bool {
        self.running.borrow().iter().any(|task| task.result == *result)
    }

    pub(crate) fn cancel_all(&self, result: &ResultId) {
        self.cancel_if(|task| task.result == *result);
    }

    pub(super) fn cancel(&self, id: u32) {
        self.cancel_if(|task| task.id == id);
    }

    fn cancel_if(&self, test: impl Fn(&Running) -> bool) {
        for task in self.running.borrow().iter().filter(|task| test(task)) {
            task.abort.abort();
        }
    }
}

impl OpenResults {
    pub(crate) async fn cancel_task(self: &Rc<Self>, call: CancelTask) -> Result<()> {
        self.tasks.cancel(call.task);
        Ok(())
    }
}

/// A long call at work on one result.
pub(crate) struct Task<'a> {
    pub(super) owner: &'a Rc<OpenResults>,
    pub result: Rc<OpenResult>,
    id: u32,
    reported: Cell<Option<(WorkStage, Millis)>>,
}

impl OpenResults {
    /// Runs `work` on the result that `open` gives, until it ends or the page cancels it.
    pub(crate) async fn task<T>(
        self: &Rc<Self>,
        result: &ResultId,
        id: u32,
        open: impl Future<Output = Result<Rc<OpenResult>>>,
        work: impl AsyncFnOnce(&Task) -> Result<T>,
    ) -> Result<T> {
        let (abort, registration) = AbortHandle::new_pair();
        let running = Listed(&self.tasks, Rc::new(Running { id, result: result.clone(), abort }));
        self.tasks.running.borrow_mut().push(running.1.clone());
        let work = async {
            let task = Task { owner: self, result: open.await?, id, reported: Cell::new(None) };
            work(&task).await
        };
        Abortable::new(work, registration).await.unwrap_or(Err(Error::Canceled))
    }

    /// Like `task`, for a result that the page has open.
    pub(super) async fn task_on<T>(
        self: &Rc<Self>,
        result: &ResultId,
        id: u32,
        work: impl AsyncFnOnce(&Task) -> Result<T>,
    ) -> Result<T> {
        self.task(result, id, async { self.get(result) }, work).await
    }
}

impl Task<'_> {
    /// Waits until no other task sorts or filters.
    pub(crate) async fn turn(&self) -> LockGuard<'_> {
        self.owner.tasks.turn.lock().await
    }

    pub(crate) fn work(&self) -> Work<'_> {
        Work::new(|stage, done, total| {
            self.report(stage, done, total);
            self.owner.context.sleep(Duration::ZERO)
        })
    }

    fn report(&self, stage: WorkStage, done: u64, total: Option<u64>) {
        let now = self.owner.context.now();
        if self
            .reported
            .get()
            .is_none_or(|(last, at)| last != stage || now.abs_diff(at) >= PROGRESS_GAP_MS)
        {
            self.reported.set(Some((stage, now)));
            self.owner.context.emit(Event::Progress(TaskProgress {
                task: self.id,
                stage,
                done,
                total,
            }));
        }
    }

    /// Loads `rows`, unless memory runs out or `check` refuses the count of rows that is known.
    pub(super) async fn load(
        &self,
        rows: Range<u64>,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<()> {
        let (results, refusal) = (&self.result.rows, Cell::new(None));
        let admit = || {
            let progress = results.progress();
            let total = progress.total_rows.map(|total| total.min(rows.end));
            let wanted = total.map(|end| end.saturating_sub(rows.start));
            self.report(
                WorkStage::Loading,
                progress.loaded_rows.min(wanted.unwrap_or(u64::MAX)),
                wanted,
            );
            let admitted = check(progress.known_rows)
                .and_then(|()| self.owner.check_projected_size(&progress, wanted))
                .and_then(|()| self.owner.make_room(&self.result));
            admitted.map_err(|error| refusal.set(Some(error))).is_ok()
        };
        results.load_while(rows.clone(), admit).await?;
        refusal.take().map_or(Ok(()), Err)
    }

    pub(super) fn report_loading(&self) {
        let progress = self.result.rows.progress();
        let done = progress.total_rows.map_or(progress.known_rows, |_| progress.loaded_rows);
        self.report(WorkStage::Loading, done, progress.total_rows);
    }

    /// Reads a result of unknown length up to row `end`, past what is loaded unasked into storage
    /// alone. Tells whether storage took them all.
    pub(super) async fn read_on(&self, end: u64) -> Result<bool> {
        let results = &self.result.rows;
        if results.progress().total_rows.is_some() || !results.is_archiving() {
            return Ok(false);
        }
        let report = || {
            self.report_loading();
            true
        };
        results.load_while(0..end, || report() && self.result.may_load_ahead(self.owner)).await?;
        results.read_on(end, report).await?;
        let progress = results.progress();
        Ok(progress.total_rows.is_some() || progress.known_rows >= end)
    }

    /// The whole result, in its own order.
    pub(crate) async fn whole(&self, check: impl Fn(u64) -> Result<()>) -> Result<Table> {
        self.load(0..u64::MAX, check).await?;
        let rows = &self.result.rows;
        // Rows that can be had are missing only if they had to make room.
        rows.table().ok_or_else(|| rows.lost_rows().unwrap_or_else(|| self.owner.memory_limit()))
    }
}
