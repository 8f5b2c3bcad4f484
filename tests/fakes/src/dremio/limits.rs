//! Dremio Cloud's limits on calls per minute.

use std::collections::VecDeque;

use crate::Millis;
use crate::wire::Refusal;

const MINUTE: Millis = 60_000;

/// When each kind of call was admitted, within the last minute.
#[derive(Debug, Default)]
pub(crate) struct RateLimits {
    all: VecDeque<Millis>,
    status: VecDeque<Millis>,
    cancel: VecDeque<Millis>,
    results: VecDeque<Millis>,
}

impl RateLimits {
    pub fn admit(&mut self, path: &[&str], now: Millis) -> Result<(), Refusal> {
        let own = match path {
            ["job", _] => Some((&mut self.status, 100)),
            ["job", _, "cancel"] => Some((&mut self.cancel, 100)),
            ["job", _, "results"] => Some((&mut self.results, 1000)),
            _ => None,
        };
        let mut windows: Vec<_> = own.into_iter().chain([(&mut self.all, 1200)]).collect();
        for (calls, limit) in &mut windows {
            calls.drain(..calls.partition_point(|&at| at + MINUTE <= now));
            if calls.len() >= *limit {
                let retry_after = Some((calls[0] + MINUTE - now).div_ceil(1000));
                return Err(Refusal { retry_after, ..Refusal::new(429, "", "Too many requests") });
            }
        }
        windows.into_iter().for_each(|(calls, _)| calls.push_back(now));
        Ok(())
    }
}
