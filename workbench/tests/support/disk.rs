//! The browser's storage for results, with a quota, delays and crashes.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    ops::Range,
    rc::Rc,
    time::Duration,
};

use async_trait::async_trait;
use jobdeck_core::{Error, Result, port::Clock};
use jobdeck_workbench::host::{Collection, Quota, ResultFiles, Store, Write};

use super::{Site, VirtualClock};

pub struct Disk {
    clock: Rc<VirtualClock>,
    pub index: Site,
    /// By folder and number.
    pub files: RefCell<BTreeMap<(String, u32), Vec<u8>>>,
    /// How many bytes fit.
    pub quota: Cell<u64>,
    /// What the browser says instead, if it does not tell the truth.
    pub claimed_quota: Cell<Option<u64>>,
    /// What else of the site takes of the quota.
    pub other_bytes: Cell<u64>,
    /// How long each step takes. A write that is dropped meanwhile leaves half a file.
    pub delay_ms: Cell<u64>,
}

impl Disk {
    pub fn new(clock: Rc<VirtualClock>) -> Self {
        Self {
            clock,
            index: Site::default(),
            files: RefCell::default(),
            quota: Cell::new(100 << 30),
            claimed_quota: Cell::new(None),
            other_bytes: Cell::new(0),
            delay_ms: Cell::new(0),
        }
    }

    pub fn file_bytes(&self) -> u64 {
        self.files.borrow().values().map(|file| file.len() as u64).sum()
    }

    pub fn has_room_for(&self, bytes: u64) -> bool {
        self.file_bytes() + self.other_bytes.get() + bytes <= self.quota.get()
    }

    async fn delay(&self) {
        if self.delay_ms.get() > 0 {
            self.clock.sleep(Duration::from_millis(self.delay_ms.get())).await;
        }
    }
}

#[async_trait(?Send)]
impl ResultFiles for Disk {
    async fn write(&self, folder: &str, file: u32, bytes: &[u8]) -> Result<()> {
        let name = (folder.to_owned(), file);
        self.files.borrow_mut().remove(&name);
        if !self.has_room_for(bytes.len() as u64) {
            return Err(Error::StorageFull);
        }
        self.files.borrow_mut().insert(name.clone(), bytes[..bytes.len() / 2].into());
        self.delay().await;
        self.files.borrow_mut().insert(name, bytes.into());
        Ok(())
    }

    async fn read(&self, folder: &str, file: u32, range: Range<u64>) -> Result<Vec<u8>> {
        self.delay().await;
        let files = self.files.borrow();
        let bytes = files.get(&(folder.into(), file)).map_or(&[][..], Vec::as_slice);
        let cut = |at: u64| at.min(bytes.len() as u64) as usize;
        Ok(bytes[cut(range.start)..cut(range.end)].into())
    }

    async fn remove(&self, folder: &str) -> Result<()> {
        self.delay().await;
        self.files.borrow_mut().retain(|(other, _), _| other != folder);
        Ok(())
    }

    async fn folders(&self) -> Result<Vec<String>> {
        let mut folders: Vec<_> = self.files.borrow().keys().map(|name| name.0.clone()).collect();
        folders.dedup();
        Ok(folders)
    }

    async fn quota(&self) -> Result<Quota> {
        Ok(Quota {
            total_bytes: self.claimed_quota.get().unwrap_or(self.quota.get()),
            used_bytes: self.file_bytes() + self.other_bytes.get(),
        })
    }
}

#[async_trait(?Send)]
impl Store for Disk {
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>> {
        self.delay().await;
        self.index.get(collection, key).await
    }

    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        self.index.scan(collection, after, limit).await
    }

    async fn commit(&self, writes: Vec<Write>) -> Result<()> {
        self.delay().await;
        self.index.commit(writes).await?;
        self.delay().await;
        Ok(())
    }
}
