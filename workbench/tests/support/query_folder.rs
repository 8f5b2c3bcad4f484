//! A folder on disk that other programs change too.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use async_trait::async_trait;
use jobdeck_core::{Error, Result};
use jobdeck_workbench::{
    host::{FileStamp, FolderEntry, QueryFolder},
    protocol::FolderAccess,
};

#[derive(Default)]
pub struct Checkout {
    pub access: RefCell<FolderAccess>,
    /// Each with the number of the write that made it.
    pub files: RefCell<BTreeMap<String, (Vec<u8>, i64)>>,
    pub writes: Cell<i64>,
    pub reads: Cell<usize>,
}

impl Checkout {
    pub fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.writes.update(|writes| writes + 1);
        self.files.borrow_mut().insert(path.into(), (bytes.into(), self.writes.get()));
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.files.borrow()[path].0.clone()).unwrap()
    }

    fn check_access(&self) -> Result<()> {
        match *self.access.borrow() {
            FolderAccess::Open(_) => Ok(()),
            _ => Err(Error::Invalid("Not allowed.".into())),
        }
    }
}

#[async_trait(?Send)]
impl QueryFolder for Checkout {
    async fn access(&self) -> Result<FolderAccess> {
        Ok(self.access.borrow().clone())
    }

    async fn list(&self, path: &str, suffix: &str) -> Result<Vec<FolderEntry>> {
        self.check_access()?;
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let mut entries = BTreeMap::new();
        for (file, (bytes, modified_at)) in &*self.files.borrow() {
            let Some(rest) = file.strip_prefix(&prefix) else { continue };
            if let Some((folder, _)) = rest.split_once('/') {
                entries.insert(folder.to_owned(), None);
            } else if rest.to_lowercase().ends_with(suffix) {
                let stamp = FileStamp { size: bytes.len() as u64, modified_at: *modified_at };
                entries.insert(rest.to_owned(), Some(stamp));
            }
        }
        Ok(entries.into_iter().map(|(name, stamp)| FolderEntry { name, stamp }).collect())
    }

    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.check_access()?;
        self.reads.update(|reads| reads + 1);
        Ok(self.files.borrow().get(path).map(|(bytes, _)| bytes.clone()))
    }

    async fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.check_access()?;
        self.put(path, bytes);
        Ok(())
    }
}
