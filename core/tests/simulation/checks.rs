//! The rules, judged against the server's own account of what happened.

use std::fmt::Display;

use jobdeck_core::{Millis, job::Phase};
use jobdeck_fakes::{JobReport, Outcome};

use super::{episode::Episode, support::Server, tab::Sent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A job runs again only after the service has failed it for a passing reason.
    RunsOnce,
    /// A job that was acknowledged or reached the server is in the history, and followed to its end.
    NotForgotten,
    /// Any end that is ever shown is the server's, or says unknown where it cannot be known.
    TrueOutcome,
    /// One press of Cancel stops a job that would not end by itself.
    CancelArrives,
    /// Each row shown is the right one, and a loaded result has them all.
    RowsInOrder,
    /// Each tab keeps to the service's rate limits, and falls silent when its jobs have ended.
    WithinBudget,
    /// A call is not repeated before its `Retry-After` has run out.
    WaitsWhenTold,
}

#[derive(Debug)]
pub struct Violation {
    pub rule: Rule,
    pub job: Option<usize>,
    pub detail: String,
}

pub type Checked = Result<(), Violation>;

impl Rule {
    pub fn check(
        self,
        holds: bool,
        job: impl Into<Option<usize>>,
        detail: impl Display,
    ) -> Checked {
        if holds {
            Ok(())
        } else {
            Err(Violation { rule: self, job: job.into(), detail: detail.to_string() })
        }
    }
}

impl Episode {
    /// Long after the last fault, nothing is shown as active and nothing is being asked.
    pub fn check_at_rest(&self) -> Checked {
        for (&job, record) in self.tabs.iter().flat_map(|tab| &tab.shown) {
            let rule = match self.jobs[job].plan.endless {
                true => Rule::CancelArrives,
                false => Rule::NotForgotten,
            };
            rule.check(record.state().has_ended(), job, format_args!("it never ends: {record:?}"))?;
        }
        let last_call = self.world.fake(self.server).log().last().map_or(0, |call| call.at);
        let silence = self.world.now() - last_call as Millis;
        Rule::WithinBudget.check(silence > 60_000, None, "calls go on with no job running")
    }

    pub fn check_jobs(&self) -> Checked {
        let all = self.world.jobs(self.server);
        (0..self.jobs.len()).try_for_each(|job| {
            let runs: Vec<_> =
                all.iter().filter(|run| run.sql == self.jobs[job].plan.sql).collect();
            self.check_job(job, &runs)
        })
    }

    fn check_job(&self, number: usize, runs: &[&JobReport]) -> Checked {
        let job = &self.jobs[number];
        let is_void = |run: &JobReport| job.plan.fails_in_passing && run.outcome == Outcome::Failed;
        let in_turn =
            runs.windows(2).all(|pair| is_void(pair[0]) && pair[0].ends_at <= pair[1].created_at);
        Rule::RunsOnce.check(in_turn, number, format_args!("it ran {} times", runs.len()))?;

        let Some(stored) = &job.stored else {
            let never_began = !job.acknowledged && runs.is_empty();
            return Rule::NotForgotten.check(never_began, number, "it is not in the history");
        };
        Rule::NotForgotten.check(
            stored.state().has_ended(),
            number,
            format_args!("it stays as {stored:?}"),
        )?;

        let last = runs.last().copied();
        let left_no_mark = last.is_none_or(is_void);
        let may_be_unsent = job.cancel_pressed || self.is_stormy;
        let last_shown = (self.world.now(), stored.state().phase());
        for &(at, phase) in job.ends_shown.iter().chain([&last_shown]) {
            let truth = last.filter(|run| run.ends_at as Millis <= at).map(|run| run.outcome);
            let is_true = match phase {
                Phase::Completed => truth == Some(Outcome::Succeeded),
                // The server may also refuse a submit, and a cancel or a restart may come before one.
                Phase::Failed => truth == Some(Outcome::Failed) || left_no_mark,
                Phase::Canceled => {
                    truth == Some(Outcome::Canceled) || (left_no_mark && may_be_unsent)
                }
                _ => self.is_stormy,
            };
            Rule::TrueOutcome.check(
                is_true,
                number,
                format_args!("it was shown as {phase:?} when it was {truth:?}"),
            )?;
        }

        // BigQuery can be asked for any job that it has; Dremio only for one whose id came back.
        let is_unknown = stored.state().phase() == Phase::Unknown;
        let is_knowable =
            stored.handle.is_some() || (self.server == Server::BigQuery && !left_no_mark);
        Rule::TrueOutcome.check(
            !(is_unknown && is_knowable),
            number,
            format_args!("it stays as {stored:?}"),
        )?;

        let runs_on = last.is_some_and(|run| !run.outcome.is_final());
        Rule::CancelArrives.check(!runs_on || is_unknown, number, "it runs on")
    }

    pub fn check_requests(&self) -> Checked {
        let living: Vec<_> = self.tabs.iter().map(|tab| tab.calls.borrow()).collect();
        let mut lives = self.past_calls.iter().chain(living.iter().map(|calls| &**calls));
        lives.try_for_each(|calls| check_rates(self.server, calls).and(check_waits(calls)))
    }
}

/// A kind of call, which paths are of it, how many are allowed, and in how long a time.
type Limit = (&'static str, fn(&str) -> bool, usize, Millis);

fn check_rates(server: Server, calls: &[Sent]) -> Checked {
    let is_status = |path: &str| path.rsplit('/').nth(1) == Some("job");
    let limits: &[Limit] = match server {
        Server::BigQuery => &[("any", |_| true, 100, 1000)],
        // Software has no limits of its own. This one is Jobdeck's.
        Server::Dremio => &[("status", is_status, 1260, 60_000)],
        Server::DremioCloud => &[
            ("status", is_status, 100, 60_000),
            ("cancel", |path| path.ends_with("/cancel"), 100, 60_000),
            ("results", |path| path.ends_with("/results"), 1000, 60_000),
            ("any", |_| true, 1200, 60_000),
        ],
    };
    limits.iter().try_for_each(|&(kind, is_of_kind, most, span)| {
        let times: Vec<_> =
            calls.iter().filter(|call| is_of_kind(&call.path)).map(|call| call.at).collect();
        let is_within = times.windows(most + 1).all(|run| run[most] - run[0] >= span);
        Rule::WithinBudget.check(
            is_within,
            None,
            format_args!("over {most} calls ({kind}) in {span} ms"),
        )
    })
}

fn check_waits(calls: &[Sent]) -> Checked {
    calls.iter().try_for_each(|refused| {
        let Some((from, until)) = refused.told_to_wait else { return Ok(()) };
        let is_early =
            |call: &Sent| from < call.at && call.at < until && call.identity == refused.identity;
        let detail = format_args!("{} was repeated between {from} and {until}", refused.identity.0);
        Rule::WaitsWhenTold.check(!calls.iter().any(is_early), None, detail)
    })
}
