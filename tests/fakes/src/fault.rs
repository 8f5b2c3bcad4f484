//! What goes wrong between a client and a server.

use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::wire::Call;

/// One thing that goes wrong with a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Effect {
    /// The connection drops before the server sees the request.
    LoseRequest,
    /// The server acts, and then the connection drops.
    LoseReply,
    /// The request arrives twice, as when a browser resends it, and the second reply comes back.
    Resend,
    /// The server refuses, in its engine's error format, and does not act.
    Status {
        status: u16,
        #[serde(default)]
        reason: String,
        /// In seconds.
        retry_after: Option<u64>,
    },
    /// The server acts, and then answers with this error status all the same.
    StatusAfter(u16),
    /// A proxy answers with a web page of this status. The server sees nothing.
    Html(u16),
    /// The server acts, and a proxy puts a web page of this status in place of its reply.
    HtmlAfter(u16),
    /// Only the first half of the body arrives.
    CutBody,
    /// A page of results is valid JSON, but its last row is not a row.
    MalformedPage,
    /// A page of results has at most this many rows.
    ShortPage(u64),
    /// The request takes this long to reach the server.
    DelayRequest(Millis),
    /// The reply takes this long to come back.
    DelayReply(Millis),
    /// Every token expires just before the call.
    ExpireTokens,
    /// A job that has not ended shows this state word.
    UnknownState(String),
    /// Every member of the reply that has this name has this value.
    Replace { member: String, value: serde_json::Value },
}

impl Effect {
    /// A refusal with a status and a BigQuery reason, and no `Retry-After`.
    pub fn status(status: u16, reason: &str) -> Self {
        Self::Status { status, reason: reason.into(), retry_after: None }
    }
}

/// An effect and the calls that suffer it. A call suffers only the first fault that strikes.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    effect: Effect,
    #[serde(default)]
    on: String,
    #[serde(default)]
    skip: u32,
    times: Option<u32>,
    rate: Option<f64>,
}

impl Fault {
    /// Strikes the next call, once.
    pub fn new(effect: Effect) -> Self {
        Self { effect, on: String::new(), skip: 0, times: None, rate: None }
    }

    /// Only calls that match: a method, the end of a path, or both, as in `POST /job/*/cancel`.
    pub fn on(self, pattern: &str) -> Self {
        Self { on: pattern.into(), ..self }
    }

    /// Lets this many matching calls pass first.
    pub fn skip(self, skip: u32) -> Self {
        Self { skip, ..self }
    }

    /// Strikes this many times.
    pub fn times(self, times: u32) -> Self {
        Self { times: Some(times), ..self }
    }

    /// Strikes this share of the matching calls, without end unless `times` is set. 1 is all.
    pub fn rate(self, rate: f64) -> Self {
        Self { rate: Some(rate), ..self }
    }

    pub(crate) fn strike(&mut self, call: &Call, rng: &mut fastrand::Rng) -> Option<Effect> {
        let left = self.times.unwrap_or(if self.rate.is_some() { u32::MAX } else { 1 });
        if left == 0 || !matches(&self.on, call.method(), call.request.uri().path()) {
            return None;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return None;
        }
        if self.rate.is_some_and(|rate| rng.f64() >= rate) {
            return None;
        }
        self.times = Some(left - 1);
        Some(self.effect.clone())
    }
}

pub(crate) fn matches(pattern: &str, method: &str, path: &str) -> bool {
    pattern.split_whitespace().all(|part| match part.strip_prefix('/') {
        None => part == method,
        Some(tail) => {
            let mut segments = path.rsplit('/');
            tail.rsplit('/').all(|want| segments.next().is_some_and(|s| want == "*" || want == s))
        }
    })
}
