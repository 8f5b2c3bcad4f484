//! Versioned records on the store. A write is readable at once, and stays in memory for as long as
//! the store cannot take it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error, Result,
    port::{Shelf, Write},
    protocol::{Event, to_json},
    race::Lock,
    workbench::Workbench,
};

/// The version of every stored record and of the workspace file.
pub(super) const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

#[derive(Default)]
pub(in crate::workbench) struct Vault {
    unsaved: RefCell<BTreeMap<(Shelf, String), Option<String>>>,
    saving: Lock,
    problem: RefCell<Option<Error>>,
    pub has_committed: Cell<bool>,
    /// Records that a later release wrote, or that are damaged. They are left as they are.
    pub unreadable: Cell<u32>,
}

/// The keys between two others. The default is all.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys {
    pub after: Option<&'static str>,
    pub before: Option<&'static str>,
}

impl Keys {
    fn contains(self, key: &str) -> bool {
        self.after.is_none_or(|after| key > after) && self.before.is_none_or(|before| key < before)
    }
}

impl Workbench {
    /// Sets or, with `None`, deletes a record. It is durable after the next [`save`](Self::save).
    pub(in crate::workbench) fn put<T: Serialize>(
        &self,
        shelf: Shelf,
        key: &str,
        record: Option<&T>,
    ) {
        let value = record.map(|data| to_json(&Versioned { version: FORMAT_VERSION, data }));
        self.vault.unsaved.borrow_mut().insert((shelf, key.into()), value);
    }

    pub(in crate::workbench) fn delete(&self, shelf: Shelf, key: &str) {
        self.put::<()>(shelf, key, None);
    }

    /// Commits all that was put. A failure is reported to the page and tried again next time.
    pub(in crate::workbench) async fn save(&self) {
        let _turn = self.vault.saving.lock().await;
        if self.vault.unsaved.borrow().is_empty() {
            return;
        }
        let mut outcome = self.commit(|_| true).await;
        if outcome == Err(Error::StorageFull) {
            // Deleting jobs is how users make room, so it must not wait behind what does not fit.
            let is_deleted = |key: &str| {
                self.vault.unsaved.borrow().get(&(Shelf::Jobs, key.into())) == Some(&None)
            };
            if self.commit(is_deleted).await.is_ok() {
                outcome = self.commit(|_| true).await;
            }
        }
        self.report(outcome.err());
    }

    /// Commits the unsaved writes whose key is `wanted`.
    async fn commit(&self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let mut batch = self.vault.unsaved.borrow().clone();
        batch.retain(|(_, key), _| wanted(key));
        let writes = batch.iter().map(|((shelf, key), value)| Write {
            shelf: *shelf,
            key: key.clone(),
            value: value.clone(),
        });
        self.host.store.commit(writes.collect()).await?;
        self.vault.has_committed.set(true);
        self.vault.unsaved.borrow_mut().retain(|key, value| batch.get(key) != Some(value));
        Ok(())
    }

    pub(in crate::workbench) async fn get<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        key: &str,
    ) -> Option<T> {
        let unsaved = || self.vault.unsaved.borrow().get(&(shelf, key.into())).cloned();
        let value = match unsaved() {
            Some(value) => value,
            None => {
                let stored = self.host.store.get(shelf, key).await;
                unsaved()
                    .unwrap_or(stored.inspect_err(|error| self.report(Some(error.clone()))).ok()?)
            }
        };
        self.decode(&value?)
    }

    /// Hands over every record of a shelf, a batch at a time. A store that cannot be read at all
    /// counts as empty; one that fails midway is an error.
    pub(in crate::workbench) async fn scan<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        each: impl AsyncFnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        self.scan_keys(shelf, Keys::default(), each).await
    }

    async fn scan_keys<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        keys: Keys,
        mut each: impl AsyncFnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let unsaved: BTreeMap<_, _> = {
            let all = self.vault.unsaved.borrow();
            all.iter()
                .filter(|((on, key), _)| *on == shelf && keys.contains(key))
                .map(|((_, key), value)| (key.clone(), value.clone()))
                .collect()
        };
        // The first batch is small, so that the newest entries show at once.
        let (mut after, mut limit) = (keys.after.map(String::from), 200);
        loop {
            let mut entries = match self.host.store.scan(shelf, after.as_deref(), limit).await {
                Ok(entries) => entries,
                Err(error) if after.as_deref() != keys.after => return Err(error),
                Err(error) => {
                    self.report(Some(error));
                    Vec::new()
                }
            };
            entries.retain(|(key, _)| keys.contains(key));
            let is_last = entries.len() < limit as usize;
            (after, limit) = (entries.last().map(|(key, _)| key.clone()), 4000);
            entries.retain(|(key, _)| !unsaved.contains_key(key));
            let values = entries
                .iter()
                .map(|(_, value)| value)
                .chain(unsaved.values().flatten().filter(|_| is_last));
            each(values.filter_map(|value| self.decode(value)).collect()).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Every record of a small shelf.
    pub(in crate::workbench) async fn all<T: DeserializeOwned>(&self, shelf: Shelf) -> Vec<T> {
        self.all_of(shelf, Keys::default()).await
    }

    /// The records of a small part of a shelf.
    pub(super) async fn all_of<T: DeserializeOwned>(&self, shelf: Shelf, keys: Keys) -> Vec<T> {
        let mut all = Vec::new();
        let collect = async |batch| {
            all.extend(batch);
            Ok(())
        };
        if let Err(error) = self.scan_keys(shelf, keys, collect).await {
            self.report(Some(error));
        }
        all
    }

    fn decode<T: DeserializeOwned>(&self, value: &str) -> Option<T> {
        let record = serde_json::from_str::<Versioned<T>>(value)
            .ok()
            .filter(|record| record.version == FORMAT_VERSION);
        if record.is_none() {
            self.vault.unreadable.update(|count| count + 1);
        }
        record.map(|record| record.data)
    }

    /// Why saving fails, while it does.
    pub(in crate::workbench) fn storage_problem(&self) -> Option<Error> {
        self.vault.problem.borrow().clone()
    }

    pub(in crate::workbench) fn report(&self, problem: Option<Error>) {
        if self.vault.problem.replace(problem.clone()) != problem {
            self.emit(Event::Storage(problem));
        }
    }
}
