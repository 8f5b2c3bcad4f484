//! Sending a job's file ahead of the job.

use super::{Client, retry::RetryPolicy};
use crate::{
    Error, Result,
    engine::unsupported,
    model::{JobSpec, JobState, JobStats, JobStatus},
};

impl Client {
    /// Sends all of the spec's file but its last part, which goes with the submit. No job can
    /// exist before that, so this can be stopped at any point.
    pub(super) async fn upload(
        &self,
        id: &str,
        spec: &JobSpec,
        is_canceled: impl Fn() -> bool,
    ) -> Result<()> {
        const OUTAGE: RetryPolicy = RetryPolicy::Lasting(std::time::Duration::from_secs(120));
        let Some(file) = &spec.upload else { return Ok(()) };
        let uploader = self.engine.parts().uploader.ok_or_else(|| unsupported("take a file"))?;
        let mut sent = Some(0);
        while let Some(bytes) = sent {
            let progress = Some(bytes as f32 / file.size.max(1) as f32);
            self.notify(|observer| {
                observer.on_status(JobStatus {
                    state: JobState::Running,
                    engine_state: "Uploading".into(),
                    stats: JobStats { progress, ..JobStats::default() },
                    ..JobStatus::default()
                });
            });
            let part = async || match is_canceled() {
                true => Err(Error::Canceled),
                false => uploader.upload_part(id, spec).await,
            };
            sent = self.retry(OUTAGE, part).await?;
        }
        Ok(())
    }
}
