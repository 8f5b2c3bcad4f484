//! Random jobs on the real workbench, under random faults, on a virtual clock.
//!
//! Each seed is one episode. A failure prints its seed and a trace, and
//! `SEED=n cargo test -p jobdeck-workbench --test main every_rule` plays that episode alone.

mod bugs;
mod checks;
mod episode;
mod plan;
mod streams;
mod tab;
mod trace;
mod user;

use std::collections::BTreeMap;

use jobdeck_core::job::Phase;

use self::{bugs::Bug, checks::Rule, episode::Episode, plan::JOBS_PER_EPISODE};
use crate::support::{self, Server};

/// The variable `JOBS` asks for another number.
const JOBS_PER_ENGINE: usize = 2_000;

fn play(server: Server, seed: u64) -> Episode {
    Episode::play(server, seed, None).unwrap_or_else(|failure| panic!("{failure}"))
}

fn every_rule_holds_on(server: Server) {
    let jobs = std::env::var("JOBS").map_or(JOBS_PER_ENGINE, |jobs| jobs.parse().unwrap());
    if let Ok(seed) = std::env::var("SEED") {
        return println!("{}", play(server, seed.parse().unwrap()).trace(None));
    }
    let mut tally = BTreeMap::<String, usize>::new();
    for seed in 0..(jobs / JOBS_PER_EPISODE) as u64 {
        for (name, count) in play(server, seed).tally() {
            *tally.entry(name).or_default() += count;
        }
    }
    println!("{server:?}: {tally:?}");
    // Rules that hold because nothing happened would prove nothing.
    let ends = [Phase::Completed, Phase::Failed, Phase::Canceled, Phase::Unknown];
    let count = |name: &str| tally.get(name).copied().unwrap_or(0);
    // A restart ends every stream of its tab.
    let one_completed_in = if server == Server::Trino { 4 } else { 3 };
    assert!(ends.iter().all(|end| count(&format!("{end:?}")) > 0));
    assert!(count("Completed") > jobs / one_completed_in && count("restarts") > jobs / 20);
    assert!(count("resends") > jobs / 20);
    if server == Server::Trino {
        let cases = ["cut off after rows", "unknown commits", "abandoned"];
        assert!(cases.iter().all(|case| count(case) > jobs / 500));
    }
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
fn every_rule_holds_on_trino() {
    every_rule_holds_on(Server::Trino);
}

#[test]
fn a_seed_always_plays_the_same_episode() {
    for server in Server::ALL.into_iter().chain([Server::Trino]) {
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
        (Bug::StartsQueriesTwice, Server::Trino, Rule::RunsOnce),
        (Bug::StoresNoActiveJobs, Server::Trino, Rule::NotForgotten),
        (Bug::TakesStopForRollback, Server::Trino, Rule::TrueOutcome),
        (Bug::SwallowsCancels, Server::Trino, Rule::CancelArrives),
        (Bug::SwapsRows, Server::Trino, Rule::RowsInOrder),
        (Bug::TakesRowsForTheEnd, Server::Trino, Rule::WholeOnlyAtItsEnd),
        (Bug::PollsPastTheEnd, Server::Trino, Rule::WithinBudget),
    ] {
        let mut failures = (0..50).filter_map(|seed| Episode::play(server, seed, Some(bug)).err());
        assert!(
            failures.any(|failure| failure.violation.rule == rule),
            "{bug:?} on {server:?} went unnoticed"
        );
    }
}
