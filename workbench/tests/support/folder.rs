//! The user's files, in memory.

use std::{cell::RefCell, collections::BTreeMap, ops::Range, rc::Rc};

use async_trait::async_trait;
use jobdeck_core::{
    Result,
    port::{FileRef, UserFile, UserFiles},
};

#[derive(Default)]
pub struct Folder(RefCell<BTreeMap<String, Rc<Bytes>>>);

struct Bytes(Vec<u8>);

impl Folder {
    /// Hands a file over, as the page does when the user picks one.
    pub fn add(&self, name: &str, bytes: impl Into<Vec<u8>>) -> FileRef {
        let (id, bytes) = (format!("file-{}", self.0.borrow().len()), bytes.into());
        let file = FileRef { id: id.clone(), name: name.into(), size: bytes.len() as u64 };
        self.0.borrow_mut().insert(id, Rc::new(Bytes(bytes)));
        file
    }
}

impl UserFiles for Folder {
    fn find(&self, id: &str) -> Option<Rc<dyn UserFile>> {
        Some(self.0.borrow().get(id)?.clone())
    }
}

#[async_trait(?Send)]
impl UserFile for Bytes {
    async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let cut = |at: u64| at.min(self.0.len() as u64) as usize;
        Ok(self.0[cut(range.start)..cut(range.end)].to_vec())
    }
}
