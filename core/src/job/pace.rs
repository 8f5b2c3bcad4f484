//! How often a job is asked about.

use std::time::Duration;

/// The time between polls grows with the square root of the job's age: short jobs are seen to end
/// at once, and a long one costs few requests.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    pub shortest: Duration,
    /// The time between polls for a job that is one second old.
    pub at_one_second: Duration,
    pub longest: Duration,
}

impl Pace {
    /// For an engine whose poll itself does the waiting.
    pub(crate) const NONSTOP: Self =
        Self { shortest: Duration::ZERO, at_one_second: Duration::ZERO, longest: Duration::ZERO };

    pub(crate) fn interval(&self, age: Duration) -> Duration {
        self.at_one_second.mul_f64(age.as_secs_f64().sqrt()).clamp(self.shortest, self.longest)
    }
}
