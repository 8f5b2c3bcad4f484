//! Who follows which job. Every workbench knows each unfinished job, but only the one that holds
//! its claim talks to the engine and changes its record. When that one dies, the next takes over.

use std::rc::Rc;

use jobdeck_core::{Error, Result, job::Outcome, sync::until};

use super::{Job, Jobs};
use crate::{host::Claim, id::JobKey, record::JobRecord};

impl Jobs {
    /// Stores a new record, and only then follows its job.
    pub(super) async fn begin(self: &Rc<Self>, record: JobRecord) -> JobRecord {
        let job = Job::new(self, record.clone());
        let claim = job.claim().await;
        self.followed.borrow_mut().insert(record.key.clone(), job.clone());
        job.publish();
        self.store.save().await;
        if let Some(problem) = self.unsafe_to_send(&record).await {
            job.conclude(Outcome::Failed(problem.into()));
        }
        self.context.spawn(job.follow(Some(claim)));
        record
    }

    /// Takes the record of a job that needs no following. It is durable after the next save.
    pub(super) fn adopt(self: &Rc<Self>, record: JobRecord) {
        Job::new(self, record).publish();
    }

    /// Waits for a job to end, whoever follows it. `None` if it has been deleted.
    pub(super) async fn ended(self: &Rc<Self>, key: &JobKey) -> Option<JobRecord> {
        self.when(key, |record| record.state().has_ended()).await
    }

    /// Like `ended`, for a record that passes `test`. It may wait for ever if an ended one does not.
    pub(super) async fn when(
        self: &Rc<Self>,
        key: &JobKey,
        test: impl Fn(&JobRecord) -> bool,
    ) -> Option<JobRecord> {
        let record = self.record(key).await.ok()?;
        self.track(record.clone());
        let Some(job) = self.followed_job(key) else { return Some(record) };
        let passing = || job.read(|record| test(record).then(|| record.clone()));
        Some(job.changed.when(passing).await)
    }

    /// Follows every stored job that still needs it.
    pub(crate) async fn resume(self: &Rc<Self>) {
        for key in self.store.all::<JobKey>().await {
            if let Ok(record) = self.record(&key).await {
                self.track(record);
            }
        }
    }

    /// Takes a record that another workbench has changed.
    pub(crate) fn take_from_peer(self: &Rc<Self>, record: JobRecord) {
        if let Some(job) = self.followed_job(&record.key) {
            return job.take_if_newer(record);
        }
        self.show(&record);
        if !record.state().has_ended() {
            self.track(record);
        }
    }

    /// Works on the record of a job that has ended, under its claim.
    pub(super) async fn amend<T>(
        self: &Rc<Self>,
        key: &JobKey,
        work: impl AsyncFnOnce(&Job) -> T,
    ) -> Result<T> {
        let job = Job::new(self, self.record(key).await?);
        let _claim = job.claim().await;
        job.refresh().await;
        let value = work(&job).await;
        self.store.save().await;
        if !job.record().state().has_ended() {
            self.track(job.record());
        }
        Ok(value)
    }

    fn track(self: &Rc<Self>, record: JobRecord) {
        if record.is_active() && self.followed_job(&record.key).is_none() {
            let job = Job::new(self, record);
            self.followed.borrow_mut().insert(job.key(), job.clone());
            self.context.spawn(job.follow(None));
        }
    }
}

impl Job {
    async fn claim(&self) -> Claim {
        self.owner.context.claim(&format!("job {}", self.key())).await
    }

    /// Catches up with what the claim's last holder stored.
    async fn refresh(&self) {
        match self.owner.stored(&self.key()).await {
            Some(stored) => self.take_if_newer(stored),
            None => self.deleted.set(self.read(|record| record.state().has_ended())),
        }
    }

    /// The claim's last holder may have died with revisions that it had told of but not stored.
    /// So the record is stored again, under a revision that is past all of those.
    async fn take_over(&self) {
        const UNSTORED_REVISIONS: u32 = 1000;
        self.refresh().await;
        if self.read(JobRecord::is_active) {
            self.update(|record| {
                record.revision = record.revision.saturating_add(UNSTORED_REVISIONS)
            });
            self.owner.store.save().await;
        }
    }

    async fn follow(self: Rc<Self>, mut held: Option<Claim>) {
        loop {
            let claim = match held.take() {
                Some(claim) => claim,
                None => {
                    let claim = self.claim().await;
                    self.take_over().await;
                    claim
                }
            };
            let Err(cause) = self.drive().await else {
                self.owner.store.save().await;
                self.owner.followed.borrow_mut().remove(&self.key());
                return;
            };
            self.update(|record| record.blocked_by = Some(cause.clone()));
            self.owner.store.save().await;
            held = Some(claim).filter(|_| !self.can_be_handed_over());
            self.until_unblocked(&cause).await;
        }
    }

    /// Whether a browser tab that is signed in can go on with it. None can that would take it for
    /// sent, or lacks its file.
    fn can_be_handed_over(&self) -> bool {
        let platform = &self.owner.context.host.platform;
        let file =
            self.read(|record| record.spec.upload.clone().filter(|_| record.handle().is_none()));
        !self.is_prepared() && file.is_none_or(|file| platform.open_file(&file).is_err())
    }

    /// What this workbench lacks to reach the job: a sign-in or a connection.
    pub(super) fn obstacle(&self) -> Option<Error> {
        let client = self.read(|record| self.owner.connections.client_for(record));
        client.and_then(|client| client.keyring().session()).err()
    }

    /// Waits for `cause` to pass, for a cancel, or for another workbench to go on.
    async fn until_unblocked(&self, cause: &Error) {
        let has_passed = || (self.obstacle().as_ref() != Some(cause)).then_some(());
        let has_news = || {
            (self.cancel_pressed.get() || self.read(|record| record.blocked_by.is_none()))
                .then_some(())
        };
        until(self.changed.when(has_news), self.owner.connections.changed.when(has_passed)).await;
    }
}
