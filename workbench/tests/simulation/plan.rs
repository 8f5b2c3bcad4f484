//! What a seed chooses: the jobs, and how much goes wrong.

use fastrand::Rng;
use jobdeck_fakes::{Effect, Fault};

use super::support::Server;

pub const JOBS_PER_EPISODE: usize = 20;

/// One job that the user means to run.
pub struct Plan {
    /// Unique in its episode, so that the server's runs of it can be counted.
    pub sql: String,
    /// The numbers in its rows, unless it writes. No two jobs share one.
    pub rows: Option<std::ops::Range<u64>>,
    /// Only a cancel ends it.
    pub endless: bool,
    /// It fails in a way that calls for a new job.
    pub fails_in_passing: bool,
    /// The server itself stops it.
    pub is_killed: bool,
}

impl Plan {
    pub fn random(rng: &mut Rng, server: Server, number: usize) -> Self {
        let is_bigquery = server == Server::BigQuery;
        let (writes, endless) = (one_in(rng, 5), one_in(rng, 25));
        let rows = if one_in(rng, 80) { rng.u64(..1200) } else { rng.u64(..12) };
        let first = number as u64 * 10_000;
        let run_ms = if endless { 5 * 3_600_000 } else { up_to(rng, 4000) };
        let verb = match writes {
            true => "INSERT INTO t SELECT",
            false if !is_bigquery && one_in(rng, 10) => "EXPLAIN SELECT",
            false => "SELECT",
        };
        let mut sql = format!(
            "{verb} {number} -- fake: first={first} rows={rows} queue_ms={} run_ms={run_ms} cancel_ms={}",
            up_to(rng, 500),
            200 + up_to(rng, 2000),
        );
        let ending = match rng.u8(..20) {
            0 | 1 => " fail=invalidQuery",
            2 => " killed=overload",
            3 if is_bigquery => " fail=jobRateLimitExceeded fail_times=2",
            4 if is_bigquery => " fail=backendError",
            _ => "",
        };
        sql += ending;
        if server == Server::Trino && rng.bool() {
            let stream_ms = if rng.bool() { run_ms } else { rng.u64(..=run_ms) };
            sql += &format!(" stream_ms={stream_ms}");
        }
        let quirks = [
            " state=SOMETHING_NEW",
            " page_rows=170",
            " warn=careful",
            " restart_ms=300",
            " restart_ms=400 failed_ms=300",
        ];
        let bigquery_quirks = [" location=europe-north1", " location=EU", " hidden_ms=1500"];
        let quirks = quirks.iter().chain(bigquery_quirks.iter().filter(|_| is_bigquery));
        sql.extend(quirks.copied().filter(|_| one_in(rng, 8)));
        Self {
            sql,
            rows: (!writes).then_some(first..first + rows),
            endless,
            is_killed: ending.contains("killed"),
            fails_in_passing: ending.contains("RateLimit") || ending.contains("backendError"),
        }
    }
}

/// A browser resends submits by itself, also on a day when nothing else goes wrong.
pub fn resends(rng: &mut Rng, server: Server) -> Fault {
    Fault::new(Effect::Resend).on(server.submit()).rate(0.3 * rng.f64())
}

/// A random half of all faults. Leaving some out lets the others strike in runs.
pub fn faults(rng: &mut Rng, server: Server) -> Vec<Fault> {
    let throttle = |status, reason: &str, seconds| Effect::Status {
        status,
        reason: reason.into(),
        retry_after: Some(seconds),
    };
    let mut effects = vec![
        Effect::LoseRequest,
        Effect::LoseReply,
        throttle(429, "", rng.u64(1..10)),
        throttle(503, "backendError", rng.u64(1..10)),
        Effect::status(429, ""),
        Effect::status(500, "internalError"),
        Effect::StatusAfter(500),
        Effect::Html(200),
        Effect::Html(502),
        Effect::HtmlAfter(504),
        Effect::CutBody,
        Effect::MalformedPage,
        Effect::ShortPage(rng.u64(1..8)),
        Effect::DelayRequest(up_to(rng, 200_000)),
        Effect::DelayReply(up_to(rng, 200_000)),
        Effect::ExpireTokens,
        Effect::UnknownState("NEVER_HEARD_OF".into()),
    ];
    effects.extend((server == Server::BigQuery).then(|| Effect::status(403, "rateLimitExceeded")));
    rng.shuffle(&mut effects);
    effects.truncate(effects.len() / 2);
    let worst = [0.02, 0.06, 0.2][rng.usize(..3)];
    effects.into_iter().map(|effect| Fault::new(effect).rate(worst * rng.f64())).collect()
}

pub fn one_in(rng: &mut Rng, n: u32) -> bool {
    rng.u32(..n) == 0
}

/// Each order of magnitude is as likely as the next, since races hide at every scale.
pub fn up_to(rng: &mut Rng, most: u64) -> u64 {
    let scale = rng.u32(..=most.ilog2());
    rng.u64(..=most >> scale)
}
