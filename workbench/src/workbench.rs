//! The parts of a workbench, put together, and what concerns several of them at once.

use std::{cell::Cell, rc::Rc};

use futures::FutureExt;
use jobdeck_core::{Error, Result, sync::Signal};

use crate::{
    catalogs::Catalogs,
    comparison::Comparer,
    completion::Completer,
    connections::Connections,
    context::Context,
    host::Host,
    jobs::Jobs,
    local_storage::LocalStorage,
    peers::PeerMessage,
    protocol::{EndSession, Event, Open, RemoveConnection, Workspace},
    queries::{Folder, Mine, Queries, Team},
    results::OpenResults,
    store::RecordStore,
    stored::{Pinned, StoredResults},
    tabs::Tabs,
    workspace::Transfer,
};

/// One user's workbench.
pub struct Workbench {
    pub(crate) context: Rc<Context>,
    store: Rc<RecordStore>,
    pub(crate) connections: Rc<Connections>,
    pub(crate) tabs: Rc<Tabs>,
    pub(crate) catalogs: Rc<Catalogs>,
    pub(crate) stored: Rc<StoredResults>,
    pub(crate) results: Rc<OpenResults>,
    pub(crate) jobs: Rc<Jobs>,
    pub(crate) completer: Completer,
    pub(crate) comparer: Comparer,
    pub(crate) local_storage: LocalStorage,
    pub(crate) transfer: Transfer,
    pub(crate) queries: Queries,
    pub(crate) own_queries: Rc<Mine>,
    pub(crate) query_folder: Rc<Folder>,
    pub(crate) team_queries: Rc<Team>,
    is_open: Cell<bool>,
    opened: Signal,
}

impl Workbench {
    /// A workbench that tells `on_event` what happens. Its calls wait until [`Open`] is answered.
    pub fn new(host: Host, on_event: impl Fn(Event) + 'static) -> Rc<Self> {
        let context = Rc::new(Context { host, on_event: Box::new(on_event) });
        let store = Rc::new(RecordStore::new(context.clone()));
        let connections = Rc::new(Connections::new(context.clone(), store.clone()));
        let tabs = Rc::new(Tabs { context: context.clone(), store: store.clone() });
        let catalogs = Rc::new(Catalogs::new(context.clone(), connections.clone()));
        let stored = Rc::new(StoredResults::new(
            context.clone(),
            store.clone(),
            connections.clone(),
            tabs.clone(),
        ));
        let yielding = Rc::downgrade(&stored);
        _ = store.make_room.set(Box::new(move |bytes| {
            let Some(stored) = yielding.upgrade() else { return async { false }.boxed_local() };
            async move { stored.give_way(bytes).await }.boxed_local()
        }));
        let results = Rc::new(OpenResults::new(context.clone(), connections.clone(), tabs.clone()));
        let jobs = Rc::new(Jobs::new(
            context.clone(),
            store.clone(),
            connections.clone(),
            catalogs.clone(),
            results.clone(),
            stored.clone(),
        ));
        let queries = Queries::new(context.clone(), store.clone(), connections.clone());
        Rc::new(Self {
            completer: Completer { context: context.clone(), catalogs: catalogs.clone() },
            comparer: Comparer {
                context: context.clone(),
                results: results.clone(),
                jobs: jobs.clone(),
            },
            local_storage: LocalStorage {
                context: context.clone(),
                connections: connections.clone(),
                catalogs: catalogs.clone(),
                jobs: jobs.clone(),
            },
            transfer: Transfer {
                context: context.clone(),
                store: store.clone(),
                connections: connections.clone(),
                tabs: tabs.clone(),
                jobs: jobs.clone(),
                queries: queries.mine.clone(),
            },
            own_queries: queries.mine.clone(),
            query_folder: queries.folder.clone(),
            team_queries: queries.team.clone(),
            queries,
            context,
            store,
            connections,
            tabs,
            catalogs,
            stored,
            results,
            jobs,
            is_open: Cell::new(false),
            opened: Signal::default(),
        })
    }

    /// Sets how many bytes all results may take together. The default is 2,000 MB.
    pub fn set_memory_limit(&self, bytes: u64) {
        self.results.set_memory_limit(bytes);
    }

    /// Deletes stored results to free about `bytes`, for a write of Local's that found no room.
    pub fn make_room(self: &Rc<Self>, bytes: u64) {
        self.stored.give_way_soon(bytes);
    }

    /// Takes what another workbench announced through [`Peers`](crate::host::Peers).
    // Inlined, like `Server::handle`, so that they share one copy of the code.
    #[inline]
    pub fn handle_peer_message(self: &Rc<Self>, message: &str) {
        let Ok(message) = serde_json::from_str(message) else { return };
        let workbench = self.clone();
        self.context.spawn(async move {
            workbench.until_open().await;
            let Self { context, connections, jobs, stored, own_queries, .. } = &*workbench;
            match message {
                PeerMessage::Job(record) => jobs.take_from_peer(*record),
                PeerMessage::Cancel(key) => jobs.press_cancel(&key),
                PeerMessage::JobsDeleted(keys) => jobs.deleted_elsewhere(&keys),
                PeerMessage::JobsImported => jobs.history.reindex(),
                PeerMessage::TabSaved(tab) => context.emit(Event::TabSaved(tab)),
                PeerMessage::TabClosed(id) => {
                    context.emit(Event::TabClosed(id.clone()));
                    _ = jobs.end_session(EndSession { session: id }).await;
                }
                PeerMessage::ClosedTabs(tabs) => context.emit(Event::ClosedTabs(tabs)),
                PeerMessage::ConnectionsChanged => _ = connections.load_own().await,
                PeerMessage::QueriesChanged(ids) => own_queries.take_from_peer(ids).await,
                PeerMessage::StoredResults(keys) => stored.take_from_peer(keys).await,
            }
        });
    }

    pub(crate) async fn until_open(&self) {
        self.opened.when(|| self.is_open.get().then_some(())).await;
    }

    pub(crate) async fn open(&self, call: Open) -> Result<Workspace> {
        let (mut problems, mut tabs) =
            futures::join!(self.connections.open(call.site, call.sessions), self.tabs.open_tabs());
        self.jobs.resume().await;
        if let count @ 1.. = self.store.take_unreadable() {
            problems.push(Error::Invalid(format!(
                "{count} stored items are damaged or from a newer Jobdeck. They are kept, but not shown."
            )));
        }
        if !self.is_open.replace(true) {
            let connections = self.connections.clone();
            self.context.spawn(async move { connections.publish_changes().await });
            let stored = self.stored.clone();
            self.context.spawn(async move { stored.keep_tidy().await });
            self.opened.raise();
        }
        tabs.sort_by_key(|tab| tab.position);
        Ok(Workspace {
            connections: self.connections.infos(),
            engines: self.connections.engines(),
            tabs,
            problems,
        })
    }

    pub(crate) async fn remove_connection(&self, call: RemoveConnection) -> Result<()> {
        let name = self.connections.own(&call.connection)?.name;
        if call.cancel_jobs {
            self.jobs.cancel_all_on(&call.connection).await.map_err(|cause| {
                Error::Invalid(format!("“{name}” was kept, because a job has not stopped. {cause}"))
            })?;
        }
        self.stored.delete_of(&call.connection, Pinned::Go).await?;
        self.connections.remove(&call.connection).await
    }

    /// Picks up again after a sleep or an outage.
    pub(crate) async fn wake(&self) {
        self.connections.wake_clients();
        self.connections.retry_config().await;
        self.store.save().await;
        self.jobs.resume().await;
    }
}
