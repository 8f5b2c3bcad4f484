//! Adding the connections of a workspace file to those that are here.

use std::collections::BTreeMap;

use jobdeck_core::connection::Connection;

use super::{
    Connections,
    stored::{StoredConnection, is_random_id, random_id},
};
use crate::id::numbered_names;

/// What became of a file's connections.
#[derive(Default)]
pub(crate) struct ImportedConnections {
    /// The id that each has here, by its id in the file.
    pub ids: BTreeMap<String, String>,
    /// How many were new.
    pub added: u32,
}

impl Connections {
    /// Puts those that are not here yet in the store. It changes none that is here.
    pub(crate) fn import(&self, records: Vec<StoredConnection>) -> ImportedConnections {
        let mut known: Vec<_> = self.infos().into_iter().map(|info| info.connection).collect();
        let mut imported = ImportedConnections::default();
        for record in records {
            let file_id = record.id().to_owned();
            let id = match record {
                StoredConnection::Own(connection) => match find_same(&known, &connection) {
                    Some(same) => same.id.clone(),
                    None => {
                        imported.added += 1;
                        self.import_own(&mut known, connection)
                    }
                },
                StoredConnection::Removed { id, name } => self.import_removed(&known, id, name),
                label @ StoredConnection::Site { .. } => {
                    if self.is_free(&known, &file_id) {
                        self.store.put(&file_id, &label);
                    }
                    file_id.clone()
                }
            };
            imported.ids.insert(file_id, id);
        }
        imported
    }

    fn import_own(&self, known: &mut Vec<Connection>, mut connection: Connection) -> String {
        let keeps_id = if is_random_id(&connection.id) {
            // If it was removed here, it comes back with its history.
            known.iter().all(|other| other.id != connection.id)
        } else {
            self.is_free(known, &connection.id) && !self.is_config_missing()
        };
        if !keeps_id {
            connection.id = random_id(self.context.random());
        }
        connection.is_default &= known.iter().all(|other| !other.is_default);
        let is_unused = |name: &String| known.iter().all(|other| other.name != *name);
        let name = numbered_names(&connection.name).find(is_unused);
        connection.name = name.unwrap_or_default();
        self.store.put(&connection.id, &StoredConnection::Own(connection.clone()));
        known.push(connection.clone());
        connection.id
    }

    fn import_removed(&self, known: &[Connection], mut id: String, name: String) -> String {
        // What is here under a name's id may be another connection, which must not get this history.
        if !is_random_id(&id) && known.iter().any(|other| other.id == id) {
            id = format!("removed:{id}");
        }
        if self.is_free(known, &id) {
            self.store.put(&id, &StoredConnection::Removed { id: id.clone(), name });
        }
        id
    }

    fn is_free(&self, known: &[Connection], id: &str) -> bool {
        known.iter().all(|other| other.id != id) && !self.stored.borrow().contains_key(id)
    }
}

/// The connection with the same settings and either the same id or a name that an import gives it.
fn find_same<'a>(known: &'a [Connection], wanted: &Connection) -> Option<&'a Connection> {
    let names: Vec<_> = numbered_names(&wanted.name).take(known.len() + 1).collect();
    let alike = || known.iter().filter(|other| other.has_settings_of(wanted));
    let by_id = alike().find(|other| other.id == wanted.id);
    by_id.or_else(|| alike().find(|other| names.contains(&other.name)))
}
