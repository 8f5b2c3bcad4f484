//! A folder on the user's disk. Paths in it have `/` between their parts.

use async_trait::async_trait;
use jobdeck_core::{Millis, Result};
use serde::Deserialize;

use crate::protocol::FolderAccess;

/// The folder that the user has chosen for saved queries.
#[async_trait(?Send)]
pub trait QueryFolder {
    /// Which folder that is now, and whether it can be used.
    async fn access(&self) -> Result<FolderAccess>;
    /// The folders directly in `path`, and its files whose names end in `suffix` in any case.
    async fn list(&self, path: &str, suffix: &str) -> Result<Vec<FolderEntry>>;
    /// A file's bytes, or `None` if there is no such file.
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
    /// Replaces or makes a file, and the folders above it. A failure leaves the old bytes.
    async fn write(&self, path: &str, bytes: &[u8]) -> Result<()>;
}

/// A file or a folder in a [`QueryFolder`].
#[derive(Clone, Debug, Deserialize)]
pub struct FolderEntry {
    /// Without the folders above it.
    pub name: String,
    /// `None` for a folder.
    pub stamp: Option<FileStamp>,
}

/// What changes when a file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[allow(missing_docs)]
pub struct FileStamp {
    pub size: u64,
    pub modified_at: Millis,
}
