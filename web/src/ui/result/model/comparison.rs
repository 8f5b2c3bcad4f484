//! A comparison of a result with another.

use jobdeck_core::{Error, Result, job::JobSummary, result::Pairing};
use jobdeck_workbench::{
    id::{JobKey, ResultId},
    protocol::{Compare, Compared, GetJob, ReleaseResult},
};
use leptos::prelude::*;

use super::{ResultModel, TaskKind};
use crate::ui::{kit::format, state::App};

/// A comparison that was made.
#[derive(Clone, PartialEq)]
pub struct Comparison {
    pub sides: [Candidate; 2],
    pub pairing: Pairing,
    pub found: Compared,
    /// The differences are lost with the worker that holds them.
    pub restarts: u32,
}

/// A result that can be compared.
#[derive(Clone, PartialEq)]
pub struct Candidate {
    pub id: ResultId,
    /// The name of its connection.
    pub connection: String,
    /// When it ran, and the start of its SQL.
    pub about: String,
}

impl Candidate {
    pub fn of_job(app: App, job: JobKey, connection: &str, summary: &JobSummary) -> Self {
        let at = summary.submitted_at.map(format::short_moment).unwrap_or_default();
        let connection = untrack(|| app.connections.label(connection));
        let is_script = app.results.all.read_untracked().len() > 1;
        let number = untrack(|| app.results.number_of(&job, app.jobs)).filter(|_| is_script);
        let part = match (number, job.statement_index()) {
            (Some(number), _) => format!("Result {number} · "),
            (None, Some(index)) => format!("statement {} · ", index + 1),
            (None, None) => String::new(),
        };
        Self { id: job.into(), connection, about: format!("{at} · {part}{}", summary.title) }
    }

    /// The result of a job that the page may not know of yet.
    pub async fn load(app: App, job: JobKey) -> Result<Self> {
        let Some(record) = app.backend.call(GetJob { job: job.clone() }).await? else {
            return Err(Error::Invalid("That job is no longer in the history.".into()));
        };
        Ok(Self::of_job(app, job, &record.connection, &record.summary()))
    }

    /// The result on screen, unless it is itself the outcome of a comparison or a pivot.
    pub fn of(app: App, id: &ResultId) -> Option<Self> {
        match id {
            ResultId::Job(key) => {
                let job = untrack(|| app.jobs.get(key)).flatten()?;
                Some(Self::of_job(app, key.clone(), &job.connection, &job.summary()))
            }
            ResultId::Preview { connection, path, .. } => {
                let about = format!("Preview of {}", path.join("."));
                let connection = untrack(|| app.connections.label(connection));
                Some(Self { id: id.clone(), connection, about })
            }
            ResultId::Differences(_) | ResultId::Pivot(_) | ResultId::JobList(_) => None,
        }
    }

    pub fn text(&self) -> String {
        format!("{} · {}", self.connection, self.about)
    }
}

impl ResultModel {
    /// The differences that are shown in place of its rows.
    pub fn differences(self) -> Option<ResultId> {
        let comparison = self.comparison.read();
        let alive = comparison.as_ref().filter(|made| made.restarts == self.backend.restarts());
        Some(alive?.found.differences.clone())
    }

    /// Compares two results, shows their differences in place of its rows, and gives the task.
    pub fn compare(
        self,
        sides: [Candidate; 2],
        pairing: Pairing,
        done: impl FnOnce(Result<()>) + 'static,
    ) -> u32 {
        let (results, asked) = (sides.clone().map(|side| side.id), pairing.clone());
        let call = |task| Compare { results, task, pairing: asked };
        self.start(TaskKind::Compare, call, move |reply| match reply {
            Ok(found) => {
                let restarts = untrack(|| self.backend.restarts());
                done(Ok(()));
                self.show_comparison(Some(Comparison { sides, pairing, found, restarts }));
            }
            Err(error) => done(Err(error)),
        })
    }

    pub fn show_comparison(self, comparison: Option<Comparison>) {
        let old = std::mem::replace(&mut *self.comparison.write(), comparison);
        if let Some(old) = old {
            self.backend.send(ReleaseResult { result: old.found.differences });
        }
    }
}
