//! What a tab asks to have run.

use jobdeck_core::job::JobSpec;
use jobdeck_workbench::id::JobKey;

/// A job that is about to be submitted from a tab.
#[derive(Clone, PartialEq)]
pub struct RunRequest {
    pub tab: String,
    pub connection: String,
    pub spec: JobSpec,
    /// The byte of the tab's text at which its SQL begins.
    pub origin: usize,
    /// The results that stay under the tab, ahead of its own.
    pub earlier_jobs: Vec<JobKey>,
}

impl RunRequest {
    pub fn new(tab: String, connection: String, spec: JobSpec) -> Self {
        let spec = JobSpec { session: Some(tab.clone()), ..spec };
        Self { tab, connection, spec, origin: 0, earlier_jobs: Vec::new() }
    }

    /// Whether both ask the same of the same engine.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.connection, &self.spec) == (&other.connection, &other.spec)
    }
}
