//! How often a job is asked about.

use std::time::Duration;

/// The time between polls grows with the square root of the job's age: short jobs are seen to end
/// at once, and a long one costs few requests. Where jobs of each order of magnitude are equally
/// common, no other schedule with as many polls sees their ends sooner on average.
#[derive(Clone, Copy, Debug)]
pub struct PollSchedule {
    /// The least time between polls.
    pub shortest: Duration,
    /// The time between polls for a job that is one second old.
    pub at_one_second: Duration,
    /// The most time between polls.
    pub longest: Duration,
}

impl PollSchedule {
    /// For an engine whose poll itself does the waiting.
    pub const NONSTOP: Self =
        Self { shortest: Duration::ZERO, at_one_second: Duration::ZERO, longest: Duration::ZERO };

    pub(crate) fn interval(&self, age: Duration) -> Duration {
        self.at_one_second.mul_f64(age.as_secs_f64().sqrt()).clamp(self.shortest, self.longest)
    }
}
