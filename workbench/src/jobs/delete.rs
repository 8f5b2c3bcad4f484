//! Deleting jobs from the history, and putting them back.

use std::rc::Rc;

use jobdeck_core::{Error, Result};

use super::Jobs;
use crate::{id::JobKey, peers::PeerMessage, protocol::*, record::JobRecord};

impl Jobs {
    /// Follows another workbench that has deleted these jobs.
    pub(crate) fn deleted_elsewhere(&self, keys: &[JobKey]) {
        self.stop_writing(keys);
        self.forget(keys);
    }

    fn forget(&self, keys: &[JobKey]) {
        for key in keys {
            self.history.remove(key);
            self.results.release(&key.clone().into());
        }
        self.context.emit(Event::HistoryChanged);
    }

    fn stop_writing(&self, keys: &[JobKey]) {
        for key in keys {
            // A late answer must not bring it back.
            if let Some(job) = self.followed_job(key) {
                job.deleted.set(true);
            }
        }
        self.stored.stop_storing(keys);
    }

    async fn delete_jobs(&self, jobs: Vec<JobKey>) {
        let keys: Vec<_> = jobs.iter().flat_map(|job| self.history.with_statements(job)).collect();
        // Rows go first, so that a crash leaves none that no history entry leads to.
        if let Err(error) = self.stored.delete(&keys).await {
            self.store.report(Some(error));
        }
        for key in &keys {
            self.store.delete::<JobRecord>(&key.0);
            self.store.delete::<JobKey>(&key.0);
        }
        self.stop_writing(&keys);
        // They stay in sight for as long as a reload would bring them back.
        self.store.save().await;
        self.forget(&keys);
        self.context.announce(&PeerMessage::JobsDeleted(keys));
    }

    pub(crate) async fn delete_job(self: &Rc<Self>, call: DeleteJob) -> Result<Vec<JobRecord>> {
        let record = self.record(&call.job).await?;
        if record.part_of.is_some() {
            return Err(Error::Invalid("A statement is deleted with its script.".into()));
        }
        if !record.state().has_ended() {
            return Err(Error::Invalid(
                "A job that has not ended cannot be deleted. Cancel it first.".into(),
            ));
        }
        if record.script.is_some() {
            self.history.read_all().await;
        }
        let mut records = Vec::new();
        for key in self.history.with_statements(&call.job) {
            records.extend(self.record(&key).await.ok());
        }
        self.delete_jobs(vec![call.job]).await;
        Ok(records)
    }

    pub(crate) async fn restore_jobs(self: &Rc<Self>, call: RestoreJobs) -> Result<()> {
        for record in &call.records {
            self.put(record);
        }
        self.store.save().await;
        for record in call.records {
            self.show(&record);
            self.context.announce(&PeerMessage::Job(record.into()));
        }
        Ok(())
    }

    pub(crate) async fn delete_history(&self, call: DeleteHistory) -> Result<u32> {
        self.history.read_all().await;
        let keys = self.history.ended_jobs(&call.filter);
        let count = keys.len() as u32;
        self.delete_jobs(keys).await;
        Ok(count)
    }
}
