//! Random jobs on the real workbench, under random faults, on a virtual clock.
//!
//! Each seed is one episode. A failure prints its seed and a trace, and
//! `SEED=n cargo test -p jobdeck-workbench --test main every_rule` plays that episode alone.

mod bugs;
mod checks;
mod episode;
mod plan;
mod tab;
mod trace;
mod user;

use std::collections::BTreeMap;

use jobdeck_core::job::Phase;

use self::{bugs::Bug, checks::Rule, episode::Episode, plan::JOBS_PER_EPISODE};
use crate::support::{self, Server};

const JOBS_PER_ENGINE: usize = 10_000;

fn play(server: Server, seed: u64) -> Episode {
    Episode::play(server, seed, None).unwrap_or_else(|failure| panic!("{failure}"))
}

fn every_rule_holds_on(server: Server) {
    if let Ok(seed) = std::env::var("SEED") {
        return println!("{}", play(server, seed.parse().unwrap()).trace(None));
    }
    let mut tally = BTreeMap::<String, usize>::new();
    for seed in 0..(JOBS_PER_ENGINE / JOBS_PER_EPISODE) as u64 {
        for (name, count) in play(server, seed).tally() {
            *tally.entry(name).or_default() += count;
        }
    }
    println!("{server:?}: {tally:?}");
    // Rules that hold because nothing happened would prove nothing.
    let ends = [Phase::Completed, Phase::Failed, Phase::Canceled, Phase::Unknown];
    let count = |name: &str| tally.get(name).copied().unwrap_or(0);
    assert!(ends.iter().all(|end| count(&format!("{end:?}")) > 0));
    assert!(count("Completed") > JOBS_PER_ENGINE / 3 && count("restarts") > JOBS_PER_ENGINE / 20);
    assert!(count("resends") > JOBS_PER_ENGINE / 20);
}

#[test]
fn every_rule_holds_on_bigquery() {
    every_rule_holds_on(Server::BigQuery);
}

#[test]
fn every_rule_holds_on_dremio_software() {
    every_rule_holds_on(Server::Dremio);
}

#[test]
fn every_rule_holds_on_dremio_cloud() {
    every_rule_holds_on(Server::DremioCloud);
}

#[test]
fn a_seed_always_plays_the_same_episode() {
    for server in Server::ALL {
        assert_eq!(play(server, 3).trace(None), play(server, 3).trace(None));
    }
}

#[test]
fn each_planted_bug_breaks_its_rule() {
    for (bug, server, rule) in [
        (Bug::ResendsLostSubmits, Server::Dremio, Rule::RunsOnce),
        (Bug::StoresNoActiveJobs, Server::BigQuery, Rule::NotForgotten),
        (Bug::TakesFailureForSuccess, Server::Dremio, Rule::TrueOutcome),
        (Bug::SwallowsCancels, Server::Dremio, Rule::CancelArrives),
        (Bug::DropsARow, Server::BigQuery, Rule::RowsInOrder),
        (Bug::PollsTwice, Server::DremioCloud, Rule::WithinBudget),
        (Bug::IgnoresRetryAfter, Server::BigQuery, Rule::WaitsWhenTold),
        (Bug::SeesNoMarks, Server::Dremio, Rule::DuplicateIsStopped),
        (Bug::StoresAllAsSent, Server::Dremio, Rule::UnknownOnlyIfSent),
    ] {
        let mut failures = (0..50).filter_map(|seed| Episode::play(server, seed, Some(bug)).err());
        assert!(failures.any(|failure| failure.violation.rule == rule), "{bug:?} went unnoticed");
    }
}
