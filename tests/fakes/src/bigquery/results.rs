//! Waiting for a query and paging its rows.

use std::ops::Range;

use serde_json::{Value, json};

use super::{TimestampFormat, integer, resource};
use crate::data::{Page, Table};
use crate::fake::{Answer, Context};
use crate::job::Job;
use crate::wire::{self, Call, Refusal};
use crate::{Data, Millis, Scenario};

const DEFAULT_WAIT_MS: Millis = 10_000;
const LONGEST_WAIT_MS: Millis = 200_000;
const SHORTEST_STEP_MS: Millis = 10;
const TOKEN_MASK: u64 = 0x5bd1_e995_9e37_79b9;

/// A call to jobs.query or getQueryResults, which waits for its job.
#[derive(Debug, Default)]
pub(crate) struct LongPoll {
    job: usize,
    deadline: Millis,
    start: u64,
    max_rows: Option<u64>,
    format: TimestampFormat,
    /// The call is jobs.query.
    submitted: bool,
    /// A quick, small result comes without a job reference.
    job_optional: bool,
}

impl LongPoll {
    pub(super) fn from_url(call: &Call, job: usize, context: &Context) -> Result<Self, Refusal> {
        if resource::kind(&context.jobs.all[job]) != "query" {
            return Err(Refusal::invalid("The job is not a query."));
        }
        Ok(Self {
            job,
            deadline: deadline(call.parsed("timeoutMs")?, context),
            start: start_of(call)?,
            max_rows: call.parsed::<u32>("maxResults")?.map(u64::from),
            format: TimestampFormat::choose(
                call.parsed("formatOptions.useInt64Timestamp")?.unwrap_or(false),
                call.param("formatOptions.timestampOutputFormat"),
            )?,
            ..Self::default()
        })
    }

    pub(super) fn from_body(body: &Value, job: usize, context: &Context) -> Result<Self, Refusal> {
        let options = &body["formatOptions"];
        Ok(Self {
            job,
            deadline: deadline(integer(body, "timeoutMs")?, context),
            start: 0,
            max_rows: integer(body, "maxResults")?,
            format: TimestampFormat::choose(
                options["useInt64Timestamp"] == true,
                options["timestampOutputFormat"].as_str(),
            )?,
            submitted: true,
            job_optional: body["jobCreationMode"] == "JOB_CREATION_OPTIONAL",
        })
    }

    pub fn answer(self, context: &Context) -> Result<Answer, Refusal> {
        let (job, now) = (&context.jobs.all[self.job], context.now);
        if job.ended_at(now).is_none() {
            if now < self.deadline {
                // A cancel that arrives meanwhile cannot end the job before the next look.
                let next_look = now + job.scenario.cancel_ms.max(SHORTEST_STEP_MS);
                return Ok(Answer::Later(next_look.min(job.ends_at()).min(self.deadline), self));
            }
            let reference = resource::reference(job);
            let body =
                json!({ "kind": self.kind(), "jobReference": reference, "jobComplete": false });
            return Ok(Answer::Now(wire::json(200, body)));
        }
        if let Some(failure) = resource::failure(job, now) {
            return Err(failure);
        }
        if job.results_expired(now) {
            let table = format!("{}:{}.anon", job.project, resource::ANONYMOUS_DATASET);
            let message =
                format!("Not found: Table {table} was not found in location {}", job.location);
            return Err(Refusal::not_found(message));
        }
        let table = Table::of(&job.scenario, &self.format);
        let range = self.start..self.start.saturating_add(self.max_rows.unwrap_or(u64::MAX));
        let range = if job.returns_rows() { range } else { 0..0 };
        let max_bytes = context.settings.page_bytes.div_ceil(if self.submitted { 2 } else { 1 });
        let page = table.served_page(&self.format, range, max_bytes, &job.scenario, context.effect);
        Ok(Answer::Now(wire::json_bytes(200, self.write(job, &table, &page))))
    }

    fn kind(&self) -> &'static str {
        if self.submitted { "bigquery#queryResponse" } else { "bigquery#getQueryResultsResponse" }
    }

    fn write(&self, job: &Job, table: &Table, page: &Page) -> Vec<u8> {
        let has_rows = job.returns_rows();
        let more = has_rows && page.end < table.len();
        let jobless = self.job_optional && has_rows && !more;
        // A statement that makes a table or a view answers with its schema.
        let has_schema = has_rows
            || matches!(
                job.statement(),
                "CREATE_TABLE"
                    | "CREATE_TABLE_AS_SELECT"
                    | "CREATE_VIEW"
                    | "CREATE_MATERIALIZED_VIEW"
            );
        let mut head = json!({
            "kind": self.kind(),
            "schema": has_schema.then(|| json!({ "fields": table.fields(&self.format) })),
            "jobReference": (!jobless).then(|| resource::reference(job)),
            "queryId": self.submitted.then_some(&job.id),
            "totalRows": has_schema.then(|| if has_rows { table.len() } else { 0 }.to_string()),
            "pageToken": more.then(|| page_token(page.end)),
            "rows": (!page.rows.is_empty()).then_some(0),
            "totalBytesProcessed": resource::bytes_processed(&job.scenario).to_string(),
            "jobComplete": true,
            "errors": resource::warning(job).map(|warning| [warning]),
            "cacheHit": job.scenario.cache_hit,
            "numDmlAffectedRows": job.is_dml().then(|| job.scenario.affected.to_string()),
        });
        if self.submitted {
            head["jobCreationReason"] = (!jobless).then(|| json!({ "code": "REQUESTED" })).into();
            head["totalBytesBilled"] = resource::bytes_billed(&job.scenario).to_string().into();
            head["location"] = job.location.as_str().into();
            head["creationTime"] = job.created_at.to_string().into();
            head["startTime"] = job.runs_at(job.ends_at()).to_string().into();
            head["endTime"] = job.ends_at().to_string().into();
        } else {
            head["etag"] = "fake".into();
        }
        wire::with_rows(head, "rows", &page.rows)
    }
}

/// The first row that a call asks for.
pub(super) fn start_of(call: &Call) -> Result<u64, Refusal> {
    match (call.parsed("startIndex")?, call.param("pageToken")) {
        (Some(_), Some(_)) => Err(Refusal::invalid("Cannot use both startIndex and pageToken.")),
        (None, Some(token)) => position_of(token),
        (start, None) => Ok(start.unwrap_or(0)),
    }
}

fn deadline(wait: Option<Millis>, context: &Context) -> Millis {
    context.now + wait.unwrap_or(DEFAULT_WAIT_MS).min(LONGEST_WAIT_MS)
}

/// A token that is no plain offset, and that only survives a URL if it is percent-encoded.
pub(super) fn page_token(position: u64) -> String {
    format!("BH+{:X}==", position ^ TOKEN_MASK)
}

pub(super) fn position_of(token: &str) -> Result<u64, Refusal> {
    let digits = token.strip_prefix("BH+").and_then(|rest| rest.strip_suffix("=="));
    let masked = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
    masked.map(|n| n ^ TOKEN_MASK).ok_or_else(|| Refusal::invalid("Invalid paging token"))
}

/// The body of a getQueryResults reply that holds `rows` of workload W, out of `total` rows.
pub fn bigquery_workload_page(rows: Range<u64>, total: u64, format: TimestampFormat) -> Vec<u8> {
    let job = Job {
        id: "workload".into(),
        project: "p".into(),
        location: "US".into(),
        scenario: Scenario { data: Some(Data::Workload), rows: Some(total), ..Scenario::default() },
        ..Job::default()
    };
    let table = Table::of(&job.scenario, &format);
    let page = table.page(&format, rows, usize::MAX);
    LongPoll { format, ..LongPoll::default() }.write(&job, &table, &page)
}
