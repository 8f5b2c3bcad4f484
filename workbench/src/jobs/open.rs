//! Opening a job that its server knows, which may be in the history already.

use std::rc::Rc;

use jobdeck_core::{Error, Millis, Result, job::*};

use super::{Job, Jobs, submit::SEND_WITHIN};
use crate::{
    id::JobKey,
    protocol::{OpenJob, Recheck},
    record::{JobRecord, Submission},
};

/// How far a server's clock may be behind ours.
const CLOCK_SKEW: Millis = 60_000;

impl Jobs {
    pub(crate) async fn open_job(self: &Rc<Self>, call: OpenJob) -> Result<JobRecord> {
        let OpenJob { connection, id } = call;
        if id.is_empty() {
            return Err(Error::Invalid("You are not allowed to see this job's details.".into()));
        }
        let client = self.connections.client(&connection)?;
        self.history.read_all().await;
        if !client.capabilities().finds_jobs
            && let Some(known) = self.history.by_engine_id(&connection, id.trim())
        {
            return self.record(&known).await;
        }
        let missing = || {
            let name = self.connections.name(&connection);
            Error::Invalid(format!("\"{name}\" has no job with the id \"{}\".", id.trim()))
        };
        let found = client.find(&id).await?.ok_or_else(missing)?;
        match self.key_of(&connection, &client, &found).await {
            Some(known) => self.catch_up(&known, found).await,
            None => self.add_foreign(&connection, found).await,
        }
    }

    /// The job in the history that `found` is, also if its submit got no reply.
    async fn key_of(
        self: &Rc<Self>,
        connection: &str,
        client: &Client,
        found: &JobDetails,
    ) -> Option<JobKey> {
        let known = || self.history.by_engine_id(connection, &found.handle.id);
        if let Some(key) = known() {
            return Some(key);
        }
        let engine = client.capabilities();
        let mut reads = Vec::new();
        for key in self.history.unconfirmed(connection) {
            let Ok(record) = self.record(&key).await else { continue };
            if engine.own_job_ids {
                if record.key.job_id(record.restarts) == found.handle.id {
                    return Some(key);
                }
            } else if found.spec.as_ref().is_some_and(|it| it.sql == sent_sql(&record.spec, engine))
            {
                match client.writes(&record.spec) {
                    // Only its mark proves that a write ran.
                    true => _ = self.recheck(Recheck { job: key }).await,
                    false => reads.push(record),
                }
            }
        }
        // Nothing but its text and its time tells whose a read is.
        let began = found.status.stats.started_at;
        let delay = |record: &JobRecord| Some(began? - record.submitted_at);
        let window = -CLOCK_SKEW..SEND_WITHIN.as_millis() as Millis;
        reads.retain(|record| delay(record).is_some_and(|delay| window.contains(&delay)));
        let nearest = reads.into_iter().min_by_key(|record| delay(record).map(Millis::abs));
        known().or(nearest.map(|record| record.key))
    }

    /// Takes the server's word for a job that we had lost track of.
    async fn catch_up(self: &Rc<Self>, key: &JobKey, found: JobDetails) -> Result<JobRecord> {
        let is_lost = |record: &JobRecord| record.state().phase() == Phase::Unknown;
        if is_lost(&self.record(key).await?) {
            let learn = |record: &mut JobRecord| {
                if is_lost(record) {
                    record.submission =
                        Submission::Accepted(record.handle().cloned().unwrap_or(found.handle));
                    record.set_status(found.status, self.context.now());
                }
            };
            self.amend(key, async |job: &Job| job.update(learn)).await?;
        }
        self.record(key).await
    }

    async fn add_foreign(
        self: &Rc<Self>,
        connection: &str,
        found: JobDetails,
    ) -> Result<JobRecord> {
        let JobDetails { handle, status, spec, .. } = found;
        let began = status.stats.started_at.unwrap_or(self.context.now());
        let key = JobKey::new(began, self.context.random());
        let target = self.connections.target(connection)?;
        let mut record = JobRecord::new(key, connection, target, spec.unwrap_or_default(), began);
        record.is_foreign = true;
        record.submission = Submission::Accepted(handle);
        let seen_at = status.stats.ended_at.unwrap_or(self.context.now());
        record.set_status(status, seen_at);
        Ok(self.begin(record).await)
    }
}
