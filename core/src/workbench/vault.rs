//! Versioned records on the store. A write is readable at once, and stays in memory for as long as
//! the store cannot take it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Workbench;
use crate::{
    Error, Result,
    port::{Shelf, Write},
    protocol::{Event, to_json},
};

/// The version of every stored record and of the workspace file.
pub(super) const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

#[derive(Default)]
pub(super) struct Vault {
    unsaved: RefCell<BTreeMap<(Shelf, String), Option<String>>>,
    saving: async_lock::Mutex<()>,
    problem: RefCell<Option<Error>>,
    /// Records that a later release wrote, or that are damaged. They are left as they are.
    pub unreadable: Cell<u32>,
}

impl Workbench {
    /// Sets or, with `None`, deletes a record. It is durable after the next [`save`](Self::save).
    pub(super) fn put<T: Serialize>(&self, shelf: Shelf, key: &str, record: Option<&T>) {
        let value = record.map(|data| to_json(&Versioned { version: FORMAT_VERSION, data }));
        self.vault.unsaved.borrow_mut().insert((shelf, key.into()), value);
    }

    pub(super) fn delete(&self, shelf: Shelf, key: &str) {
        self.put::<()>(shelf, key, None);
    }

    /// Commits all that was put. A failure is reported to the page and tried again next time.
    pub(super) async fn save(&self) {
        let _turn = self.vault.saving.lock().await;
        let batch = self.vault.unsaved.borrow().clone();
        if batch.is_empty() {
            return;
        }
        let writes = batch.iter().map(|((shelf, key), value)| Write {
            shelf: *shelf,
            key: key.clone(),
            value: value.clone(),
        });
        let mut outcome = self.host.store.commit(writes.collect()).await;
        let mut done = batch;
        if outcome == Err(Error::StorageFull) && done.values().any(Option::is_none) {
            // Deleting is how users make room, so it must not wait behind what does not fit.
            done.retain(|_, value| value.is_none());
            let deletes = done.keys().map(|(shelf, key)| Write {
                shelf: *shelf,
                key: key.clone(),
                value: None,
            });
            if self.host.store.commit(deletes.collect()).await.is_ok() {
                self.spawn(async |bench| bench.save().await);
                outcome = Ok(());
            }
        }
        if outcome.is_ok() {
            self.vault.unsaved.borrow_mut().retain(|key, value| done.get(key) != Some(value));
        }
        self.report(outcome.err());
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, shelf: Shelf, key: &str) -> Option<T> {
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
    pub(super) async fn scan<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        mut each: impl AsyncFnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let unsaved: BTreeMap<_, _> = {
            let all = self.vault.unsaved.borrow();
            all.iter()
                .filter(|((on, _), _)| *on == shelf)
                .map(|((_, key), value)| (key.clone(), value.clone()))
                .collect()
        };
        // The first batch is small, so that the newest entries show at once.
        let (mut after, mut limit) = (None, 200);
        loop {
            let mut entries = match self.host.store.scan(shelf, after.as_deref(), limit).await {
                Ok(entries) => entries,
                Err(error) if after.is_some() => return Err(error),
                Err(error) => {
                    self.report(Some(error));
                    Vec::new()
                }
            };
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
    pub(super) async fn all<T: DeserializeOwned>(&self, shelf: Shelf) -> Vec<T> {
        let mut all = Vec::new();
        let collect = async |batch| {
            all.extend(batch);
            Ok(())
        };
        if let Err(error) = self.scan(shelf, collect).await {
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

    pub(super) fn report(&self, problem: Option<Error>) {
        if self.vault.problem.replace(problem.clone()) != problem {
            self.emit(Event::Storage(problem));
        }
    }
}
