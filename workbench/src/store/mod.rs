//! Versioned records on the store. A write is readable at once, and stays in memory for as long as
//! the store cannot take it.

mod format;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use futures::future::LocalBoxFuture;
use jobdeck_core::{Error, Result, sync::Lock};

pub(crate) use self::format::{Migration, Record, Unreadable, Versioned, decode, encode, upgrade};
use crate::{
    context::Context,
    host::{Collection, Write},
    protocol::Event,
};

/// Frees about this many bytes of the storage that the store shares, and tells whether it freed any.
type MakeRoom = Box<dyn Fn(u64) -> LocalBoxFuture<'static, bool>>;

/// How many records a scan reads at first: a page of the history, so that it shows at once.
pub(crate) const FIRST_BATCH: u32 = 100;
/// A long scan reads so many at a time. Every other call waits while a batch is decoded.
const BACKGROUND_BATCH: u32 = 400;
/// The same for a small collection, which someone is waiting for.
const AWAITED_BATCH: u32 = 4000;

pub(crate) struct RecordStore {
    context: Rc<Context>,
    /// `None` is a deletion.
    unsaved: RefCell<BTreeMap<(Collection, String), Option<String>>>,
    saving: Lock,
    problem: RefCell<Option<Error>>,
    has_committed: Cell<bool>,
    /// How many records were damaged, or written by a later release. They are left as they are.
    unreadable: Cell<u32>,
    pub make_room: OnceCell<MakeRoom>,
}

/// The keys between two others. The default is all.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeyRange {
    pub after: Option<&'static str>,
    pub before: Option<&'static str>,
}

impl KeyRange {
    fn contains(self, key: &str) -> bool {
        self.after.is_none_or(|after| key > after) && self.before.is_none_or(|before| key < before)
    }
}

impl RecordStore {
    pub(crate) fn new(context: Rc<Context>) -> Self {
        Self {
            context,
            unsaved: RefCell::default(),
            saving: Lock::default(),
            problem: RefCell::default(),
            has_committed: Cell::new(false),
            unreadable: Cell::new(0),
            make_room: OnceCell::new(),
        }
    }

    /// Sets a record. It is durable after the next [`save`](Self::save).
    pub(crate) fn put<T: Record>(&self, key: &str, record: &T) {
        self.unsaved.borrow_mut().insert((T::COLLECTION, key.into()), Some(encode(record)));
    }

    pub(crate) fn delete<T: Record>(&self, key: &str) {
        self.unsaved.borrow_mut().insert((T::COLLECTION, key.into()), None);
    }

    /// Commits all that was put. A failure is reported to the page and tried again next time.
    pub(crate) async fn save(&self) {
        let _turn = self.saving.lock().await;
        if self.unsaved.borrow().is_empty() {
            return;
        }
        let mut outcome = self.commit(|_| true).await;
        while outcome == Err(Error::StorageFull) && self.ask_for_room().await {
            outcome = self.commit(|_| true).await;
        }
        if outcome == Err(Error::StorageFull) {
            // Deleting jobs is how users make room, so it must not wait behind what does not fit.
            let is_deleted = |key: &str| {
                self.unsaved.borrow().get(&(Collection::Jobs, key.into())) == Some(&None)
            };
            if self.commit(is_deleted).await.is_ok() {
                outcome = self.commit(|_| true).await;
            }
        }
        self.report(outcome.err());
    }

    async fn ask_for_room(&self) -> bool {
        let Some(make_room) = self.make_room.get() else { return false };
        let bytes: usize = self.unsaved.borrow().values().flatten().map(String::len).sum();
        make_room(bytes as u64).await
    }

    /// Commits the unsaved writes whose key is `wanted`.
    async fn commit(&self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let mut batch = self.unsaved.borrow().clone();
        batch.retain(|(_, key), _| wanted(key));
        let writes = batch.iter().map(|((collection, key), value)| Write {
            collection: *collection,
            key: key.clone(),
            value: value.clone(),
        });
        self.context.host.store.commit(writes.collect()).await?;
        self.has_committed.set(true);
        self.unsaved.borrow_mut().retain(|key, value| batch.get(key) != Some(value));
        Ok(())
    }

    pub(crate) async fn get<T: Record>(&self, key: &str) -> Option<T> {
        let unsaved = || self.unsaved.borrow().get(&(T::COLLECTION, key.into())).cloned();
        let value = match unsaved() {
            Some(value) => value,
            None => {
                let stored = self.context.host.store.get(T::COLLECTION, key).await;
                match stored {
                    // A write that was made meanwhile is newer.
                    Ok(stored) => unsaved().unwrap_or(stored),
                    Err(error) => {
                        self.report(Some(error));
                        None
                    }
                }
            }
        };
        self.decode(&value?)
    }

    /// Hands over every record of a collection, a batch at a time. A store that cannot be read at all
    /// counts as empty; one that fails midway is an error.
    pub(crate) async fn scan<T: Record>(
        &self,
        each: impl AsyncFnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        self.scan_keys(KeyRange::default(), BACKGROUND_BATCH, each).await
    }

    async fn scan_keys<T: Record>(
        &self,
        keys: KeyRange,
        batch: u32,
        mut each: impl AsyncFnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let unsaved: BTreeMap<_, _> = {
            let all = self.unsaved.borrow();
            all.iter()
                .filter(|((on, key), _)| *on == T::COLLECTION && keys.contains(key))
                .map(|((_, key), value)| (key.clone(), value.clone()))
                .collect()
        };
        let (mut after, mut limit) = (keys.after.map(String::from), FIRST_BATCH);
        loop {
            let mut entries =
                match self.context.host.store.scan(T::COLLECTION, after.as_deref(), limit).await {
                    Ok(entries) => entries,
                    Err(error) if after.as_deref() != keys.after => return Err(error),
                    Err(error) => {
                        self.report(Some(error));
                        Vec::new()
                    }
                };
            entries.retain(|(key, _)| keys.contains(key));
            let is_last = entries.len() < limit as usize;
            after = entries.last().map(|(key, _)| key.clone());
            limit = batch;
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

    /// Every record of a small collection.
    pub(crate) async fn all<T: Record>(&self) -> Vec<T> {
        self.all_in(KeyRange::default()).await
    }

    /// The records of a small part of a collection.
    pub(crate) async fn all_in<T: Record>(&self, keys: KeyRange) -> Vec<T> {
        let mut all = Vec::new();
        let collect = async |batch| {
            all.extend(batch);
            Ok(())
        };
        if let Err(error) = self.scan_keys(keys, AWAITED_BATCH, collect).await {
            self.report(Some(error));
        }
        all
    }

    /// Whether the store itself has the record, whatever is unsaved.
    pub(crate) async fn is_stored<T: Record>(&self, key: &str) -> Result<bool> {
        Ok(self.context.host.store.get(T::COLLECTION, key).await?.is_some())
    }

    /// Whether the next start could find the record.
    pub(crate) async fn may_be_stored<T: Record>(&self, key: &str) -> bool {
        self.is_stored::<T>(key).await.unwrap_or(self.has_committed.get())
    }

    fn decode<T: Record>(&self, value: &str) -> Option<T> {
        let record = decode(value).ok();
        if record.is_none() {
            self.unreadable.update(|count| count + 1);
        }
        record
    }

    /// How many records could not be read since this was last asked.
    pub(crate) fn take_unreadable(&self) -> u32 {
        self.unreadable.take()
    }

    /// Why saving fails, while it does.
    pub(crate) fn problem(&self) -> Option<Error> {
        self.problem.borrow().clone()
    }

    pub(crate) fn report(&self, problem: Option<Error>) {
        if self.problem.replace(problem.clone()) != problem {
            self.context.emit(Event::Storage(problem));
        }
    }
}
