//! Where results are stored: rows in files, and what says which rows those are in an index.

use std::{ops::Range, rc::Rc};

use async_trait::async_trait;
use jobdeck_core::Result;

use super::Store;

/// The storage for results, which workbenches share as they share the workspace.
#[derive(Clone)]
pub struct ResultStorage {
    /// Holds [`Collection::OF_RESULTS`](super::Collection::OF_RESULTS).
    pub index: Rc<dyn Store>,
    /// Holds the rows.
    pub files: Rc<dyn ResultFiles>,
}

/// Numbered files in named folders. A crash may leave a file with any content, also one whose
/// write had ended. It fails with `Error::StorageFull` or `Error::Storage`.
#[async_trait(?Send)]
pub trait ResultFiles {
    /// Makes or replaces a file, and its folder if need be. A write that fails leaves no file.
    async fn write(&self, folder: &str, file: u32, bytes: &[u8]) -> Result<()>;
    /// The bytes in `range`, cut at the file's end. A file that is missing has none.
    async fn read(&self, folder: &str, file: u32, range: Range<u64>) -> Result<Vec<u8>>;
    /// Removes a folder with its files, if it is there.
    async fn remove(&self, folder: &str) -> Result<()>;
    /// The names of all folders.
    async fn folders(&self) -> Result<Vec<String>>;
    /// The room that these files share with all else that the site stores.
    async fn quota(&self) -> Result<Quota>;
}

/// How much a site may store, and how much it does. Both are estimates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Quota {
    pub total_bytes: u64,
    pub used_bytes: u64,
}
