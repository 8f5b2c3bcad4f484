//! Running a job, and what can be asked about one.

use std::rc::Rc;

use jobdeck_core::{Error, Result, job::*};

use super::{Job, Jobs, script, session::may_change_state};
use crate::{
    id::JobKey,
    protocol::*,
    record::{JobRecord, Submission},
};

impl Jobs {
    pub(crate) async fn run(self: &Rc<Self>, call: Run) -> Result<JobRecord> {
        let mut record = self.new_record(&call.connection, call.spec)?;
        let client = self.connections.client(&call.connection)?;
        client.check_writes(&record.spec)?;
        let capabilities = client.capabilities();
        record.may_change_state = may_change_state(&record.spec, capabilities);
        record.script = script::stepwise(&record.spec, capabilities)?;
        Ok(self.begin(record).await)
    }

    /// The record of a job that is about to be sent.
    pub(super) fn new_record(&self, connection: &str, spec: JobSpec) -> Result<JobRecord> {
        let target = self.connections.target(connection)?;
        spec.check()?;
        let now = self.context.now();
        let key = JobKey::new(now, self.context.random());
        let mut record = JobRecord::new(key, connection, target, spec, now);
        record.set_status(JobStatus::default(), now);
        Ok(record)
    }

    pub(crate) async fn open_job(self: &Rc<Self>, call: OpenJob) -> Result<JobRecord> {
        let OpenJob { connection, id } = call;
        if id.is_empty() {
            return Err(Error::Invalid("You are not allowed to see this job's details.".into()));
        }
        let missing = || {
            let name = self.connections.name(&connection);
            Error::Invalid(format!("\"{name}\" has no job with the id \"{}\".", id.trim()))
        };
        let JobDetails { handle, status, spec, .. } =
            self.connections.client(&connection)?.find(&id).await?.ok_or_else(missing)?;
        self.history.read_all().await;
        if let Some(known) = self.history.by_engine_id(&connection, &handle.id) {
            return self.record(&known).await;
        }
        let began = status.stats.started_at.unwrap_or(self.context.now());
        let (key, target) =
            (JobKey::new(began, self.context.random()), self.connections.target(&connection)?);
        let mut record = JobRecord::new(key, &connection, target, spec.unwrap_or_default(), began);
        record.submission = Submission::Accepted(handle);
        let seen_at = status.stats.ended_at.unwrap_or(self.context.now());
        record.set_status(status, seen_at);
        Ok(self.begin(record).await)
    }

    pub(crate) async fn cancel(self: &Rc<Self>, call: Cancel) -> Result<()> {
        self.cancel_wherever(&call.job);
        Ok(())
    }

    pub(crate) async fn get_job(self: &Rc<Self>, call: GetJob) -> Result<Option<JobRecord>> {
        Ok(self.record(&call.job).await.ok())
    }

    pub(crate) async fn recheck(self: &Rc<Self>, call: Recheck) -> Result<()> {
        if self.record(&call.job).await?.state().phase() != Phase::Unknown {
            return Ok(());
        }
        let recheck = async |job: &Job| {
            let client = self.connections.client_for(&job.record())?;
            job.settle(&client).await?;
            match job.record().state().phase() {
                Phase::Unknown => Err(Error::Invalid(
                    "The server has no record of this job, so it most likely never ran.".into(),
                )),
                _ => Ok(()),
            }
        };
        self.amend(&call.job, recheck).await?
    }

    pub(crate) async fn describe(self: &Rc<Self>, call: Describe) -> Result<JobDetails> {
        let record = self.record(&call.job).await?;
        match record.handle() {
            Some(handle) => self.connections.client_for(&record)?.describe(handle).await,
            None => Ok(JobDetails { status: record.status, ..JobDetails::default() }),
        }
    }

    pub(crate) async fn prepare_rerun(self: &Rc<Self>, call: PrepareRerun) -> Result<JobSpec> {
        // A record's spec is what the user asked, or the server's copy less what it filled in.
        // A raised cap was agreed for one job only.
        Ok(JobSpec { max_bytes_billed: None, ..self.record(&call.job).await?.spec })
    }

    pub(crate) async fn writes(self: &Rc<Self>, call: Writes) -> Result<bool> {
        let client = self.connections.client(&call.connection)?;
        client.check_writes(&call.spec)?;
        Ok(client.writes(&call.spec))
    }

    pub(crate) async fn estimate(self: &Rc<Self>, call: Estimate) -> Result<Cost> {
        self.connections.client(&call.connection)?.estimate(&call.spec).await
    }

    pub(crate) async fn list_server_jobs(
        self: &Rc<Self>,
        call: ListServerJobs,
    ) -> Result<ServerJobs> {
        self.connections.client(&call.connection)?.list(call.all_users, call.page.as_deref()).await
    }
}
