//! Long calls: their progress, their cancellation and the rows that they need.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
    time::Duration,
};

use futures::future::{AbortHandle, Abortable};

use super::Shown;
use crate::{
    Error, Millis, Result,
    job::JobKey,
    protocol::{CancelTask, Event, Stage, TaskProgress},
    race::Lock,
    result::{Table, Work},
    workbench::{Answer, Workbench},
};

/// The least time between two events about one stage of a task.
const PROGRESS_GAP_MS: u64 = 50;

#[derive(Default)]
pub(in crate::workbench) struct Tasks {
    running: RefCell<Vec<Rc<Running>>>,
    /// Held while sorting or filtering, so that only one task at a time takes the memory for it.
    pub(super) turn: Lock,
}

struct Running {
    id: u32,
    job: JobKey,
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
    pub(crate) fn is_busy(&self, job: &JobKey) -> bool {
        self.running.borrow().iter().any(|task| task.job == *job)
    }

    pub(crate) fn cancel_all(&self, job: &JobKey) {
        self.cancel_if(|task| task.job == *job);
    }

    pub(super) fn cancel(&self, id: u32) {
        self.cancel_if(|task| task.id == id);
    }

    fn cancel_if(&self, test: impl Fn(&Running) -> bool) {
        self.running.borrow().iter().filter(|task| test(task)).for_each(|task| task.abort.abort());
    }
}

impl Answer for CancelTask {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.tasks.cancel(self.task);
        Ok(())
    }
}

/// A long call at work on one result.
pub(super) struct Task<'a> {
    pub bench: &'a Workbench,
    pub shown: Rc<Shown>,
    id: u32,
    told: Cell<Option<(Stage, Millis)>>,
}

impl Workbench {
    /// Runs `work` on the result that `shown` gives, until it ends or the page cancels it.
    pub(super) async fn task<T>(
        &self,
        (job, id): (&JobKey, u32),
        shown: impl Future<Output = Result<Rc<Shown>>>,
        work: impl AsyncFnOnce(&Task) -> Result<T>,
    ) -> Result<T> {
        let (abort, registration) = AbortHandle::new_pair();
        let running = Listed(&self.tasks, Rc::new(Running { id, job: job.clone(), abort }));
        self.tasks.running.borrow_mut().push(running.1.clone());
        let work =
            async { work(&Task { bench: self, shown: shown.await?, id, told: None.into() }).await };
        Abortable::new(work, registration).await.unwrap_or(Err(Error::Canceled))
    }

    /// Like `task`, for a result that the page has open.
    pub(super) async fn task_on<T>(
        &self,
        job: &JobKey,
        id: u32,
        work: impl AsyncFnOnce(&Task) -> Result<T>,
    ) -> Result<T> {
        self.task((job, id), async { self.shown(job) }, work).await
    }
}

impl Task<'_> {
    pub(super) fn work(&self) -> Work<'_> {
        Work::new(|stage, done, total| {
            self.report(stage, done, total);
            self.bench.host.platform.clock.sleep(Duration::ZERO)
        })
    }

    fn report(&self, stage: Stage, done: u64, total: Option<u64>) {
        let now = self.bench.now();
        if self
            .told
            .get()
            .is_none_or(|(last, at)| last != stage || now.abs_diff(at) >= PROGRESS_GAP_MS)
        {
            self.told.set(Some((stage, now)));
            self.bench.emit(Event::Progress(TaskProgress { task: self.id, stage, done, total }));
        }
    }

    /// Loads `rows`, unless memory runs out or `check` refuses the count of rows that is known.
    pub(super) async fn load(
        &self,
        rows: Range<u64>,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<()> {
        let (results, refusal) = (&self.shown.results, Cell::new(None));
        let admit = || {
            let progress = results.progress();
            let total = progress.total_rows.map(|total| total.min(rows.end));
            let wanted = total.map(|end| end.saturating_sub(rows.start));
            self.report(
                Stage::Loading,
                progress.loaded_rows.min(wanted.unwrap_or(u64::MAX)),
                wanted,
            );
            let admitted = check(progress.known_rows)
                .and_then(|()| self.bench.check_prospect(&progress, wanted))
                .and_then(|()| self.bench.make_room(&self.shown));
            admitted.map_err(|error| refusal.set(Some(error))).is_ok()
        };
        results.load_while(rows.clone(), admit).await?;
        refusal.take().map_or(Ok(()), Err)
    }

    /// The whole result, in its own order.
    pub(super) async fn whole(&self, check: impl Fn(u64) -> Result<()>) -> Result<Table> {
        self.load(0..u64::MAX, check).await?;
        // Rows can be missing only because they had to make room.
        self.shown.results.table().ok_or_else(|| self.bench.memory_limit())
    }
}
