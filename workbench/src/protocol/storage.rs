//! Calls about what Local keeps in the browser.

use jobdeck_core::catalog::StorageUsage;
use serde::{Deserialize, Serialize};

use crate::id::JobKey;

/// A file that is ready for the page to save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Download {
    /// The name to save it under.
    pub name: String,
    /// Where it can be fetched for a short while.
    pub address: String,
}

calls! {
    /// Local's stored databases.
    GetLocalStorage {} -> StorageUsage;

    /// A stored database's file, and its write-ahead log unless that is empty.
    DownloadDatabase { path: String } -> Vec<Download>;

    /// Deletes a stored database for good.
    DeleteDatabase { path: String } -> ();

    /// Downloads one of DuckDB's extensions from its repository, keeps it and loads it.
    DownloadExtension { name: String } -> ();

    /// The file that the job wrote, or a ZIP archive of several. Only the browser tab that ran the
    /// job has them, until it is reloaded.
    DownloadJobFiles { job: JobKey } -> Option<Download>;
}
