//! What a job does, and the directives that choose it.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Data, Millis};

const MARKER: &str = "-- fake:";

/// The script of one job. Each field is also a directive, as in `SELECT 1 -- fake: run_ms=3000`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// How long the job waits before it runs.
    pub queue_ms: Millis,
    /// How long it runs.
    pub run_ms: Millis,
    /// How long a cancel takes. A job that ends sooner wins the race.
    pub cancel_ms: Millis,
    /// How long its results are kept.
    pub expire_ms: Millis,
    /// The state word shown in place of `RUNNING`.
    pub state: Option<String>,
    /// Makes the job fail, with this BigQuery reason or Trino error name.
    pub fail: Option<String>,
    /// Only this many jobs with the same SQL fail; later ones succeed.
    pub fail_times: Option<u32>,
    /// The text of the failure.
    pub message: Option<String>,
    /// The line that the failure points at.
    pub line: Option<u32>,
    /// The column that the failure points at.
    pub column: u32,
    /// Makes the server itself cancel the job as its run ends, for this reason.
    pub killed: Option<String>,
    /// Which result the job has. By default numbered rows if `rows` is set, else a small sample.
    pub data: Option<Data>,
    /// How many numbered or workload rows there are.
    pub rows: Option<u64>,
    /// The number of the first numbered row.
    pub first: u64,
    /// Cuts every page to this many rows.
    pub page_rows: Option<u64>,
    /// The rows that a writing statement affects.
    pub affected: u64,
    /// The bytes that the job reads.
    pub bytes: u64,
    /// BigQuery: the accuracy that a dry run reports.
    pub accuracy: String,
    /// BigQuery: row-level security hides the job's bytes.
    pub row_security: bool,
    /// BigQuery: a script runs its statements this many times, spread over its run.
    pub loops: Option<u64>,
    /// BigQuery: where the data is.
    pub location: Option<String>,
    /// BigQuery: the result comes from the cache.
    pub cache_hit: bool,
    /// BigQuery: a warning that does not fail the job.
    pub warn: Option<String>,
    /// BigQuery: the rows that a load skips.
    pub bad_rows: u64,
    /// BigQuery: how long a new job answers 404.
    pub hidden_ms: Millis,
    /// Dremio: reflections were considered, matched and chosen.
    pub reflections: bool,
    /// Dremio: this long after its submit, the server starts the job again from `PENDING`.
    pub restart_ms: Option<Millis>,
    /// Dremio: the job shows `FAILED` for this long before that restart.
    pub failed_ms: Millis,
    /// Dremio: the server cut the result off.
    pub limited: bool,
    /// Trino: rows become ready over this much of the end of the run.
    pub stream_ms: Millis,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            queue_ms: 20,
            run_ms: 100,
            cancel_ms: 250,
            expire_ms: 24 * 3_600_000,
            state: None,
            fail: None,
            fail_times: None,
            message: None,
            line: None,
            column: 1,
            killed: None,
            data: None,
            rows: None,
            first: 0,
            page_rows: None,
            affected: 3,
            bytes: 52_428_800,
            accuracy: "PRECISE".into(),
            row_security: false,
            loops: None,
            location: None,
            cache_hit: false,
            warn: None,
            bad_rows: 0,
            hidden_ms: 0,
            reflections: false,
            restart_ms: None,
            failed_ms: 0,
            limited: false,
            stream_ms: 0,
        }
    }
}

impl Scenario {
    /// Reads `defaults`, then each `-- fake:` comment in `sql`.
    pub(crate) fn from_directives(defaults: &str, sql: &str) -> Result<Self, String> {
        let comments = sql.lines().filter_map(|line| Some(line.split_once(MARKER)?.1));
        let fields: Map<_, _> =
            [defaults].into_iter().chain(comments).flat_map(words).map(field).collect();
        serde_json::from_value(fields.into()).map_err(|error| format!("Bad directive: {error}"))
    }
}

/// Splits at spaces outside double quotes.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let at_gap = move |c: char| {
        quoted ^= c == '"';
        c.is_whitespace() && !quoted
    };
    text.split(at_gap).filter(|word| !word.is_empty())
}

fn field(word: &str) -> (String, Value) {
    let (name, text) = word.split_once('=').unwrap_or((word, "true"));
    let value = match serde_json::from_str(text) {
        // `5e12` is the handy way to write a count of bytes.
        Ok(Value::Number(number)) if number.is_f64() => number.as_f64().map(|n| n as u64).into(),
        Ok(value) => value,
        Err(_) => text.into(),
    };
    (name.into(), value)
}
