//! The life of one query. Unlike a job of the other engines, it depends on its client: it starts
//! with the first poll, finishes only once its output is read, and fails if the polls stop.

use std::ops::Range;

use super::rows::{self, Rows};
use super::{gone, not_found};
use crate::fake::Context;
use crate::job::Job;
use crate::wire::Refusal;
use crate::{Effect, JobReport, Millis, Outcome};

/// The default of `query.client.timeout`.
const ABANDONED_AFTER: Millis = 5 * 60_000;
const LONGEST_HOLD: Millis = 1000;
/// Rows become ready in this many parts, the last of them as the run ends.
const BURSTS: u64 = 4;

/// Each of the two has its own sequence of tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Resource {
    Queued,
    Executing,
}

/// A `nextUri`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Link {
    pub resource: Resource,
    pub token: u64,
}

impl Link {
    pub const FIRST: Self = Self { resource: Resource::Queued, token: 1 };
    const FIRST_EXECUTING: Self = Self { resource: Resource::Executing, token: 0 };

    /// What follows `/v1/statement/`.
    pub fn path(self, id: &str) -> String {
        let name = if self.resource == Resource::Queued { "queued" } else { "executing" };
        let seed = id
            .bytes()
            .chain(name.bytes())
            .fold(self.token, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let slug = fastrand::Rng::with_seed(seed).u64(..);
        format!("{name}/{id}/y{slug:016x}/{}", self.token)
    }

    fn successor(self) -> Self {
        Self { token: self.token + 1, ..self }
    }
}

#[derive(Debug, Clone)]
pub(super) struct QueryError {
    pub name: String,
    pub message: String,
}

/// What one reply says.
#[derive(Debug, Clone)]
pub(super) struct Step {
    pub link: Link,
    pub at: Millis,
    pub state: &'static str,
    pub error: Option<QueryError>,
    pub rows: Range<u64>,
    pub next: Option<Link>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum End {
    Finished,
    Failed,
    Canceled,
    Abandoned,
}

#[derive(Debug)]
pub(super) struct Query {
    /// Its `created_at` moves to the first poll.
    pub job: Job,
    pub is_started: bool,
    polled_at: Millis,
    queued_token: u64,
    /// The latest reply of the executing resource, which can be fetched again.
    latest: Option<Step>,
    /// When the last of its output was handed out.
    finished_at: Option<Millis>,
}

impl Query {
    pub fn new(mut job: Job) -> Self {
        let mut code = job.sql.lines().filter_map(|line| line.split("--").next()).map(str::trim);
        if code.rfind(|line| !line.is_empty()).is_some_and(|line| line.ends_with(';')) {
            job.scenario.fail = Some("SYNTAX_ERROR".into());
            job.scenario.message = Some("mismatched input ';'".into());
            job.scenario.run_ms = 0;
        }
        let polled_at = job.created_at;
        Self { job, is_started: false, polled_at, queued_token: 0, latest: None, finished_at: None }
    }

    /// The reply to the post.
    pub fn posted(&self, at: Millis) -> Step {
        let link = Link { resource: Resource::Queued, token: 0 };
        Step { link, at, state: "QUEUED", error: None, rows: 0..0, next: Some(Link::FIRST) }
    }

    /// Takes a poll, and says when to answer it.
    pub fn receive(&mut self, link: Link, context: &mut Context) -> Result<Millis, Refusal> {
        let now = context.now;
        let is_repeat = self.cached(link)?.is_some();
        if !self.is_started {
            self.is_started = true;
            self.job.created_at = now;
            context.jobs.count_run(&self.job.sql);
        }
        if self.end(now).is_some() {
            return Ok(now);
        }
        self.polled_at = now;
        let news_at = match link.resource {
            _ if is_repeat => now,
            Resource::Queued => self.runs_at(),
            Resource::Executing => {
                let unread = self.bursts().find(|&(_, rows)| rows > self.rows_sent());
                unread.map_or(self.done_at(), |(at, _)| at)
            }
        };
        Ok(news_at.clamp(now, now + LONGEST_HOLD))
    }

    /// The reply to a poll whose hold is over.
    pub fn step(
        &mut self,
        link: Link,
        max_bytes: usize,
        context: &Context,
    ) -> Result<Step, Refusal> {
        if let Some(step) = self.cached(link)? {
            return Ok(step.clone());
        }
        let now = context.now;
        let error = self.error(now);
        if link.resource == Resource::Queued {
            self.queued_token = link.token;
            let next = if now < self.runs_at() { link.successor() } else { Link::FIRST_EXECUTING };
            let state = if error.is_some() { "FAILED" } else { "QUEUED" };
            let next = error.is_none().then_some(next);
            return Ok(Step { link, at: now, state, error, rows: 0..0, next });
        }

        // A failure throws away the rows that wait.
        let table = rows::table(&self.job);
        let mut rows = self.rows_sent()..self.rows_sent();
        if error.is_none() {
            let ready = self.bursts().take_while(|&(at, _)| at <= now).last();
            let ready = rows.start..ready.map_or(0, |(_, rows)| rows);
            let short = context.effect.filter(|effect| matches!(effect, Effect::ShortPage(_)));
            rows.end = table.served_page(&Rows, ready, max_bytes, &self.job.scenario, short).end;
            if self.done_at() <= now && rows.end == table.len() {
                self.finished_at.get_or_insert(now);
            }
        }
        // Rows are never in the last reply: one more poll tells the server that they arrived.
        let is_last = self.end(now).is_some() && rows.is_empty();
        let next = (!is_last).then(|| link.successor());
        let step = Step { link, at: now, state: self.state(now), error, rows, next };
        self.latest = Some(step.clone());
        Ok(step)
    }

    /// Checks that `link` is the latest or the next, and gives the reply if there is one already.
    fn cached(&self, link: Link) -> Result<Option<&Step>, Refusal> {
        match (link.resource, &self.latest) {
            (Resource::Queued, _) => {
                let is_current = [self.queued_token, self.queued_token + 1].contains(&link.token);
                if is_current { Ok(None) } else { Err(gone()) }
            }
            (_, None) if self.is_started && link == Link::FIRST_EXECUTING => Ok(None),
            (_, Some(latest)) if link == latest.link => Ok(Some(latest)),
            (_, Some(latest)) if Some(link) == latest.next => Ok(None),
            (_, Some(latest)) if link.token < latest.link.token => Err(gone()),
            _ => Err(not_found()),
        }
    }

    pub fn cancel(&mut self, now: Millis) {
        self.job.cancel_at.get_or_insert(now);
    }

    pub fn is_forgotten(&self, now: Millis) -> bool {
        match self.is_started {
            true => self.end_ahead().0 + self.job.scenario.expire_ms <= now,
            false => self.job.created_at + ABANDONED_AFTER <= now,
        }
    }

    pub fn state(&self, now: Millis) -> &'static str {
        match self.end(now) {
            Some(End::Finished) => "FINISHED",
            Some(_) => "FAILED",
            None if now < self.runs_at() => "QUEUED",
            None if now < self.done_at() => "RUNNING",
            None => "FINISHING",
        }
    }

    pub fn error(&self, now: Millis) -> Option<QueryError> {
        let (name, message) = match (self.end(now)?, &self.job.scenario.killed) {
            (End::Finished, _) => return None,
            (End::Canceled, _) => ("USER_CANCELED", "Query was canceled".into()),
            (End::Abandoned, _) => {
                ("ABANDONED_QUERY", format!("Query {} was abandoned by the client", self.job.id))
            }
            (End::Failed, Some(reason)) => {
                ("ADMINISTRATIVELY_KILLED", format!("Query killed. Message: {reason}"))
            }
            (End::Failed, None) => (self.job.scenario.fail.as_deref()?, self.job.failure_message()),
        };
        Some(QueryError { name: name.into(), message })
    }

    /// What really became of it. For a write that is whether it committed, which it does as its
    /// run ends, even if the query then fails for a cancel or for want of polls.
    pub fn report(&self, now: Millis) -> JobReport {
        let (mut ends_at, mut end) = self.end_ahead();
        let is_too_late_to_stop = self.done_at() <= ends_at + self.job.scenario.cancel_ms;
        let has_run = self.runs_at() < ends_at || end == End::Finished;
        if !self.job.returns_rows() && !self.is_doomed() && has_run && is_too_late_to_stop {
            ends_at = self.done_at();
            end = End::Finished;
        }
        let outcome = match end {
            _ if now < ends_at && now < self.runs_at() => Outcome::Queued,
            _ if now < ends_at => Outcome::Running,
            End::Finished => Outcome::Succeeded,
            End::Failed if self.job.scenario.killed.is_none() => Outcome::Failed,
            End::Failed | End::Canceled | End::Abandoned => Outcome::Canceled,
        };
        JobReport { outcome, ends_at, ..self.job.report(now) }
    }

    /// When and how it ended or, if its client does nothing more, will end.
    fn end_ahead(&self) -> (Millis, End) {
        let ends = [
            self.finished_at.map(|at| (at, End::Finished)),
            self.is_doomed().then(|| (self.done_at(), End::Failed)),
            self.job.cancel_at.map(|at| (at.max(self.job.created_at), End::Canceled)),
        ];
        let abandoned = (self.polled_at.max(self.job.created_at) + ABANDONED_AFTER, End::Abandoned);
        ends.into_iter().flatten().chain([abandoned]).min_by_key(|end| end.0).unwrap_or(abandoned)
    }

    fn end(&self, now: Millis) -> Option<End> {
        let (at, end) = self.end_ahead();
        (at <= now).then_some(end)
    }

    fn is_doomed(&self) -> bool {
        self.job.scenario.fail.is_some() || self.job.scenario.killed.is_some()
    }

    fn runs_at(&self) -> Millis {
        self.job.created_at + self.job.scenario.queue_ms
    }

    fn done_at(&self) -> Millis {
        self.runs_at() + self.job.scenario.run_ms
    }

    /// When more rows become ready, and how many are ready by then.
    fn bursts(&self) -> impl Iterator<Item = (Millis, u64)> {
        let scenario = &self.job.scenario;
        let span =
            if self.job.returns_rows() { scenario.stream_ms.min(scenario.run_ms) } else { 0 };
        let (done_at, total) = (self.done_at(), rows::table(&self.job).len());
        (1..=BURSTS).map(move |burst| {
            (done_at - span * (BURSTS - burst) / (BURSTS - 1), (total * burst).div_ceil(BURSTS))
        })
    }

    fn rows_sent(&self) -> u64 {
        self.latest.as_ref().map_or(0, |step| step.rows.end)
    }
}
