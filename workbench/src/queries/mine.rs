//! The user's own queries, in the store, each with its earlier versions.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use jobdeck_core::{Millis, Result, sync::Lock};
use serde::{Deserialize, Serialize};

use super::{CLAIM, check_count, gone, index::Index, path, state_of, taken, tree::Heading};
use crate::{
    context::Context,
    host::Collection,
    peers::PeerMessage,
    protocol::{
        DeleteQuery, Event, ListVersions, MoveQueries, QueryId, QueryLink, QuerySource, QueryState,
        QueryVersion, SavedQuery,
    },
    store::{Record, RecordStore},
};

/// The oldest versions of a query go once it has more than this many, or they are this long.
const MOST_VERSIONS: usize = 100;
const MOST_VERSION_BYTES: usize = 16 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OwnQuery {
    pub id: String,
    pub path: String,
    pub text: String,
    pub saved_at: Millis,
}

impl Record for OwnQuery {
    const COLLECTION: Collection = Collection::Queries;
}

/// Apart from its query, so that listing the queries does not read them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Versions {
    pub id: String,
    /// The latest first.
    pub earlier: Vec<QueryVersion>,
}

impl Record for Versions {
    const COLLECTION: Collection = Collection::QueryVersions;
}

impl OwnQuery {
    fn saved(self) -> SavedQuery {
        SavedQuery { id: id_of(&self.id), path: self.path, text: self.text, cached_at: None }
    }

    fn version(self) -> QueryVersion {
        QueryVersion { saved_at: self.saved_at, text: self.text }
    }
}

pub(super) fn id_of(key: &str) -> QueryId {
    QueryId { source: QuerySource::Mine, key: key.into() }
}

pub(crate) struct Mine {
    pub(super) context: Rc<Context>,
    pub(super) store: Rc<RecordStore>,
    pub(super) index: Rc<RefCell<Index>>,
    loading: Lock,
    is_loaded: Cell<bool>,
}

impl Mine {
    pub(super) fn new(
        context: Rc<Context>,
        store: Rc<RecordStore>,
        index: Rc<RefCell<Index>>,
    ) -> Self {
        Self { context, store, index, loading: Lock::default(), is_loaded: Cell::new(false) }
    }

    pub(super) async fn load(&self) {
        let _turn = self.loading.lock().await;
        if !self.is_loaded.get() {
            for query in self.store.all::<OwnQuery>().await {
                self.index.borrow_mut().put(id_of(&query.id), &query.path, Ok(query.text));
            }
            self.is_loaded.set(true);
        }
    }

    pub(super) fn heading(&self) -> Heading {
        let when_empty = "Save a tab to keep its query here";
        Heading { source: QuerySource::Mine, title: "Mine".into(), problem: None, when_empty }
    }

    pub(super) async fn read(&self, id: &str) -> Result<Option<SavedQuery>> {
        match self.store.get(id).await {
            None => self.store.problem().map_or(Ok(None), Err),
            query => Ok(query.map(OwnQuery::saved)),
        }
    }

    pub(super) async fn add(&self, path: String, text: String) -> Result<SavedQuery> {
        let _claim = self.context.claim(CLAIM).await;
        let paths = self.lower_paths();
        check_count(paths.len() + 1)?;
        if paths.contains(&path.to_lowercase()) {
            return Err(taken(&path));
        }
        let query = OwnQuery { id: self.new_id(), path, text, saved_at: self.context.now() };
        self.commit(vec![query.clone()]).await;
        Ok(query.saved())
    }

    pub(super) async fn save(&self, link: &QueryLink, text: String) -> Result<QueryState> {
        let _claim = self.context.claim(CLAIM).await;
        let old = self.store.get::<OwnQuery>(&link.id.key).await;
        let state = state_of(old.clone().map(OwnQuery::saved), link);
        if let (Some(old), QueryState::Unchanged(_)) = (old.filter(|old| old.text != text), &state)
        {
            let mut earlier = self.store.get::<Versions>(&old.id).await.unwrap_or_default().earlier;
            earlier.insert(0, old.clone().version());
            let mut bytes = 0;
            earlier.retain(|version| {
                bytes += version.text.len();
                bytes <= MOST_VERSION_BYTES
            });
            earlier.truncate(MOST_VERSIONS);
            self.store.put(&old.id, &Versions { id: old.id.clone(), earlier });
            self.commit(vec![OwnQuery { text, saved_at: self.context.now(), ..old }]).await;
        }
        Ok(state)
    }

    pub(crate) async fn move_queries(&self, call: MoveQueries) -> Result<()> {
        self.load().await;
        let _claim = self.context.claim(CLAIM).await;
        let new_path = |old: &str| match call.is_folder {
            true => {
                Some(format!("{}/{}", call.to, old.strip_prefix(&call.from)?.strip_prefix('/')?))
            }
            false => (old == call.from).then(|| call.to.clone()),
        };
        let mut moved = self.store.all::<OwnQuery>().await;
        let staying = moved.extract_if(.., |query| new_path(&query.path).is_none());
        let staying: BTreeSet<_> = staying.map(|query| query.path.to_lowercase()).collect();
        if moved.is_empty() {
            return Err(gone());
        }
        for query in &mut moved {
            query.path = path::parse(&new_path(&query.path).unwrap_or_default())?;
            if staying.contains(&query.path.to_lowercase()) {
                return Err(taken(&query.path));
            }
        }
        self.commit(moved).await;
        Ok(())
    }

    pub(crate) async fn delete(&self, DeleteQuery { id }: DeleteQuery) -> Result<()> {
        let _claim = self.context.claim(CLAIM).await;
        self.store.delete::<OwnQuery>(&id.key);
        self.store.delete::<Versions>(&id.key);
        self.index.borrow_mut().remove(&id_of(&id.key));
        self.publish(vec![id.key]).await;
        Ok(())
    }

    pub(crate) async fn list_versions(&self, call: ListVersions) -> Result<Vec<QueryVersion>> {
        let query = self.store.get::<OwnQuery>(&call.id.key).await.ok_or_else(gone)?;
        let mut versions = self.store.get::<Versions>(&query.id).await.unwrap_or_default().earlier;
        versions.insert(0, query.version());
        Ok(versions)
    }

    /// Another workbench has changed the queries with these ids.
    pub(crate) async fn take_from_peer(&self, ids: Vec<String>) {
        self.load().await;
        for id in ids {
            match self.store.get::<OwnQuery>(&id).await {
                Some(query) => self.index.borrow_mut().put(id_of(&id), &query.path, Ok(query.text)),
                None => self.index.borrow_mut().remove(&id_of(&id)),
            };
        }
        self.context.emit(Event::QueriesChanged);
    }

    /// Names that differ only in case would be one file in a zip.
    pub(super) fn lower_paths(&self) -> BTreeSet<String> {
        self.index.borrow().of(QuerySource::Mine).map(|(_, item)| item.lower_path.clone()).collect()
    }

    pub(super) fn new_id(&self) -> String {
        format!("{:016x}", self.context.random())
    }

    pub(super) async fn commit(&self, queries: Vec<OwnQuery>) {
        let ids = queries.iter().map(|query| query.id.clone()).collect();
        for query in queries {
            self.store.put(&query.id, &query);
            self.index.borrow_mut().put(id_of(&query.id), &query.path, Ok(query.text));
        }
        self.publish(ids).await;
    }

    async fn publish(&self, ids: Vec<String>) {
        self.store.save().await;
        self.context.emit(Event::QueriesChanged);
        self.context.announce(&PeerMessage::QueriesChanged(ids));
    }
}
