//! Making the list of connections from its sources: built in, `config.json` and the store.

use std::{collections::BTreeMap, rc::Rc};

use jobdeck_core::{
    Error, Result,
    connection::{Auth, AuthSession, Connection, Keyring, LOCAL, Repository, SiteConfig},
    engine::has_setting,
    job::Client,
};
use url::Url;

use super::{Connections, EMBEDDED, Entry, stored::StoredConnection};
use crate::{
    id::numbered_names,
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
        let mut problems = self.load_config().await;
        problems.extend(self.load_own().await);
        self.unrestored_sessions.replace(sessions);
        self.restore_sessions().await;
        self.store_site_names().await;
        problems
    }

    /// Asks for `config.json` again, if it did not come.
    pub(crate) async fn retry_config(&self) {
        if self.config_missed.get() {
            self.load_config().await;
            self.rebuild();
            self.restore_sessions().await;
            self.store_site_names().await;
        }
    }

    async fn load_config(&self) -> Vec<Error> {
        let config = match self.fetch_config().await {
            Ok(config) => config,
            Err(error) => return vec![error],
        };
        let problems = config.unknown_keys().collect();
        self.config.replace(config);
        problems
    }

    /// The site's `config.json`, which is optional.
    async fn fetch_config(&self) -> Result<SiteConfig> {
        let url = format!("{}/config.json", self.site.borrow().trim_end_matches('/'));
        let fetched = self.context.fetch_file(&url).await;
        self.config_missed.set(fetched.is_err());
        match fetched {
            Ok(Some(file)) => SiteConfig::parse(&file),
            Ok(None) => Ok(SiteConfig::default()),
            Err(_) => Err(Error::Invalid(
                "config.json could not be fetched, so the site's connections are missing.".into(),
            )),
        }
    }

    /// The address of the index of the team's queries, if `config.json` names one.
    pub(crate) fn team_index(&self) -> Option<Result<Url>> {
        let index = self.config.borrow().queries.clone()?;
        let url = Url::parse(&self.site.borrow()).and_then(|site| site.join(&index));
        Some(url.map_err(|_| Error::Invalid("In config.json, \"queries\" is no address.".into())))
    }

    /// Reads the user's own connections from the store, and tells what is wrong with any connection.
    pub(crate) async fn load_own(&self) -> Vec<Error> {
        self.load_projects().await;
        let stored = self.store.all::<StoredConnection>().await;
        self.stored.replace(stored.into_iter().map(|it| (it.id().to_owned(), it)).collect());
        self.rebuild()
    }

    /// Keeps the names of the site's connections, where their ids do not tell them.
    async fn store_site_names(&self) {
        for entry in self.entries.borrow().iter().filter(|it| it.defined_by == DefinedBy::Site) {
            let Connection { id, name, .. } = entry.connection.clone();
            let stored = self.stored.borrow();
            if stored.get(&id).map_or(id.as_str(), StoredConnection::name) != name {
                self.store.put(&entry.connection.id, &StoredConnection::Site { id, name });
            }
        }
        self.store.save().await;
    }

    /// Makes the list anew from its sources, and tells what is wrong with any connection.
    fn rebuild(&self) -> Vec<Error> {
        let old = self.entries.take();
        let mut entries = Vec::new();
        let mut problems = Vec::new();
        let mut add = |connection: Result<Connection>, defined_by| {
            let connection = distinguish(connection?, defined_by, &entries)?;
            entries.push(self.new_entry(connection, defined_by, &old)?);
            Result::Ok(())
        };
        if let Some(local) = self.local() {
            problems.extend(add(Ok(local), DefinedBy::BuiltIn).err());
        }
        for (number, connection) in (1..).zip(self.site_connections()) {
            if let Err(error) = add(connection, DefinedBy::Site) {
                problems.push(Error::Invalid(format!("config.json, entry {number}: {error}")));
            }
        }
        for connection in self.own_connections() {
            problems.extend(add(Ok(connection), DefinedBy::User).err());
        }

        // Jobs that still hold a client of a connection that is gone must not keep its token.
        let is_kept = |old: &Entry| {
            entries.iter().any(|new| Rc::ptr_eq(new.client.keyring(), old.client.keyring()))
        };
        for gone in old.iter().filter(|old| !is_kept(old)) {
            gone.client.keyring().close();
        }
        for entry in &mut entries {
            let project = self.billing_project(&entry.connection);
            if let Some(billed) = project.and_then(|project| self.billed_to(entry, &project)) {
                *entry = billed;
            }
        }
        self.entries.replace(entries);
        self.context.emit(Event::FormerConnections(self.former_names()));
        self.changed.raise();
        problems
    }

    fn local(&self) -> Option<Connection> {
        self.context.host.platform.database.as_ref()?;
        let local = Connection::new(LOCAL, EMBEDDED);
        Some(match &self.config.borrow().extension_repository {
            Some(Repository::Url(url)) => local.with("extension_repository", url),
            Some(Repository::Offered(false)) => local.with("extension_repository", "false"),
            Some(Repository::Offered(true)) | None => local,
        })
    }

    /// The entries of `config.json`. None has an id under which the user has a history of their own.
    fn site_connections(&self) -> Vec<Result<Connection>> {
        let mut connections: Vec<_> = self.config.borrow().connections(has_setting).collect();
        for connection in connections.iter_mut().flatten() {
            while self.stored.borrow().get(&connection.id).is_some_and(StoredConnection::is_users) {
                connection.id.insert_str(0, "site:");
            }
        }
        connections
    }

    pub(super) fn own_connections(&self) -> Vec<Connection> {
        let stored = self.stored.borrow();
        let mut own: Vec<_> = stored.values().filter_map(StoredConnection::own).cloned().collect();
        own.sort_by(|a, b| a.name.cmp(&b.name));
        own
    }

    fn former_names(&self) -> BTreeMap<String, String> {
        let stored = self.stored.borrow();
        let is_gone = |id: &str| {
            self.is_removed(id) || (self.find(id).is_none() && !self.is_config_missing())
        };
        let former = stored.iter().filter(|(id, _)| is_gone(id));
        former.map(|(id, record)| (id.clone(), record.name().to_owned())).collect()
    }

    /// An entry that keeps what still holds of its former self in `old`: the client with its
    /// sessions and running queries, or else the sign-in.
    fn new_entry(
        &self,
        connection: Connection,
        defined_by: DefinedBy,
        old: &[Entry],
    ) -> Result<Entry> {
        if connection.engine == EMBEDDED && defined_by != DefinedBy::BuiltIn {
            return Err(Error::Invalid(format!("Only \"{LOCAL}\" can use the embedded engine.")));
        }
        let old = old.iter().find(|old| old.connection.id == connection.id);
        if let Some(old) = old.filter(|old| old.connection.has_settings_of(&connection)) {
            return Ok(Entry { connection, defined_by, client: old.client.clone() });
        }
        let open = |keyring| self.open_client(&connection, defined_by, keyring);
        let mut client = open(Keyring::new(connection.auth, self.changed.clone()))?;
        // Results that wait on the old keyring go on after the next sign-in, of whichever kind.
        let shares_keyring = |old: &&Entry| {
            old.has_server_of(&client)
                && (old.connection.auth == Auth::None) == (connection.auth == Auth::None)
        };
        if let Some(old) = old.filter(shares_keyring) {
            client = open(old.client.keyring().clone())?;
            if !old.connection.signs_in_like(&connection) {
                client.keyring().sign_out();
            }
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

/// Makes sure that `connection` can be told from the `earlier` ones. One of the user's own gets a
/// number if the site, or another browser tab, has taken its name.
fn distinguish(
    mut connection: Connection,
    defined_by: DefinedBy,
    earlier: &[Entry],
) -> Result<Connection> {
    if defined_by == DefinedBy::User {
        let name =
            numbered_names(&connection.name).find(|it| check_name(it, earlier.iter()).is_ok());
        connection.name = name.unwrap_or_default();
    }
    check_name(&connection.name, earlier.iter())?;
    if earlier.iter().any(|other| other.connection.id == connection.id) {
        let id = connection.id;
        return Err(Error::Invalid(format!("There is already a connection with the id \"{id}\".")));
    }
    Ok(connection)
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
