//! Durable storage: a few sorted maps from text to text.

use async_trait::async_trait;
use jobdeck_core::Result;

/// One map of the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collection {
    /// Every job's record, under a key that sorts by time.
    Jobs,
    /// The keys of jobs that have not ended, so that a start need not read all history.
    Active,
    /// Editor tabs.
    Tabs,
    /// Connections that the user added, and the last names of those that are gone.
    Connections,
    /// The pinned projects and the billing project of each connection.
    Projects,
    /// The user's own saved queries.
    Queries,
    /// The earlier texts of each of those.
    QueryVersions,
    /// The team's saved queries, as they were last fetched.
    TeamQueries,
    /// A few facts about each stored result, by its job's key.
    ResultSummaries,
    /// Each stored result's columns and the places of its rows, by its job's key.
    ResultManifests,
    /// The budget that the user has chosen for stored results.
    ResultSettings,
}

impl Collection {
    /// Every collection of the workspace.
    pub const ALL: [Self; 8] = [
        Self::Jobs,
        Self::Active,
        Self::Tabs,
        Self::Connections,
        Self::Projects,
        Self::Queries,
        Self::QueryVersions,
        Self::TeamQueries,
    ];

    /// Every collection of [`ResultStorage::index`](super::ResultStorage::index).
    pub const OF_RESULTS: [Self; 3] =
        [Self::ResultSummaries, Self::ResultManifests, Self::ResultSettings];

    /// The name under which it is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jobs => "jobs",
            Self::Active => "active",
            Self::Tabs => "tabs",
            Self::Connections => "connections",
            Self::Projects => "projects",
            Self::Queries => "queries",
            Self::QueryVersions => "query_versions",
            Self::TeamQueries => "team_queries",
            Self::ResultSummaries => "summaries",
            Self::ResultManifests => "manifests",
            Self::ResultSettings => "settings",
        }
    }
}

/// One change to the store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Write {
    pub collection: Collection,
    pub key: String,
    /// `None` deletes the entry.
    pub value: Option<String>,
}

/// Storage that outlives the program. It fails with `Error::StorageFull` or `Error::Storage`.
#[async_trait(?Send)]
pub trait Store {
    /// One entry.
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>>;
    /// Up to `limit` keys and values in key order, starting behind `after`.
    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>>;
    /// Makes all the changes or none, in the order of the calls, and ends once they are durable.
    async fn commit(&self, writes: Vec<Write>) -> Result<()>;
}
