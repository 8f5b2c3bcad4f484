//! The life of a job, which is a function of its scenario, the time and any cancel.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use crate::wire::Refusal;
use crate::{Millis, Scenario, statement};

/// What has really become of a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Queued,
    Running,
    Succeeded,
    Failed,
    Canceled,
}

impl Outcome {
    /// Whether the job has stopped.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// The server's own account of a job, for assertions.
#[derive(Debug, Clone, Serialize)]
pub struct JobReport {
    pub id: String,
    /// Without a first line that is only a comment. `configuration` has the whole text.
    pub sql: String,
    pub location: String,
    pub outcome: Outcome,
    pub cancel_received: bool,
    pub created_at: Millis,
    /// When the job ended or, as things stand, will end.
    pub ends_at: Millis,
    /// BigQuery's job configuration, or Dremio's request body, as it was sent.
    pub configuration: Value,
}

#[derive(Debug, Default)]
pub(crate) struct Job {
    pub id: String,
    pub project: String,
    pub location: String,
    pub user: String,
    pub sql: String,
    pub configuration: Value,
    pub scenario: Scenario,
    pub created_at: Millis,
    pub cancel_at: Option<Millis>,
    /// BigQuery: when each job below this script starts, and how many bytes it reads.
    pub children: Vec<(Millis, u64)>,
    pub parent: Option<Parent>,
}

/// The script that a job is a statement of.
#[derive(Debug)]
pub(crate) struct Parent {
    pub id: String,
    /// The child's `scriptStatistics`.
    pub statistics: Value,
}

impl Job {
    /// When the present attempt began. Only a restart inside the server makes a second one.
    pub fn attempt_at(&self, now: Millis) -> Millis {
        let restart = self.scenario.restart_ms.map(|after| self.created_at + after);
        restart.filter(|&at| at <= now).unwrap_or(self.created_at)
    }

    /// Whether an attempt has failed and the server has yet to start the next.
    pub fn is_between_attempts(&self, now: Millis) -> bool {
        let Some(restart) = self.scenario.restart_ms.map(|after| self.created_at + after) else {
            return false;
        };
        now < restart.min(self.ends_at()) && restart <= now + self.scenario.failed_ms
    }

    /// The bytes of each of a script's children that has started.
    pub fn children_bytes(&self, now: Millis) -> impl Iterator<Item = u64> {
        let until = now.min(self.ends_at());
        self.children.iter().filter(move |(start, _)| *start <= until).map(|(_, bytes)| *bytes)
    }

    pub fn runs_at(&self, now: Millis) -> Millis {
        self.attempt_at(now) + self.scenario.queue_ms
    }

    fn natural_end(&self) -> Millis {
        self.runs_at(Millis::MAX) + self.scenario.run_ms
    }

    /// When a cancel stops the job, unless there is none or it loses the race.
    pub fn stopped_at(&self) -> Option<Millis> {
        self.cancel_at.map(|at| at + self.scenario.cancel_ms).filter(|&at| at < self.natural_end())
    }

    pub fn ends_at(&self) -> Millis {
        self.stopped_at().unwrap_or_else(|| self.natural_end())
    }

    pub fn ended_at(&self, now: Millis) -> Option<Millis> {
        Some(self.ends_at()).filter(|&at| at <= now)
    }

    pub fn outcome(&self, now: Millis) -> Outcome {
        if now < self.ends_at() {
            if now < self.runs_at(now) { Outcome::Queued } else { Outcome::Running }
        } else if self.stopped_at().is_some() || self.scenario.killed.is_some() {
            Outcome::Canceled
        } else if self.scenario.fail.is_some() {
            Outcome::Failed
        } else {
            Outcome::Succeeded
        }
    }

    /// How long the job has run.
    pub fn elapsed(&self, now: Millis) -> Millis {
        now.min(self.ends_at()).saturating_sub(self.runs_at(now)).min(self.scenario.run_ms)
    }

    pub fn results_expired(&self, now: Millis) -> bool {
        now >= self.ends_at() + self.scenario.expire_ms
    }

    /// The kind of statement, in BigQuery's words.
    pub fn statement(&self) -> &'static str {
        if self.children.is_empty() { statement::kind(without_header(&self.sql)) } else { "SCRIPT" }
    }

    pub fn is_dml(&self) -> bool {
        matches!(self.statement(), "INSERT" | "UPDATE" | "DELETE" | "MERGE" | "TRUNCATE_TABLE")
    }

    pub fn writes_rows(&self) -> bool {
        self.is_dml() || self.statement() == "CREATE_TABLE_AS_SELECT"
    }

    pub fn returns_rows(&self) -> bool {
        match self.statement() {
            "SCRIPT" => statement::ends_with_rows(without_header(&self.sql)),
            kind => matches!(kind, "SELECT" | "COMMAND"),
        }
    }

    pub fn failure_message(&self) -> String {
        let reason = self.scenario.fail.as_deref().unwrap_or_default();
        self.scenario.message.clone().unwrap_or_else(|| match reason {
            "invalidQuery" => "Unrecognized name: nope".into(),
            _ => format!("The job failed: {reason}"),
        })
    }

    pub fn report(&self, now: Millis) -> JobReport {
        JobReport {
            id: self.id.clone(),
            sql: without_header(&self.sql).into(),
            location: self.location.clone(),
            outcome: self.outcome(now),
            cancel_received: self.cancel_at.is_some(),
            created_at: self.created_at,
            ends_at: self.ends_at(),
            configuration: self.configuration.clone(),
        }
    }
}

/// `sql` without a first line that is only a block comment, as clients add to mark their jobs.
pub(crate) fn without_header(sql: &str) -> &str {
    match sql.split_once('\n') {
        Some((first, rest)) if first.starts_with("/*") && first.ends_with("*/") => rest,
        _ => sql,
    }
}

/// Every job of a server, oldest first, and the scripts for those to come.
#[derive(Debug, Default)]
pub(crate) struct Jobs {
    pub all: Vec<Job>,
    pub scripts: HashMap<String, Scenario>,
    by_id: HashMap<String, usize>,
    runs: HashMap<String, u32>,
}

impl Jobs {
    pub fn scenario(&self, defaults: &str, sql: &str) -> Result<Scenario, Refusal> {
        let sql = without_header(sql);
        let mut scenario = match self.scripts.get(sql) {
            Some(scenario) => scenario.clone(),
            None => Scenario::from_directives(defaults, sql).map_err(Refusal::invalid)?,
        };
        let earlier_runs = self.runs.get(sql).copied().unwrap_or(0);
        if scenario.fail_times.is_some_and(|times| earlier_runs >= times) {
            scenario.fail = None;
        }
        Ok(scenario)
    }

    /// An id in the shape of a UUID that no job has yet.
    pub fn new_id(&self) -> String {
        let count = self.all.len() as u64;
        let noise = fastrand::Rng::with_seed(count).u32(..);
        format!("{noise:08x}-5c1e-4eda-9126-{count:012x}")
    }

    pub fn add(&mut self, job: Job) -> usize {
        let index = self.all.len();
        self.count_run(&job.sql);
        self.by_id.insert(job.id.clone(), index);
        self.all.push(job);
        index
    }

    pub fn count_run(&mut self, sql: &str) {
        *self.runs.entry(without_header(sql).into()).or_default() += 1;
    }

    pub fn find(&self, project: &str, id: &str) -> Option<usize> {
        self.by_id.get(id).copied().filter(|&index| self.all[index].project == project)
    }
}
