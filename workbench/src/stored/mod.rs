//! Results in the browser's storage: written as they arrive, and read back without their engine.

mod budget;
mod calls;
mod delete;
mod format;
mod index;
mod reopen;
mod rows;
mod scratch;
mod writer;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::{Rc, Weak},
};

use jobdeck_core::{result::Results, sql::Dialect};

pub(crate) use self::{delete::Pinned, reopen::Reopened, rows::StoredRows, scratch::Scratch};
use self::{
    format::{Manifest, Summary},
    index::Index,
};
use crate::{
    connections::Connections, context::Context, id::JobKey, peers::PeerMessage, protocol::Event,
    record::JobRecord, store::RecordStore, tabs::Tabs,
};

/// How much of a job's SQL stands for its result in a list.
const TITLE_CHARS: usize = 200;

/// The note on rows that are only the first of their query's, for the reason `why`.
pub(crate) fn incomplete(why: &str) -> String {
    format!("This result is incomplete: {why}. These are only its first rows.")
}

pub(crate) struct StoredResults {
    context: Rc<Context>,
    store: Rc<RecordStore>,
    connections: Rc<Connections>,
    tabs: Rc<Tabs>,
    /// Those that this workbench reads or writes.
    open: RefCell<Vec<Weak<StoredRows>>>,
    is_giving_way: Cell<bool>,
}

impl StoredResults {
    pub(crate) fn new(
        context: Rc<Context>,
        store: Rc<RecordStore>,
        connections: Rc<Connections>,
        tabs: Rc<Tabs>,
    ) -> Self {
        Self {
            context,
            store,
            connections,
            tabs,
            open: RefCell::default(),
            is_giving_way: Cell::new(false),
        }
    }

    /// Whether there is somewhere to store results, and the connection allows it.
    pub(crate) fn is_allowed_for(&self, connection: &str) -> bool {
        self.context.host.result_storage.is_some()
            && self.connections.connection(connection).is_ok_and(|it| it.stores_results())
    }

    /// Stores the rows of a job from now on, if there is a table, somewhere to put it, and its
    /// connection allows.
    pub(crate) fn begin(
        self: &Rc<Self>,
        record: &JobRecord,
        rows: &Results,
        dialect: Dialect,
    ) -> Option<Rc<StoredRows>> {
        if !self.is_allowed_for(&record.connection) || rows.columns().is_empty() {
            return None;
        }
        let now = self.context.now();
        let title = if record.spec.sql.is_empty() { &record.spec.title } else { &record.spec.sql };
        let summary = Summary {
            job: record.key.clone(),
            connection: record.connection.clone(),
            title: title.trim_start().chars().take(TITLE_CHARS).collect(),
            folder: format!("{:016x}", self.context.random()),
            produced_at: record.status.stats.ended_at.unwrap_or(now),
            used_at: now,
            is_pinned: false,
            bytes: 0,
            rows: 0,
            is_whole: false,
            revision: 0,
        };
        let manifest = Manifest {
            columns: rows.columns().to_vec(),
            dialect,
            truncation: rows.progress().truncation,
            window_rows: rows.window_rows(),
            total_rows: None,
            early_end: None,
            files: Vec::new(),
            blocks: BTreeMap::new(),
        };
        let stored = StoredRows::new(self, summary, manifest);
        rows.archive_in(stored.clone());
        Some(stored)
    }

    /// The stored results that this workbench has open, and whose summary passes `test`.
    fn open_rows(&self, test: impl Fn(&Summary) -> bool) -> Vec<Rc<StoredRows>> {
        let mut open = self.open.borrow_mut();
        open.retain(|rows| rows.strong_count() > 0);
        open.iter().filter_map(Weak::upgrade).filter(|rows| test(&rows.summary.borrow())).collect()
    }

    /// Tells the page and the other workbenches that these results have changed.
    fn announce(&self, jobs: Vec<JobKey>) {
        self.context.announce(&PeerMessage::StoredResults(jobs.clone()));
        self.context.emit(Event::StoredResults(jobs));
    }

    pub(crate) async fn take_from_peer(&self, jobs: Vec<JobKey>) {
        let Ok(index) = Index::of(&self.context) else { return };
        for rows in self.open_rows(|summary| jobs.contains(&summary.job)) {
            if rows.is_listed()
                && let Ok(summary) = index.summary(&rows.job()).await
            {
                rows.take_summary(summary);
            }
        }
        self.context.emit(Event::StoredResults(jobs));
    }
}
