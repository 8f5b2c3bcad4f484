//! Who follows which job. Every workbench knows each unfinished job, but only the one that holds
//! its claim talks to the engine and changes its record. When that one dies, the next takes over.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use super::Job;
use crate::{
    Result,
    job::{JobKey, JobRecord, Outcome},
    port::{Claim, Shelf},
    race::until,
    workbench::Workbench,
};

#[derive(Default)]
pub(in crate::workbench) struct Followed(RefCell<BTreeMap<JobKey, Rc<Job>>>);

impl Followed {
    fn job(&self, key: &JobKey) -> Option<Rc<Job>> {
        self.0.borrow().get(key).cloned()
    }

    pub(crate) fn record(&self, key: &JobKey) -> Option<JobRecord> {
        self.job(key).filter(|job| !job.deleted.get()).map(|job| job.record())
    }

    pub(crate) fn cancel(&self, key: &JobKey) {
        if let Some(job) = self.job(key) {
            job.cancel_pressed.set(true);
            job.changed.raise();
        }
    }

    pub(crate) async fn until_ended(&self, key: &JobKey) {
        if let Some(job) = self.job(key) {
            job.changed.when(|| job.look(|record| record.state().has_ended()).then_some(())).await;
        }
    }

    /// Keeps a late answer from bringing a deleted job back.
    pub(crate) fn abandon(&self, key: &JobKey) {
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
    pub(in crate::workbench) async fn resume_jobs(&self) {
        for key in self.all::<JobKey>(Shelf::Active).await {
            if let Ok(record) = self.record(&key).await {
                self.stand_by(record);
            }
        }
    }

    /// Takes a record that another workbench has changed.
    pub(in crate::workbench) fn heard_of(&self, record: JobRecord) {
        if let Some(job) = self.followed.job(&record.key) {
            return job.take_if_newer(record);
        }
        self.show(&record);
        if !record.state().has_ended() {
            self.stand_by(record);
        }
    }

    /// Works on the record of a job that has ended, under its claim.
    pub(in crate::workbench) async fn amend<T>(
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

    fn stand_by(&self, record: JobRecord) {
        if record.is_active() && self.followed.job(&record.key).is_none() {
            let job = Job::new(self, record);
            self.followed.0.borrow_mut().insert(job.key(), job.clone());
            self.spawn(async |_| job.follow(None).await);
        }
    }
}

impl Job {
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
