//! A query plan and timeline that advance as the job runs.

use serde_json::{Value, json};

use crate::job::Job;
use crate::{Millis, Outcome};

const SLOTS: u64 = 40;
const SAMPLES: u64 = 4;

struct Stage {
    name: &'static str,
    /// When it starts and ends, in percent of the run.
    span: (u64, u64),
    units: u64,
    records: (u64, u64),
    /// A stage that spills also has one slow worker.
    spilled: u64,
    step: (&'static str, &'static str),
}

const STAGES: [Stage; 3] = [
    Stage {
        name: "S00: Input",
        span: (0, 60),
        units: 80,
        records: (4_000_000, 120_000),
        spilled: 0,
        step: ("READ", "FROM sales.orders"),
    },
    Stage {
        name: "S01: Aggregate",
        span: (45, 90),
        units: 19,
        records: (120_000, 800),
        spilled: 3 << 20,
        step: ("AGGREGATE", "GROUP BY $10 := $1"),
    },
    Stage {
        name: "S02: Output",
        span: (90, 100),
        units: 1,
        records: (800, 800),
        spilled: 0,
        step: ("WRITE", "TO __stage02_output"),
    },
];

impl Stage {
    fn units_done(&self, percent: u64) -> u64 {
        let (start, end) = self.span;
        self.units * (percent.clamp(start, end) - start) / (end - start)
    }

    fn describe(&self, id: usize, job: &Job, percent: u64, now: Millis) -> Value {
        let (start, end) = self.span;
        let run_ms = job.scenario.run_ms;
        let time =
            |at: u64| (percent >= at).then(|| (job.runs_at(now) + run_ms * at / 100).to_string());
        let done = self.units_done(percent);
        let share = |total: u64| (total * done / self.units).to_string();
        let status = match job.outcome(now) {
            _ if percent >= end => "COMPLETE",
            Outcome::Canceled => "CANCELLED",
            _ if percent >= start => "RUNNING",
            _ => "PENDING",
        };
        json!({
            "name": self.name,
            "id": id.to_string(),
            "startMs": time(start),
            "endMs": time(end),
            "inputStages": id.checked_sub(1).map(|input| [input.to_string()]),
            "waitRatioAvg": 0.05,
            "readRatioAvg": 0.3,
            "computeRatioAvg": 0.6,
            "writeRatioAvg": 0.05,
            "shuffleOutputBytes": share(self.records.1 * 24),
            "shuffleOutputBytesSpilled": share(self.spilled),
            "computeMsAvg": "100",
            "computeMsMax": if self.spilled > 0 { "900" } else { "120" },
            "recordsRead": share(self.records.0),
            "recordsWritten": share(self.records.1),
            "parallelInputs": self.units.to_string(),
            "completedParallelInputs": done.to_string(),
            "status": status,
            "steps": [{ "kind": self.step.0, "substeps": [self.step.1] }],
            "slotMs": share(run_ms * SLOTS * self.units / 100),
        })
    }
}

/// The part of a query's statistics that tells its progress. A cache hit has none.
pub(super) fn statistics(job: &Job, now: Millis) -> Value {
    let (elapsed, run_ms) = (job.elapsed(now), job.scenario.run_ms);
    if elapsed == 0 || job.scenario.cache_hit {
        return json!({});
    }
    let percent = |elapsed| elapsed * 100 / run_ms;
    let stages = STAGES.iter().enumerate();
    let plan: Value = stages.map(|(id, s)| s.describe(id, job, percent(elapsed), now)).collect();
    let earlier = (1..SAMPLES).map(|n| run_ms * n / SAMPLES).filter(|&at| at < elapsed);
    let timeline: Value = earlier.chain([elapsed]).map(|at| sample(at, percent(at))).collect();
    json!({ "queryPlan": plan, "timeline": timeline, "totalSlotMs": (elapsed * SLOTS).to_string() })
}

fn sample(elapsed: Millis, percent: u64) -> Value {
    let done: u64 = STAGES.iter().map(|stage| stage.units_done(percent)).sum();
    // Only stages that have started count as pending work, so that figure can rise.
    let known: u64 = STAGES.iter().filter(|s| percent >= s.span.0).map(|s| s.units).sum();
    json!({
        "elapsedMs": elapsed.to_string(),
        "totalSlotMs": (elapsed * SLOTS).to_string(),
        "pendingUnits": (known - done).to_string(),
        "completedUnits": done.to_string(),
        "activeUnits": (known - done).min(SLOTS).to_string(),
    })
}
