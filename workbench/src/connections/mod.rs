//! The connections: built in, from the site and the user's own, each with its client.

mod calls;
mod load;
mod projects;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use jobdeck_core::{
    Error, Result,
    connection::{Connection, Keyring},
    engine::{EngineInfo, Setup, engines},
    job::Client,
    sync::Signal,
};

pub(crate) use self::projects::Projects;
use crate::{
    context::Context,
    host::Collection,
    protocol::{ConnectionInfo, DefinedBy, Event},
    record::JobRecord,
    store::{Record, RecordStore},
};

/// The id of the engine behind `Local`. It has no other connections.
const EMBEDDED: &str = "local";

impl Record for Connection {
    const COLLECTION: Collection = Collection::Connections;
}

pub(crate) struct Connections {
    context: Rc<Context>,
    store: Rc<RecordStore>,
    entries: RefCell<Vec<Entry>>,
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
}

impl Connections {
    pub(crate) fn new(context: Rc<Context>, store: Rc<RecordStore>) -> Self {
        Self {
            context,
            store,
            entries: RefCell::default(),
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

    fn entry(&self, name: &str) -> Result<Entry> {
        let entry =
            self.entries.borrow().iter().find(|entry| entry.connection.name == name).cloned();
        entry.ok_or_else(|| Error::Invalid(format!("There is no connection named \"{name}\".")))
    }

    pub(crate) fn client(&self, name: &str) -> Result<Client> {
        Ok(self.entry(name)?.client)
    }

    pub(crate) fn connection(&self, name: &str) -> Result<Connection> {
        Ok(self.entry(name)?.connection)
    }

    pub(crate) fn target(&self, name: &str) -> Result<String> {
        Ok(self.entry(name)?.target())
    }

    /// The client that reaches a job: its connection's, also if that has since been renamed.
    pub(crate) fn client_for(&self, job: &JobRecord) -> Result<Client> {
        let entries = self.entries.borrow();
        // A job stays in the project that paid for it, whichever pays now.
        let in_its_project = |entry: &Entry| {
            let project = job.target.rsplit(' ').next();
            self.billed_to(entry, project.filter(|_| entry.connection.name == job.connection)?)
        };
        let candidates = entries.iter().map(|entry| in_its_project(entry).unwrap_or(entry.clone()));
        let candidates = candidates.filter(|entry| entry.target() == job.target);
        let best = candidates.min_by_key(|entry| entry.connection.name != job.connection);
        best.map(|entry| entry.client).ok_or_else(|| {
            Error::Invalid(format!(
                "The connection \"{}\" is gone, or now leads to another server.",
                job.connection
            ))
        })
    }

    /// The same entry with `project` paying, if it has projects and another pays now.
    fn billed_to(&self, entry: &Entry, project: &str) -> Option<Entry> {
        let config = entry.client.config();
        if !config.capabilities.has_projects || config.project.as_deref() == Some(project) {
            return None;
        }
        let connection = entry.connection.clone().with("project", project);
        let client = self.open_client(&connection, entry.client.keyring().clone()).ok()?;
        Some(Entry { client: client.woken_with(&entry.client), ..entry.clone() })
    }

    fn open_client(&self, connection: &Connection, keyring: Rc<Keyring>) -> Result<Client> {
        let platform = &self.context.host.platform;
        Client::open(Setup { connection, platform, keyring, site: Some(&self.site.borrow()) })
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
