//! Calls that run, follow and find jobs.

use jobdeck_core::{
    Millis,
    job::{
        Cost, ExplainMode, JobDetails, JobSpec, JobSummary, Phase, Reference, ServerJobs,
        Transaction,
    },
};
use serde::{Deserialize, Serialize};

use crate::{
    id::{JobKey, ResultId},
    record::JobRecord,
};

calls! {
    /// Stores a job, starts it and answers at once. `Event::Job` tells the rest, and may come
    /// before the reply: keep the copy with the higher revision.
    Run { connection: String, spec: JobSpec } -> JobRecord;

    /// Asks the engine to stop a job, as soon as there is a job to stop.
    Cancel { job: JobKey } -> ();

    /// The record of a job, unless it was deleted.
    GetJob { job: JobKey } -> Option<JobRecord>;

    /// The jobs of a script's statements, as far as they have begun.
    GetStatements { job: JobKey } -> Vec<JobRecord>;

    /// Asks again about a job whose outcome is unknown. It never submits.
    Recheck { job: JobKey } -> ();

    /// The job that has the plan of a statement. It runs nothing.
    PrepareExplain { connection: String, spec: JobSpec, mode: ExplainMode } -> JobSpec;
    /// The engine's full account of a job, as of now. An `EXPLAIN` has the plan that it gave.
    Describe { job: JobKey } -> JobDetails;

    /// What to offer for editing before a job is run again.
    PrepareRerun { job: JobKey } -> JobSpec;

    /// Whether running this could change anything, so that a re-run must ask first. It fails if the
    /// connection would refuse it.
    Writes { connection: String, spec: JobSpec } -> bool;

    /// A free dry run, on connections that have a cost guard.
    Estimate { connection: String, spec: JobSpec } -> Cost;

    /// The entries `offset..offset + limit` of those that match, newest first.
    SearchHistory { filter: HistoryFilter, offset: u32, limit: u32 } -> HistoryPage;

    /// Forgets a job that has ended, and gives its record and those of its statements.
    DeleteJob { job: JobKey } -> Vec<JobRecord>;

    /// Puts back the records that `DeleteJob` gave. It runs nothing.
    RestoreJobs { records: Vec<JobRecord> } -> ();

    /// Forgets every job that matches and has ended, and tells how many there were.
    DeleteHistory { filter: HistoryFilter } -> u32;

    /// A page of the server's own list. `page` is the `next` of the one before.
    ListServerJobs { connection: String, all_users: bool, page: Option<String> } -> ServerJobs;

    /// A list of jobs as a result.
    TabulateJobs { source: JobSource } -> ResultId;
    /// Adds the engine's job `id` to the history, unless it is there, and follows it.
    OpenJob { connection: String, id: String } -> JobRecord;

    /// Lets go of a session once its jobs have ended. A transaction that is still open on its
    /// connection is rolled back.
    EndSession { session: String } -> ();

    /// Whether a transaction is known to have gone with its session.
    IsTransactionLost { connection: String, transaction: Transaction } -> bool;

    /// The branches and tags of a versioned source.
    ListReferences { connection: String, source: String } -> Vec<Reference>;

    /// The network is back or the page is visible again, so retries need not wait.
    Wake {} -> ();
}

/// Which history entries are wanted. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HistoryFilter {
    /// Words that must all occur in the SQL or the job's id, in any case.
    pub text: String,
    /// Only jobs in this state.
    pub phase: Option<Phase>,
    /// Only jobs of this connection.
    pub connection: Option<String>,
    /// Only jobs submitted at or after this moment.
    pub from: Option<Millis>,
    /// Only jobs submitted before this moment.
    pub until: Option<Millis>,
}

/// A list of jobs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum JobSource {
    /// The entries of the history that match.
    History(HistoryFilter),
    /// The jobs that a server lists for the last `days`.
    Server { connection: String, all_users: bool, days: u32 },
}

/// A stretch of the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HistoryPage {
    /// How many entries match.
    pub total: u32,
    /// What they have billed together.
    pub bytes_billed: u64,
    /// Its on-demand price in US dollars, unless a connection's rate is no longer known.
    pub usd: Option<f64>,
    /// False while older entries are still being read. `Event::HistoryChanged` follows.
    pub complete: bool,
    /// The entries asked for.
    pub entries: Vec<HistoryEntry>,
}

/// One job in the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct HistoryEntry {
    pub job: JobKey,
    pub connection: String,
    pub summary: JobSummary,
}
