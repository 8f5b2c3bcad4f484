//! Jobs in a workbench: stored before they are sent, followed to their end, and kept as history.

mod calls;
mod cancel;
mod delete;
mod drive;
mod follow;
mod history;
mod job;
mod kept_rows;
mod load;
mod open;
mod open_as_sql;
mod refresh;
mod results;
mod resumable;
mod script;
mod session;
mod streaming;
mod submit;
mod table;

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use jobdeck_core::{Error, Result};

use self::{history::History, job::Job};
use crate::{
    catalogs::Catalogs,
    connections::Connections,
    context::Context,
    host::Collection,
    id::JobKey,
    protocol::Event,
    record::{self, JobRecord},
    results::OpenResults,
    store::{Migration, Record, RecordStore},
    stored::StoredResults,
};

impl Record for JobRecord {
    const COLLECTION: Collection = Collection::Jobs;
    const MIGRATIONS: &[Migration] = record::MIGRATIONS;
}

/// A job that still has to be followed is listed by its key.
impl Record for JobKey {
    const COLLECTION: Collection = Collection::Active;
}

pub(crate) struct Jobs {
    context: Rc<Context>,
    store: Rc<RecordStore>,
    connections: Rc<Connections>,
    catalogs: Rc<Catalogs>,
    results: Rc<OpenResults>,
    stored: Rc<StoredResults>,
    /// The jobs that are active, whichever workbench holds their claim.
    followed: RefCell<BTreeMap<JobKey, Rc<Job>>>,
    pub history: Rc<History>,
}

impl Jobs {
    pub(crate) fn new(
        context: Rc<Context>,
        store: Rc<RecordStore>,
        connections: Rc<Connections>,
        catalogs: Rc<Catalogs>,
        results: Rc<OpenResults>,
        stored: Rc<StoredResults>,
    ) -> Self {
        let history = Rc::new(History::new(context.clone(), store.clone(), connections.clone()));
        Self {
            context,
            store,
            connections,
            catalogs,
            results,
            stored,
            followed: RefCell::default(),
            history,
        }
    }

    /// The latest record of a job.
    pub(crate) async fn record(&self, key: &JobKey) -> Result<JobRecord> {
        let record = match self.followed_job(key).filter(|job| !job.deleted.get()) {
            Some(job) => Some(job.record()),
            None => self.stored(key).await,
        };
        record.ok_or_else(|| Error::Invalid("That job is no longer in the history.".into()))
    }

    async fn stored(&self, key: &JobKey) -> Option<JobRecord> {
        let mut record = self.store.get(&key.0).await?;
        self.connections.adopt_if_orphaned(&mut record);
        Some(record)
    }

    /// Puts a record in the store, and lists it for resuming for as long as it needs that.
    pub(crate) fn put(&self, record: &JobRecord) {
        self.store.put(&record.key.0, record);
        if record.is_active() {
            self.store.put(&record.key.0, &record.key);
        } else {
            self.store.delete::<JobKey>(&record.key.0);
        }
    }

    /// Shows a new or changed record to the page.
    fn show(&self, record: &JobRecord) {
        self.context.emit(Event::Job(Box::new(record.clone())));
        self.catalogs.note_writes(record);
        if self.history.insert(record) {
            self.context.emit(Event::HistoryChanged);
        }
    }

    fn followed_job(&self, key: &JobKey) -> Option<Rc<Job>> {
        self.followed.borrow().get(key).cloned()
    }
}
