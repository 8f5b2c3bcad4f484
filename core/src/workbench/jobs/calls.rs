//! The answers to calls about single jobs.

use super::{Job, script};
use crate::{
    Error, Result,
    job::*,
    port::Shelf,
    protocol::*,
    workbench::{Answer, Workbench, news::News},
};

impl Workbench {
    /// The latest record of a job.
    pub(in crate::workbench) async fn record(&self, key: &JobKey) -> Result<JobRecord> {
        let stored = match self.followed.record(key) {
            Some(record) => Some(record),
            None => self.get(Shelf::Jobs, &key.0).await,
        };
        stored.ok_or_else(|| Error::Invalid("That job is no longer in the history.".into()))
    }
}

impl Answer for Run {
    async fn answer(self, bench: &Workbench) -> Result<JobRecord> {
        let (now, target) = (bench.now(), bench.target(&self.connection)?);
        self.spec.check()?;
        let mut record = JobRecord::new(
            JobKey::new(now, bench.random()),
            &self.connection,
            target,
            self.spec,
            now,
        );
        record.script =
            script::stepwise(&record.spec, bench.client(&self.connection)?.capabilities())?;
        record.set_status(JobStatus::default(), now);
        Ok(bench.begin(record).await)
    }
}

impl Answer for OpenJob {
    async fn answer(self, bench: &Workbench) -> Result<JobRecord> {
        let Self { connection, id } = self;
        if id.is_empty() {
            return Err(Error::Invalid("You are not allowed to see this job's details.".into()));
        }
        let missing = || {
            Error::Invalid(format!("\"{connection}\" has no job with the id \"{}\".", id.trim()))
        };
        let JobDetails { handle, status, spec, .. } =
            bench.client(&connection)?.find(&id).await?.ok_or_else(missing)?;
        bench.read_all_history().await;
        if let Some(known) = bench.history.by_engine_id(&connection, &handle.id) {
            return bench.record(&known).await;
        }
        let began = status.stats.started_at.unwrap_or(bench.now());
        let (key, target) = (JobKey::new(began, bench.random()), bench.target(&connection)?);
        let mut record = JobRecord::new(key, &connection, target, spec.unwrap_or_default(), began);
        record.handle = Some(handle);
        let seen_at = status.stats.ended_at.unwrap_or(bench.now());
        record.set_status(status, seen_at);
        Ok(bench.begin(record).await)
    }
}

impl Answer for Cancel {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.followed.cancel(&self.job);
        bench.announce(&News::Cancel(self.job));
        Ok(())
    }
}

impl Answer for GetJob {
    async fn answer(self, bench: &Workbench) -> Result<Option<JobRecord>> {
        Ok(bench.record(&self.job).await.ok())
    }
}

impl Answer for Recheck {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        if bench.record(&self.job).await?.state().phase() != Phase::Unknown {
            return Ok(());
        }
        let recheck = async |job: &Job| {
            let client = bench.client_for(&job.record())?;
            job.settle(&client).await?;
            match job.record().state().phase() {
                Phase::Unknown => Err(Error::Invalid(
                    "The server has no record of this job, so it most likely never ran.".into(),
                )),
                _ => Ok(()),
            }
        };
        bench.amend(&self.job, recheck).await?
    }
}

impl Answer for Describe {
    async fn answer(self, bench: &Workbench) -> Result<JobDetails> {
        let record = bench.record(&self.job).await?;
        match &record.handle {
            Some(handle) => bench.client_for(&record)?.describe(handle).await,
            None => Ok(JobDetails { status: record.status, ..JobDetails::default() }),
        }
    }
}

impl Answer for PrepareRerun {
    async fn answer(self, bench: &Workbench) -> Result<JobSpec> {
        // A record's spec is what the user asked, or the server's copy less what it filled in.
        // A raised cap was agreed for one job only.
        Ok(JobSpec { max_bytes_billed: None, ..bench.record(&self.job).await?.spec })
    }
}

impl Answer for Writes {
    async fn answer(self, bench: &Workbench) -> Result<bool> {
        Ok(bench.client(&self.connection)?.writes(&self.spec))
    }
}

impl Answer for Estimate {
    async fn answer(self, bench: &Workbench) -> Result<Cost> {
        bench.client(&self.connection)?.estimate(&self.spec).await
    }
}

impl Answer for ListServerJobs {
    async fn answer(self, bench: &Workbench) -> Result<ServerJobs> {
        bench.client(&self.connection)?.list(self.all_users, self.page.as_deref()).await
    }
}
