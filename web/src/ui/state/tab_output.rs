//! What is under the active tab.

use jobdeck_core::job::Phase;
use jobdeck_workbench::id::JobKey;
use leptos::prelude::*;

use super::{Attempt, Job, Jobs, Tabs};

/// What the active tab has to show.
#[derive(Clone, PartialEq)]
pub enum TabOutput {
    Nothing,
    Attempt(Attempt),
    Loading,
    Deleted,
    Job(Job),
}

impl TabOutput {
    /// Follows `job`, unless the tab is about to get another.
    pub(super) fn follow(tabs: Tabs, jobs: Jobs, job: Memo<Option<JobKey>>) -> Memo<Self> {
        let attempt =
            move || tabs.active(|tab| tab.attempt.clone().filter(|_| tab.shown_run.is_none()));
        Memo::new(move |_| match (attempt(), job.get()) {
            (Some(attempt), _) => Self::Attempt(attempt),
            (None, None) => Self::Nothing,
            (None, Some(key)) => {
                jobs.get(&key).map_or(Self::Loading, |job| job.map_or(Self::Deleted, Self::Job))
            }
        })
    }

    pub fn job(&self) -> Option<Job> {
        match self {
            Self::Job(job) => Some(job.clone()),
            _ => None,
        }
    }

    pub fn phase(&self) -> Option<Phase> {
        match self {
            Self::Attempt(Attempt::Sending { .. }) => Some(Phase::Queued),
            Self::Attempt(Attempt::Refused(_)) => Some(Phase::Failed),
            _ => Some(self.job()?.state().phase()),
        }
    }
}
