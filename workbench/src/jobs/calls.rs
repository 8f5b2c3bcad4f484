//! Running a job, and what can be asked about one.

use std::rc::Rc;

use jobdeck_core::{Error, Result, job::*, sql};

use super::{Job, Jobs, script, session::may_change_state};
use crate::{id::JobKey, protocol::*, record::JobRecord};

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
        let session = self.connections.client(connection).and_then(|it| it.keyring().session());
        record.status.stats.user =
            session.ok().flatten().and_then(|session| session.user().map(String::from));
        Ok(record)
    }

    pub(crate) async fn cancel(self: &Rc<Self>, call: Cancel) -> Result<()> {
        self.cancel_wherever(&call.job);
        match self.record(&call.job).await {
            Ok(record) if record.may_still_run() => self.cancel_lost(&record).await,
            _ => Ok(()),
        }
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
        let known = || JobDetails { status: record.status.clone(), ..JobDetails::default() };
        let Some(handle) = record.handle() else { return Ok(known()) };
        let client = self.connections.client_for(&record)?;
        let described = client.describe(handle).await;
        if record.state().phase() != Phase::Completed || sql::explained(&record.spec.sql).is_none()
        {
            return described;
        }
        // Its rows are stored, so the plan outlasts what the engine remembers of the job.
        let result = self.open_result(&call.job.into()).await?;
        let plan = client.read_plan(&result.rows).await?;
        Ok(JobDetails { plan, ..described.unwrap_or_else(|_| known()) })
    }

    pub(crate) async fn prepare_explain(self: &Rc<Self>, call: PrepareExplain) -> Result<JobSpec> {
        self.connections.client(&call.connection)?.explain(&call.spec, call.mode)
    }

    pub(crate) async fn prepare_rerun(self: &Rc<Self>, call: PrepareRerun) -> Result<JobSpec> {
        // A record's spec is what the user asked, or the server's copy less what it filled in.
        // An edit would leave its form behind.
        Ok(JobSpec { form: None, ..self.spec_to_repeat(&self.record(&call.job).await?) })
    }

    pub(super) fn spec_to_repeat(&self, record: &JobRecord) -> JobSpec {
        let client = self.connections.client(&record.connection).ok();
        record.spec_to_repeat(client.as_ref().and_then(|it| it.config().project.as_deref()))
    }

    pub(crate) async fn writes(self: &Rc<Self>, call: Writes) -> Result<bool> {
        let client = self.connections.client(&call.connection)?;
        call.spec.check()?;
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
