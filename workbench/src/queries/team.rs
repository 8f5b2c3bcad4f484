//! The team's queries: files on a static host, named by an index. The store keeps what was last
//! fetched, for when the host cannot be reached.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::Duration,
};

use futures::{StreamExt, stream};
use jobdeck_core::{
    Error, Millis, Result,
    sync::{Lock, until},
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{check_count, decode, index::Index, path::without_suffix, tree::Heading};
use crate::{
    connections::Connections,
    context::Context,
    host::Collection,
    protocol::{Event, FetchTeamQueries, QueryId, QuerySource, SavedQuery},
    store::{Record, RecordStore},
};

/// Browsers open six connections to a host, and engines behind the site's proxy need some too.
const FETCHES_AT_ONCE: usize = 3;
/// Of the files that are known, a start fetches only this many anew, the longest unchecked first.
const RECHECKED_AT_START: usize = 500;
/// How long opening a query waits for the host, if it has an earlier copy to show.
const WAIT_FOR_FRESH: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
struct CachedQuery {
    /// As the index has it.
    file: String,
    text: String,
    fetched_at: Millis,
}

impl Record for CachedQuery {
    const COLLECTION: Collection = Collection::TeamQueries;
}

pub(crate) struct Team {
    context: Rc<Context>,
    store: Rc<RecordStore>,
    connections: Rc<Connections>,
    index: Rc<RefCell<Index>>,
    /// `None` until the store has been read.
    fetched_at: RefCell<Option<BTreeMap<String, Millis>>>,
    /// Why the index did not come.
    problem: RefCell<Option<Error>>,
    is_fetched: Cell<bool>,
    loading: Lock,
    fetching: Lock,
}

impl Team {
    pub(super) fn new(
        context: Rc<Context>,
        store: Rc<RecordStore>,
        connections: Rc<Connections>,
        index: Rc<RefCell<Index>>,
    ) -> Self {
        Self {
            context,
            store,
            connections,
            index,
            fetched_at: RefCell::default(),
            problem: RefCell::default(),
            is_fetched: Cell::new(false),
            loading: Lock::default(),
            fetching: Lock::default(),
        }
    }

    pub(super) async fn load(&self) {
        let _turn = self.loading.lock().await;
        if self.fetched_at.borrow().is_none() {
            let mut fetched_at = BTreeMap::new();
            for query in self.store.all::<CachedQuery>().await {
                self.note(&query.file, Ok(query.text));
                fetched_at.insert(query.file, query.fetched_at);
            }
            self.fetched_at.replace(Some(fetched_at));
        }
    }

    pub(super) fn heading(&self) -> Option<Heading> {
        let has_any = self.index.borrow().of(QuerySource::Team).next().is_some();
        (has_any || self.connections.team_index().is_some()).then(|| Heading {
            source: QuerySource::Team,
            title: "Team".into(),
            problem: self.problem.borrow().as_ref().map(Error::to_string),
            when_empty: if self.is_fetched.get() {
                "The index lists no queries"
            } else {
                "Fetching…"
            },
        })
    }

    pub(crate) async fn fetch(&self, call: FetchTeamQueries) -> Result<()> {
        self.load().await;
        let _turn = self.fetching.lock().await;
        let listed = self.fetch_index().await;
        self.is_fetched.set(true);
        self.problem.replace(listed.as_ref().err().cloned());
        if let Ok(files) = &listed {
            for file in self.index.borrow_mut().retain(QuerySource::Team, |it| files.contains(it)) {
                self.store.delete::<CachedQuery>(&file);
            }
        }
        let mut files: Vec<_> =
            listed.iter().flatten().map(|it| (self.cached_at(it), it)).collect();
        files.sort_unstable();
        let new = files.partition_point(|(cached_at, _)| cached_at.is_none());
        for (_, file) in &files[..new] {
            self.note(file, Err(Error::Invalid("It has not been fetched yet.".into())));
        }
        files.truncate(if call.all { usize::MAX } else { new + RECHECKED_AT_START });
        self.context.emit(Event::QueriesChanged);
        for batch in files.chunks(200) {
            let fetch = async |&(_, file): &(_, &String)| _ = self.fetch_file(file).await;
            stream::iter(batch).for_each_concurrent(FETCHES_AT_ONCE, fetch).await;
            self.store.save().await;
            self.context.emit(Event::QueriesChanged);
        }
        self.store.save().await;
        Ok(())
    }

    pub(super) async fn read(&self, file: &str) -> Result<Option<SavedQuery>> {
        let id = id_of(file);
        let text = || self.index.borrow().get(&id).map(|item| item.text.clone());
        let old_text = text();
        if old_text.is_none() {
            // Another browser tab may have a newer index.
            let listed = until(self.context.sleep(WAIT_FOR_FRESH), self.fetch_index()).await;
            let was_fetched = self.is_fetched.get() && self.problem.borrow().is_none();
            match listed.and_then(Result::ok) {
                Some(files) if files.contains(file) => {}
                None if !was_fetched => {
                    return Err(Error::Invalid("The team’s index has not been fetched.".into()));
                }
                _ => return Ok(None),
            }
        }
        let cached_at = self.cached_at(file);
        let is_fresh = match cached_at {
            Some(_) => until(self.context.sleep(WAIT_FOR_FRESH), self.fetch_file(file)).await,
            None => Some(self.fetch_file(file).await),
        };
        self.store.save().await;
        if text() != old_text {
            self.context.emit(Event::QueriesChanged);
        }
        let query = self.index.borrow().get(&id).map(|item| item.saved(&id)).transpose()?;
        let cached_at = cached_at.filter(|_| is_fresh != Some(true));
        Ok(query.map(|query| SavedQuery { cached_at, ..query }))
    }

    /// The files that the index names. A site without one has none.
    async fn fetch_index(&self) -> Result<BTreeSet<String>> {
        let Some(url) = self.connections.team_index().transpose()? else {
            return match self.connections.is_config_missing() {
                true => Err(Error::Invalid("config.json could not be fetched.".into())),
                false => Ok(BTreeSet::new()),
            };
        };
        let name = url.path_segments().and_then(|mut all| all.next_back()).unwrap_or_default();
        let invalid = |why: &str| Error::Invalid(format!("{name} {why}."));
        let text = decode(&self.download(&url).await.map_err(invalid)?)?;
        let files: Vec<String> = serde_json::from_str(&text)
            .map_err(|error| invalid(&format!("must be a JSON array of paths: {error}")))?;
        check_count(files.len())?;
        let is_relative =
            |file: &str| !file.contains(':') && file.split('/').all(|it| !it.is_empty());
        match files.iter().find(|file| !is_relative(file)) {
            Some(file) => {
                Err(invalid(&format!("has “{file}”, which is not a path relative to it")))
            }
            None => Ok(files.into_iter().collect()),
        }
    }

    /// Tells whether it came. If not, an earlier copy stays.
    async fn fetch_file(&self, file: &str) -> bool {
        let Some(Ok(mut url)) = self.connections.team_index() else { return false };
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop();
            for part in file.split('/') {
                if part == ".." {
                    segments.pop()
                } else {
                    segments.push(part)
                };
            }
        }
        let bytes =
            self.download(&url).await.map_err(|why| Error::Invalid(format!("{file} {why}.")));
        let text = bytes.and_then(|bytes| decode(&bytes));
        if let Ok(text) = &text {
            let fetched_at = self.context.now();
            self.store
                .put(file, &CachedQuery { file: file.into(), text: text.clone(), fetched_at });
            self.fetched_at.borrow_mut().get_or_insert_default().insert(file.into(), fetched_at);
        } else if self.cached_at(file).is_some() {
            return false;
        }
        let has_come = text.is_ok();
        self.note(file, text);
        has_come
    }

    /// The error ends a sentence about the file.
    async fn download(&self, url: &Url) -> Result<Vec<u8>, &'static str> {
        let fetched = self.context.fetch_file(url.as_str()).await;
        fetched.map_err(|_| "could not be fetched")?.ok_or("is not on the site")
    }

    fn cached_at(&self, file: &str) -> Option<Millis> {
        self.index.borrow().get(&id_of(file))?.text.as_ref().ok()?;
        self.fetched_at.borrow().as_ref()?.get(file).copied()
    }

    fn note(&self, file: &str, text: Result<String>) {
        let parts = without_suffix(file).split('/').filter(|part| !matches!(*part, "." | ".."));
        self.index.borrow_mut().put(id_of(file), &parts.collect::<Vec<_>>().join("/"), text);
    }
}

fn id_of(file: &str) -> QueryId {
    QueryId { source: QuerySource::Team, key: file.into() }
}
