//! Who follows which job. Every workbench knows each unfinished job, but only the one that holds
//! its claim talks to the engine and changes its record. When that one dies, the next takes over.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use super::{Workbench, news::News};
use crate::{
    Error, Result,
    job::{JobKey, JobRecord, JobStatus, Outcome, Watcher},
    port::{Claim, Shelf},
    race::{Signal, until},
};

#[derive(Default)]
pub(super) struct Followed(RefCell<BTreeMap<JobKey, Rc<Job>>>);

/// A job that this workbench follows, or stands by to.
pub(super) struct Job {
    pub bench: Workbench,
    record: RefCell<JobRecord>,
    pub changed: Signal,
    /// Cancel was pressed, here or in another workbench, and is not yet in the record.
    pub cancel_pressed: Cell<bool>,
    /// This workbench made the job, and knows that no submit of it can have got through.
    pub surely_unsent: Cell<bool>,
    deleted: Cell<bool>,
}

impl Followed {
    fn job(&self, key: &JobKey) -> Option<Rc<Job>> {
        self.0.borrow().get(key).cloned()
    }

    pub fn record(&self, key: &JobKey) -> Option<JobRecord> {
        self.job(key).filter(|job| !job.deleted.get()).map(|job| job.record())
    }

    pub fn cancel(&self, key: &JobKey) {
        if let Some(job) = self.job(key) {
            job.cancel_pressed.set(true);
            job.changed.raise();
        }
    }

    pub async fn until_ended(&self, key: &JobKey) {
        if let Some(job) = self.job(key) {
            job.changed.when(|| job.look(|record| record.state().has_ended()).then_some(())).await;
        }
    }

    /// Keeps a late answer from bringing a deleted job back.
    pub fn abandon(&self, key: &JobKey) {
        if let Some(job) = self.job(key) {
            job.deleted.set(true);
        }
    }
}

impl Workbench {
    /// Stores a new record, and only then follows its job.
    pub(super) async fn begin(&self, record: JobRecord) -> JobRecord {
        let job = Job::new(self, record.clone());
        job.surely_unsent.set(record.handle.is_none());
        let claim = job.claim().await;
        self.followed.0.borrow_mut().insert(record.key.clone(), job.clone());
        job.publish();
        self.save().await;
        if let Some(problem) = self.unsafe_to_send(&record).await {
            job.conclude(Outcome::Failed(problem.into()));
        }
        self.spawn(async |_| job.follow(Some(claim)).await);
        record
    }

    /// Takes the record of a job that needs no following. It is durable after the next save.
    pub(super) fn adopt(&self, record: JobRecord) {
        Job::new(self, record).publish();
    }

    /// Waits for a job to end, whoever follows it. `None` if it has been deleted.
    pub(super) async fn ended(&self, key: &JobKey) -> Option<JobRecord> {
        let record = self.record(key).await.ok()?;
        self.stand_by(record.clone());
        let Some(job) = self.followed.job(key) else { return Some(record) };
        let ended = || job.look(|record| record.state().has_ended().then(|| record.clone()));
        Some(job.changed.when(ended).await)
    }

    /// Follows every stored job that still needs it.
    pub(super) async fn resume_jobs(&self) {
        for key in self.all::<JobKey>(Shelf::Active).await {
            if let Ok(record) = self.record(&key).await {
                self.stand_by(record);
            }
        }
    }

    /// Takes a record that another workbench has changed.
    pub(super) fn heard_of(&self, record: JobRecord) {
        if let Some(job) = self.followed.job(&record.key) {
            return job.take_if_newer(record);
        }
        self.show(&record);
        if !record.state().has_ended() {
            self.stand_by(record);
        }
    }

    /// Works on the record of a job that has ended, under its claim.
    pub(super) async fn amend<T>(
        &self,
        key: &JobKey,
        work: impl AsyncFnOnce(&Job) -> T,
    ) -> Result<T> {
        let job = Job::new(self, self.record(key).await?);
        let _claim = job.claim().await;
        job.refresh().await;
        let value = work(&job).await;
        self.save().await;
        if !job.record().state().has_ended() {
            self.stand_by(job.record());
        }
        Ok(value)
    }

    fn tell_of(&self, record: JobRecord) {
        self.show(&record);
        self.announce(&News::Job(Box::new(record)));
    }

    fn stand_by(&self, record: JobRecord) {
        if record.is_active() && self.followed.job(&record.key).is_none() {
            let job = Job::new(self, record);
            self.followed.0.borrow_mut().insert(job.key(), job.clone());
            self.spawn(async |_| job.follow(None).await);
        }
    }
}

impl Job {
    fn new(bench: &Workbench, record: JobRecord) -> Rc<Self> {
        Rc::new(Self {
            bench: bench.clone(),
            record: RefCell::new(record),
            changed: Signal::default(),
            cancel_pressed: Cell::new(false),
            surely_unsent: Cell::new(false),
            deleted: Cell::new(false),
        })
    }

    pub fn key(&self) -> JobKey {
        self.look(|record| record.key.clone())
    }

    pub fn record(&self) -> JobRecord {
        self.look(JobRecord::clone)
    }

    pub fn look<T>(&self, look: impl FnOnce(&JobRecord) -> T) -> T {
        look(&self.record.borrow())
    }

    /// Changes the record, tells everyone, and has it saved. Only for the holder of the claim.
    pub fn update(&self, change: impl FnOnce(&mut JobRecord)) {
        let mut record = self.record();
        change(&mut record);
        if record != *self.record.borrow() && !self.deleted.get() {
            record.revision = record.revision.saturating_add(1);
            self.record.replace(record);
            self.publish();
            self.bench.spawn(async |bench| bench.save().await);
        }
    }

    pub fn conclude(&self, outcome: Outcome) {
        self.update(|record| record.conclude(outcome, self.bench.now()));
    }

    fn publish(&self) {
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

    async fn claim(&self) -> Claim {
        self.bench.host.peers.claim(&format!("job {}", self.key())).await
    }

    /// Catches up with what the claim's last holder stored.
    async fn refresh(&self) {
        match self.bench.get(Shelf::Jobs, &self.key().0).await {
            Some(stored) => self.take_if_newer(stored),
            None => self.deleted.set(self.look(|record| record.state().has_ended())),
        }
    }

    /// The claim's last holder may have died with revisions that it had told of but not stored.
    /// So the record is stored again, under a revision that is past all of those.
    async fn take_over(&self) {
        const UNSTORED_REVISIONS: u32 = 1000;
        self.refresh().await;
        if self.look(JobRecord::is_active) {
            self.update(|record| {
                record.revision = record.revision.saturating_add(UNSTORED_REVISIONS)
            });
            self.bench.save().await;
        }
    }

    fn take_if_newer(&self, record: JobRecord) {
        if record.revision > self.look(|known| known.revision) {
            // The last holder may have submitted it.
            self.surely_unsent.set(false);
            self.bench.show(&record);
            self.record.replace(record);
            self.changed.raise();
        }
    }

    async fn follow(self: Rc<Self>, mut kept: Option<Claim>) {
        loop {
            let claim = match kept.take() {
                Some(claim) => claim,
                None => {
                    let claim = self.claim().await;
                    self.take_over().await;
                    claim
                }
            };
            let Err(cause) = self.drive().await else {
                self.bench.save().await;
                self.bench.followed.0.borrow_mut().remove(&self.key());
                return;
            };
            self.update(|record| record.hold = Some(cause));
            self.bench.save().await;
            // A browser tab that is signed in can take over, but only we know that nothing was sent.
            kept = Some(claim).filter(|_| self.surely_unsent.get());
            self.until_unblocked().await;
        }
    }

    /// Waits for a sign-in or a connection, for a cancel, or for another workbench to go on.
    async fn until_unblocked(&self) {
        let is_ready = || {
            let client = self.look(|record| self.bench.client_for(record));
            client.is_ok_and(|client| client.keyring.session().is_ok()).then_some(())
        };
        let has_news = || {
            (self.cancel_pressed.get() || self.look(|record| record.hold.is_none())).then_some(())
        };
        until(self.changed.when(has_news), self.bench.connections.changed.when(is_ready)).await;
    }
}

impl Watcher for Job {
    fn progressed(&self, status: JobStatus) {
        self.update(|record| record.set_status(status, self.bench.now()));
    }

    fn held(&self, cause: Option<&Error>) {
        if self.look(|record| record.hold.as_ref() != cause && !record.state().has_ended()) {
            self.update(|record| record.hold = cause.cloned());
        }
    }
}
