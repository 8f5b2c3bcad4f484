//! Making the list of connections from its sources: built in, `config.json` and the store.

use std::rc::Rc;

use jobdeck_core::{
    Error, Result,
    connection::{AuthSession, Connection, Credential, Keyring, LOCAL, SiteConfig},
    job::Client,
    sync::until,
};

use super::{Connections, EMBEDDED, Entry};
use crate::{
    peers::PeerMessage,
    protocol::{DefinedBy, Event},
};

impl Connections {
    /// Reads all connections, signs in to them with the page's `sessions`, and tells what is wrong
    /// with any. `site` is the URL of the page's folder.
    pub(crate) async fn open(
        &self,
        site: String,
        sessions: Vec<(String, AuthSession)>,
    ) -> Vec<Error> {
        self.site.replace(site);
        let mut problems = self.load_site(self.fetch_config().await);
        problems.extend(self.load_own().await);
        for (name, session) in sessions {
            if let Ok(client) = self.client(&name) {
                // A session for another server is dropped, and the user is asked as usual.
                _ = client.sign_in(Credential::Session(session)).await;
            }
        }
        problems
    }

    /// Asks for `config.json` again, if it did not come.
    pub(crate) async fn retry_config(&self) {
        if self.config_missed.get() {
            self.load_site(self.fetch_config().await);
        }
    }

    /// Adds a connection to `known` and to the store, unless the same is there. Gives its name, which
    /// is new if it was taken.
    pub(crate) fn add_unless_known(
        &self,
        known: &mut Vec<Connection>,
        connection: &Connection,
    ) -> String {
        let mut candidate = connection.clone();
        for copy in 2.. {
            match known.iter().find(|known| known.name == candidate.name) {
                Some(namesake) if *namesake == candidate => break,
                Some(_) => candidate.name = format!("{} ({copy})", connection.name),
                None => {
                    self.store.put(&candidate.name, &candidate);
                    known.push(candidate.clone());
                    break;
                }
            }
        }
        candidate.name
    }

    /// The site's `config.json`, which is optional.
    async fn fetch_config(&self) -> Result<SiteConfig> {
        const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(10);
        let url = format!("{}/config.json", self.site.borrow().trim_end_matches('/'));
        let platform = &self.context.host.platform;
        let Ok(request) = http::Request::get(url).body(Vec::new()) else {
            return Ok(SiteConfig::default());
        };
        let response = until(platform.clock.sleep(TIMEOUT), platform.http.send(request)).await;
        let response =
            response.and_then(Result::ok).filter(|response| !response.status().is_server_error());
        self.config_missed.set(response.is_none());
        let missed = || {
            Error::Invalid(
                "config.json could not be fetched, so the site's connections are missing.".into(),
            )
        };
        let response = response.ok_or_else(missed)?;
        // For a missing file, hosts answer 404, 403 or the site's own page.
        if !response.status().is_success() || response.body().trim_ascii_start().starts_with(b"<") {
            return Ok(SiteConfig::default());
        }
        SiteConfig::parse(response.body())
    }

    /// Sets up `Local` and the site's connections, and tells what is wrong with any.
    fn load_site(&self, config: Result<SiteConfig>) -> Vec<Error> {
        let mut problems = Vec::new();
        let config = config.map_err(|error| problems.push(error)).unwrap_or_default();
        problems.extend(config.unknown_keys());
        if self.context.host.platform.database.is_some() && self.entry(LOCAL).is_err() {
            let mut local = Connection::new(LOCAL, EMBEDDED);
            local.settings.extend(
                config.extension_repository.clone().map(|url| ("extension_repository".into(), url)),
            );
            problems.extend(
                self.replace(DefinedBy::BuiltIn, [Ok(local)]).into_iter().map(|(_, error)| error),
            );
        }
        let located =
            |(index, error)| Error::Invalid(format!("config.json, entry {}: {error}", index + 1));
        problems
            .extend(self.replace(DefinedBy::Site, config.connections()).into_iter().map(located));
        problems
    }

    /// Reads the user's own connections from the store, and tells what is wrong with any.
    pub(crate) async fn load_own(&self) -> Vec<Error> {
        self.load_projects().await;
        let stored = self.store.all::<Connection>().await;
        self.replace(DefinedBy::User, stored.into_iter().map(Ok))
            .into_iter()
            .map(|(_, error)| error)
            .collect()
    }

    /// Makes `connections` all those from `defined_by`. Gives the index and error of each that fails.
    fn replace(
        &self,
        defined_by: DefinedBy,
        connections: impl IntoIterator<Item = Result<Connection>>,
    ) -> Vec<(usize, Error)> {
        let (old, mut entries): (Vec<_>, Vec<_>) =
            self.entries.take().into_iter().partition(|e| e.defined_by == defined_by);
        let mut problems = Vec::new();
        for (index, connection) in connections.into_iter().enumerate() {
            let entry = connection.and_then(|connection| {
                check_name(&connection.name, entries.iter())?;
                self.new_entry(connection, defined_by, &old)
            });
            match entry {
                Ok(entry) => entries.push(entry),
                Err(error) => problems.push((index, error)),
            }
        }
        // Jobs that still hold a client of a connection that is gone must not keep its token.
        let is_kept = |old: &Entry| {
            entries.iter().any(|new| Rc::ptr_eq(new.client.keyring(), old.client.keyring()))
        };
        for gone in old.iter().filter(|old| !is_kept(old)) {
            gone.client.keyring().sign_out();
        }
        for entry in &mut entries {
            let project = self.billing_project(&entry.connection);
            if let Some(billed) = project.and_then(|project| self.billed_to(entry, &project)) {
                *entry = billed;
            }
        }
        entries.sort_by_key(|entry| entry.defined_by as u8);
        self.entries.replace(entries);
        self.changed.raise();
        problems
    }

    /// An entry that keeps the sign-in of its namesake in `old`, if it leads to the same server.
    fn new_entry(
        &self,
        connection: Connection,
        defined_by: DefinedBy,
        old: &[Entry],
    ) -> Result<Entry> {
        if connection.engine == EMBEDDED && defined_by != DefinedBy::BuiltIn {
            return Err(Error::Invalid(format!("Only \"{LOCAL}\" can use the embedded engine.")));
        }
        let old = old.iter().find(|old| old.connection.name == connection.name);
        if let Some(old) = old.filter(|old| old.connection == connection) {
            return Ok(old.clone());
        }
        let open = |keyring| self.open_client(&connection, keyring);
        let mut client = open(Keyring::new(connection.auth, self.changed.clone()))?;
        let is_same = |old: &&Entry| {
            old.client.config().server == client.config().server
                && old.client.keyring().auth == connection.auth
        };
        if let Some(old) = old.filter(is_same) {
            client = open(old.client.keyring().clone())?;
        }
        Ok(Entry { connection, defined_by, client })
    }

    /// Whether `connection` could be added, names aside.
    pub(crate) fn check(&self, connection: &Connection) -> Result<Client> {
        Ok(self.new_entry(connection.clone(), DefinedBy::User, &[])?.client)
    }

    pub(crate) async fn save_own(&self) {
        self.store.save().await;
        self.load_own().await;
        self.context.emit(Event::Connections(self.infos()));
        self.context.announce(&PeerMessage::ConnectionsChanged);
    }
}

pub(super) fn check_name<'a>(
    name: &str,
    mut others: impl Iterator<Item = &'a Entry>,
) -> Result<()> {
    match others.any(|other| other.connection.name == name) {
        true => Err(Error::Invalid(format!("There is already a connection named \"{name}\"."))),
        false => Ok(()),
    }
}
