//! What workbenches that share a store tell each other. It never includes a secret.

use serde::{Deserialize, Serialize};

use crate::{
    id::JobKey,
    protocol::{ClosedTab, EditorTab},
    record::JobRecord,
};

#[derive(Serialize, Deserialize)]
pub(crate) enum PeerMessage {
    Job(Box<JobRecord>),
    /// Whoever follows this job is to cancel it.
    Cancel(JobKey),
    JobsDeleted(Vec<JobKey>),
    JobsImported,
    TabSaved(Box<EditorTab>),
    TabClosed(String),
    ClosedTabs(Vec<ClosedTab>),
    ConnectionsChanged,
    /// The user's own saved queries with these ids were added, changed or deleted.
    QueriesChanged(Vec<String>),
    /// The stored rows of these jobs have changed: more came, or they were pinned or deleted.
    StoredResults(Vec<JobKey>),
}
