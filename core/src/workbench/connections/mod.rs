//! The connections: built in, from the site and the user's own, each with its client.

mod calls;
mod load;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use super::Workbench;
use crate::{
    Error, Result,
    connection::Connection,
    job::{Client, JobRecord},
    protocol::{ConnectionInfo, Event, Source},
    race::Signal,
};

/// The id of the engine behind `Local`. It has no other connections.
pub(super) const EMBEDDED: &str = "local";

#[derive(Default)]
pub(super) struct Connections {
    entries: RefCell<Vec<Entry>>,
    pub site: RefCell<String>,
    /// `config.json` did not come, so it is worth asking again.
    pub config_missed: Cell<bool>,
    /// The list, or who is signed in, changed.
    pub changed: Rc<Signal>,
}

#[derive(Clone)]
struct Entry {
    connection: Connection,
    source: Source,
    client: Client,
}

impl Entry {
    /// What a job was sent to, so that it is never looked for on, or sent to, anything else.
    fn target(&self) -> String {
        let traits = &self.client.traits;
        let parts =
            [Some(&self.connection.engine), traits.server.as_ref(), traits.project.as_ref()];
        parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
    }
}

impl Workbench {
    fn entry(&self, name: &str) -> Result<Entry> {
        let entry = self
            .connections
            .entries
            .borrow()
            .iter()
            .find(|entry| entry.connection.name == name)
            .cloned();
        entry.ok_or_else(|| Error::Invalid(format!("There is no connection named \"{name}\".")))
    }

    pub(super) fn client(&self, name: &str) -> Result<Client> {
        Ok(self.entry(name)?.client)
    }

    pub(super) fn connection(&self, name: &str) -> Result<Connection> {
        Ok(self.entry(name)?.connection)
    }

    pub(super) fn target(&self, name: &str) -> Result<String> {
        Ok(self.entry(name)?.target())
    }

    /// The client that reaches a job: its connection's, also if that has since been renamed.
    pub(super) fn client_for(&self, job: &JobRecord) -> Result<Client> {
        let entries = self.connections.entries.borrow();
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
        let Client { traits, keyring, woken, .. } = &entry.client;
        if !traits.capabilities.has_projects || traits.project.as_deref() == Some(project) {
            return None;
        }
        let connection = entry.connection.clone().with("project", project);
        let (platform, site) = (&self.host.platform, self.connections.site.borrow());
        let mut client =
            Client::on_site(&connection, platform, Some(&site), keyring.clone()).ok()?;
        client.woken = woken.clone();
        Some(Entry { client, ..entry.clone() })
    }

    pub(super) fn wake_clients(&self) {
        self.connections.entries.borrow().iter().for_each(|entry| entry.client.woken.raise());
    }

    pub(super) fn connection_infos(&self) -> Vec<ConnectionInfo> {
        let engines = crate::engine::engines();
        let info = |Entry { connection, source, client }: &Entry| ConnectionInfo {
            connection: connection.clone(),
            source: *source,
            engine_title: engines
                .iter()
                .find(|e| e.id == connection.engine)
                .map(|e| e.title.clone())
                .unwrap_or_default(),
            server: client.traits.server.clone(),
            capabilities: client.capabilities(),
            cost_guard: client.traits.cost_guard,
            billing_project: client.traits.cost_guard.and(client.traits.project.clone()),
            needs_sign_in: client.keyring.session().is_err(),
        };
        self.connections.entries.borrow().iter().map(info).collect()
    }

    /// Tells the page of each change, such as a token that a job found to have expired.
    pub(super) async fn publish_connections(&self) {
        loop {
            // The first event covers a change between the reply to `Open` and this task's start.
            self.emit(Event::Connections(self.connection_infos()));
            self.connections.changed.next().await;
        }
    }
}
