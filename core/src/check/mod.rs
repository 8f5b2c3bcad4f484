//! The connection check: whether a server behaves as Jobdeck expects.
//!
//! Its queries are made of constants, so they read no table and write nothing. Where queries are
//! billed by the byte, each carries a cap of one byte.
//!
//! ```no_run
//! # use jobdeck_core::{check::Check, connection::Connection, job::Client};
//! # async fn check(client: &Client, connection: &Connection) {
//! let report = Check::new(client).run(connection, |_| true).await;
//! println!("{report}");
//! # }
//! ```

mod probes;
mod report;
mod steps;

use std::time::Duration;

use self::report::Fault;
pub use self::{
    probes::{Probes, Sample},
    report::{Finding, Grade, Report, Step},
};
use crate::{connection::Connection, job::Client, sync::until};

/// An engine that has to start up first can take a minute or two over its first query.
const STEP_LIMIT: Duration = Duration::from_secs(180);

/// A check of one connection.
pub struct Check<'a> {
    client: &'a Client,
    probes: Probes,
}

impl<'a> Check<'a> {
    /// With the queries of the client's dialect. The client must be signed in.
    pub fn new(client: &'a Client) -> Self {
        Self::with_probes(client, Probes::of(client.capabilities().dialect))
    }

    /// With other queries, as for an engine from another crate.
    pub fn with_probes(client: &'a Client, probes: Probes) -> Self {
        Self { client, probes }
    }

    /// Takes every step, or only the first if that fails. `may_begin` is asked before each, and
    /// can end the check early. Dropping the future instead may leave a job running.
    pub async fn run(
        &self,
        connection: &Connection,
        mut may_begin: impl FnMut(Step) -> bool,
    ) -> Report {
        let mut report = Report::new(connection);
        for step in Step::ALL {
            let is_signed_in = report.findings.first().is_none_or(|it| it.grade == Grade::Passed);
            report.findings.push(match is_signed_in && may_begin(step) {
                true => self.step(step).await,
                false => Finding::skipped(step, "Not tried."),
            });
        }
        report
    }

    /// Takes one step. None depends on another.
    pub async fn step(&self, step: Step) -> Finding {
        let clock = &self.client.platform.clock;
        let began = clock.now();
        let finding = match until(clock.sleep(STEP_LIMIT), Box::pin(self.take(step))).await {
            Some(Ok(finding)) => finding,
            Some(Err(fault)) => Finding::failed(step, fault),
            None => Finding::failed(step, Fault::new("It did not end within three minutes.")),
        };
        Finding { duration: Some(clock.now() - began), ..finding }
    }
}
