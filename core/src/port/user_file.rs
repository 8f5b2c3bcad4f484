//! Files that the user picked or dropped.

use std::{ops::Range, rc::Rc};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How calls and stored jobs refer to a user's file. Its bytes never travel with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRef {
    /// What the platform knows the file by, until the program ends.
    pub id: String,
    /// The name, without its folder.
    pub name: String,
    /// The size in bytes.
    pub size: u64,
}

/// The files that the user has handed over since the program started.
pub trait UserFiles {
    /// The file with this id.
    fn find(&self, id: &str) -> Option<Rc<dyn UserFile>>;
}

/// A file that is read by ranges, so that it need not fit in memory.
#[async_trait(?Send)]
pub trait UserFile {
    /// The bytes in `range`, cut at the file's end. It fails if the file was changed or moved.
    async fn read(&self, range: Range<u64>) -> Result<Vec<u8>>;
    /// An address from which the page can download the file, if the platform has one for it.
    fn address(&self) -> Option<String> {
        None
    }
}

impl super::Platform {
    /// The file behind `file`, or an error that asks the user to choose it again.
    pub fn open_file(&self, file: &FileRef) -> Result<Rc<dyn UserFile>> {
        self.user_files.as_ref().and_then(|files| files.find(&file.id)).ok_or_else(|| {
            Error::Invalid(format!("{} is no longer open here. Choose the file again.", file.name))
        })
    }
}
