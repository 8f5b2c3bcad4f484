//! Sending a job's file ahead of the job.

use super::{Client, JobSpec, JobState, JobStats, JobStatus, Patience};
use crate::{Error, Result};

impl Client {
    /// Sends all of the spec's file but its last part, which goes with the submit. No job can
    /// exist before that, so this can be stopped at any point.
    pub(super) async fn upload(
        &self,
        id: &str,
        spec: &JobSpec,
        lost_interest: impl Fn() -> bool,
    ) -> Result<()> {
        const OUTAGE: Patience = Patience::Lasting(std::time::Duration::from_secs(120));
        let Some(file) = &spec.upload else { return Ok(()) };
        let mut sent = Some(0);
        while let Some(bytes) = sent {
            let progress = Some(bytes as f32 / file.size.max(1) as f32);
            self.tell(|watcher| {
                watcher.progressed(JobStatus {
                    state: JobState::Running,
                    engine_state: "Uploading".into(),
                    stats: JobStats { progress, ..JobStats::default() },
                    ..JobStatus::default()
                });
            });
            let part = async || match lost_interest() {
                true => Err(Error::Canceled),
                false => self.engine.upload_part(id, spec).await,
            };
            sent = self.retry(OUTAGE, part).await?;
        }
        Ok(())
    }
}
