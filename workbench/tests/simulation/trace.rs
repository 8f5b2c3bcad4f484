//! The story of an episode, for whoever has to find out what went wrong.

use std::fmt;

use jobdeck_core::Millis;
use jobdeck_fakes::{Effect, Logged};

use super::{checks::Violation, episode::Episode, support::Server};

pub struct Note {
    at: Millis,
    job: Option<usize>,
    text: String,
}

pub struct Failure {
    pub server: Server,
    pub seed: u64,
    pub violation: Violation,
    pub trace: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { server, seed, violation: Violation { rule, detail, .. }, trace } = self;
        write!(f, "{trace}{rule:?} is broken on {server:?} with SEED={seed}: {detail}")
    }
}

/// Names the episode if anything in it panics.
pub struct SeedOnPanic(pub Server, pub u64);

impl Drop for SeedOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("That was on {:?} with SEED={}", self.0, self.1);
        }
    }
}

impl Episode {
    pub fn note(&mut self, job: Option<usize>, text: String) {
        self.notes.push(Note { at: self.world.now(), job, text });
    }

    /// Everything in the order of time, or only what bears on one job.
    pub fn trace(&self, job: Option<usize>) -> String {
        let sql = job.map(|job| self.jobs[job].plan.sql.as_str());
        let mut runs = self.world.jobs(self.server);
        runs.retain(|run| sql.is_none_or(|sql| run.sql == sql));
        let fake = self.world.fake(self.server);

        let notes =
            self.notes.iter().filter(|note| job.is_none() || note.job.is_none() || note.job == job);
        let mut lines: Vec<_> = notes.map(|note| (note.at, note.text.clone())).collect();
        let bears = |call: &&Logged| {
            sql.is_none_or(|sql| call.body.contains(sql))
                || runs.iter().any(|run| call.path.contains(&run.id))
        };
        lines.extend(fake.log().iter().filter(bears).map(|call| {
            let Logged { method, path, query, status, fault, .. } = call;
            (call.at as Millis, format!("  {method} {path}?{query} -> {status:?}, fault {fault:?}"))
        }));
        for run in &runs {
            lines.push((run.created_at as Millis, format!("    the server starts {}", run.id)));
            lines.push((
                run.ends_at as Millis,
                format!("    the server ends {}: {:?}", run.id, run.outcome),
            ));
        }
        lines.sort_by_key(|line| line.0);
        lines.iter().map(|(at, text)| format!("{at} {text}\n")).collect()
    }

    /// How often each thing of interest happened.
    pub fn tally(&self) -> Vec<(String, usize)> {
        let of_streams = (self.server == Server::Trino).then(|| self.stream_tally());
        let fake = self.world.fake(self.server);
        let calls = |test: fn(&&Logged) -> bool| fake.log().iter().filter(test).count();
        let counts = [
            ("requests", fake.log().len()),
            ("faults", calls(|call| call.fault.is_some())),
            ("throttled", calls(|call| call.fault.is_none() && call.status == Some(429))),
            // Each tab restarts once more in the calm.
            ("restarts", self.past_calls.len() - self.tabs.len()),
            ("resends", calls(|call| call.fault == Some(Effect::Resend))),
            ("cancels", self.jobs.iter().filter(|job| job.cancel_pressed).count()),
        ];
        let stored = self.jobs.iter().filter_map(|job| job.stored.as_ref());
        let ends = stored.map(|record| (format!("{:?}", record.state().phase()), 1));
        let counts = counts.into_iter().chain(of_streams.into_iter().flatten());
        ends.chain(counts.map(|(name, count)| (name.into(), count))).collect()
    }
}
