//! One job's record in memory. Each change to it is stored, shown and told to other workbenches.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use jobdeck_core::{
    Error,
    job::{JobHandle, JobObserver, JobStatus, Outcome},
    sync::Signal,
};

use super::Jobs;
use crate::{
    id::JobKey,
    peers::PeerMessage,
    record::{JobRecord, Submission},
};

/// A job that this workbench follows, or is ready to take over.
pub(super) struct Job {
    pub owner: Rc<Jobs>,
    record: RefCell<JobRecord>,
    pub changed: Signal,
    /// Cancel was pressed, here or in another workbench, and is not yet in the record.
    pub cancel_pressed: Cell<bool>,
    pub(super) deleted: Cell<bool>,
}

impl Job {
    pub(super) fn new(owner: &Rc<Jobs>, record: JobRecord) -> Rc<Self> {
        Rc::new(Self {
            owner: owner.clone(),
            record: RefCell::new(record),
            changed: Signal::default(),
            cancel_pressed: Cell::new(false),
            deleted: Cell::new(false),
        })
    }

    pub(super) fn key(&self) -> JobKey {
        self.read(|record| record.key.clone())
    }

    pub(super) fn record(&self) -> JobRecord {
        self.read(JobRecord::clone)
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&JobRecord) -> T) -> T {
        read(&self.record.borrow())
    }

    /// Whether this workbench made the job, and has sent no request for it.
    pub(super) fn is_prepared(&self) -> bool {
        self.read(|record| record.submission == Submission::Prepared)
    }

    /// Notes that the first request is leaving. That changes nothing that is stored or shown.
    pub(super) fn note_first_request(&self) {
        self.record.borrow_mut().submission = Submission::Sent;
    }

    /// Changes the record, tells everyone, and has it saved. Only for the holder of the claim.
    pub(super) fn update(&self, change: impl FnOnce(&mut JobRecord)) {
        let mut record = self.record();
        change(&mut record);
        if record != *self.record.borrow() && !self.deleted.get() {
            record.revision = record.revision.saturating_add(1);
            self.record.replace(record);
            self.publish();
            let store = self.owner.store.clone();
            self.owner.context.spawn(async move { store.save().await });
        }
    }

    pub(super) fn conclude(&self, outcome: Outcome) {
        self.update(|record| record.conclude(outcome, self.owner.context.now()));
    }

    pub(super) fn publish(&self) {
        let record = self.record();
        self.owner.put(&record);
        if record.state().has_ended() && record.handle().is_none() {
            // No engine can repeat this end. Were it shown and then lost, a restart would send the job.
            let jobs = self.owner.clone();
            self.owner.context.spawn(async move {
                jobs.store.save().await;
                if let Ok(latest) = jobs.record(&record.key).await {
                    jobs.broadcast(latest);
                }
            });
        } else {
            self.owner.broadcast(record);
        }
        self.changed.raise();
    }

    pub(super) fn take_if_newer(&self, record: JobRecord) {
        if record.revision > self.read(|known| known.revision) {
            self.owner.show(&record);
            self.record.replace(record);
            self.changed.raise();
        }
    }
}

impl JobObserver for Job {
    fn on_handle(&self, handle: &JobHandle) {
        if self.read(|record| record.handle() != Some(handle)) {
            self.update(|record| record.submission = Submission::Accepted(handle.clone()));
        }
    }

    fn on_status(&self, status: JobStatus) {
        self.update(|record| record.set_status(status, self.owner.context.now()));
    }

    fn on_blocked(&self, cause: Option<&Error>) {
        if self.read(|record| record.blocked_by.as_ref() != cause && !record.state().has_ended()) {
            self.update(|record| record.blocked_by = cause.cloned());
        }
    }
}

impl Jobs {
    pub(super) fn broadcast(&self, record: JobRecord) {
        self.show(&record);
        self.context.announce(&PeerMessage::Job(Box::new(record)));
    }
}
