//! Making the list of connections from its sources: built in, `config.json` and the store.

use std::rc::Rc;

use super::{EMBEDDED, Entry};
use crate::{
    Error, Result,
    connection::{Connection, Keyring, LOCAL, SiteConfig},
    job::Client,
    port::Shelf,
    protocol::{Event, Source},
    race::until,
    workbench::{Workbench, news::News},
};

impl Workbench {
    /// The site's `config.json`, which is optional.
    pub(in crate::workbench) async fn fetch_config(&self) -> Result<SiteConfig> {
        const PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);
        let url = format!("{}/config.json", self.connections.site.borrow().trim_end_matches('/'));
        let platform = &self.host.platform;
        let Ok(request) = http::Request::get(url).body(Vec::new()) else {
            return Ok(SiteConfig::default());
        };
        let response = until(platform.clock.sleep(PATIENCE), platform.http.send(request)).await;
        let response =
            response.and_then(Result::ok).filter(|response| !response.status().is_server_error());
        self.connections.config_missed.set(response.is_none());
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
    pub(in crate::workbench) fn load_site_connections(
        &self,
        config: Result<SiteConfig>,
    ) -> Vec<Error> {
        let mut problems = Vec::new();
        let config = config.map_err(|error| problems.push(error)).unwrap_or_default();
        problems.extend(config.unknown_keys());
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
    pub(in crate::workbench) async fn load_own_connections(&self) -> Vec<Error> {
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
    pub(in crate::workbench) fn check_connection(&self, connection: &Connection) -> Result<Client> {
        Ok(self.new_entry(connection.clone(), Source::User, &[])?.client)
    }

    pub(in crate::workbench) async fn save_own_connections(&self) {
        self.save().await;
        self.load_own_connections().await;
        self.emit(Event::Connections(self.connection_infos()));
        self.announce(&News::ConnectionsChanged);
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
