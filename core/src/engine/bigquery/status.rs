//! BigQuery's job resource and errors in our terms.

use super::{configuration, plan, wire::*};
use crate::{Error, Refusal, Result, data::decode::parse, engine::JobUpdate, model::*};

/// The same call may work later. `rateLimitExceeded` comes with HTTP 403.
const TRANSIENT_CALL: &[&str] =
    &["rateLimitExceeded", "userRateLimitExceeded", "backendError", "internalError", "badGateway"];
/// A new job may work. These come with HTTP 400.
const TRANSIENT_JOB: &[&str] = &["jobBackendError", "jobInternalError", "jobRateLimitExceeded"];

pub(super) fn explain(refusal: &mut Refusal, body: &[u8]) {
    let Some(error) = parse::<ErrorBody>(body).ok().and_then(|body| body.error) else { return };
    refusal.reason = error.errors.into_iter().flatten().find_map(|error| error.reason);
    if let Some(reason) = &refusal.reason {
        refusal.transient |= TRANSIENT_CALL.contains(&reason.as_str());
    }
    if let Some(message) = error.message.filter(|_| refusal.status != 401) {
        refusal.message = with_drive_hint(&message);
    }
}

/// Says how to get a token that reaches Google Drive, if BigQuery says that ours does not.
fn with_drive_hint(message: &str) -> String {
    const HINT: &str = "Give the connection the Google Drive scope drive.readonly (\"drive_scope\" \
        in config.json) and sign in again. For a pasted token, run gcloud auth login \
        --enable-gdrive-access first. Your account must also be able to open the file.";
    let lacks_drive = ["Drive credentials", "Drive scope"].iter().any(|it| message.contains(it));
    if lacks_drive && !message.ends_with(HINT) {
        return format!("{}. {HINT}", message.trim_end_matches('.'));
    }
    message.into()
}

/// A refusal that is the verdict on a job rather than a fault of the call.
pub(super) fn as_job_failure(error: Error) -> Error {
    match error {
        Error::Refused(Refusal {
            status: 400 | 403 | 404,
            transient: false,
            reason,
            message,
            ..
        }) => Error::Failed(Box::new(problem(&ErrorProto {
            reason,
            message: Some(message),
            other: Object::new(),
        }))),
        error => error,
    }
}

/// A dry run's refusal as a problem, if it points at a place in the SQL.
pub(super) fn as_placed_failure(error: Error) -> Error {
    if position(&error.to_string()).is_some() { as_job_failure(error) } else { error }
}

pub(super) fn problem(error: &ErrorProto) -> Problem {
    let reason = error.reason.as_deref().unwrap_or_default();
    let message = error.message.as_deref().unwrap_or("BigQuery gave no message.");
    let over_byte_cap =
        reason == "bytesBilledLimitExceeded" || message.contains("exceeded limit for bytes billed");
    let needed = message
        .split_once(" or higher required")
        .and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    Problem {
        reason: error.reason.clone(),
        advice: over_byte_cap
            .then(|| "Nothing was billed. Narrow the query, or confirm its cost.".into()),
        transient: TRANSIENT_CALL.contains(&reason) || TRANSIENT_JOB.contains(&reason),
        over_byte_cap,
        bytes_needed: needed,
        position: position(message),
        ..Problem::new(with_drive_hint(message))
    }
}

/// Only the message tells the place, as `at [line:column]`. An earlier one may be quoted SQL.
fn position(message: &str) -> Option<Position> {
    message.rsplit("at [").find_map(|rest| {
        let (line, column) = rest.split_once(']')?.0.split_once(':')?;
        let (line, column) = (line.parse().ok()?, column.parse().ok()?);
        Some(Position { line, column, unit: ColumnUnit::TabStops })
    })
}

impl JobReference {
    pub(super) fn handle(&self, kind: JobKind) -> Result<JobHandle> {
        let id = self.job_id.clone().ok_or_else(|| Error::malformed("the job has no id"))?;
        let (project, location) = (self.project_id.clone(), self.location.clone());
        Ok(JobHandle { id, project, location, kind, ..JobHandle::default() })
    }
}

impl Job {
    pub(super) fn handle(&self) -> Result<JobHandle> {
        let kind = self.configuration.as_ref().map_or(JobKind::Query, configuration::kind);
        self.job_reference.clone().unwrap_or_default().handle(kind)
    }

    pub(super) fn update(&self) -> Result<JobUpdate> {
        Ok(JobUpdate { handle: self.handle()?, status: self.job_status()?, ..JobUpdate::default() })
    }

    pub(super) fn details(&self) -> Result<JobDetails> {
        let stages = self.query_statistics().and_then(|query| query.query_plan.as_deref());
        Ok(JobDetails {
            handle: self.handle()?,
            status: self.job_status()?,
            spec: self.spec(),
            plan: plan::of_stages(stages.unwrap_or_default()),
            raw: serde_json::to_string_pretty(self).ok(),
            ..JobDetails::default()
        })
    }

    /// Without `bigquery.jobs.listAll`, other users' jobs come with their id, user and SQL left out
    /// or replaced by a placeholder.
    pub(super) fn listed(&self) -> ServerJob {
        let listed_status = || Status {
            state: self.state.clone(),
            error_result: self.error_result.clone(),
            ..Status::default()
        };
        let status = self.status_from(&self.status.clone().unwrap_or_else(listed_status));
        let status = status.unwrap_or_else(|_| JobStatus {
            state: JobState::Ended(Outcome::Unknown(Problem::default())),
            ..JobStatus::default()
        });
        let created = self.statistics.as_ref().and_then(|statistics| statistics.creation_time);
        let spec = self.spec();
        let mut summary =
            JobSummary::new(&spec.clone().unwrap_or_default(), &status, created.map(|at| at.0));
        let handle = self.handle().ok().filter(|handle| is_shown(&handle.id));
        if handle.is_none() || spec.is_none() {
            summary.title = "Another user’s job (details hidden)".into();
        }
        let id = handle.map(|handle| handle.full_id());
        let sql = spec.filter(|_| id.is_some()).map(|spec| spec.sql).unwrap_or_default();
        ServerJob { id: id.unwrap_or_default(), user: self.user(), sql, summary }
    }

    fn user(&self) -> Option<String> {
        self.other.get("user_email")?.as_str().filter(|user| is_shown(user)).map(String::from)
    }

    pub(super) fn job_status(&self) -> Result<JobStatus> {
        self.status_from(self.status.as_ref().unwrap_or(&Status::default()))
    }

    fn status_from(&self, status: &Status) -> Result<JobStatus> {
        let word = status.state.clone().ok_or_else(|| Error::malformed("the job has no state"))?;
        let problem = |error| self.for_whole_script(problem(error));
        let fatal = status.error_result.as_ref().map(problem);
        let errors = status.errors.iter().flatten().map(problem);
        let errors = errors.filter(|error| Some(error) != fatal.as_ref());
        let skipped = self.skipped_rows().filter(|_| fatal.is_none());
        let warnings = self.cap_warning().into_iter().chain(skipped).chain(errors).collect();
        let state = match (word.as_str(), fatal) {
            ("PENDING", _) => JobState::Queued,
            ("DONE", None) => JobState::Ended(Outcome::Succeeded),
            ("DONE", Some(stop)) if stop.reason.as_deref() == Some("stopped") => {
                JobState::Ended(if self.is_script_over_cap() {
                    Outcome::Failed(self.stopped_at_cap())
                } else {
                    Outcome::Canceled(Some(stop.message))
                })
            }
            ("DONE", Some(problem)) => JobState::Ended(Outcome::Failed(problem)),
            _ => JobState::Running,
        };
        Ok(JobStatus { state, engine_state: word, warnings, stats: self.stats() })
    }

    /// The errors name only the first few of a load's bad rows.
    fn skipped_rows(&self) -> Option<Problem> {
        match self.statistics.as_ref()?.load.as_ref()?.bad_records?.count() {
            0 => None,
            1 => Some(Problem::new("1 bad row was not loaded.")),
            count => Some(Problem::new(format!("{count} bad rows were not loaded."))),
        }
    }

    fn spec(&self) -> Option<JobSpec> {
        let statement = self.query_statistics().and_then(|query| query.statement_type.as_deref());
        let project = self.job_reference.as_ref().and_then(|it| it.project_id.as_deref());
        Some(configuration::to_spec(self.configuration.clone()?, statement, project))
    }

    pub(super) fn query_statistics(&self) -> Option<&QueryStatistics> {
        self.statistics.as_ref()?.query.as_ref()
    }

    pub(super) fn stats(&self) -> JobStats {
        let (no_statistics, no_query) = Default::default();
        let all = self.statistics.as_ref().unwrap_or(&no_statistics);
        let query = self.query_statistics().unwrap_or(&no_query);
        let loaded = all.load.as_ref().and_then(|load| load.output_rows);
        let latest = query.timeline.as_ref().and_then(|samples| samples.last());
        JobStats {
            user: self.user(),
            files_written: Vec::new(),
            started_at: all.start_time.map(|at| at.0),
            ended_at: all.end_time.map(|at| at.0),
            rows_returned: None,
            rows_affected: query.num_dml_affected_rows.or(loaded).map(Int64::count),
            bytes_processed: query
                .total_bytes_processed
                .or(all.total_bytes_processed)
                .map(Int64::count),
            bytes_billed: query.total_bytes_billed.map(Int64::count),
            cache_hit: query.cache_hit,
            query_type: query.statement_type.clone(),
            progress: latest.and_then(|sample| {
                let done = sample.completed_units?;
                share(done, Int64(done.0.saturating_add(sample.pending_units?.0)))
            }),
        }
    }
}

impl QueryReply {
    /// The status that a complete reply implies. A failed job gives an HTTP error instead.
    pub(super) fn job_status(&self) -> JobStatus {
        let rows_affected = self.num_dml_affected_rows.map(Int64::count);
        let stats = JobStats {
            rows_returned: self.total_rows.map(Int64::count).filter(|_| rows_affected.is_none()),
            rows_affected,
            bytes_processed: self.total_bytes_processed.map(Int64::count),
            cache_hit: self.cache_hit,
            ..JobStats::default()
        };
        let warnings = self.errors.iter().flatten().map(problem).collect();
        let state = JobState::Ended(Outcome::Succeeded);
        JobStatus { state, engine_state: "DONE".into(), warnings, stats }
    }
}

pub(super) fn share(done: Int64, all: Int64) -> Option<f32> {
    (all.0 > 0).then(|| (done.0 as f32 / all.0 as f32).clamp(0.0, 1.0))
}

fn is_shown(text: &str) -> bool {
    !text.contains("REDACTED")
}
