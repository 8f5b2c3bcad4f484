//! Calls about the results that are kept in the browser's storage.

use jobdeck_core::Millis;
use serde::{Deserialize, Serialize};

use crate::id::JobKey;

calls! {
    /// What is stored, the latest used first. `Event::StoredResults` tells of changes.
    ListStoredResults {} -> StoredResultList;

    /// Keeps a stored result whatever needs the room, or stops doing so.
    PinResult { job: JobKey, is_pinned: bool } -> ();

    /// Deletes the stored rows of these jobs, pinned or not. The history keeps the jobs.
    DeleteStoredResults { jobs: Vec<JobKey> } -> ();

    /// Sets how many bytes stored results may take, or with `None` goes back to the default.
    SetResultBudget { bytes: Option<u64> } -> ();

    /// Opens a partly stored result anew, as its stored rows up to the first gap, marked as
    /// incomplete. That needs no engine. Call `GetResult` next.
    UseStoredRows { job: JobKey } -> ();
}

/// All stored results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredResultList {
    /// The latest used first.
    pub results: Vec<StoredResult>,
    /// How many bytes they may take together.
    pub budget: u64,
    /// The budget that the user has chosen, if any.
    pub chosen_budget: Option<u64>,
    /// The budget that holds otherwise.
    pub default_budget: u64,
}

/// One stored result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct StoredResult {
    pub job: JobKey,
    /// The name of its connection.
    pub connection: String,
    /// The start of its job's SQL, or else the job's title.
    pub title: String,
    pub produced_at: Millis,
    pub bytes: u64,
    /// How many rows are stored.
    pub rows: u64,
    /// Whether those are all of the query's.
    pub is_whole: bool,
    pub is_pinned: bool,
    /// Whether an editor tab shows it.
    pub is_in_tab: bool,
}

/// What the storage has of an open result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredState {
    /// When its job produced the rows.
    pub produced_at: Millis,
    /// It was opened from storage, not from its engine.
    pub is_reopened: bool,
    /// How many rows a reload would find.
    pub rows: u64,
    /// Whether those are all of the query's.
    pub is_whole: bool,
    /// Whether more are being written just now.
    pub is_writing: bool,
    /// Whether it is kept whatever needs the room.
    pub is_pinned: bool,
    /// Why no more of it is stored, as a sentence.
    pub problem: Option<String>,
}
