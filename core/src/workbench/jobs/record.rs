//! One job's record in memory. Each change to it is stored, shown and told to other workbenches.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use crate::{
    Error,
    job::{JobHandle, JobKey, JobRecord, JobStatus, Outcome, Watcher},
    race::Signal,
    workbench::{Workbench, news::News},
};

/// A job that this workbench follows, or stands by to.
pub(in crate::workbench) struct Job {
    pub bench: Workbench,
    record: RefCell<JobRecord>,
    pub changed: Signal,
    /// Cancel was pressed, here or in another workbench, and is not yet in the record.
    pub cancel_pressed: Cell<bool>,
    /// This workbench made the job, and knows that no submit of it can have got through.
    pub surely_unsent: Cell<bool>,
    pub(super) deleted: Cell<bool>,
}

impl Job {
    pub(super) fn new(bench: &Workbench, record: JobRecord) -> Rc<Self> {
        Rc::new(Self {
            bench: bench.clone(),
            record: RefCell::new(record),
            changed: Signal::default(),
            cancel_pressed: Cell::new(false),
            surely_unsent: Cell::new(false),
            deleted: Cell::new(false),
        })
    }

    pub(crate) fn key(&self) -> JobKey {
        self.look(|record| record.key.clone())
    }

    pub(crate) fn record(&self) -> JobRecord {
        self.look(JobRecord::clone)
    }

    pub(crate) fn look<T>(&self, look: impl FnOnce(&JobRecord) -> T) -> T {
        look(&self.record.borrow())
    }

    /// Changes the record, tells everyone, and has it saved. Only for the holder of the claim.
    pub(crate) fn update(&self, change: impl FnOnce(&mut JobRecord)) {
        let mut record = self.record();
        change(&mut record);
        if record != *self.record.borrow() && !self.deleted.get() {
            record.revision = record.revision.saturating_add(1);
            self.record.replace(record);
            self.publish();
            self.bench.spawn(async |bench| bench.save().await);
        }
    }

    pub(crate) fn conclude(&self, outcome: Outcome) {
        self.update(|record| record.conclude(outcome, self.bench.now()));
    }

    pub(in crate::workbench) fn publish(&self) {
        let record = self.record();
        self.bench.put_job(&record);
        if record.state().has_ended() && record.handle.is_none() {
            // No engine can repeat this end. Were it shown and then lost, a restart would send the job.
            self.bench.spawn(async move |bench| {
                bench.save().await;
                if let Ok(latest) = bench.record(&record.key).await {
                    bench.tell_of(latest);
                }
            });
        } else {
            self.bench.tell_of(record);
        }
        self.changed.raise();
    }

    pub(super) fn take_if_newer(&self, record: JobRecord) {
        if record.revision > self.look(|known| known.revision) {
            // The last holder may have submitted it.
            self.surely_unsent.set(false);
            self.bench.show(&record);
            self.record.replace(record);
            self.changed.raise();
        }
    }
}

impl Watcher for Job {
    fn located(&self, handle: &JobHandle) {
        if self.look(|record| record.handle.as_ref() != Some(handle)) {
            self.update(|record| record.handle = Some(handle.clone()));
        }
    }

    fn progressed(&self, status: JobStatus) {
        self.update(|record| record.set_status(status, self.bench.now()));
    }

    fn held(&self, cause: Option<&Error>) {
        if self.look(|record| record.hold.as_ref() != cause && !record.state().has_ended()) {
            self.update(|record| record.hold = cause.cloned());
        }
    }
}

impl Workbench {
    fn tell_of(&self, record: JobRecord) {
        self.show(&record);
        self.announce(&News::Job(Box::new(record)));
    }
}
