//! A job as one line of a list.

use serde::{Deserialize, Serialize};

use super::{JobKind, JobSpec, JobStatus, Phase};
use crate::{sql, time::Millis};

/// One line of a list of jobs, ours or the server's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobSummary {
    /// The start of its SQL on one line, or what it does if it has none.
    pub title: String,
    /// Its state.
    pub phase: Phase,
    /// When it was submitted.
    pub submitted_at: Option<Millis>,
    /// How long it took, once it has ended.
    pub duration: Option<Millis>,
    /// Rows returned or affected.
    pub rows: Option<u64>,
    /// What it cost.
    pub bytes_billed: Option<u64>,
    /// Whether its result came from the engine's cache.
    pub cache_hit: Option<bool>,
}

impl JobSummary {
    /// The line of a job that was asked `spec`.
    pub fn new(spec: &JobSpec, status: &JobStatus, submitted_at: Option<Millis>) -> Self {
        const TITLE_CHARS: usize = 200;
        let words = sql::without_leading_comments(&spec.sql)
            .split_whitespace()
            .flat_map(|word| " ".chars().chain(word.chars()));
        let title = match spec.kind {
            JobKind::Query if spec.sql.is_empty() => "Query job".into(),
            JobKind::Query => words.skip(1).take(TITLE_CHARS).collect(),
            _ if !spec.title.is_empty() => spec.title.chars().take(TITLE_CHARS).collect(),
            kind => format!("{kind:?} job"),
        };
        Self {
            title,
            phase: status.state.phase(),
            submitted_at,
            duration: status.duration(),
            rows: status.stats.rows_affected.or(status.stats.rows_returned),
            bytes_billed: status.stats.bytes_billed,
            cache_hit: status.stats.cache_hit,
        }
    }
}
