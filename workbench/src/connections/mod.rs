//! The connections: built in, from the site and the user's own, each with its client.

mod calls;
mod import;
mod load;
mod projects;
mod sign_in;
mod stored;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use jobdeck_core::{
    Error, Result,
    connection::{AuthSession, Connection, Keyring, SiteConfig},
    engine::{EngineInfo, Naming, Setup, engines},
    job::Client,
    sync::Signal,
};

use self::stored::is_random_id;
pub(crate) use self::{projects::Projects, stored::StoredConnection};
use crate::{
    context::Context,
    protocol::{ConnectionInfo, DefinedBy, Event},
    record::JobRecord,
    store::RecordStore,
};

/// The id of the engine behind `Local`. It has no other connections.
const EMBEDDED: &str = "local";

pub(crate) struct Connections {
    context: Rc<Context>,
    store: Rc<RecordStore>,
    entries: RefCell<Vec<Entry>>,
    config: RefCell<SiteConfig>,
    /// What the store has, by id.
    stored: RefCell<BTreeMap<String, StoredConnection>>,
    /// The page's sessions for connections that are missing, as they are until `config.json` comes.
    unrestored_sessions: RefCell<Vec<(String, AuthSession)>>,
    /// What the user has chosen for each connection that has projects.
    projects: RefCell<BTreeMap<String, Projects>>,
    /// The URL of the page's folder.
    site: RefCell<String>,
    /// `config.json` did not come, so it is worth asking again.
    config_missed: Cell<bool>,
    /// The list, or who is signed in, changed.
    pub changed: Rc<Signal>,
}

#[derive(Clone)]
struct Entry {
    connection: Connection,
    defined_by: DefinedBy,
    client: Client,
}

impl Entry {
    /// What a job was sent to, so that it is never looked for on, or sent to, anything else.
    fn target(&self) -> String {
        let config = &self.client.config();
        let parts =
            [Some(&self.connection.engine), config.server.as_ref(), config.project.as_ref()];
        parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
    }

    fn has_server_of(&self, client: &Client) -> bool {
        self.client.config().server == client.config().server
    }
}

impl Connections {
    pub(crate) fn new(context: Rc<Context>, store: Rc<RecordStore>) -> Self {
        Self {
            context,
            store,
            entries: RefCell::default(),
            config: RefCell::default(),
            stored: RefCell::default(),
            unrestored_sessions: RefCell::default(),
            projects: RefCell::default(),
            site: RefCell::default(),
            config_missed: Cell::new(false),
            changed: Rc::default(),
        }
    }

    /// The engines that users can add connections to.
    pub(crate) fn engines(&self) -> Vec<EngineInfo> {
        engines().into_iter().filter(|engine| engine.id != EMBEDDED).collect()
    }

    /// Whether the site's connections are missing only because `config.json` did not come.
    pub(crate) fn is_config_missing(&self) -> bool {
        self.config_missed.get()
    }

    fn find(&self, id: &str) -> Option<Entry> {
        self.entries.borrow().iter().find(|entry| entry.connection.id == id).cloned()
    }

    fn entry(&self, id: &str) -> Result<Entry> {
        self.find(id).ok_or_else(|| {
            let name = self.name(id);
            Error::Invalid(match self.is_removed(id) {
                true => format!("The connection \"{name}\" has been removed."),
                false => format!("There is no connection named \"{name}\"."),
            })
        })
    }

    /// What a connection is called, or was last.
    pub(crate) fn name(&self, id: &str) -> String {
        match self.find(id) {
            Some(entry) => entry.connection.name,
            None => self.stored.borrow().get(id).map_or(id, StoredConnection::name).into(),
        }
    }

    /// Whether the user has removed the connection, which unlike one of the site's will not be back.
    pub(crate) fn is_removed(&self, id: &str) -> bool {
        matches!(self.stored.borrow().get(id), Some(StoredConnection::Removed { .. }))
    }

    pub(crate) async fn until_removed(&self, id: &str) {
        self.changed.when(|| self.is_removed(id).then_some(())).await;
    }

    pub(crate) fn client(&self, id: &str) -> Result<Client> {
        Ok(self.entry(id)?.client)
    }

    /// The on-demand price of `bytes` in US dollars, if the connection bills by the byte.
    pub(crate) fn price(&self, id: &str, bytes: u64) -> Option<f64> {
        Some(self.client(id).ok()?.config().cost_guard?.cost(bytes).usd)
    }

    pub(crate) fn connection(&self, id: &str) -> Result<Connection> {
        Ok(self.entry(id)?.connection)
    }

    pub(crate) fn target(&self, id: &str) -> Result<String> {
        Ok(self.entry(id)?.target())
    }

    /// The client that reaches a job.
    pub(crate) fn client_for(&self, job: &JobRecord) -> Result<Client> {
        let own = self.entry(&job.connection)?;
        // Before there were ids, the job's connection may have handed its name on to another.
        let renamed = || {
            let mut heirs = self.heirs(job).into_iter().filter(|_| job.handle().is_some());
            heirs.find(|heir| heir.client.keyring().session().is_ok())
        };
        let entry = self.reaching(&own, job).or_else(renamed).ok_or_else(|| {
            let name = &own.connection.name;
            Error::Invalid(format!("The connection \"{name}\" now leads to another server."))
        })?;
        Ok(entry.client)
    }

    /// Gives a job back to its connection, if a new name has changed that connection's id. So did a
    /// rename in 0.1.0, and so does one in a `config.json` without ids.
    pub(crate) fn adopt_if_orphaned(&self, job: &mut JobRecord) {
        let id = &job.connection;
        let is_known = self.entries.borrow().iter().any(|entry| entry.connection.id == *id)
            || self.stored.borrow().get(id).is_some_and(StoredConnection::is_users);
        if !is_known
            && !self.is_config_missing()
            && let Some(heir) = self.heirs(job).into_iter().next()
        {
            job.connection = heir.connection.id;
        }
    }

    /// The connections that may be the job's own under another name.
    fn heirs(&self, job: &JobRecord) -> Vec<Entry> {
        if is_random_id(&job.connection) {
            return Vec::new();
        }
        let entries = self.entries.borrow();
        let named = entries.iter().filter(|entry| !is_random_id(&entry.connection.id));
        named.filter(|entry| entry.target() == job.target).cloned().collect()
    }

    /// `entry`, if it leads to the job. A job stays in the project that paid for it, whichever pays now.
    fn reaching(&self, entry: &Entry, job: &JobRecord) -> Option<Entry> {
        let project = job.target.rsplit(' ').next()?;
        let entry = self.billed_to(entry, project).unwrap_or_else(|| entry.clone());
        (entry.target() == job.target).then_some(entry)
    }

    /// The same entry with `project` paying, if it has projects and another pays now.
    fn billed_to(&self, entry: &Entry, project: &str) -> Option<Entry> {
        let config = entry.client.config();
        if !config.capabilities.has_projects || config.project.as_deref() == Some(project) {
            return None;
        }
        let connection = entry.connection.clone().with("project", project);
        let client =
            self.open_client(&connection, entry.defined_by, entry.client.keyring().clone()).ok()?;
        Some(Entry { client: client.woken_with(&entry.client), ..entry.clone() })
    }

    fn open_client(
        &self,
        connection: &Connection,
        defined_by: DefinedBy,
        keyring: Rc<Keyring>,
    ) -> Result<Client> {
        let platform = &self.context.host.platform;
        let naming = if defined_by == DefinedBy::User { Naming::Label } else { Naming::Key };
        let site = self.site.borrow();
        Client::open(Setup { connection, platform, keyring, site: Some(&site), naming })
    }

    pub(crate) fn clients(&self) -> Vec<Client> {
        self.entries.borrow().iter().map(|entry| entry.client.clone()).collect()
    }

    pub(crate) fn wake_clients(&self) {
        for entry in self.entries.borrow().iter() {
            entry.client.wake();
        }
    }

    pub(crate) fn infos(&self) -> Vec<ConnectionInfo> {
        let engines = engines();
        let info = |Entry { connection, defined_by, client }: &Entry| ConnectionInfo {
            connection: connection.clone(),
            defined_by: *defined_by,
            engine_title: engines
                .iter()
                .find(|e| e.id == connection.engine)
                .map(|e| e.title.clone())
                .unwrap_or_default(),
            server: client.config().server.clone(),
            capabilities: client.capabilities(),
            cost_guard: client.config().cost_guard,
            billing_project: client.config().cost_guard.and(client.config().project.clone()),
            needs_sign_in: client.keyring().session().is_err(),
            token_rejected: client.keyring().was_rejected(),
        };
        self.entries.borrow().iter().map(info).collect()
    }

    /// Tells the page of each change, such as a token that a job found to have expired.
    pub(crate) async fn publish_changes(&self) {
        loop {
            // The first event covers a change between the reply to `Open` and this task's start.
            self.context.emit(Event::Connections(self.infos()));
            self.changed.next().await;
        }
    }
}
