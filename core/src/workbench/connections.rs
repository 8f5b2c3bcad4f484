//! The connections: built in, from the site and the user's own, each with its client.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use super::{Answer, Workbench, news::News};
use crate::{
    Error, Result,
    connection::{Connection, Credential, Keyring, LOCAL, Session, SiteConfig},
    job::{Client, JobRecord},
    port::Shelf,
    protocol::*,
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

    /// Sets up `Local` and the site's connections, and tells what is wrong with any.
    pub(super) fn load_site_connections(&self, config: Result<SiteConfig>) -> Vec<Error> {
        let mut problems = Vec::new();
        let config = config.map_err(|error| problems.push(error)).unwrap_or_default();
        if self.host.platform.database.is_some() && self.entry(LOCAL).is_err() {
            let mut local = Connection::new(LOCAL, EMBEDDED);
            local.settings.extend(
                config.extension_repository.clone().map(|url| ("extension_repository".into(), url)),
            );
            problems.extend(
                self.replace(Source::BuiltIn, [Ok(local)]).into_iter().map(|(_, error)| error),
            );
        }
        let located =
            |(index, error)| Error::Invalid(format!("config.json, entry {}: {error}", index + 1));
        problems.extend(self.replace(Source::Site, config.connections()).into_iter().map(located));
        problems
    }

    /// Reads the user's own connections from the store, and tells what is wrong with any.
    pub(super) async fn load_own_connections(&self) -> Vec<Error> {
        self.load_projects().await;
        let stored = self.all::<Connection>(Shelf::Connections).await;
        self.replace(Source::User, stored.into_iter().map(Ok))
            .into_iter()
            .map(|(_, error)| error)
            .collect()
    }

    /// Makes `connections` all those from `source`. Gives the index and error of each that fails.
    fn replace(
        &self,
        source: Source,
        connections: impl IntoIterator<Item = Result<Connection>>,
    ) -> Vec<(usize, Error)> {
        let (old, mut entries): (Vec<_>, Vec<_>) =
            self.connections.entries.take().into_iter().partition(|e| e.source == source);
        let mut problems = Vec::new();
        for (index, connection) in connections.into_iter().enumerate() {
            let entry = connection.and_then(|connection| {
                check_name(&connection.name, entries.iter())?;
                self.new_entry(connection, source, &old)
            });
            match entry {
                Ok(entry) => entries.push(entry),
                Err(error) => problems.push((index, error)),
            }
        }
        // Jobs that still hold a client of a connection that is gone must not keep its token.
        let is_kept = |old: &Entry| {
            entries.iter().any(|new| Rc::ptr_eq(&new.client.keyring, &old.client.keyring))
        };
        old.iter().filter(|old| !is_kept(old)).for_each(|old| old.client.keyring.set(None));
        for entry in &mut entries {
            let project = self.billing_project(&entry.connection);
            if let Some(billed) = project.and_then(|project| self.billed_to(entry, &project)) {
                *entry = billed;
            }
        }
        entries.sort_by_key(|entry| entry.source as u8);
        self.connections.entries.replace(entries);
        self.connections.changed.raise();
        problems
    }

    /// An entry that keeps the sign-in of its namesake in `old`, if it leads to the same server.
    fn new_entry(&self, connection: Connection, source: Source, old: &[Entry]) -> Result<Entry> {
        if connection.engine == EMBEDDED && source != Source::BuiltIn {
            return Err(Error::Invalid(format!("Only \"{LOCAL}\" can use the embedded engine.")));
        }
        let old = old.iter().find(|old| old.connection.name == connection.name);
        if let Some(old) = old.filter(|old| old.connection == connection) {
            return Ok(old.clone());
        }
        let site = self.connections.site.borrow();
        let open =
            |keyring| Client::on_site(&connection, &self.host.platform, Some(&site), keyring);
        let mut client = open(Keyring::new(connection.auth, self.connections.changed.clone()))?;
        let is_same = |old: &&Entry| {
            old.client.traits.server == client.traits.server
                && old.client.keyring.auth == connection.auth
        };
        if let Some(old) = old.filter(is_same) {
            client = open(old.client.keyring.clone())?;
        }
        client.engine.keep_results_from(self.result_source());
        Ok(Entry { connection, source, client })
    }

    /// Whether `connection` could be added, names aside.
    pub(super) fn check_connection(&self, connection: &Connection) -> Result<Client> {
        Ok(self.new_entry(connection.clone(), Source::User, &[])?.client)
    }

    pub(super) async fn save_own_connections(&self) {
        self.save().await;
        self.load_own_connections().await;
        self.emit(Event::Connections(self.connection_infos()));
        self.announce(&News::ConnectionsChanged);
    }

    fn check_own(&self, name: &str) -> Result<()> {
        match self.entry(name)?.source {
            Source::User => Ok(()),
            _ => Err(Error::Invalid(format!(
                "\"{name}\" is part of this site and cannot be changed here."
            ))),
        }
    }
}

fn check_name<'a>(name: &str, mut others: impl Iterator<Item = &'a Entry>) -> Result<()> {
    match others.any(|other| other.connection.name == name) {
        true => Err(Error::Invalid(format!("There is already a connection named \"{name}\"."))),
        false => Ok(()),
    }
}

impl Answer for SaveConnection {
    async fn answer(mut self, bench: &Workbench) -> Result<()> {
        self.connection.name = self.connection.name.trim().into();
        self.connection.settings.retain(|_, value| !value.trim().is_empty());
        bench.check_connection(&self.connection)?;
        if self.replaces.as_ref() != Some(&self.connection.name) {
            check_name(&self.connection.name, bench.connections.entries.borrow().iter())?;
        }
        if let Some(old) = &self.replaces {
            bench.check_own(old)?;
            bench.delete(Shelf::Connections, old);
        }
        bench.put(Shelf::Connections, &self.connection.name, Some(&self.connection));
        bench.save_own_connections().await;
        Ok(())
    }
}

impl Answer for RemoveConnection {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.check_own(&self.name)?;
        bench.delete(Shelf::Connections, &self.name);
        bench.save_own_connections().await;
        Ok(())
    }
}

impl Answer for TestConnection {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let client = bench.check_connection(&self.connection)?;
        let saved = || {
            bench
                .client(&self.connection.name)
                .ok()?
                .keyring
                .session()
                .ok()?
                .map(Credential::Session)
        };
        if let Some(credential) = self.credential.or_else(saved) {
            client.sign_in(credential).await?;
        }
        let was_signed_in = client.keyring.session().is_ok();
        client.check().await.map_err(|error| match error {
            Error::SignInNeeded if was_signed_in => {
                Error::Invalid("The server rejected the token.".into())
            }
            error => error,
        })
    }
}

impl Answer for WarmUp {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.client(&self.connection)?.engine.warm_up().await;
        Ok(())
    }
}

impl Answer for SignIn {
    async fn answer(self, bench: &Workbench) -> Result<Session> {
        let session = bench.client(&self.connection)?.sign_in(self.credential).await?;
        bench.resume_jobs().await;
        Ok(session)
    }
}

impl Answer for SignOut {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.client(&self.connection)?.keyring.set(None);
        Ok(())
    }
}
