//! The latest record of each job that the page has heard of.

use std::{collections::BTreeMap, sync::Arc};

use futures::StreamExt;
use jobdeck_core::{Millis, job::Phase};
use jobdeck_workbench::{
    id::JobKey,
    protocol::{Event, GetJob, HistoryFilter, SearchHistory},
    record::JobRecord,
};
use leptos::prelude::*;

use super::Batches;
use crate::ui::{
    backend::Backend,
    browser::now,
    kit::{Tasks, restarting, sleep, watch},
};

const TICK_MILLIS: u32 = 100;
/// How many unfinished jobs of each phase are looked up at the start. Others show as they change.
const LOOKED_UP: u32 = 100;

/// So many of the newest records stay in any case, since events and replies come in any order.
const RECENT: usize = 100;

pub type Job = Arc<JobRecord>;

#[derive(Clone, Copy)]
pub struct Jobs {
    backend: Backend,
    tasks: Tasks,
    batches: Batches,
    /// `None` for a job that is not in the history.
    records: RwSignal<BTreeMap<JobKey, Option<Job>>>,
    /// The jobs that have not ended, newest first.
    pub unfinished: Memo<Vec<Job>>,
    /// The time, which ticks while any job is unfinished.
    pub clock: RwSignal<Millis>,
}

impl Jobs {
    pub(super) fn new(backend: Backend, batches: Batches) -> Self {
        let records = RwSignal::new(BTreeMap::<JobKey, Option<Job>>::new());
        let unfinished = Memo::new(move |_| {
            let records = records.read();
            records.values().flatten().filter(|job| !job.state().has_ended()).cloned().collect()
        });
        let clock = RwSignal::new(now());
        let jobs = Self { backend, tasks: Tasks::here(), batches, records, unfinished, clock };
        backend.subscribe(move |event| {
            if let Event::Job(record) = event {
                jobs.learn(JobRecord::clone(record));
            }
        });
        restarting(move || {
            (!unfinished.read().is_empty()).then_some(async move {
                loop {
                    clock.set(now());
                    sleep(TICK_MILLIS).await;
                }
            })
        });
        watch(move || {
            if backend.restarts() > 0 {
                for job in unfinished.get_untracked() {
                    jobs.load(job.key.clone());
                }
            }
        });
        jobs
    }

    /// `None` until the worker has answered, and `Some(None)` if it has no such job.
    pub fn get(self, key: &JobKey) -> Option<Option<Job>> {
        self.records.read().get(key).cloned()
    }

    /// A script's statements in order, up to the first that is not known to have begun.
    pub fn statements(self, script: &JobKey) -> Vec<JobKey> {
        let is_next = |(index, job): &(u32, &Job)| {
            job.part_of.as_ref().is_some_and(|part| (&part.script, part.index) == (script, *index))
        };
        let records = self.records.read();
        let later = records.range(script.statement(0)..).filter_map(|(_, job)| job.as_ref());
        (0..).zip(later).take_while(is_next).map(|(_, job)| job.key.clone()).collect()
    }

    /// Takes a record unless a newer one is known.
    pub fn learn(self, record: JobRecord) {
        let known = untrack(|| self.get(&record.key)).flatten();
        if known.is_none_or(|known| known.revision <= record.revision) {
            self.records.write_untracked().insert(record.key.clone(), Some(Arc::new(record)));
            self.batches.defer(move || self.records.notify());
        }
    }

    /// Drops the records of older jobs that have ended, but for those `wanted` and their statements.
    pub fn forget_all_but(self, wanted: &[JobKey]) {
        let mut rank = 0;
        self.records.write_untracked().retain(|key, job| {
            rank += 1;
            let script = job.as_ref().and_then(|job| Some(&job.part_of.as_ref()?.script));
            rank <= RECENT
                || job.as_ref().is_some_and(|job| !job.state().has_ended())
                || wanted.iter().any(|wanted| wanted == key || Some(wanted) == script)
        });
    }

    /// Asks the worker for a job's record.
    pub fn load(self, key: JobKey) {
        let reply = self.backend.call(GetJob { job: key.clone() });
        self.tasks.spawn(async move {
            match reply.await {
                Ok(Some(record)) => self.learn(record),
                Ok(None) => _ = self.records.write().insert(key, None),
                // It is asked for again once the worker is back.
                Err(_) => {}
            }
        });
    }

    /// A worker has started. It counts revisions on from the stored ones, which may be behind ours.
    pub fn opened(self) {
        for record in self.records.write().values_mut().flatten() {
            Arc::make_mut(record).revision = 0;
        }
        for phase in [Phase::Queued, Phase::Running] {
            let filter = HistoryFilter { phase: Some(phase), ..HistoryFilter::default() };
            let page = self.backend.call(SearchHistory { filter, offset: 0, limit: LOOKED_UP });
            self.tasks.spawn(async move {
                let Ok(page) = page.await else { return };
                for entry in page.entries {
                    self.load(entry.job);
                }
            });
        }
    }

    /// Waits for a job to end.
    pub async fn ended(self, key: &JobKey) -> Option<Job> {
        self.when(key, |job| job.state().has_ended()).await
    }

    /// Waits until a job's record passes `test`.
    pub async fn when(self, key: &JobKey, test: fn(&JobRecord) -> bool) -> Option<Job> {
        let (sender, mut changes) = futures::channel::mpsc::unbounded();
        // The subscription lasts as long as this owner.
        let waiting = Owner::new();
        waiting.with(|| self.backend.subscribe(move |_| _ = sender.unbounded_send(())));
        loop {
            match untrack(|| self.get(key)).flatten() {
                Some(job) if !test(&job) => changes.next().await?,
                job => return job,
            }
        }
    }

    /// Calls `listener` with each job that was seen unfinished, once it has ended.
    pub fn on_end(self, listener: impl Fn(&JobRecord) + 'static) {
        let before = StoredValue::new(Vec::<Job>::new());
        watch(move || {
            let before = std::mem::replace(&mut *before.write_value(), self.unfinished.get());
            untrack(|| {
                let latest = before.iter().filter_map(|job| self.get(&job.key)?);
                for job in latest.filter(|job| job.state().has_ended()) {
                    listener(&job);
                }
            });
        });
    }
}
