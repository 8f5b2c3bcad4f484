//! Saved queries. Each source has a file of its own, and all are in one index that is searched in
//! memory.

mod folder;
mod index;
mod mine;
mod path;
mod team;
mod transfer;
mod tree;

use std::{cell::RefCell, rc::Rc};

use futures::future::join_all;
use jobdeck_core::{Error, Result};

pub use self::path::file_stem;
pub(crate) use self::{
    folder::Folder,
    mine::{Mine, OwnQuery, Versions},
    team::Team,
};
use self::{index::Index, tree::Heading};
use crate::{
    connections::Connections,
    context::Context,
    protocol::{
        AddQuery, CheckQueries, ListQueries, OpenQuery, QueryId, QueryLink, QueryRows, QuerySource,
        QueryState, SaveQuery, SavedQuery,
    },
    store::RecordStore,
};

/// Held while a query is compared and written, so that no browser tab overwrites another's.
const CLAIM: &str = "queries";
/// Of each source.
const MOST_QUERIES: usize = 20_000;
/// No job can be longer.
const LARGEST_QUERY: usize = 16 << 20;

pub(crate) struct Queries {
    index: Rc<RefCell<Index>>,
    pub mine: Rc<Mine>,
    pub folder: Rc<Folder>,
    pub team: Rc<Team>,
}

impl Queries {
    pub(crate) fn new(
        context: Rc<Context>,
        store: Rc<RecordStore>,
        connections: Rc<Connections>,
    ) -> Self {
        let index = Rc::<RefCell<Index>>::default();
        Self {
            mine: Mine::new(context.clone(), store.clone(), index.clone()).into(),
            folder: Folder::new(context.clone(), index.clone()).into(),
            team: Team::new(context, store, connections, index.clone()).into(),
            index,
        }
    }

    /// Reads what the store has, the first time that it is needed.
    async fn load(&self) {
        self.mine.load().await;
        self.team.load().await;
    }

    pub(crate) async fn list(&self, call: ListQueries) -> Result<QueryRows> {
        self.load().await;
        let headings = [Some(self.mine.heading()), self.folder.heading(), self.team.heading()];
        let headings: Vec<Heading> = headings.into_iter().flatten().collect();
        Ok(tree::rows(&self.index.borrow(), &headings, &call))
    }

    pub(crate) async fn open(&self, call: OpenQuery) -> Result<SavedQuery> {
        self.load().await;
        self.read(&call.id).await?.ok_or_else(gone)
    }

    pub(crate) async fn check(&self, call: CheckQueries) -> Result<Vec<QueryState>> {
        self.load().await;
        Ok(join_all(call.links.iter().map(|link| self.state(link))).await)
    }

    async fn state(&self, link: &QueryLink) -> QueryState {
        if let Some(item) = self.index.borrow().get(&link.id)
            && item.text.as_ref().is_ok_and(|text| link.is_of(text))
        {
            return QueryState::Unchanged(item.path.clone());
        }
        // The index may be what is behind, if another browser tab made the link.
        match self.read(&link.id).await {
            Ok(Some(SavedQuery { cached_at: Some(_), .. })) | Err(_) => QueryState::Unknown,
            Ok(query) => state_of(query, link),
        }
    }

    /// A query as its source has it now.
    async fn read(&self, id: &QueryId) -> Result<Option<SavedQuery>> {
        match id.source {
            QuerySource::Mine => self.mine.read(&id.key).await,
            QuerySource::Folder => self.folder.read(&id.key).await,
            QuerySource::Team => self.team.read(&id.key).await,
            QuerySource::File => Err(Error::Invalid("Open the file again.".into())),
        }
    }

    pub(crate) async fn add(
        &self,
        AddQuery { source, path, text }: AddQuery,
    ) -> Result<SavedQuery> {
        self.load().await;
        check_size(text.len() as u64)?;
        let path = path::parse(&path)?;
        match source {
            QuerySource::Mine => self.mine.add(path, text).await,
            QuerySource::Folder => self.folder.add(path, text).await,
            QuerySource::Team | QuerySource::File => Err(read_only()),
        }
    }

    pub(crate) async fn save(&self, SaveQuery { link, text }: SaveQuery) -> Result<QueryState> {
        self.load().await;
        check_size(text.len() as u64)?;
        match link.id.source {
            QuerySource::Mine => self.mine.save(&link, text).await,
            QuerySource::Folder => self.folder.save(&link, text).await,
            QuerySource::Team | QuerySource::File => Err(read_only()),
        }
    }
}

/// How `query`, as its source has it now, stands to a link that was made earlier.
fn state_of(query: Option<SavedQuery>, link: &QueryLink) -> QueryState {
    match query {
        Some(query) if link.is_of(&query.text) => QueryState::Unchanged(query.path),
        Some(query) => QueryState::Changed(query),
        None => QueryState::Gone,
    }
}

/// A file's text as an editor has it: without a byte order mark, and with plain line breaks.
fn decode(bytes: &[u8]) -> Result<String> {
    check_size(bytes.len() as u64)?;
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        Error::Invalid("The file is not UTF-8 text. Save it as UTF-8 and open it again.".into())
    })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn check_size(bytes: u64) -> Result<()> {
    match bytes > LARGEST_QUERY as u64 {
        true => Err(Error::Invalid("The query is longer than the limit of 16 MiB.".into())),
        false => Ok(()),
    }
}

fn check_count(queries: usize) -> Result<()> {
    match queries > MOST_QUERIES {
        true => Err(Error::Invalid("That is more than the limit of 20,000 queries.".into())),
        false => Ok(()),
    }
}

fn gone() -> Error {
    Error::Invalid("This query has been moved or deleted.".into())
}

fn read_only() -> Error {
    Error::Invalid("Queries cannot be saved there.".into())
}

fn taken(path: &str) -> Error {
    Error::Invalid(format!("There is already a query named “{path}”. Choose another name."))
}
