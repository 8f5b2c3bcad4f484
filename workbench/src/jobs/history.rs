//! The history: every job's record in the store, searched through an index in memory.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::Duration,
};

use jobdeck_core::{
    Millis, Result, case,
    job::Phase,
    sync::{Signal, until},
};
use memchr::memmem::Finder;

use crate::{
    connections::Connections,
    context::Context,
    id::JobKey,
    protocol::*,
    record::JobRecord,
    store::{FIRST_BATCH, RecordStore},
};

/// How often the page hears that more has been read. It answers with a search of the whole index.
const PROGRESS_INTERVAL: Millis = 250;
/// Older jobs are read this long after the newest, so that the page's start has the processor.
const PAUSE_AFTER_NEWEST: Duration = Duration::from_millis(500);

pub(crate) struct History {
    context: Rc<Context>,
    store: Rc<RecordStore>,
    connections: Rc<Connections>,
    index: RefCell<BTreeMap<JobKey, Indexed>>,
    reading: Cell<Reading>,
    /// Someone waits for all of it.
    is_all_wanted: Cell<bool>,
    read_more: Signal,
}

/// How much of the store is in the index. It is not read until someone searches.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Reading {
    #[default]
    NotBegun,
    Begun,
    Newest,
    All,
}

struct Indexed {
    entry: HistoryEntry,
    revision: u32,
    engine_id: Option<String>,
    /// A script stands for its statements, which are found only by their own ids.
    is_statement: bool,
    /// The SQL and the job's id, with their case folded.
    searchable: String,
}

impl History {
    pub(super) fn new(
        context: Rc<Context>,
        store: Rc<RecordStore>,
        connections: Rc<Connections>,
    ) -> Self {
        Self {
            context,
            store,
            connections,
            index: RefCell::default(),
            reading: Cell::default(),
            is_all_wanted: Cell::default(),
            read_more: Signal::default(),
        }
    }

    pub(crate) async fn search_page(self: &Rc<Self>, call: SearchHistory) -> Result<HistoryPage> {
        self.read(Reading::Newest).await;
        let wanted = call.offset..call.offset.saturating_add(call.limit);
        let complete = self.reading.get() == Reading::All;
        let mut page = HistoryPage { complete, ..HistoryPage::default() };
        let mut billed = BTreeMap::<String, u64>::new();
        self.search(&call.filter, |job| {
            if let Some(bytes @ 1..) = job.entry.summary.bytes_billed {
                let total = billed.entry(job.entry.connection.clone()).or_default();
                *total = total.saturating_add(bytes);
            }
            if wanted.contains(&page.total) {
                page.entries.push(job.entry.clone());
            }
            page.total += 1;
        });
        page.bytes_billed = billed.values().copied().fold(0, u64::saturating_add);
        page.usd = billed.iter().map(|(id, bytes)| self.connections.price(id, *bytes)).sum();
        Ok(page)
    }

    pub(crate) async fn find_results(
        self: &Rc<Self>,
        call: FindResults,
    ) -> Result<Vec<HistoryEntry>> {
        self.read_all().await;
        let limit = call.limit as usize;
        let index = self.index.borrow();
        let mut found = Vec::new();
        self.search(&HistoryFilter { text: call.text, ..HistoryFilter::default() }, |job| {
            if found.len() >= limit {
                return;
            }
            let keys = (0..).map(|place| job.entry.job.statement(place));
            let mut parts: Vec<_> = keys.map_while(|key| index.get(&key)).collect();
            if parts.is_empty() {
                parts.push(job);
            }
            parts.retain(|part| {
                matches!(part.entry.summary.phase, Phase::Running | Phase::Completed)
            });
            found.extend(parts.iter().rev().map(|part| part.entry.clone()));
        });
        found.truncate(limit);
        Ok(found)
    }

    pub(super) fn matching(&self, filter: &HistoryFilter) -> BTreeSet<JobKey> {
        let mut keys = BTreeSet::new();
        self.search(filter, |job| _ = keys.insert(job.entry.job.clone()));
        keys
    }

    /// The jobs of a connection whose submit got no reply, statements of scripts too.
    pub(super) fn unconfirmed(&self, connection: &str) -> Vec<JobKey> {
        let is_it = |job: &&Indexed| {
            let HistoryEntry { connection: own, summary, .. } = &job.entry;
            summary.phase == Phase::Unknown && job.engine_id.is_none() && own == connection
        };
        self.index.borrow().values().filter(is_it).map(|job| job.entry.job.clone()).collect()
    }

    /// The jobs that match and have ended, without the statements of scripts.
    pub(super) fn ended_jobs(&self, filter: &HistoryFilter) -> Vec<JobKey> {
        let mut keys = Vec::new();
        self.search(filter, |job| {
            let is_active = matches!(job.entry.summary.phase, Phase::Queued | Phase::Running);
            if !is_active && !job.is_statement {
                keys.push(job.entry.job.clone());
            }
        });
        keys
    }

    pub(crate) async fn read_all(self: &Rc<Self>) {
        self.is_all_wanted.set(true);
        self.read_more.raise();
        self.read(Reading::All).await;
    }

    async fn all_wanted(&self) {
        self.read_more.when(|| self.is_all_wanted.get().then_some(())).await;
    }

    async fn read(self: &Rc<Self>, wanted: Reading) {
        if self.reading.get() == Reading::NotBegun {
            self.reindex();
        }
        self.read_more.when(|| (self.reading.get() >= wanted).then_some(())).await;
    }

    /// Reads the store into the index, in the background.
    pub(crate) fn reindex(self: &Rc<Self>) {
        self.reading.set(Reading::Begun);
        let history = self.clone();
        self.context.spawn(async move {
            let mut next_progress = Millis::MIN;
            let add = async |records: Vec<JobRecord>| {
                let has_older = records.len() >= FIRST_BATCH as usize;
                let is_first = history.reading.get() == Reading::Begun;
                for mut record in records {
                    history.connections.adopt_if_orphaned(&mut record);
                    history.insert(&record);
                }
                let now = history.context.now();
                if now >= next_progress {
                    next_progress = now + PROGRESS_INTERVAL;
                    history.reach(Reading::Newest);
                }
                if is_first && has_older {
                    until(history.context.sleep(PAUSE_AFTER_NEWEST), history.all_wanted()).await;
                }
                Ok(())
            };
            if let Err(error) = history.store.scan(add).await {
                history.store.report(Some(error));
            }
            history.reach(Reading::All);
        });
    }

    fn reach(&self, reading: Reading) {
        self.reading.set(reading);
        self.read_more.raise();
        self.context.emit(Event::HistoryChanged);
    }

    pub(super) fn remove(&self, key: &JobKey) {
        self.index.borrow_mut().remove(key);
    }

    /// Whether the job's line is new or has changed.
    pub(super) fn insert(&self, record: &JobRecord) -> bool {
        let mut index = self.index.borrow_mut();
        if index.get(&record.key).is_some_and(|known| known.revision > record.revision) {
            return false;
        }
        let entry = HistoryEntry {
            job: record.key.clone(),
            connection: record.connection.clone(),
            summary: record.summary(),
        };
        let is_statement = record.part_of.is_some();
        let changed =
            !is_statement && index.get(&record.key).is_none_or(|known| known.entry != entry);
        let engine_id = record.handle().map(|handle| handle.id.clone());
        let id = engine_id.as_deref().unwrap_or_default();
        let searchable = case::fold(&format!("{}{}\n{id}", record.spec.sql, record.spec.title));
        index.insert(
            record.key.clone(),
            Indexed { entry, revision: record.revision, engine_id, is_statement, searchable },
        );
        changed
    }

    fn search(&self, filter: &HistoryFilter, mut found: impl FnMut(&Indexed)) {
        let text = case::fold(&filter.text);
        let words: Vec<_> = text.split_whitespace().map(Finder::new).collect();
        for job in self.index.borrow().values() {
            let Indexed { entry, searchable, engine_id, is_statement, .. } = job;
            let at = entry.summary.submitted_at.unwrap_or_default();
            if (!is_statement || engine_id.as_deref() == Some(filter.text.trim()))
                && filter.phase.is_none_or(|phase| phase == entry.summary.phase)
                && filter.connection.as_ref().is_none_or(|id| *id == entry.connection)
                && filter.from.is_none_or(|from| at >= from)
                && filter.until.is_none_or(|until| at < until)
                && words.iter().all(|word| word.find(searchable.as_bytes()).is_some())
            {
                found(job);
            }
        }
    }

    pub(super) fn with_statements(&self, job: &JobKey) -> Vec<JobKey> {
        let statements =
            (0..).map(|index| job.statement(index)).take_while(|key| self.contains(key));
        statements.chain([job.clone()]).collect()
    }

    pub(crate) fn contains(&self, key: &JobKey) -> bool {
        self.index.borrow().contains_key(key)
    }

    /// The job that an engine knows by `id`.
    pub(crate) fn by_engine_id(&self, connection: &str, id: &str) -> Option<JobKey> {
        let is_it = |job: &&Indexed| {
            job.engine_id.as_deref() == Some(id) && job.entry.connection == connection
        };
        self.index.borrow().values().find(is_it).map(|job| job.entry.job.clone())
    }
}
