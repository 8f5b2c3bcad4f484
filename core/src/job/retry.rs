//! When to try a failed call again.

use std::time::Duration;

use crate::{Error, port::Random};

const FIRST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// How long a new job may exist and yet not be found. Google's own client waits this long for one.
pub(super) const INVISIBLE_FOR: Duration = Duration::from_secs(200);

/// How long a call is worth trying.
#[derive(Clone, Copy, Debug)]
pub(super) enum RetryPolicy {
    /// Someone waits for the answer, and would rather hear of a lasting fault soon.
    Brief,
    /// A job is running out there, so it is worth sitting out an outage of up to this long.
    Lasting(Duration),
}

/// The retries of one call.
pub(super) struct Backoff {
    policy: RetryPolicy,
    failures: u32,
    waited: Duration,
}

impl Backoff {
    pub(super) fn new(policy: RetryPolicy) -> Self {
        Self { policy, failures: 0, waited: Duration::ZERO }
    }

    /// How long to wait before trying again after `error`, or `None` to give up.
    pub(super) fn next(&mut self, error: &Error, random: &dyn Random) -> Option<Duration> {
        let (attempts, longest) = match (self.policy, error.status()) {
            (RetryPolicy::Lasting(longest), _) => (u32::MAX, longest),
            (RetryPolicy::Brief, Some(409)) => (u32::MAX, INVISIBLE_FOR),
            // The API itself said that this will pass.
            (RetryPolicy::Brief, Some(_)) => (8, Duration::from_secs(180)),
            (RetryPolicy::Brief, None) => (5, Duration::MAX),
        };
        // The last try comes as the time ends, so that all of it is used.
        let left = longest.saturating_sub(self.waited);
        let doubled = FIRST_DELAY.saturating_mul(1 << self.failures.min(16)).min(LONGEST_DELAY);
        let asked = retry_after(error).unwrap_or_default();
        let delay = jitter(doubled, 0.25, random).min(left).max(asked);
        self.failures += 1;
        self.waited = self.waited.saturating_add(delay);
        let has_time = !left.is_zero() && delay <= left;
        (error.is_transient() && self.failures < attempts && has_time).then_some(delay)
    }
}

pub(super) fn retry_after(error: &Error) -> Option<Duration> {
    match error {
        Error::Refused(refusal) => refusal.retry_after,
        _ => None,
    }
}

/// `duration`, give or take `spread` of it, so that jobs do not call in step.
pub(super) fn jitter(duration: Duration, spread: f64, random: &dyn Random) -> Duration {
    let unit = (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
    duration.mul_f64(1.0 + spread * (2.0 * unit - 1.0))
}
