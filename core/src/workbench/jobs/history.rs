//! The history: every job's record in the store, searched through an index in memory.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use memchr::memmem::Finder;

use crate::{
    Error, Result,
    job::{JobKey, JobRecord, Phase},
    port::Shelf,
    protocol::*,
    race::Signal,
    workbench::{Answer, Workbench, news::News},
};

#[derive(Default)]
pub(in crate::workbench) struct History {
    index: RefCell<BTreeMap<JobKey, Indexed>>,
    reading: Cell<Reading>,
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
    /// The SQL and the job's id, in lower case.
    searchable: String,
}

impl History {
    /// Whether the job's line is new or has changed.
    fn insert(&self, record: &JobRecord) -> bool {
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
        let engine_id = record.handle.as_ref().map(|handle| handle.id.clone());
        let searchable = format!(
            "{}{}\n{}",
            record.spec.sql,
            record.spec.title,
            engine_id.as_deref().unwrap_or_default()
        )
        .to_lowercase();
        index.insert(
            record.key.clone(),
            Indexed { entry, revision: record.revision, engine_id, is_statement, searchable },
        );
        changed
    }

    fn search(&self, filter: &HistoryFilter, mut found: impl FnMut(&HistoryEntry)) {
        let text = filter.text.to_lowercase();
        let words: Vec<_> = text.split_whitespace().map(Finder::new).collect();
        for Indexed { entry, searchable, engine_id, is_statement, .. } in
            self.index.borrow().values()
        {
            let at = entry.summary.submitted_at.unwrap_or_default();
            if (!is_statement || engine_id.as_deref() == Some(filter.text.trim()))
                && filter.phase.is_none_or(|phase| phase == entry.summary.phase)
                && filter.connection.as_ref().is_none_or(|name| *name == entry.connection)
                && filter.from.is_none_or(|from| at >= from)
                && filter.until.is_none_or(|until| at < until)
                && words.iter().all(|word| word.find(searchable.as_bytes()).is_some())
            {
                found(entry);
            }
        }
    }

    fn with_statements(&self, job: &JobKey) -> Vec<JobKey> {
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

impl Workbench {
    /// Shows a new or changed record to the page.
    pub(super) fn show(&self, record: &JobRecord) {
        self.emit(Event::Job(Box::new(record.clone())));
        self.note_writes(record);
        if self.history.insert(record) {
            self.emit(Event::HistoryChanged);
        }
    }

    /// Puts a record in the store, and lists it for resuming for as long as it needs that.
    pub(in crate::workbench) fn put_job(&self, record: &JobRecord) {
        self.put(Shelf::Jobs, &record.key.0, Some(record));
        self.put(Shelf::Active, &record.key.0, record.is_active().then_some(&record.key));
    }

    pub(in crate::workbench) async fn read_all_history(&self) {
        self.read_history(Reading::All).await;
    }

    async fn read_history(&self, wanted: Reading) {
        if self.history.reading.get() == Reading::NotBegun {
            self.reindex();
        }
        self.history.read_more.when(|| (self.history.reading.get() >= wanted).then_some(())).await;
    }

    /// Reads the store into the index, in the background.
    pub(in crate::workbench) fn reindex(&self) {
        self.history.reading.set(Reading::Begun);
        self.spawn(async |bench| {
            let reached = |reading| {
                bench.history.reading.set(reading);
                bench.history.read_more.raise();
                bench.emit(Event::HistoryChanged);
            };
            let add = async |records: Vec<JobRecord>| {
                records.iter().for_each(|record| _ = bench.history.insert(record));
                reached(Reading::Newest);
                Ok(())
            };
            if let Err(error) = bench.scan(Shelf::Jobs, add).await {
                bench.report(Some(error));
            }
            reached(Reading::All);
        });
    }

    /// Drops deleted jobs from memory.
    pub(in crate::workbench) fn forget(&self, keys: &[JobKey]) {
        for key in keys {
            self.history.index.borrow_mut().remove(key);
            self.followed.abandon(key);
            self.release_results(key);
        }
        self.emit(Event::HistoryChanged);
    }

    async fn delete_jobs(&self, jobs: Vec<JobKey>) {
        let keys: Vec<_> = jobs.iter().flat_map(|job| self.history.with_statements(job)).collect();
        for key in &keys {
            self.delete(Shelf::Jobs, &key.0);
            self.delete(Shelf::Active, &key.0);
        }
        self.forget(&keys);
        self.announce(&News::JobsDeleted(keys));
        self.save().await;
    }
}

impl Answer for SearchHistory {
    async fn answer(self, bench: &Workbench) -> Result<HistoryPage> {
        bench.read_history(Reading::Newest).await;
        let wanted = self.offset..self.offset.saturating_add(self.limit);
        let mut page = HistoryPage {
            complete: bench.history.reading.get() == Reading::All,
            ..HistoryPage::default()
        };
        bench.history.search(&self.filter, |entry| {
            if wanted.contains(&page.total) {
                page.entries.push(entry.clone());
            }
            page.total += 1;
        });
        Ok(page)
    }
}

impl Answer for DeleteJob {
    async fn answer(self, bench: &Workbench) -> Result<Vec<JobRecord>> {
        let record = bench.record(&self.job).await?;
        if record.part_of.is_some() {
            return Err(Error::Invalid("A statement is deleted with its script.".into()));
        }
        if !record.state().has_ended() {
            return Err(Error::Invalid(
                "A job that has not ended cannot be deleted. Cancel it first.".into(),
            ));
        }
        if record.script.is_some() {
            bench.read_all_history().await;
        }
        let mut records = Vec::new();
        for key in bench.history.with_statements(&self.job) {
            records.extend(bench.record(&key).await.ok());
        }
        bench.delete_jobs(vec![self.job]).await;
        Ok(records)
    }
}

impl Answer for RestoreJobs {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        self.records.iter().for_each(|record| bench.put_job(record));
        bench.save().await;
        for record in self.records {
            bench.show(&record);
            bench.announce(&News::Job(record.into()));
        }
        Ok(())
    }
}

impl Answer for DeleteHistory {
    async fn answer(self, bench: &Workbench) -> Result<u32> {
        bench.read_all_history().await;
        let mut keys = Vec::new();
        bench.history.search(&self.filter, |entry| {
            if !matches!(entry.summary.phase, Phase::Queued | Phase::Running) {
                keys.push(entry.job.clone());
            }
        });
        keys.retain(|key| {
            bench.history.index.borrow().get(key).is_some_and(|job| !job.is_statement)
        });
        let count = keys.len() as u32;
        bench.delete_jobs(keys).await;
        Ok(count)
    }
}
