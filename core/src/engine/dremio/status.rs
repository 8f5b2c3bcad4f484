//! Dremio's job status and errors in our terms.

use std::time::Duration;

use super::{Dremio, mark, wire};
use crate::{Error, Refusal, Result, data::decode::parse, engine::JobUpdate, model::*};

/// Dremio starts the next attempt as soon as it has stored the failure of the last.
const CONFIRM_FAILURE_AFTER: Duration = Duration::from_secs(1);

pub(super) fn explain(refusal: &mut Refusal, body: &[u8]) {
    let message = parse::<wire::ErrorBody>(body).ok().and_then(|body| body.error_message);
    if let Some(message) = message.filter(|message| !message.is_empty()) {
        refusal.message = message;
    }
}

impl Dremio {
    /// The status of the one job that `handle.id` names.
    ///
    /// Dremio stores `FAILED` also for an attempt that it is about to repeat, as after learning a
    /// schema. Software's summary tells the two apart. Without it, only a later look does.
    pub(super) async fn status(&self, handle: &JobHandle) -> Result<JobUpdate> {
        let mut update = self.api.status(&handle.id).await?.update(handle)?;
        if update.status.state.phase() != Phase::Failed {
            return Ok(update);
        }
        let summary = self.api.summary(&handle.id).await.unwrap_or_default();
        let is_retried = match &summary.state {
            Some(state) => state != "FAILED",
            None => {
                let attempt = update.status.stats.started_at;
                self.clock.sleep(CONFIRM_FAILURE_AFTER).await;
                update = self.api.status(&handle.id).await?.update(handle)?;
                update.status.stats.started_at != attempt
            }
        };
        match &mut update.status.state {
            JobState::Ended(Outcome::Failed(_)) if is_retried => show_running(&mut update.status),
            JobState::Ended(Outcome::Failed(problem)) => {
                problem.position = summary.position().or(problem.position);
                mark::renumber(problem, handle.header_lines);
            }
            _ => {}
        }
        Ok(update)
    }
}

/// Shows a job as running again, when its end turned out not to be final.
pub(super) fn show_running(status: &mut JobStatus) {
    status.state = JobState::Running;
    status.engine_state = "RUNNING".into();
    status.stats.ended_at = None;
}

impl wire::JobStatus {
    pub(super) fn update(&self, handle: &JobHandle) -> Result<JobUpdate> {
        let word =
            self.job_state.as_deref().ok_or_else(|| Error::malformed("the job has no state"))?;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let state = state(word, given(&self.error_message), given(&self.cancellation_reason));
        let timestamp = |text: &Option<String>| {
            Some(text.as_ref()?.parse::<jiff::Timestamp>().ok()?.as_millisecond())
        };
        let rows = self.row_count.filter(|_| state.phase() == Phase::Completed);
        let stats = JobStats {
            started_at: timestamp(&self.started_at),
            // The first API model sends an end also for a job that has none yet.
            ended_at: timestamp(&self.ended_at).filter(|_| state.has_ended()),
            // Rows that no executor made are counted as 0, so only the results tell if there are none.
            rows_returned: rows.filter(|rows| !handle.writes && *rows > 0),
            rows_affected: rows.filter(|_| handle.writes),
            query_type: self.query_type.clone(),
            ..JobStats::default()
        };
        Ok(JobUpdate {
            handle: handle.clone(),
            status: JobStatus { state, engine_state: word.into(), warnings: Vec::new(), stats },
            first_page: None,
            stuck: (word == "INVALID_STATE")
                .then(|| Problem::new("Dremio keeps reporting the job as INVALID_STATE.")),
        })
    }
}

impl wire::JobSummary {
    pub(super) fn position(self) -> Option<Position> {
        let range = self.failure_info?.errors?.into_iter().find_map(|error| error.range)?;
        Some(position(range.start_line?, range.start_column?))
    }
}

/// The parser's messages tell the place, as `at line 1, column 8`.
fn position_in(message: &str) -> Option<Position> {
    let (line, rest) = message.split_once(" line ")?.1.split_once(", column ")?;
    let column = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(position(line.parse().ok()?, column.parse().ok()?))
}

/// Dremio's parser counts Java's characters.
fn position(line: u32, column: u32) -> Position {
    Position { line, column, unit: ColumnUnit::Utf16 }
}

impl wire::Relationship {
    pub(super) fn role(&self) -> ReflectionRole {
        match self.relationship.as_deref() {
            Some("CHOSEN") => ReflectionRole::Chosen,
            Some("MATCHED") => ReflectionRole::Matched,
            _ => ReflectionRole::Considered,
        }
    }
}

impl wire::ListedJob {
    pub(super) fn listed(self) -> Option<ServerJob> {
        let state = state(self.state.as_deref().unwrap_or_default(), None, None);
        let started_at = self.start_time;
        let ended_at = self.end_time;
        let stats = JobStats {
            started_at,
            ended_at,
            rows_returned: self.output_records.filter(|rows| *rows > 0),
            ..JobStats::default()
        };
        let status = JobStatus { state, stats, ..JobStatus::default() };
        let sql = self.query_text.unwrap_or_default();
        let spec = JobSpec::query(mark::strip(&sql).unwrap_or(&sql));
        let summary = JobSummary::new(&spec, &status, started_at);
        Some(ServerJob { id: self.id?, user: self.user, sql: spec.sql, summary })
    }
}

fn state(word: &str, error: Option<String>, cancellation_reason: Option<String>) -> JobState {
    match word {
        "COMPLETED" => JobState::Ended(Outcome::Succeeded),
        "FAILED" => {
            let message =
                error.unwrap_or_else(|| "Dremio failed the job and gave no message.".into());
            JobState::Ended(Outcome::Failed(Problem {
                position: position_in(&message),
                ..Problem::new(message)
            }))
        }
        "CANCELED" | "CANCELLED" => JobState::Ended(Outcome::Canceled(cancellation_reason)),
        "NOT_SUBMITTED" | "PENDING" | "METADATA_RETRIEVAL" | "PLANNING" | "ENQUEUED" | "QUEUED"
        | "ENGINE_START" | "EXECUTION_PLANNING" | "STARTING" => JobState::Queued,
        _ => JobState::Running,
    }
}
