//! Noticing that one submit started two jobs.
//!
//! A browser resends a request whose reused connection drops before any reply, and shows the page
//! only the second reply. Dremio takes no id by which it could tell, so each request is a job.

use super::{api::Api, wire::ListedJob};
use crate::job::{JobHandle, Problem};

impl Api {
    /// A warning, if the same user started the same SQL while the job's submit was under way. The
    /// twin is left alone, since somebody may have meant it.
    pub(super) async fn twin_of(&self, handle: &JobHandle) -> Option<Problem> {
        let window = handle.submit_took?.unsigned_abs();
        let jobs = self.rest_jobs().await?;
        let ours = jobs.iter().find(|job| job.id.as_ref() == Some(&handle.id))?;
        let (sql, start) = (ours.query_text.as_ref()?, ours.start_time?);
        let is_twin = |job: &&ListedJob| {
            job.id != ours.id
                && (&job.user, job.query_text.as_ref()) == (&ours.user, Some(sql))
                && job.start_time.is_some_and(|other| other.abs_diff(start) <= window)
                && !matches!(job.state.as_deref(), Some("FAILED" | "CANCELED"))
        };
        let twin = jobs.iter().find(is_twin)?.id.as_ref()?;
        Some(Problem::new(format!(
            "Dremio started the same statement a second time, as job {twin}. The browser may have \
             resent the request after a break in the connection. Open that job under Server, and \
             check what it has changed."
        )))
    }
}
