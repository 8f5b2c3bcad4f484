//! The rules, judged against the server's own account of what happened.

use std::fmt::Display;

use jobdeck_core::{Millis, job::Phase};
use jobdeck_fakes::{Effect, JobReport, Outcome};

use super::{episode::Episode, support::Server, tab::Sent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A job runs again only after the service has failed it for a transient reason, or because the
    /// browser resent it to Dremio.
    RunsOnce,
    /// Of a resent write, the duplicate is canceled, and the user is told what became of it.
    DuplicateIsStopped,
    /// A job's outcome is unknown only if a request for it may have left.
    UnknownOnlyIfSent,
    /// A job that was acknowledged or reached the server is in the history, and followed to its end.
    NotForgotten,
    /// Any end that is ever shown is the server's, or says unknown where it cannot be known.
    TrueOutcome,
    /// One press of Cancel stops a job that would not end by itself.
    CancelArrives,
    /// Each row shown is the right one, and a loaded result has them all.
    RowsInOrder,
    /// A stream has a total that is not marked as incomplete, or is Completed, only once all its
    /// rows have come and it has succeeded.
    WholeOnlyAtItsEnd,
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
            let plan = &self.jobs[job].plan;
            let mut runs: Vec<_> = all.iter().filter(|run| run.sql == plan.sql).collect();
            let is_dremio = matches!(self.server, Server::Dremio | Server::DremioCloud);
            if is_dremio && runs.len() == 2 && self.was_resent(job) {
                if plan.rows.is_none() {
                    self.check_duplicate(job, &runs)?;
                }
                // The job is the run that it follows, which at first is that of the second request.
                let handle = self.jobs[job].stored.as_ref().and_then(|it| it.handle());
                let follows_first = handle.is_some_and(|handle| handle.id == runs[0].id);
                runs.remove(usize::from(follows_first));
            }
            self.check_job(job, &runs)?;
            self.check_unknown(job)
        })
    }

    fn was_resent(&self, job: usize) -> bool {
        self.world.fake(self.server).log().iter().any(|call| {
            call.fault == Some(Effect::Resend) && call.body.contains(&self.jobs[job].plan.sql)
        })
    }

    fn check_duplicate(&self, job: usize, runs: &[&JobReport]) -> Checked {
        /// Time for the submit's reply, a search and a status, at the worst latency.
        const SEEN_WITHIN: u64 = 1500;
        let check = |holds, detail| Rule::DuplicateIsStopped.check(holds, job, detail);
        let Some(stored) = &self.jobs[job].stored else { return Ok(()) };
        if stored.handle().is_none_or(|handle| handle.duplicates.is_empty()) {
            // Faults can strike every search.
            return check(self.is_stormy, "the duplicate was never seen");
        }
        check(runs.iter().all(|run| run.outcome.is_final()), "a run goes on")?;
        let successes = runs.iter().filter(|run| run.outcome == Outcome::Succeeded).count();
        let is_completed = stored.state().phase() == Phase::Completed;
        check(is_completed == (successes > 0), "its outcome is not the write's")?;
        let is_told = stored.status.warnings.iter().any(|it| it.message.contains("ran twice"));
        check(is_told == (successes == 2), "the user is misled about a second run")?;

        // On Cloud a search has to wait its turn in the request budget.
        let had_time = runs[0].ends_at - runs[0].created_at > SEEN_WITHIN;
        let must_cancel = self.server == Server::Dremio && !self.is_stormy && had_time;
        check(!must_cancel || runs[0].cancel_received, "the duplicate was not canceled")
    }

    fn check_unknown(&self, number: usize) -> Checked {
        let job = &self.jobs[number];
        let stored = job.stored.as_ref().map(|record| record.state().phase());
        let mut ends = job.ends_shown.iter().map(|(_, phase)| *phase).chain(stored);
        if job.died_while_leaving || !ends.any(|phase| phase == Phase::Unknown) {
            return Ok(());
        }
        let has_left = self.past_calls.iter().flatten().any(|call| call.submits(&job.plan.sql));
        Rule::UnknownOnlyIfSent.check(has_left, number, "it is unknown, with no request made")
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
        if self.server == Server::Trino {
            return self.check_stream_ends(number, last);
        }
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
                _ => self.is_stormy || self.was_resent(number),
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
            stored.handle().is_some() || (self.server == Server::BigQuery && !left_no_mark);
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
        // Nor has Trino, which holds each poll. This one catches a loop that never waits.
        Server::Trino => &[("any", |_| true, 500, 1000)],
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
