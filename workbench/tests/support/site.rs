//! What a browser shares between a site's tabs: storage, locks, a channel and downloads.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    ops::Bound,
    rc::{Rc, Weak},
    sync::Arc,
};

use async_trait::async_trait;
use jobdeck_core::{Error, Result, port::*};
use jobdeck_workbench::{
    Workbench,
    host::{Claim, Collection, Peers, Store, Write},
};

#[derive(Default)]
pub struct Site {
    pub collections: RefCell<BTreeMap<Collection, BTreeMap<String, String>>>,
    /// What commits fail with. A full store still takes those that only delete.
    pub commit_error: RefCell<Option<Error>>,
    /// A commit that begins now never ends, like one that a crash cuts off.
    pub stalled: Cell<bool>,
    /// A scan never gets past its first batch.
    pub scans_stall: Cell<bool>,
    /// Finished files. A file's address is its index here.
    pub files: Rc<RefCell<Vec<Vec<u8>>>>,
    /// Every message that a page has sent to the others.
    pub announced: RefCell<Vec<String>>,
    pub(super) listeners: RefCell<Vec<Option<Rc<Workbench>>>>,
    locks: RefCell<BTreeMap<String, Arc<futures::lock::Mutex<()>>>>,
    /// The locks that have been granted, each with the index of its page.
    granted: RefCell<Vec<(usize, Weak<Held>)>>,
}

type Held = Cell<Option<futures::lock::OwnedMutexGuard<()>>>;

impl Site {
    /// Takes a page's locks from it, as the browser does when it dies.
    pub(super) fn release_locks_of(&self, page: usize) {
        self.granted.borrow_mut().retain(|(holder, held)| {
            if let Some(held) = held.upgrade().filter(|_| *holder == page) {
                held.take();
            }
            *holder != page && held.strong_count() > 0
        });
    }

    pub fn file(&self, address: &str) -> Vec<u8> {
        self.files.borrow()[address.parse::<usize>().unwrap()].clone()
    }
}

#[async_trait(?Send)]
impl Store for Site {
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>> {
        Ok(self.collections.borrow_mut().entry(collection).or_default().get(key).cloned())
    }

    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        if self.scans_stall.get() && after.is_some() {
            std::future::pending::<()>().await;
        }
        let mut collections = self.collections.borrow_mut();
        let start = after.map_or(Bound::Unbounded, Bound::Excluded);
        let entries =
            collections.entry(collection).or_default().range::<str, _>((start, Bound::Unbounded));
        Ok(entries.take(limit as usize).map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    async fn commit(&self, writes: Vec<Write>) -> Result<()> {
        if self.stalled.get() {
            std::future::pending::<()>().await;
        }
        match self.commit_error.borrow().clone() {
            Some(Error::StorageFull) if writes.iter().all(|write| write.value.is_none()) => {}
            Some(error) => return Err(error),
            None => {}
        }
        for Write { collection, key, value } in writes {
            let mut collections = self.collections.borrow_mut();
            match value {
                Some(value) => collections.entry(collection).or_default().insert(key, value),
                None => collections.entry(collection).or_default().remove(&key),
            };
        }
        Ok(())
    }
}

/// One page's end of the locks and the channel.
pub(super) struct Peer {
    pub site: Rc<Site>,
    pub index: usize,
}

#[async_trait(?Send)]
impl Peers for Peer {
    async fn claim(&self, name: &str) -> Claim {
        let lock = self.site.locks.borrow_mut().entry(name.into()).or_default().clone();
        let held = Rc::new(Held::new(Some(lock.lock_owned().await)));
        self.site.granted.borrow_mut().push((self.index, Rc::downgrade(&held)));
        Box::new(held)
    }

    fn announce(&self, message: &str) {
        self.site.announced.borrow_mut().push(message.into());
        let listeners = self.site.listeners.borrow();
        let others = listeners.iter().enumerate().filter(|(index, _)| *index != self.index);
        others
            .filter_map(|(_, bench)| bench.as_ref())
            .for_each(|bench| bench.handle_peer_message(message));
    }
}

#[async_trait(?Send)]
impl Files for Site {
    async fn create(&self, _media_type: &str) -> Result<Box<dyn FileSink>> {
        Ok(Box::new(Download { bytes: Vec::new(), finished: self.files.clone() }))
    }
}

struct Download {
    bytes: Vec<u8>,
    finished: Rc<RefCell<Vec<Vec<u8>>>>,
}

#[async_trait(?Send)]
impl FileSink for Download {
    async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.extend(bytes);
        Ok(())
    }

    async fn finish(self: Box<Self>) -> Result<String> {
        let mut finished = self.finished.borrow_mut();
        finished.push(self.bytes);
        Ok((finished.len() - 1).to_string())
    }
}
